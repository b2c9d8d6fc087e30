"""Mutations by the pattern that a process leaves. A pattern suggests its cause, and proves none."""

import numpy as np
import pandas as pd

from genomil.genome.panels import cancer_genes
from genomil.io.strings import per_value
from genomil.mil.features.columns import SBS96, SUBSTITUTIONS
from genomil.mil.features.indels import in_repeat

DRIVERS = "Non-silent, in cancer genes"
_SLIPPAGE, _MICROHOMOLOGY = "Indels in repeats (slippage)", "Deletions at microhomology"
# The first match wins. They are tried on the context, or on the bare change where there are no flanks.
_PATTERNS = {
    "CC>TT (UV light)": r"^CC>TT",
    "C>T at CpG (aging)": r"C>T\]G",
    "C>T at TpC (UV light, APOBEC)": r"T\[C>T",
    "C>T at CpC (UV light)": r"C\[C>T",
    "C>G at TpC (APOBEC)": r"T\[C>G",
    "C>A (tobacco, oxidation)": r"(?:^|\[)C>A|^CC>AA",
    "Other C>T": r"\[C>T",
    "Other C>G": r"\[C>G",
    **{change: rf"(?:^|\[){change}" for change in ("C>T", "C>G", "T>A", "T>C", "T>G")},
    _SLIPPAGE: r"beside [45]|in a repeat",
    _MICROHOMOLOGY: r"microhomology 2",
    "Indels": r"^(?:ins|del)",
}


def in_cancer_genes(alterations: pd.DataFrame) -> np.ndarray:
    """Whether each can change one."""
    known = per_value(alterations["gene"], cancer_genes().__contains__, bool)
    return known & ~alterations["consequence"].isin(["silent", "noncoding"]).to_numpy()


def processes(mutations: pd.DataFrame) -> pd.Series:
    """Each mutation's pattern. Those that may drive the tumor stand apart, since their gene says more."""
    context = mutations["context"].astype("str")
    codes, kinds = context.where(context != "", mutations["substitution"].astype("str")).factorize()
    matches = [kinds.str.contains(pattern) for pattern in _PATTERNS.values()]
    names = np.select(matches, list(_PATTERNS), "Other longer changes").astype(object)[codes]
    # The channel of a long deletion does not tell a whole copy beside it from a few shared bases.
    if len(rows := np.flatnonzero(names == _MICROHOMOLOGY)):
        parts = mutations[["five", "ref", "alt", "three"]].take(rows).itertuples(index=False)
        names[rows] = [_SLIPPAGE if in_repeat(*part) else _MICROHOMOLOGY for part in parts]
    names[in_cancer_genes(mutations)] = DRIVERS
    return pd.Series(names, mutations.index, "str")


def spectrum(mutations: pd.DataFrame, evidence: pd.Series) -> pd.DataFrame:
    """Mutations and evidence by channel: the 96 contexts, or the bare changes where most have no flanks."""
    flanked = 2 * mutations["sbs96"].isin(SBS96).sum() > mutations["substitution"].isin(SUBSTITUTIONS).sum()
    channels = SBS96 if flanked else [*SUBSTITUTIONS, "doublet", "insertion", "deletion", "complex"]
    groups = evidence.groupby(mutations["sbs96" if flanked else "substitution"].astype("str"))
    table = groups.agg(mutations="size", evidence="sum").reindex(channels, fill_value=0)
    table.insert(0, "substitution", [name[2:5] for name in channels] if flanked else channels)
    return table.rename_axis("channel").reset_index()
