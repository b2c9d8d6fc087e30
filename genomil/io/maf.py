"""MAFs, and every other table with one mutation to a row."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from genomil.core.threads import together
from genomil.io.fields import Places
from genomil.io.population import highest_frequency
from genomil.io.strings import BLANKS, arrow, captured, decimals, key, per_value, whole_numbers
from genomil.io.table import RawTable
from genomil.io.variant_rows import FAILED, GERMLINE, VariantRows, fails, read_support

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
_STATUS = {"somatic": 1, "germline": -1, "loh": -1, "germlineloh": -1, "reference": -1}
_REFUTED = {"invalid", "wildtype", "redacted", "posttranscriptionalmodification"}
"""What the status columns say of a call that a second assay did not find in the tumor's DNA."""
_ROWS_TO_JUDGE = 10_000
_NO_NORMAL = ("unmatched", "pooled", "tumoronly", "nonormal")


def _fractions(text: pd.Series, *, percent: bool) -> np.ndarray:
    signed = text.str.endswith("%").to_numpy(bool)
    values = decimals(text.str.rstrip("% \xa0"))
    percent = percent or bool(((values > 1.5) & (values <= 100) & ~signed).any())
    return np.where(signed | percent, values / 100, values)


def _support(table: RawTable, text: dict[str, pd.Series], places: Places) -> dict[str, np.ndarray]:
    nothing = np.full(len(text["ref"]), np.nan)
    ref, alt = (whole_numbers(text[f]) if f in text else nothing for f in ("ref_count", "alt_count"))
    if "depth" in text and np.isnan(ref).any():
        ref = np.where(np.isnan(ref), whole_numbers(text["depth"]) - alt, ref)
    fraction = nothing
    if "vaf" in text:
        name = table.columns[places["vaf"][0]].casefold()
        # A totals row says nothing of the unit. A workbook stores 35% as 0.35, whatever its header says.
        fraction = _fractions(
            text["vaf"].where(text["ref"] != "", ""),
            percent=not table.typed and any(w in name for w in ("%", "percent", "pct")),
        )
    return read_support(ref, alt, fraction)


def _variant_allele(text: dict[str, pd.Series]) -> pd.Series:
    """The second tumor allele, or the first where the second is missing or is the reference."""
    alt = text["alt"]
    if "alt1" not in text:
        return alt
    absent = per_value(alt, lambda allele: allele != "-" and allele.casefold() in BLANKS, bool)
    unchanged = absent | pc.equal(*(pc.ascii_upper(arrow(it)) for it in (alt, text["ref"]))).to_numpy(False)
    return alt.mask(unchanged, text["alt1"]) if unchanged.any() else alt


def _counts_from_zero(text: dict[str, pd.Series], alt: pd.Series) -> bool:
    """As in a BED file, where a single base ends one past its start."""
    if "end" not in text:
        return False
    lengths = whole_numbers(text["end"][:_ROWS_TO_JUDGE]) - whole_numbers(text["start"][:_ROWS_TO_JUDGE])
    single = np.all(
        [per_value(it[:_ROWS_TO_JUDGE], set("ACGT").__contains__, bool) for it in (text["ref"], alt)], axis=0
    )
    return bool(single.any() and (lengths[single] == 1).all())


def read_maf(table: RawTable, cells: pd.DataFrame, places: Places, carried: Places) -> VariantRows:
    """`places` has the columns of each field among the loaded `cells`, and `carried` those to carry along."""
    text = {
        field: table.one_column(cells, found) for field, found in places.items() if field != "population_af"
    }

    if places["chrom"] == places["start"]:
        locus = text["chrom"]
        text |= {
            "chrom": captured(locus, r"^(?P<it>[^:\s]+)"),
            "start": captured(locus, r":\s*(?:g\.)?(?P<it>[\d,]+)"),
        }
    alt, support = together(
        lambda: _variant_allele(text), lambda: _support(table, text, places), rows=len(cells)
    )
    rows = {field: text[field] for field in _TEXT if field in text}
    rows |= {"position": text["start"], "alt": alt} | support
    if "population_af" in places:
        rows["population_af"] = highest_frequency((cells[i] for i in places["population_af"]), len(cells))
    variants = VariantRows(
        table.file,
        pd.DataFrame({"sample": ""} | rows, copy=False),
        {name: table.one_column(cells, found) for name, found in carried.items()},
        table.skipped,
        drops={},
        zero_based=_counts_from_zero(text, alt),
    )
    sample = variants.rows["sample"]
    if "status" in text:
        status = per_value(text["status"], lambda word: _STATUS.get(key(word), 0), np.int8)
        inherited, variants.somatic = status < 0, bool((status > 0).any())
        variants.drops[GERMLINE] = inherited
        if inherited.any():
            variants.germline = set(sample[inherited].unique()) - set(sample[~inherited].unique())
    if "filter" in text:
        variants.drops[FAILED] = per_value(text["filter"], fails, bool)
    if verdicts := [text[field] for field in ("status", "validation") if field in text]:
        refuted = [per_value(words, lambda word: key(word) in _REFUTED, bool) for words in verdicts]
        variants.drops["failed validation"] = np.any(refuted, axis=0)
    if "normal" in text:
        alone = per_value(text["normal"], lambda name: any(word in key(name) for word in _NO_NORMAL), bool)
        variants.tumor_only = set(sample[alone].unique())
    if variants.zero_based:
        variants.note(
            "zero_based", f"{table.file} counts positions from 0, as a BED file does; they now count from 1."
        )
    return variants
