"""What a network is told of how each tumor was read, so that a gene that was not read is unknown to it."""

from functools import lru_cache

import numpy as np
import pandas as pd

from genomil.genome.panels import coding_lengths
from genomil.mil.recipe import Recipe


@lru_cache(maxsize=1024)
def _missed(read: frozenset[str], whole: frozenset[str]) -> float:
    lengths = coding_lengths()
    return float(lengths[lengths.index.isin(whole - read)].sum() / lengths[lengths.index.isin(whole)].sum())


def missed_share(recipe: Recipe, assays: pd.DataFrame) -> np.ndarray:
    """The share of the model's panel, by length, that each tumor's known panel lacks."""
    codes, lists = pd.factorize(assays["genes"])
    return np.array([*(_missed(genes, recipe.panel_genes) for genes in lists), 0])[codes]


def assay_inputs(recipe: Recipe, assays: pd.DataFrame) -> np.ndarray:
    """`[tumors, inputs]`, in the order of `Recipe.assay_inputs`."""
    codes, lists = pd.factorize(assays["genes"])

    def lacking(gene: str) -> np.ndarray:
        return np.array([*(gene not in genes for genes in lists), False])[codes]

    def values(name: str) -> np.ndarray:
        if name == "missed":
            return missed_share(recipe, assays)
        if name == "no_promoter":
            return assays[name].to_numpy() | lacking("TERT")
        if name == "no_mutations":
            return ~assays["has_mutations"].to_numpy()
        return assays[name].to_numpy() if name in assays else lacking(name)

    return np.column_stack([np.zeros((len(assays), 0)), *map(values, recipe.assay_inputs)])
