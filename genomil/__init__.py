"""Tumor type, MSI and somatic calls from a tumor's mutations, with the reasons. For research only."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from genomil.core.errors import InputError

# Imported on first use: TensorFlow alone takes seconds, and most calls do not need it.
_HOMES = {
    "read": "genomil.mutations",
    "predict": "genomil.scoring.run",
    "score": "genomil.scoring.run",
    "report": "genomil.reporting",
    "evaluate": "genomil.evaluating",
    "train": "genomil.training.run",
    "call": "genomil.caller",
    "download": "genomil.downloads",
}
__all__ = ["InputError", "call", "download", "evaluate", "predict", "read", "report", "score", "train"]

if TYPE_CHECKING:
    from genomil.caller import call
    from genomil.downloads import download
    from genomil.evaluating import evaluate
    from genomil.mutations import read
    from genomil.reporting import report
    from genomil.scoring.run import predict, score
    from genomil.training.run import train


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name == "plots":
        return import_module("genomil.plots")
    if name not in _HOMES:
        raise AttributeError(f"module 'genomil' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "plots", "__version__"]
