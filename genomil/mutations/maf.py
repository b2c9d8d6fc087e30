"""MAFs, and every other table with one mutation to a row."""

import numpy as np
import pandas as pd

from genomil.mutations.calls import FAILED, GERMLINE, Calls, fails, read_support
from genomil.mutations.cells import BLANKS, captured, decimals, key, per_value, whole_numbers
from genomil.mutations.fields import Places
from genomil.mutations.sheet import Sheet

_TEXT = (
    "sample",
    "chrom",
    "ref",
    "consequence",
    "protein_change",
    "gene",
    "build",
    "context",
    "five",
    "three",
)
_INHERITED = {"germline", "loh", "germlineloh", "reference"}
_NO_NORMAL = ("unmatched", "pooled", "tumoronly", "nonormal")


def _fractions(text: pd.Series, *, percent: bool) -> np.ndarray:
    signed = text.str.endswith("%").to_numpy(bool)
    values = decimals(text.str.rstrip("% \xa0"))
    percent = percent or bool(((values > 1.5) & (values <= 100) & ~signed).any())
    return np.where(signed | percent, values / 100, values)


def _support(sheet: Sheet, text: dict[str, pd.Series], places: Places) -> dict[str, np.ndarray]:
    nothing = np.full(len(text["ref"]), np.nan)
    ref, alt, depth = (
        whole_numbers(text[f]) if f in text else nothing for f in ("ref_count", "alt_count", "depth")
    )
    fraction = nothing
    if "vaf" in text:
        name = sheet.columns[places["vaf"][0]].casefold()
        # A totals row says nothing of the unit. A workbook stores 35% as 0.35, whatever its header says.
        fraction = _fractions(
            text["vaf"].where(text["ref"] != "", ""),
            percent=not sheet.typed and any(w in name for w in ("%", "percent", "pct")),
        )
    return read_support(np.where(np.isnan(ref), depth - alt, ref), alt, fraction)


def _counts_from_zero(text: dict[str, pd.Series], alt: pd.Series) -> bool:
    """As in a BED file, where a single base ends one past its start."""
    if "end" not in text:
        return False
    bases = list("ACGT")
    single = np.flatnonzero(text["ref"].isin(bases) & alt.isin(bases))[:1000]
    lengths = whole_numbers(text["end"].take(single)) - whole_numbers(text["start"].take(single))
    return bool(len(single) and (lengths == 1).all())


def read_maf(sheet: Sheet, cells: pd.DataFrame, places: Places, carried: Places) -> Calls:
    """`places` has the columns of each field among the loaded `cells`, and `carried` those to carry along."""
    text = {field: sheet.one_column(cells, found) for field, found in places.items()}

    if places["chrom"] == places["start"]:
        locus = text["chrom"]
        text |= {
            "chrom": captured(locus, r"^(?P<it>[^:\s]+)"),
            "start": captured(locus, r":\s*(?:g\.)?(?P<it>[\d,]+)"),
        }
    alt = text["alt"]
    if "alt1" in text:
        absent = per_value(alt, lambda allele: allele != "-" and allele.casefold() in BLANKS, bool)
        alt = alt.mask(absent | (alt.str.upper() == text["ref"].str.upper()), text["alt1"])
    rows = {field: text[field] for field in _TEXT if field in text}
    rows |= {"position": text["start"], "alt": alt} | _support(sheet, text, places)
    calls = Calls(
        sheet.file,
        pd.DataFrame({"sample": ""} | rows, copy=False),
        {name: sheet.one_column(cells, found) for name, found in carried.items()},
        sheet.skipped,
        drops={},
        zero_based=_counts_from_zero(text, alt),
    )
    sample = calls.rows["sample"]
    if "status" in text:
        inherited = calls.drops[GERMLINE] = per_value(
            text["status"], lambda word: key(word) in _INHERITED, bool
        )
        calls.germline = set(sample[inherited].unique()) - set(sample[~inherited].unique())
        calls.somatic = bool(per_value(text["status"], lambda word: key(word) == "somatic", bool).any())
    if "filter" in text:
        calls.drops[FAILED] = per_value(text["filter"], fails, bool)
    if "normal" in text:
        alone = per_value(text["normal"], lambda name: any(word in key(name) for word in _NO_NORMAL), bool)
        calls.tumor_only = set(sample[alone].unique())
    if calls.zero_based:
        calls.notes.append(
            f"{sheet.file} counts positions from 0, as a BED file does; they now count from 1."
        )
    return calls
