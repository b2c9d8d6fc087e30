"""What the Sample and Cohort pages ask of the worker."""

from genomil.paths import ASSETS
from genomil.scoring.prediction import score


def warm_up() -> None:
    """Load the shipped models, and compile them for tumors of the usual sizes."""
    import genomil.backend  # noqa: F401

    for path in sorted((ASSETS / "examples").glob("*.maf")):
        score(path).explain()
