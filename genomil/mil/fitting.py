"""Fit one network to labelled bags."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from genomil.core.arrays import Tensor
from genomil.core.backend import keras, ops
from genomil.core.errors import InputError
from genomil.mil.bags import Samples
from genomil.mil.batches import Augmentation, Loan, Offsets, Sampler, stratified
from genomil.mil.inference import Runner
from genomil.mil.network import Design, Network
from genomil.mil.parameters import Weights, fitted
from genomil.mil.settings import Fit
from genomil.mil.targets import OTHER, Target, loss_weights, spans
from genomil.mil.trainable import Trainable

CHECKS = 20


@dataclass(frozen=True)
class Labelled:
    """Samples with their labels."""

    samples: Samples
    labels: np.ndarray
    """`[samples, targets]`: a class's number or a standardized value; NaN where not known."""
    patients: np.ndarray | None = None
    """`[samples]`, where a patient has several views. Each draw of the patient shows one of them."""
    habits: list[Augmentation] = field(default_factory=list)
    shares: np.ndarray | None = None
    """`[samples]`: how often a pass shows each view. By default it shows one view of each patient."""
    loans: list[Loan] = field(default_factory=list)
    offsets: Offsets | None = None


def _of_classes(label: Tensor, logits: Tensor) -> Tensor:
    # A tumor of no class should make all of them equally likely.
    width = logits.shape[-1]
    wanted = ops.one_hot(ops.cast(ops.maximum(label, 0), "int32"), width)
    wanted = ops.where(label[:, None] == OTHER, 1 / width, wanted)
    return -ops.sum(wanted[:, None] * ops.log_softmax(logits), axis=(1, 2))


def loss_function(targets: list[Target], expert_weights: list[float]) -> Callable[[Tensor, Tensor], Tensor]:
    """The loss of each sample, from `[labels, weights]` side by side and `[samples, experts, outputs]`.

    Each expert answers for the class alone. Together, one would leave the others nothing to learn from the
    tumors that it has memorized. Numbers are fitted together, since no temperature would scale their sum.
    """

    def loss(truth: Tensor, logits: Tensor) -> Tensor:
        # Keras drops a last axis of length 1.
        logits = ops.reshape(logits, (-1, len(expert_weights), spans(targets)[-1].stop))
        total, alone = 0, logits / np.array(expert_weights, np.float32)[:, None]
        for index, (target, span) in enumerate(zip(targets, spans(targets), strict=True)):
            label, own = truth[:, index], alone[:, :, span]
            if target.kind == "classes":
                part = _of_classes(label, own)
            elif target.kind == "binary":
                part = ops.sum(ops.softplus(own) - label[:, None, None] * own, axis=(1, 2))
            else:
                part = ops.square(ops.sum(logits[:, :, span], axis=(1, 2)) - label)
            total += part * truth[:, len(targets) + index]
        return total

    return loss


def _truth(targets: list[Target], labels: np.ndarray, balance: float) -> np.ndarray:
    return np.hstack([np.nan_to_num(labels), loss_weights(targets, labels, balance)]).astype(np.float32)


def _draws(
    training: Labelled, targets: list[Target], fit: Fit, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Endless batches: a view of each chosen patient, and their labels with weights."""
    patients = np.arange(len(training.samples)) if training.patients is None else training.patients
    views = np.argsort(patients, kind="stable")
    _, firsts, view_counts = np.unique(patients[views], return_index=True, return_counts=True)
    shares = np.repeat(1 / view_counts, view_counts) if training.shares is None else training.shares[views]
    edges = np.cumsum([0, *shares])
    lows, highs = edges[firsts], edges[firsts + view_counts]
    turns = np.repeat(np.arange(len(firsts)), np.rint(highs - lows).astype(int))
    truth = _truth(targets, training.labels[views[firsts[turns]]], fit.balance)
    for chosen in stratified(truth[:, 0] * (targets[0].kind != "number"), fit.batch, rng):
        drawn = rng.uniform(lows[turns[chosen]], highs[turns[chosen]])
        yield views[np.searchsorted(edges, drawn, "right") - 1], truth[chosen]


class Trainer:
    """A compiled training step. Compiling takes seconds, so one trainer fits fold after fold.

    With `parts`, each batch goes through in that many pieces, whose gradients are averaged.
    """

    def __init__(self, design: Design, targets: list[Target], fit: Fit, *, parts: int = 1) -> None:
        self.design, self.targets, self.parts = design, targets, parts
        self.settings = fit.model_copy(update={"batch": -(-fit.batch // parts)})
        self.network = Network(design)
        self.model = Trainable(self.network)
        warmup = fit.steps // 20
        schedule = keras.optimizers.schedules.CosineDecay(
            0.0, fit.steps - warmup, alpha=0.01, warmup_target=fit.learning_rate, warmup_steps=warmup
        )
        optimizer = keras.optimizers.Adam(
            schedule,
            weight_decay=fit.weight_decay or None,
            gradient_accumulation_steps=parts if parts > 1 else None,
        )
        loss = loss_function(targets, design.expert_weights)
        self.model.compile(optimizer=optimizer, loss=loss, jit_compile=True)
        self.runner = Runner(self.network)

    def room(self, samples: Labelled) -> list[int]:
        """The size of batches from these samples, in blocks."""
        rng = np.random.default_rng(0)
        sampler = Sampler(
            samples.samples, self.design.bags, self.settings, samples.habits, rng, loans=samples.loans
        )
        return sampler.measure_room(views for views, _ in _draws(samples, self.targets, self.settings, rng))

    def _reset(self, seed: int, start: Mapping[str, np.ndarray]) -> None:
        shapes = {name: it.shape for name, it in self.network.parameters.items() if name in start}
        arrays = {name: fitted(start[name], name, shape) for name, shape in shapes.items()}
        self.model.reset(seed, {name: array for name, array in arrays.items() if array is not None})
        for variable in self.model.optimizer.variables:
            variable.assign(ops.zeros(variable.shape, variable.dtype))

    def _validation_loss(self, weights: Weights, validation: Labelled) -> float:
        truth = _truth(self.targets, validation.labels, self.settings.balance)
        logits = self.runner.logits(weights, validation.samples)
        together = loss_function(self.targets, [1])
        return float(ops.mean(together(ops.convert_to_tensor(truth), ops.convert_to_tensor(logits))))

    def _step(self, batch: dict[str, Any], truth: np.ndarray) -> float:
        first = self.targets[0]
        if first.kind == "classes" and not self.design.head.attention_heads:
            batch["classes"] = (truth[:, :1] == np.arange(first.width)) * truth[:, [len(self.targets)]]
        if "offsets" in batch:
            batch["offsets"] *= (truth[:, :1] != OTHER) | (first.kind == "number")
        return float(self.model.train_on_batch(batch, truth))

    def fit(
        self,
        training: Labelled,
        *,
        validation: Labelled | None = None,
        start: Mapping[str, np.ndarray] | None = None,
        room: list[int] | None = None,
        seed: int = 0,
        report: Callable[[int], None] = lambda step: None,
    ) -> tuple[Weights, pd.DataFrame]:
        """Train from fresh weights, but for those in `start`. Gives the weights and the learning curve.

        Where the settings have no `validation` share, the validation loss is only recorded.
        """
        settings, rng = self.settings, np.random.default_rng(seed)
        self._reset(seed, start or {})
        sampler = Sampler(
            training.samples,
            self.design.bags,
            settings,
            training.habits,
            rng,
            room or self.room(training),
            training.loans,
            training.offsets,
        )
        draws = _draws(training, self.targets, settings, rng)
        curve: list[tuple[int, float, float]] = []
        best, best_loss, since_best, losses = self.model.arrays(), np.inf, 0, []
        for step in range(1, settings.steps + 1):
            for views, truth in islice(draws, self.parts):
                losses.append(self._step(sampler.draw(views), truth))
            report(step)
            if step % -(-settings.steps // CHECKS) and step < settings.steps:
                continue
            if not np.isfinite(losses).all():
                raise InputError("Training diverged. Lower `learning_rate` in the recipe.")
            weights = self.model.arrays()
            held_out = np.nan if validation is None else self._validation_loss(weights, validation)
            curve.append((step, float(np.mean(losses)), held_out))
            losses.clear()
            since_best += 1
            if validation is None or not settings.validation or held_out < best_loss:
                best, best_loss, since_best = weights, held_out, 0
            if since_best >= settings.patience:
                break
        return best, pd.DataFrame(curve, columns=["step", "train_loss", "validation_loss"])
