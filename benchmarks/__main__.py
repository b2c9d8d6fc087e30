"""`make bench`: every timing, each in a process of its own. Name modules to run only those."""

import subprocess
import sys

TIMINGS = ["reading", "sequence_model", "predict", "dashboard", "call"]

if __name__ == "__main__":
    for name in sys.argv[1:] or TIMINGS:
        print(f"\n## {name}\n", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
