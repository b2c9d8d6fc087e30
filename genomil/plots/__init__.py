"""Every figure of the pages in one call, on what `score`, `evaluate` and `load_results` return.

docs/figures.md lists them. The other modules draw tables, for these functions and the pages alike.
"""

from importlib import import_module
from typing import Any

# Imported on first use, since a page needs few of them.
_HOMES = {
    "export": "save",
    "of_predictions": "evidence attention spectrum usual_spectrum burden tumor_map call_counts oncoplot",
    "of_results": "cluster_features cluster_attention cluster_logos head_logos repeats track bin_genes "
    "embeddings attention_and_count bins_and_genes events segments fold_ranks deletion other_tools",
    "of_outcomes": "metric side_by_side confusion per_class precision_recall calibration predicted "
    "fold_recalls votes learning",
}
_HOME = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = list(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
