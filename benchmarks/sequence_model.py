"""The sequence model at the paper's shapes, beside the ragged-tensor baseline, in mutations per second."""

import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from genomil.mil.bags import Bags, Samples
from genomil.mil.batches import Sampler
from genomil.mil.fitting import Trainer
from genomil.mil.network import Design
from genomil.mil.settings import Bag, Feature, Fit, Head
from genomil.mil.targets import Target
from genomil.mil.windows import pack_windows

BASELINE = Path(__file__).resolve().parents[2] / "shared" / "baselines" / "ragged_mil.py"
TUMORS, CLASSES, WINDOW, KERNELS, WIDTH, HIDDEN = 256, 24, 6, 16, 128, 256


def baseline() -> dict[str, float]:
    """Its rates, from a process that has none of genomil's TensorFlow settings."""

    clean = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    run = subprocess.run([sys.executable, BASELINE], capture_output=True, check=True, env=clean)
    return json.loads(run.stdout)


def _seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(11):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[2:])


def _rates() -> dict[str, float]:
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
    weights = trainer.runner.current()
    score = _seconds(lambda: trainer.runner.logits(weights, samples()))

    truth = np.stack([rng.integers(0, CLASSES, TUMORS), np.ones(TUMORS)], axis=1).astype(np.float32)
    sampler = Sampler(samples(), [bag], fit, [], rng)
    train = _seconds(lambda: trainer.network.train_on_batch(sampler.draw(np.arange(TUMORS)), truth))
    return {"score": burdens.sum() / score, "train": burdens.sum() / train}


def main() -> None:
    ours = _rates()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    theirs = baseline()
    square = np.ones((2048, 2048), np.float32)
    machine = 2 * 2048**3 / _seconds(lambda: square @ square)
    # Useful multiply-adds per mutation: kernels and fusion on two strands, then attention and pooling.
    forward = 2 * (2 * 4 * KERNELS * (4 * WINDOW + WIDTH) + 2 * WIDTH * CLASSES)
    print(
        "| Sequence model | genomil | Baseline | Ratio | Share of the matrix-multiply rate |\n|---|---|---|---|---|"
    )
    for work, passes in ("score", 1), ("train", 3):
        share = ours[work] * forward * passes / machine
        print(
            f"| {work} | {ours[work]:,.0f} | {theirs[work]:,} | {ours[work] / theirs[work]:.1f} | {share:.0%} |"
        )
    print(f"\nPeak memory {peak:.2f} GB. The machine multiplies matrices at {machine / 1e9:.0f} GFLOP/s.")


if __name__ == "__main__":
    main()
