"""Fit one network to labelled bags."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from genomil.backend import keras, ops
from genomil.errors import InputError
from genomil.mil.activations import Tensor
from genomil.mil.bags import Samples
from genomil.mil.batches import Habit, Sampler, stratified
from genomil.mil.network import Network
from genomil.mil.runner import Runner, Weights
from genomil.mil.settings import Fit
from genomil.mil.targets import Target, loss_weights, spans

CHECKS = 20


@dataclass(frozen=True)
class Labelled:
    """Samples with their labels."""

    samples: Samples
    labels: np.ndarray
    """`[samples, targets]`: a class's number or a standardized value; NaN where not known."""
    patients: np.ndarray | None = None
    """`[samples]`, where a patient has several views. Each draw of the patient shows one of them."""
    habits: list[Habit] = field(default_factory=list)


def loss_function(targets: list[Target]) -> Callable[[Tensor, Tensor], Tensor]:
    """The loss of each sample, from `[labels, weights]` side by side and the logits."""

    def loss(truth: Tensor, logits: Tensor) -> Tensor:
        total = 0
        for index, (target, span) in enumerate(zip(targets, spans(targets), strict=True)):
            label, own = truth[:, index], logits[:, span]
            if target.kind == "classes":
                part = ops.sparse_categorical_crossentropy(ops.cast(label, "int32"), own, from_logits=True)
            elif target.kind == "binary":
                part = ops.binary_crossentropy(label, own[:, 0], from_logits=True)
            else:
                part = ops.square(own[:, 0] - label)
            total += part * truth[:, len(targets) + index]
        return total

    return loss


def _truth(targets: list[Target], labels: np.ndarray, balance: float) -> np.ndarray:
    return np.hstack([np.nan_to_num(labels), loss_weights(targets, labels, balance)]).astype(np.float32)


def fit_network(
    network: Network,
    targets: list[Target],
    training: Labelled,
    settings: Fit,
    *,
    validation: Labelled | None = None,
    early_stopping: bool = True,
    seed: int = 0,
    report: Callable[[int], None] = lambda step: None,
) -> tuple[Runner, Weights, pd.DataFrame]:
    """Train, and return a runner, the chosen weights and the learning curve.

    Without `early_stopping`, the validation loss is only recorded and the last weights are chosen.
    """
    rng = np.random.default_rng(seed)
    patients = np.arange(len(training.samples)) if training.patients is None else training.patients
    views = np.argsort(patients, kind="stable")
    _, firsts, view_counts = np.unique(patients[views], return_index=True, return_counts=True)
    truth = _truth(targets, training.labels[views[firsts]], settings.balance)
    strata = truth[:, 0] * (targets[0].kind != "number")
    batches = stratified(strata, min(settings.batch, len(truth)), rng)
    sampler = Sampler(training.samples, network.design.bags, settings, training.habits, rng)

    def draw() -> tuple[dict[str, Any], np.ndarray]:
        chosen = next(batches)
        return sampler.draw(views[firsts[chosen] + rng.integers(view_counts[chosen])]), truth[chosen]

    # Let the sampler find how large batches get before any shape is compiled.
    for _ in range(min(settings.steps, 40)):
        draw()

    loss = loss_function(targets)
    warmup = settings.steps // 20
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0, settings.steps - warmup, alpha=0.01, warmup_target=settings.learning_rate, warmup_steps=warmup
    )
    optimizer = keras.optimizers.Adam(schedule, weight_decay=settings.weight_decay or None)
    network.compile(optimizer=optimizer, loss=loss, jit_compile=True)
    runner = Runner(network)

    curve: list[tuple[int, float, float]] = []
    best, best_loss, since_best, losses = runner.current(), np.inf, 0, []
    for step in range(1, settings.steps + 1):
        losses.append(float(network.train_on_batch(*draw())))
        report(step)
        if step % -(-settings.steps // CHECKS) and step < settings.steps:
            continue
        if not np.isfinite(losses).all():
            raise InputError("Training diverged. Lower `learning_rate` in the recipe.")
        weights, held_out = runner.current(), np.nan
        if validation is not None:
            expected = ops.convert_to_tensor(_truth(targets, validation.labels, settings.balance))
            held_out = float(ops.mean(loss(expected, runner.logits(weights, validation.samples))))
        curve.append((step, float(np.mean(losses)), held_out))
        losses.clear()
        since_best += 1
        if validation is None or not early_stopping or held_out < best_loss:
            best, best_loss, since_best = weights, held_out, 0
        if since_best >= settings.patience:
            break
    return runner, best, pd.DataFrame(curve, columns=["step", "train_loss", "validation_loss"])
