"""Whether a tumor was read with a panel, an exome or a genome, and how much of it was read."""

from functools import cache
from typing import NamedTuple

import numpy as np

from genomil.genome.panels import Panel, cancer_genes, coding_lengths, known_panel, panels
from genomil.mutations.tumor_rows import TumorRows

USUAL_PANEL = "IMPACT468"
"""Stands for a panel that is neither named nor recognized."""
# The share of a tumor's mutations in the genes of any known panel: on a panel, and in a sparse exome.
_ON_PANEL, _IN_EXOME = 0.95, 0.3


class Assays(NamedTuple):
    kind: np.ndarray
    panel: np.ndarray
    megabases: np.ndarray


def _is_panel(rows: TumorRows) -> np.ndarray:
    inside = rows.count(rows.coding & rows.in_genes(cancer_genes()))
    outside = rows.count(rows.coding) - inside
    odds = inside * np.log(_ON_PANEL / _IN_EXOME) + outside * np.log((1 - _ON_PANEL) / (1 - _IN_EXOME))
    return odds >= 0


@cache
def _gene_likelihoods() -> dict[str, np.ndarray]:
    """For a gene that not all large panels have: by panel, the log chance that such a passenger falls in it.

    Drivers crowd into the genes that all have, and would make each panel look like the smallest.
    """
    lists = [panel.genes for panel in panels().values()]
    telling = sorted(cancer_genes() - frozenset.intersection(*(genes for genes in lists if len(genes) > 300)))
    covered = np.array([[gene in genes for genes in lists] for gene in telling])
    lengths = coding_lengths()[telling].to_numpy()
    return dict(zip(telling, np.where(covered, -np.log(lengths @ covered), -np.inf), strict=True))


def _recognized(rows: TumorRows, is_panel: np.ndarray) -> np.ndarray:
    """The one known panel that a tumor's genes point to; empty where they do not."""
    likelihoods, names = _gene_likelihoods(), np.array(list(panels()), object)
    telling = rows.coding & is_panel[rows.tumor] & rows.in_genes(likelihoods)
    tumor, gene = np.divmod(
        np.unique((rows.tumor * len(rows.genes) + rows.gene_code)[telling]), len(rows.genes) or 1
    )
    by_gene = np.array([likelihoods.get(name, np.zeros(len(names))) for name in rows.genes]).reshape(
        -1, len(names)
    )
    scores = np.zeros((rows.tumors, len(names)))
    np.add.at(scores, tumor, by_gene[gene])
    second, best = np.sort(scores)[:, -2:].T
    sure = (best > second + np.log(20)) & (np.bincount(tumor, minlength=rows.tumors) >= 10)
    return np.where(sure, names[scores.argmax(axis=1)], "")


def find_assays(rows: TumorRows, panel: bool | None, given: Panel | None) -> Assays:
    """The user's word comes first, then the file's, then the tumor's own genes."""
    if given:
        return Assays(*(np.full(rows.tumors, value) for value in ("panel", given.name, given.megabases)))
    stated = rows.stated("assay").astype(object)
    is_panel = (stated != "") | _is_panel(rows) if panel is None else np.full(rows.tumors, panel)
    names = np.where(is_panel, np.where(stated != "", stated, _recognized(rows, is_panel)), "")
    sizes = {name: (known_panel(name) or panels()[USUAL_PANEL]).megabases for name in set(names)}
    megabases = np.where(is_panel, [sizes[name] for name in names], coding_lengths().sum() / 1e6)
    in_file = np.bincount(rows.tumor, minlength=rows.tumors)
    genome = (in_file > 500) & (rows.count(rows.coding) < in_file / 10)
    return Assays(np.select([is_panel, genome], ["panel", "genome"], "exome"), names, megabases)
