"""The ATGC paper's controls: can the sequence encoder, and each kind of pooling, learn what they should?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score, r2_score, roc_auc_score

from benchmarks.common import DATA, print_table
from genomil.core.arrays import Tensor
from genomil.core.backend import keras
from genomil.mil.bags import Bags, Samples
from genomil.mil.encoders import SequenceEncoder
from genomil.mil.features.columns import Columns
from genomil.mil.fitting import Labelled, Trainer
from genomil.mil.network import Design
from genomil.mil.parameters import starting_weights
from genomil.mil.settings import Bag, Feature, Fit, Head
from genomil.mil.targets import Target
from genomil.mil.trainable import KerasModel
from genomil.mutations import annotate, read

CONSEQUENCES = ["missense", "nonsense", "silent"]
TASKS = {
    "present": "Is a key mutation present?",
    "both": "Are two present together?",
    "count": "10 or 20 of them?",
    "share": "10% or 20% of the bag?",
    "regression": "How many?",
    "covariate": "How many, times a sample-level input?",
}
POOLINGS = ["mean", "sum", "dynamic"]
KINDS, KEYS = 100, (1, 2)
BATCH = 256


class _Encoding(KerasModel):
    def __init__(self, encoder: SequenceEncoder) -> None:
        super().__init__(encoder.parameters)
        self.encoder = encoder
        self.assign(starting_weights(encoder.parameters, 0))

    def call(self, codes: Tensor) -> Tensor:
        return self.encoder(self.tensors(), codes)


def encoder_accuracy(mutations: pd.DataFrame, labels: pd.Series, *, window: int, steps: int) -> float:
    """Balanced accuracy of the sequence encoder on single mutations, of which the last fifth are held out."""
    keras.utils.set_random_seed(0)
    inputs, codes = Columns(mutations).windows(window, window), pd.factorize(labels)[0]
    encoder = SequenceEncoder(Feature(kind="sequence", window=window, frame=True), 128)
    dense = keras.layers.Dense
    model = keras.Sequential(
        [_Encoding(encoder), keras.layers.ReLU(), dense(128, "relu"), dense(codes.max() + 1)]
    )
    optimizer = keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(0.01, steps))
    model.compile(optimizer, keras.losses.SparseCategoricalCrossentropy(from_logits=True), jit_compile=True)
    cut = len(codes) * 4 // 5
    odds = 1 / np.bincount(codes)[codes[:cut]]
    for rows in np.random.default_rng(0).choice(cut, (steps, BATCH), p=odds / odds.sum()):
        model.train_on_batch(inputs[rows], codes[rows])
    return balanced_accuracy_score(codes[cut:], model.predict_on_batch(inputs[cut:]).argmax(axis=1))


def without_frame(mutations: pd.DataFrame) -> pd.DataFrame:
    return mutations.assign(strand=np.int8(0), frame=np.int8(-1))


def simulate(task: str, bags: int, largest: int, seed: int) -> Labelled:
    """Bags of 40 to `largest` random mutations, with key ones planted. Labels: yes or no, or a number."""
    rng = np.random.default_rng(seed)
    sizes, positive, factor = (
        rng.integers(40, largest, bags),
        rng.random(bags) < 0.5,
        rng.integers(1, 3, bags),
    )
    some, either = rng.integers(0, 31, bags), rng.random(bags) < 0.5
    first = {
        "present": 2 * positive,
        "both": 3 * (positive | either),
        "count": 10 + 10 * positive,
        "share": sizes * (1 + positive) // 10,
    }.get(task, some)
    second = 3 * (positive | ~either) * (task == "both")
    owners = np.repeat(np.arange(bags), sizes)
    place = np.arange(len(owners)) - (np.cumsum(sizes) - sizes)[owners]
    planted = [place < first[owners], place < (first + second)[owners]]
    kinds = np.select(planted, KEYS, rng.integers(max(KEYS) + 1, KINDS, len(owners))).astype(np.int32)
    number = (some * (factor if task == "covariate" else 1) - 15) / 10
    labels = np.full((bags, 2), np.nan)
    labels[:, int(first is some)] = number if first is some else positive
    return Labelled(Samples([Bags.of([kinds], sizes)], factor[:, None].astype(np.float32) - 1.5), labels)


def pooling_results(
    pooling: Any, *, bags: int, largest: int, steps: int
) -> Iterator[tuple[str, float, float]]:
    """For each task: accuracy or R² on fresh bags, and the AUC of attention for telling the key instances."""
    features = [Feature(columns=["kind"], l2=0.001)]
    bag = Bag(
        name="all",
        features=features,
        width=16,
        pooling=pooling,
        attention_l1=0.05,
        dropout=0,
        instance_dropout=0,
    )
    design = Design(
        [bag], [[KINDS]], Head(attention_heads=1, hidden=[32], dropout=0), outputs=2, covariates=1
    )
    targets = [Target(column="class", kind="binary"), Target(column="number", kind="number")]
    trainer = Trainer(design, targets, Fit(steps=steps, batch=32, learning_rate=0.02, validation=0))
    room = [int(1.1 * size) for size in trainer.room(simulate("present", bags, largest, 0))]
    for task in TASKS:
        weights, _ = trainer.fit(simulate(task, bags, largest, 0), room=room)
        fresh = simulate(task, bags, largest, 1)
        (answer, number), (positive, truth) = trainer.runner.logits(weights, fresh.samples).T, fresh.labels.T
        score = r2_score(truth, number) if np.isfinite(truth).all() else np.mean((answer > 0) == positive)
        (instances,) = fresh.samples.bags
        attention = trainer.runner.look(weights, 0, instances)[1].attention[:, 0]
        yield task, float(score), roc_auc_score(np.isin(instances.inputs[0], KEYS), attention)


def _encoder_rows() -> Iterator[tuple[str, str]]:
    table = annotate(read(DATA / "tcga/gdc.parquet")).table
    table = table.drop_duplicates(["chrom", "start", "ref", "alt"]).sample(200_000, random_state=0)
    score = encoder_accuracy(without_frame(table), Columns(table)["sbs96"], window=5, steps=800)
    yield "The 96 contexts and the rest", f"{score:.3f}"
    coding = table[table["consequence"].isin(CONSEQUENCES) & (table["frame"] >= 0) & Columns(table).single]
    for words, inputs in ("without", without_frame(coding)), ("with", coding):
        score = encoder_accuracy(inputs, coding["consequence"], window=5, steps=1500)
        yield f"Missense, nonsense or silent, {words} the reading frame", f"{score:.3f}"


def main() -> None:
    print_table(["Sequence encoder, on distinct GDC mutations", "Balanced accuracy"], _encoder_rows())
    found = [list(pooling_results(pooling, bags=1000, largest=300, steps=1000)) for pooling in POOLINGS]
    rows = [
        [TASKS[cells[0][0]], *(f"{score:.3f} ({attention:.2f})" for _, score, attention in cells)]
        for cells in zip(*found, strict=True)
    ]
    print_table(["Simulated task: accuracy or R² (AUC of attention)", *map(str.title, POOLINGS)], rows)


if __name__ == "__main__":
    main()
