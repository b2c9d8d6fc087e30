"""MAFs, and every other table with one mutation to a row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from genomil.core.errors import listing
from genomil.core.spelling import key
from genomil.core.threads import together
from genomil.io import fields, loci, sample_column
from genomil.io.fields import Places
from genomil.io.indel_spellings import INDEL, from_blanks, from_signs
from genomil.io.pooled import FileRows
from genomil.io.population import frequencies, highest_frequency
from genomil.io.strings import BLANKS, arrow, fractions, frame, per_value, whole_numbers
from genomil.io.table import RawTable
from genomil.io.variant_rows import VariantRows, read_support
from genomil.io.verdicts import FAILED, GERMLINE, fails, is_inherited, marks_of_column

Text = dict[str, pd.Series]
_AS_WRITTEN = "sample", "chrom", "ref", "build", "strand", "context", "five", "three"
_REFUTED = {"invalid", "wildtype", "redacted", "posttranscriptionalmodification", "absent", "nocall"}
"""What the status columns say of a variant that the caller, or a second assay, did not find."""
_ROWS_TO_JUDGE = 10_000
_NO_NORMAL = ("unmatched", "pooled", "tumoronly", "nonormal")


def _support(table: RawTable, text: Text, places: Places, files: FileRows | None) -> dict[str, np.ndarray]:
    nothing = np.full(len(text["ref"]), np.nan)
    ref, alt = (whole_numbers(text[f]) if f in text else nothing for f in ("ref_count", "alt_count"))
    if "depth" in text and np.isnan(ref).any():
        ref = np.where(np.isnan(ref), whole_numbers(text["depth"]) - alt, ref)
    fraction = nothing
    if "vaf" in text:
        name = table.columns[places["vaf"][0]].casefold()
        # A totals row says nothing of the unit. A workbook stores 35% as 0.35, whatever its header says.
        fraction = fractions(
            text["vaf"].where(text["ref"] != "", ""),
            files,
            percent=not table.typed and any(w in name for w in ("%", "percent", "pct")),
        )
    return read_support(ref, alt, fraction)


def _equal(first: pd.Series, second: pd.Series) -> np.ndarray:
    return pc.equal(*(pc.ascii_upper(arrow(it)) for it in (first, second))).to_numpy(False)


def _kinds(text: Text) -> list[pd.Series]:
    return [text[field] for field in ("variant_type", "consequence") if field in text]


def _variant_allele(text: Text) -> pd.Series:
    """The second tumor allele, or the first where the second is missing or is the reference."""
    alt = text["alt"]
    if "alt1" not in text:
        return alt
    blank, dash = (
        per_value(alt, lambda allele: (allele.casefold() in BLANKS, allele == "-"), bool).reshape(-1, 2).T
    )
    unchanged = (blank & ~dash) | _equal(alt, text["ref"])
    if dash.any():
        # Beside a first allele of other bases, a dash says "none", unless the row says that it is an indel.
        bases = per_value(
            text["alt1"], lambda allele: allele != "" and not allele.upper().strip("ACGT"), bool
        )
        other = dash & bases & ~_equal(text["alt1"], text["ref"])
        for words in _kinds(text) if other.any() else ():
            other &= ~per_value(words, lambda word: bool(INDEL.search(key(word))), bool)
        unchanged |= other
    return alt.mask(unchanged, text["alt1"]) if unchanged.any() else alt


def _contradicted(text: Text, alt: pd.Series) -> np.ndarray:
    """No loss of one base is missense, so there the dash stands for a missing allele."""
    dash = per_value(alt, "-".__eq__, bool)
    if not dash.any():
        return dash
    missense = per_value(text["consequence"], lambda word: key(word) == "missensemutation", bool)
    return dash & missense & per_value(text["ref"], lambda bases: len(bases) == 1, bool)


def _counts_from_zero(text: Text, alt: pd.Series) -> bool:
    """As in a BED file, where a single base ends one past its start."""
    if "end" not in text:
        return False
    end, start = (whole_numbers(text[field][:_ROWS_TO_JUDGE]) for field in ("end", "start"))
    if not (end - start == 1).any():
        return False
    single = np.all(
        [per_value(it[:_ROWS_TO_JUDGE], set("ACGT").__contains__, bool) for it in (text["ref"], alt)], axis=0
    )
    return bool(single.any() and ((end - start)[single] == 1).all())


def described(
    table: RawTable, cells: pd.DataFrame, places: Places, files: FileRows | None = None
) -> dict[str, pd.Series | np.ndarray]:
    """What an annotator has said of each row."""
    columns: dict[str, pd.Series | np.ndarray] = {
        field: table.one_column(cells, places[field])
        for field in ("gene", "consequence", "protein_change")
        if field in places
    }
    if "population_af" in places:
        listed = (frequencies(cells[place], files) for place in places["population_af"])
        columns["population_af"] = highest_frequency(listed, len(cells))
    return columns


def _text(table: RawTable, cells: pd.DataFrame, places: Places) -> Text:
    text = {
        field: table.one_column(cells, found)
        for field, found in places.items()
        if field not in fields.SEVERAL
    }
    if places["chrom"] == places["start"]:
        text |= loci.split_locus(text["chrom"])
    if places["ref"] == places["alt"]:
        text |= loci.split_change(text["ref"])
    elif key(table.columns[places["ref"][0]]) == "genomicwtallele":
        # COSMIC leaves an indel's other allele blank.
        ref, alt = text["ref"], text["alt"]
        text |= {
            "ref": ref.mask((ref == "") & (alt != ""), "-"),
            "alt": alt.mask((alt == "") & (ref != ""), "-"),
        }
    if "sample" in text and "patient" in text:
        # `Primary` or `T1` may be the name of each patient's sample.
        owners = text["patient"].where(text["patient"] != "").groupby(text["sample"]).transform("nunique")
        text["sample"] = text["sample"].mask(
            (owners > 1) & (text["sample"] != ""), text["patient"] + " " + text["sample"]
        )
    return text


def _name_samples(
    variants: VariantRows, table: RawTable, columns: dict[int, pd.Series], places: Places
) -> None:
    """Takes the column that names the tumors, or asks: several patients must never become one."""
    verdict = sample_column.judge(table, columns, variants.rows)
    if len(verdict.sure) == 1:
        variants.rows["sample"] = columns[verdict.sure[0]]
        text = f"The column {table.columns[verdict.sure[0]]} of {table.file} is taken to name its tumors."
        variants.note("sample_inferred", text, "columns")
    elif verdict.likely:
        raise fields.sample_needed(table, verdict.likely, places)
    elif verdict.may:
        names = [table.columns[place] or f"column {place + 1}" for place in verdict.may]
        text = f"{table.file} is read as one tumor. If {listing(names, 3)} names several, say so."
        variants.note("one_tumor", text, "columns")


def _follow_verdicts(variants: VariantRows, text: Text, filters: Sequence[pd.Series]) -> None:
    sample = variants.rows["sample"]
    if "status" in text:
        inherited = variants.drops[GERMLINE] = per_value(text["status"], is_inherited, bool)
        if inherited.any():
            variants.germline = set(sample[inherited].unique()) - set(sample[~inherited].unique())
    if filters:
        variants.drops[FAILED] = np.any([per_value(words, fails, bool) for words in filters], axis=0)
    if verdicts := [text[field] for field in ("status", "validation") if field in text]:
        refuted = [per_value(words, lambda word: key(word) in _REFUTED, bool) for words in verdicts]
        variants.drops["failed validation"] = np.any(refuted, axis=0)
    if "normal" in text:
        alone = per_value(text["normal"], lambda name: any(word in key(name) for word in _NO_NORMAL), bool)
        variants.tumor_only = set(sample[alone].unique()) if alone.any() else set()


def read_maf(
    table: RawTable,
    cells: pd.DataFrame,
    places: Places,
    carried: Places,
    unknown: Sequence[int] = (),
    files: FileRows | None = None,
) -> VariantRows:
    """Of the loaded `cells`, `places` has each field's columns and `carried` those to carry along.

    One of the `unknown` columns may name the tumors. `files` is for a table of several.
    """
    text = _text(table, cells, places)
    alt, support = together(
        lambda: _variant_allele(text), lambda: _support(table, text, places, files), rows=len(cells)
    )
    text["ref"], alt = from_blanks(*from_signs(text["ref"], alt), _kinds(text))
    rows = {field: text[field] for field in _AS_WRITTEN if field in text}
    rows |= {"position": text["start"], "alt": alt} | support | described(table, cells, places, files)
    variants = VariantRows(
        table.file,
        frame({"sample": ""} | rows),
        {name: table.one_column(cells, found) for name, found in carried.items()},
        table.skipped,
        drops={},
        files=files,
        zero_based=_counts_from_zero(text, alt),
    )
    if "consequence" in text and (contradicted := _contradicted(text, alt)).any():
        variants.drops["missense with no tumor allele"] = contradicted
    if unknown:
        _name_samples(variants, table, {place: cells[place] for place in unknown}, places)
    _follow_verdicts(variants, text, [cells[place] for place in places.get("filter", ())])
    for place in places.get("result", ()):
        reason, marked = marks_of_column(table.columns[place], cells[place])
        variants.drops[reason] = variants.drops.get(reason, False) | marked
    if variants.zero_based:
        variants.note(
            "zero_based", f"{table.file} counts positions from 0, as a BED file does; they now count from 1."
        )
    return variants
