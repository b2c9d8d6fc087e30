"""The sequence model at the paper's shapes, beside the ragged-tensor baseline, in mutations per second."""

import resource
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.baseline import baseline_rates
from benchmarks.common import median_seconds, print_table
from genomil.mil.bags import Bags, Samples
from genomil.mil.batches import Sampler
from genomil.mil.fitting import Trainer
from genomil.mil.network import Design
from genomil.mil.settings import Bag, Feature, Fit, Head
from genomil.mil.targets import Target
from genomil.mil.windows import pack_windows

TUMORS, CLASSES, WINDOW, KERNELS, WIDTH, HIDDEN = 256, 24, 6, 16, 128, 256
ROUNDS = 3


def prepare() -> Callable[[], dict[str, float]]:
    """Packing is included, and every instance is shown: none is dropped or merged with an equal one."""
    rng = np.random.default_rng(0)
    burdens = np.maximum(1, rng.lognormal(4.7, 1.35, TUMORS).astype(int))
    bases = rng.integers(1, 5, (burdens.sum(), 2, 4, WINDOW), dtype=np.uint8)
    strand = rng.integers(-1, 2, burdens.sum(), dtype=np.int8)

    def samples() -> Samples:
        bags = Bags.of([pack_windows(bases, strand, -np.ones_like(strand))], burdens)
        return Samples([bags], np.zeros((TUMORS, 0), np.float32))

    feature = Feature(kind="sequence", window=WINDOW, kernels=KERNELS)
    bag = Bag(name="sequence", features=[feature], width=WIDTH, instance_dropout=0)
    target = Target(column="class", classes=[str(number) for number in range(CLASSES)])
    fit = Fit(max_instances=int(burdens.max()))
    trainer = Trainer(Design([bag], [[0]], Head(hidden=[HIDDEN]), CLASSES), [target], fit)
    weights = trainer.model.arrays()
    truth = np.stack([rng.integers(0, CLASSES, TUMORS), np.ones(TUMORS)], axis=1).astype(np.float32)

    def train() -> None:
        trainer.model.train_on_batch(Sampler(samples(), [bag], fit, [], rng).draw(np.arange(TUMORS)), truth)

    return lambda: {
        "score": burdens.sum()
        / median_seconds(lambda: trainer.runner.logits(weights, samples()), repeats=15),
        "train": burdens.sum() / median_seconds(train),
    }


def main() -> None:
    # A shared machine's speed drifts, so the two take turns.
    rates = prepare()
    rounds = [(rates(), baseline_rates()) for _ in range(ROUNDS)]
    ours, theirs = (pd.DataFrame(side).median() for side in zip(*rounds, strict=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    square = np.ones((2048, 2048), np.float32)
    machine = 2 * 2048**3 / median_seconds(lambda: square @ square)
    # Useful multiply-adds per mutation: kernels and fusion on two strands, then attention and pooling.
    forward = 2 * (2 * 4 * KERNELS * (4 * WINDOW + WIDTH) + 2 * WIDTH * CLASSES)
    rows = [
        (
            work,
            f"{ours[work]:,.0f}",
            f"{theirs[work]:,.0f}",
            f"{ours[work] / theirs[work]:.1f}",
            f"{ours[work] * forward * passes / machine:.0%}",
        )
        for work, passes in (("score", 1), ("train", 3))
    ]
    print_table(["Sequence model", "genomil", "Baseline", "Ratio", "Share of the matrix-multiply rate"], rows)
    print(f"Peak memory {peak:.2f} GB. The machine multiplies matrices at {machine / 1e9:.0f} GFLOP/s.")


if __name__ == "__main__":
    main()
