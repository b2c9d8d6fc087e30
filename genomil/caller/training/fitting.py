"""Gradient descent on one fold."""

from functools import partial

import numpy as np
import pandas as pd

from genomil.caller.features import Features
from genomil.caller.network import forward
from genomil.caller.recipe import Architecture, Training
from genomil.caller.weights import FIXED, Weights
from genomil.core.arrays import Tensor
from genomil.core.backend import keras, ops
from genomil.core.seeding import seeded_dropout


def focal_loss(somatic: Tensor, logits: Tensor, *, alpha: float, gamma: float) -> Tensor:
    """The paper's loss for each candidate."""
    right = (2 * somatic - 1) * logits
    weight = somatic * alpha + (1 - somatic) * (1 - alpha)
    return weight * ops.exp(-gamma * ops.softplus(right)) * ops.softplus(-right)


class _Trainable(keras.Model):
    def __init__(self, weights: Weights, network: Architecture, seed: int) -> None:
        super().__init__(name="caller")
        self.network, self.drop = network, seeded_dropout(network.dropout, seed)
        self.named = {
            name: self.add_weight(shape=values.shape, initializer="zeros", trainable=name not in FIXED)
            for name, values in weights.items()
        }
        for name, values in weights.items():
            self.named[name].assign(values)
        self.built = True

    def call(self, inputs: tuple[Tensor, Tensor], training: bool = False) -> Tensor:
        weights = {name: ops.convert_to_tensor(variable) for name, variable in self.named.items()}
        logits, _ = forward(
            weights, *inputs, network=self.network, dropout=partial(self.drop, training=training)
        )
        return logits[:, None]


class _Batches(keras.utils.PyDataset):
    """Full batches of some rows, drawn without copying the whole set. The last wraps around."""

    def __init__(
        self,
        features: Features,
        somatic: np.ndarray,
        rows: np.ndarray,
        training: Training,
        blank: np.ndarray | None,
    ) -> None:
        super().__init__()
        self.features, self.somatic = features, somatic.astype(np.float32)[:, None]
        self.size, self.dropout, self.blank = training.batch, training.flank_dropout, blank
        self.rng = np.random.default_rng(training.seed)
        self.rows = self.rng.permutation(rows)

    def __len__(self) -> int:
        return -(-len(self.rows) // self.size)

    def __getitem__(self, index: int) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
        rows = self.rows.take(range(index * self.size, (index + 1) * self.size), mode="wrap")
        matrix, facts = self.features.take(rows)
        if self.blank is not None:
            hidden = self.rng.random(matrix.shape[:2]) < self.dropout
            hidden[:, matrix.shape[1] // 2] = False
            matrix[hidden] = self.blank
        return (matrix, facts), self.somatic[rows]

    def on_epoch_end(self) -> None:
        self.rng.shuffle(self.rows)


def fit(
    start: Weights,
    features: Features,
    somatic: np.ndarray,
    rows: tuple[np.ndarray, np.ndarray],
    *,
    network: Architecture,
    training: Training,
) -> tuple[Weights, pd.DataFrame]:
    """Learn from the first set of `rows`, and keep the epoch that does best on the second."""
    _, _, mean, _ = start["matrix.range"]
    learning = _Batches(features, somatic, rows[0], training, blank=mean)
    held_out = _Batches(features, somatic, rows[1], training, blank=None)
    steps, rate = len(learning) * training.epochs, training.learning_rate
    warm = min(100, steps // 10)
    schedule = keras.optimizers.schedules.CosineDecay(
        0.1 * rate, steps - warm, warmup_target=rate, warmup_steps=max(1, warm)
    )
    model = _Trainable(start, network, training.seed)
    model.compile(
        keras.optimizers.Adam(
            schedule if training.decay else rate, weight_decay=training.weight_decay or None
        ),
        loss=partial(focal_loss, alpha=training.focal_alpha, gamma=training.focal_gamma),
        jit_compile=True,
    )
    stop = keras.callbacks.EarlyStopping(patience=training.patience, restore_best_weights=True)
    log = model.fit(
        learning, validation_data=held_out, epochs=training.epochs, callbacks=[stop], shuffle=False, verbose=0
    ).history
    history = {
        "step": len(learning) * np.arange(1, len(log["loss"]) + 1),
        "train_loss": log["loss"],
        "validation_loss": log["val_loss"],
    }
    return {name: ops.convert_to_numpy(variable) for name, variable in model.named.items()}, pd.DataFrame(
        history
    )
