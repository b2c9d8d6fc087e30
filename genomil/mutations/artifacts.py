"""Changes that mislead about the tumor: formalin damage, clusters in one gene, and the blood's own mutations.

Each rule looks at the rows in `live`, and gives those of them to set aside.
"""

import numpy as np

from genomil.genome.panels import coding_lengths
from genomil.mutations.tumor_rows import TumorRows

LOW_FRACTION = 0.12
"""Formalin damage rarely shows above this allele fraction."""
BLOOD_GENES = frozenset({"DNMT3A", "TET2", "ASXL1", "PPM1D", "JAK2"})
"""Those that clonal hematopoiesis most often changes."""


def _ultraviolet(rows: TumorRows, faint: np.ndarray) -> np.ndarray:
    """Sunlight's C>T changes follow a pyrimidine, and some come in pairs. Formalin's fall anywhere."""
    found = rows.table[["ref", "alt", "five", "three"]].take(np.flatnonzero(faint))
    ref, alt, five, three = (found[name].to_numpy(object) for name in found)
    pairs, flanked, after_pyrimidine = np.zeros((3, len(faint)), bool)
    pairs[faint] = ((ref == "CC") & (alt == "TT")) | ((ref == "GG") & (alt == "AA"))
    flanked[faint] = (five != "") & rows.changes("C>T")[faint]
    after_pyrimidine[faint] = [
        before[-1:] in ("C", "T") if base == "C" else after[:1] in ("G", "A")
        for base, before, after in zip(ref, five, three, strict=True)
    ]
    by_flanks = (rows.share(after_pyrimidine, flanked) > 0.85) & (rows.count(flanked) >= 10)
    return by_flanks | (rows.count(pairs) > 0.015 * rows.count(faint))


def formalin_damage(rows: TumorRows, live: np.ndarray) -> np.ndarray:
    """Faint C>T changes, in a tumor that has far more of them than its other mutations account for."""
    live = live & rows.coding
    faint, deaminated = live & (rows.vaf < LOW_FRACTION), rows.changes("C>T")
    damaged = faint & deaminated & ~rows.hotspot
    usual = rows.share(deaminated, live & ~faint)
    suspect = rows.count(damaged) >= np.maximum(8, rows.count(live) / 5)
    suspect &= rows.share(deaminated, faint) > np.clip(usual + 0.15, 0.7, 0.9)
    if not suspect.any():
        return np.zeros(len(live), bool)
    faint &= suspect[rows.tumor]
    # With few tumor cells everything is faint, and only a flood of C>T changes is a sign.
    rest = rows.quantile(rows.vaf, live & suspect[rows.tumor] & ~(faint & deaminated), 0.5)
    impure = rest < 1.5 * rows.quantile(rows.vaf, damaged & faint, 0.5)
    impure &= (rows.count(damaged) < 40) | (rows.share(deaminated, faint) < 0.8)
    return damaged & (suspect & ~impure & ~_ultraviolet(rows, faint))[rows.tumor]


def clustered(rows: TumorRows, live: np.ndarray, megabases: np.ndarray) -> np.ndarray:
    """All but one of the changes in a gene with more than its length and the tumor's burden explain."""
    where = np.flatnonzero(live & rows.coding)
    tumor, gene = rows.tumor[where], rows.gene_code[where]
    _, group, sizes = np.unique(tumor * len(rows.genes) + gene, return_inverse=True, return_counts=True)
    found, size = np.zeros(len(live), bool), sizes[group]
    if size.max(initial=0) < 4:
        return found
    lengths = coding_lengths().reindex(rows.genes).to_numpy()
    expected = (rows.count(live & rows.coding)[tumor] - size) * lengths[gene] / (1e6 * megabases[tumor])
    many = size > 3 + 4 * np.sqrt(expected) + 4 * expected
    where, group = where[many], group[many]
    merits = np.nan_to_num(rows.vaf[where]), rows.nonsilent[where], rows.driver[where], rows.hotspot[where]
    order = np.lexsort((*merits, group))
    found[where[order][:-1]] = group[order][:-1] == group[order][1:]
    return found


def from_blood(rows: TumorRows, live: np.ndarray, tumor_only: np.ndarray) -> np.ndarray:
    """Changes in `BLOOD_GENES` that stand alone or, with no normal, far below the tumor's drivers."""
    live = live & (rows.nonsilent | rows.hotspot)
    suspect = live & rows.in_genes(BLOOD_GENES)
    alone = (rows.count(live & ~suspect) == 0) & (rows.count(suspect) <= 2)
    clonal = rows.quantile(rows.vaf, live & ~suspect & rows.driver & tumor_only[rows.tumor], 0.5)
    faint = (rows.vaf < LOW_FRACTION) & (rows.vaf < clonal[rows.tumor] / 3)
    return suspect & (alone[rows.tumor] | faint)
