"""Run where there is a GPU: do both models match the CPU, and how fast are they?"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pysam

from benchmarks.common import DATA, GENOMIL, cost_of, print_table
from benchmarks.predict import renamed

TOLERANCE = 0.001
PAIR = DATA / "reads/dream1"
DEVICES = ["cpu", "gpu"]


def _tumor_types(device: str, cohort: Path, out: Path) -> tuple[float, np.ndarray]:
    cost = cost_of(GENOMIL, "predict", f"--device={device}", cohort, "--out", out)
    return cost.seconds, pd.read_csv(out / "predictions.tsv", sep="\t").filter(
        regex="^p_|^msi_probability"
    ).to_numpy()


def _somatic_calls(device: str, out: Path) -> tuple[float, np.ndarray]:
    files = f"--tumor={PAIR}/tumor.bam", f"--normal={PAIR}/normal.bam", f"--reference={PAIR}/ref.fa"
    cost = cost_of(GENOMIL, "call", f"--device={device}", *files, "--min-probability=0", "--out", out)
    with pysam.VariantFile(os.fspath(out)) as calls:
        return cost.seconds, np.array([record.info["PROB"] for record in calls])


def main() -> None:
    # In a process of its own, since this one's memory would count toward each command's.
    if subprocess.run(
        [sys.executable, "-c", "from genomil.core.backend import ON_GPU; exit(not ON_GPU)"]
    ).returncode:
        sys.exit("No GPU was found.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cohort = renamed(folder / "cohort.parquet", 1)
        runs = {
            "genomil predict, GDC cohort": [_tumor_types(device, cohort, folder) for device in DEVICES],
            "genomil call, dream1": [
                _somatic_calls(device, folder / f"{n}.vcf.gz") for n, device in enumerate(DEVICES)
            ],
        }
        gaps = {work: np.abs(cpu - gpu).max() for work, ((_, cpu), (_, gpu)) in runs.items()}
        rows = [
            [work, *(f"{seconds:.1f}" for seconds, _ in runs[work]), f"{gap:.5f}"]
            for work, gap in gaps.items()
        ]
        training = cost_of(GENOMIL, "train", "tumor-type", "--data", DATA, "--out", folder / "model")
        rows.append(["genomil train, five folds of tumor-type", "", f"{training.seconds:.0f}", ""])
        print_table(
            [
                "Whole command",
                *(f"Seconds on the {device.upper()}" for device in DEVICES),
                "Largest difference",
            ],
            rows,
        )
    subprocess.run([sys.executable, "-m", "benchmarks.sequence_model"], check=True)
    if max(gaps.values()) > TOLERANCE:
        sys.exit(f"The GPU's probabilities differ from the CPU's by more than {TOLERANCE}.")


if __name__ == "__main__":
    main()
