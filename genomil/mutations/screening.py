"""What kind of file each tumor came in, and which of its rows are not the tumor's own to go by.

Every rule looks at one tumor alone, so that the others in its file never change its result.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from genomil.core.errors import InputError
from genomil.genome.panels import OWN, Panel, known_panel, panel_genes
from genomil.mutations import artifacts
from genomil.mutations.annotation import annotate
from genomil.mutations.assays import find_assays
from genomil.mutations.cohort import Cohort
from genomil.mutations.inherited import find_inherited
from genomil.mutations.tumor_rows import TumorRows

REASONS = {
    "outside_panel": "outside the named panel",
    "inherited": "likely inherited",
    "formalin": "likely formalin damage",
    "clustered": "one of many in its gene, which count as one",
    "blood": "may be the blood's (clonal hematopoiesis)",
}
"""Why a row is set aside."""
_CODES = {reason: code for code, reason in enumerate(["", *REASONS])}


@dataclass(frozen=True, eq=False)
class Screening:
    """docs/screening.md has the rules, and the columns of `tumors`."""

    tumors: pd.DataFrame
    """By sample, in the cohort's order."""
    excluded: pd.Series
    """By index of the cohort's alterations: a key of `REASONS`, or the empty string for a row that counts."""
    genes: Panel | None
    """The panel that the user named."""


def _unfiltered(rows: TumorRows) -> np.ndarray:
    """A caller's filters leave few calls that rest on a read or two."""
    reads = rows.table["alt_count"].to_numpy()
    counted = rows.coding & (reads > 0)
    return rows.stated("unfiltered") | ((rows.count(counted) >= 50) & (rows.share(reads <= 2, counted) > 0.5))


def _nonsilent(rows: TumorRows, used: np.ndarray, assay: np.ndarray) -> np.ndarray:
    """An exome's bare VCF lists silent changes unmarked: two thirds of those at a codon's third base."""
    unmarked = used & rows.of_consequence("unknown") & (rows.table["frame"].to_numpy() == 2) & rows.single
    return rows.count(used & rows.nonsilent) - np.where(assay == "panel", 0, 2 * rows.count(unmarked) // 3)


def _with_events(cohort: Cohort, codes: np.ndarray, genes: Panel | None, keep: np.ndarray) -> pd.Series:
    index = cohort.table.index
    if len(events := cohort.events):
        # A panel's fusions may come from RNA, and its segments span the genome, whatever its genes.
        outside = np.zeros(len(events), bool)
        if genes:
            of_gene = events["kind"].isin(["amplification", "deletion"])
            outside = (of_gene & ~events["gene"].isin(genes.genes) & ~events.index.isin(keep)).to_numpy()
        order = np.argsort(
            np.concatenate([it["sample"].array.codes for it in (cohort.table, events)]), kind="stable"
        )
        codes = np.concatenate([codes, outside * _CODES["outside_panel"]])[order]
        index = index.append(events.index)[order]
    return pd.Series(pd.Categorical.from_codes(codes, list(_CODES)), index, name="reason")


def screen(
    cohort: Cohort,
    *,
    panel: bool | None = None,
    genes: Panel | str | Path | Iterable[str] | None = None,
    keep: Iterable[int] = (),
) -> Screening:
    """`panel` says whether the files are gene panels, and `genes` which. `keep` puts alterations back."""
    cohort, given = annotate(cohort), None if genes is None else panel_genes(genes)
    if given and panel is False:
        raise InputError("A panel's genes are given for files that are said to be no panels.", option="genes")
    rows, kept = TumorRows(cohort), np.fromiter(keep, np.int64)
    assays = find_assays(rows, panel, given)
    inherited = find_inherited(rows, assays.kind == "panel")
    codes = np.zeros(len(rows.table), np.int8)
    if given:
        codes[~rows.in_genes(given.genes | {""})] = _CODES["outside_panel"]
    codes[(codes == 0) & inherited.rows] = _CODES["inherited"]
    codes[damaged := artifacts.formalin_damage(rows, codes == 0)] = _CODES["formalin"]
    codes[artifacts.clustered(rows, codes == 0, assays.megabases)] = _CODES["clustered"]
    codes[artifacts.from_blood(rows, codes == 0, inherited.tumor_only)] = _CODES["blood"]
    codes[rows.table.index.isin(kept)] = 0

    used = rows.coding & (codes == 0)
    typed = rows.share(rows.table["start"].to_numpy() == 0, rows.coding) > 0.5
    typed |= rows.stated("typed")
    # A typed list names what seemed worth typing, and inherited variants and noise are no burden.
    countable = (
        rows.stated("has_mutations") & ~typed & ~inherited.germline & ~(unfiltered := _unfiltered(rows))
    )
    # A panel that its file names, and whose genes are unknown, may be of any size.
    countable &= np.isin(
        assays.panel, [name for name in set(assays.panel) if name in ("", OWN) or known_panel(name)]
    )
    tumors = {
        "assay": assays.kind,
        "panel": assays.panel,
        "megabases": assays.megabases,
        "tmb": np.where(countable, _nonsilent(rows, used, assays.kind) / assays.megabases, np.nan),
        "tumor_only": inherited.tumor_only,
        "germline": inherited.germline,
        "unfiltered": unfiltered,
        "formalin": rows.count(damaged) > 0,
        "mostly_indels": (rows.count(used) >= 50) & (rows.share(rows.indel, used) > 0.5),
        "typed": typed,
    }
    index = pd.Index(cohort.samples, name="sample")
    return Screening(pd.DataFrame(tumors, index), _with_events(cohort, codes, given, kept), given)
