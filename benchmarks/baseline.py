"""The peer of the ATGC model: the paper's ragged-tensor form."""

import json
import os
import subprocess
import sys

from benchmarks.common import DATA


def baseline_rates() -> dict[str, float]:
    """Mutations per second for `score` and `train`, without genomil's TensorFlow settings."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    script = DATA.parent / "baselines" / "ragged_mil.py"
    return json.loads(
        subprocess.run([sys.executable, script], capture_output=True, check=True, env=clean).stdout
    )
