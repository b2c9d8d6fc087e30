"""A VCF's `<DUP>`, `<DEL>` and `<CNV>` records, as CNVkit, DRAGEN, Canvas and cnv_facets write them."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from genomil.io.event_rows import AMPLIFICATION, COPY_NUMBER, DELETION, SEGMENT, SEGMENTS, EventRows, unmarked
from genomil.io.gene_calls import AMPLIFIED_RATIO, DELETED_RATIO, UNCHANGED
from genomil.io.segments import log2_of_copies
from genomil.io.strings import decimals, per_value, series, whole_numbers
from genomil.io.vcf.header import Header
from genomil.io.verdicts import FAILED, fails

_LOG2 = "FOLD_CHANGE_LOG", "CNLR_MEDIAN", "LOG2", "LOG2RATIO", "LOG2CNT"
_RATIO = "SM", "FOLD_CHANGE", "FC"
_COPIES = "CN", "TCN", "TCN_EM"


def _tumor(header: Header, tumors: Collection[str]) -> str | None:
    """The empty string where there is no sample column, and None where there are several tumors."""
    named = [name for name in header.samples if name in tumors] or header.tumors()
    others = [name for name in header.samples if name not in header.normals()]
    # Of a pair, callers put the tumor last.
    chosen = named or (others[-1:] if len(header.samples) <= 2 else others)
    return "".join(chosen) if len(chosen) < 2 else None


def _fields(info: str, keys: str, values: str) -> dict[str, str]:
    own = {key: value for key, value in zip(keys.split(":"), values.split(":"), strict=False) if value != "."}
    return dict(entry.partition("=")[::2] for entry in info.split(";")) | own


def _first(fields: list[dict[str, str]], names: tuple[str, ...]) -> np.ndarray:
    return decimals(series([next((own[name] for name in names if name in own), "") for own in fields]))


def read_copy_number(
    file: str,
    header: Header,
    records: dict[str, pd.Series],
    samples: dict[str, pd.Series],
    tumors: Collection[str],
) -> tuple[EventRows, np.ndarray] | None:
    """The events, and which records they came from.

    A record that gives no number counts as one copy more or less, but only in a file of nothing else: beside
    small variants or breakends it is a rearrangement, which says little of copy number.
    """
    alt = records["ALT"]
    ours = per_value(alt, lambda word: word.startswith(("<DUP", "<DEL>", "<CN", "<LOH")), bool)
    if not ours.any() or (tumor := _tumor(header, tumors)) is None:
        return None
    ours |= ((alt == ".") & records["INFO"].str.contains("END=", regex=False)).to_numpy()
    alone, rows = ours.all(), np.flatnonzero(ours)
    cells = [records["FORMAT"].take(rows), samples[tumor].take(rows)] if tumor else [[""] * len(rows)] * 2
    fields = list(map(_fields, records["INFO"].take(rows), *cells))
    gained, lost = (alt.take(rows).str.startswith(word).to_numpy() for word in ("<DUP", "<DEL"))
    start, ratio, copies = (
        whole_numbers(records["POS"].take(rows)),
        _first(fields, _RATIO),
        _first(fields, _COPIES),
    )
    end = _first(fields, ("END",))
    end = np.where(np.isnan(end), start + np.abs(_first(fields, ("SVLEN",))), end)
    of_copies = log2_of_copies(np.zeros(len(rows), int), end - start, copies)
    guessed = np.select([gained & alone, lost & alone], [np.log2(1.5), -1], np.nan)
    log2 = _first(fields, _LOG2)
    for fallback in np.log2(ratio.clip(min=1e-3)), of_copies, guessed:
        log2 = np.where(np.isnan(log2), fallback, log2)
    used = alone | ~np.isnan(log2)
    if not used.any():
        return None

    marks = {FAILED: per_value(records["FILTER"].take(rows), lambda it: it != "neutral" and fails(it), bool)}
    table = pd.DataFrame(
        {"chrom": records["CHROM"].take(rows).array, "start": start, "end": end, "log2": log2}
    )
    # TSO500 has a record for each gene, not a profile of the genome.
    if by_gene := all("ANT" in own for own in fields):
        table = table.assign(
            gene=[own["ANT"] for own in fields], kind=np.where(gained, AMPLIFICATION, DELETION)
        )
        marks[UNCHANGED] = ~(gained & (ratio >= AMPLIFIED_RATIO)) & ~(lost & (ratio <= DELETED_RATIO))
    kept, skipped = unmarked(used.sum(), {reason: marked[used] for reason, marked in marks.items()})
    table = table[used][kept] if by_gene else table[used][kept].assign(kind=SEGMENT)
    ours[rows[~used]] = False
    assayed = COPY_NUMBER if by_gene else SEGMENTS
    name = header.real_name(tumor) if tumor else ""
    return EventRows(file, table, (assayed,), [name], skipped, header.genome()), ours
