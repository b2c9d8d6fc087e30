"""From one file's rows to rows of the table, with a count of those left out."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genomil.core.errors import InputError, listing
from genomil.core.threads import together
from genomil.genome import CHROMOSOMES, chromosome_name
from genomil.genome.symbols import current_symbol
from genomil.io import consequences
from genomil.io.event_rows import NO_POSITION, unmarked
from genomil.io.strings import (
    BLANKS,
    arrow,
    frame,
    per_value,
    series,
    text_array,
    whole_numbers,
    within,
)
from genomil.io.truncation import stops_early
from genomil.io.variant_rows import VariantRows
from genomil.mutations import alleles, flanks

_LONGEST_CHROMOSOME = 2**31 - 2**23
_CHROMOSOME_TYPE = pd.CategoricalDtype(CHROMOSOMES)
_TOO_MANY_TO_TYPE = 100
_BLANKS = pa.array(BLANKS, pa.large_string())
_ALTERNATE, _NO_CHROMOSOME = -1, -2


class Normalized(NamedTuple):
    """The table's columns but for `sample`, and which of the file's rows they are.

    The others have `marks`, by reason, and are counted under their first as `dropped`.
    """

    table: pd.DataFrame
    kept: np.ndarray
    marks: dict[str, np.ndarray]
    dropped: Counter[str]


def _chromosome(text: str) -> int:
    name = chromosome_name(text)
    return CHROMOSOMES.index(name) if name else _NO_CHROMOSOME if text.casefold() in BLANKS else _ALTERNATE


def _rounded(text: str) -> bool:
    match = re.fullmatch(r"\d[.,]?(\d*)[eE]\+?(\d{1,2})", text)
    return bool(match and len(match[1]) < int(match[2]))


def _positions(file: str, text: pd.Series) -> np.ndarray:
    """0 where there is none."""
    numbers = whole_numbers(text)
    if not within(arrow(text), "0", "9"):
        numbers[_rounded_rows(file, text)] = np.nan
    return np.where(numbers < _LONGEST_CHROMOSOME, numbers, 0).astype(np.int64)


def _rounded_rows(file: str, text: pd.Series) -> pd.Index:
    scientific = text[text.str.contains(r"[eE]\+")]
    rounded = scientific[per_value(scientific, _rounded, bool)]
    # R and Arrow write the odd round position as 1e+08; a spreadsheet rounds many.
    if len(rounded) > 0.01 * len(text):
        raise InputError(
            f"{file} has positions that were rounded to scientific notation, such as {rounded.iloc[0]}. "
            "Save it again from the original, with the positions formatted as whole numbers."
        )
    return rounded.index[rounded.str.contains("E", regex=False)]


def _kept(variants: VariantRows, marks: dict[str, np.ndarray]) -> tuple[np.ndarray, Counter[str]]:
    kept, dropped = unmarked(len(variants.rows), marks)
    unreadable = dropped[NO_POSITION] + dropped[alleles.MALFORMED]
    if unreadable > 0.1 * len(kept):
        row = variants.rows.iloc[(marks[NO_POSITION] | marks[alleles.MALFORMED]).argmax()]
        example = ", ".join(f"{name} {row[name][:20]!r}" for name in ("chrom", "position", "ref", "alt"))
        message = (
            f"{unreadable:,} of {len(kept):,} rows in {variants.file} cannot be read as mutations. "
            f"The first has {example}."
        )
        if unreadable == len(kept) or unreadable > max(10, len(kept) / 2):
            raise InputError(f"{message} Positions must be whole numbers, and alleles A, C, G, T or -.")
        variants.note("unreadable_rows", message)
    if dropped[NO_POSITION] + dropped[alleles.SYMBOLIC] and "gene" in variants.rows:
        _note_events(variants, marks[NO_POSITION] | marks[alleles.SYMBOLIC])
    return kept, dropped


def _note_events(variants: VariantRows, unplaced: np.ndarray) -> None:
    """A lab's sheet may list its amplifications and fusions among the mutations."""
    if named := list(filter(current_symbol, variants.rows.gene[unplaced].unique().tolist()[:100])):
        text = (
            f"{variants.file} has rows of {listing(named, 5)} with no position, which are not used. "
            "Give copy number and fusions in a sheet of their own, or type them."
        )
        variants.note("unplaced_rows", text)


def _check_ending(variants: VariantRows, chrom: np.ndarray) -> None:
    """A cut within the last row's last value leaves only a missing line break, and missing chromosomes."""
    codes = chrom[np.flatnonzero(np.diff(chrom, prepend=_NO_CHROMOSOME))]
    runs = [CHROMOSOMES[code] for code in codes[codes >= 0][:30] if CHROMOSOMES[code] != "MT"]
    if stops_early(runs, len(chrom)):
        raise InputError(
            f"{variants.file} is cut off: it stops in mid-line on chromosome {runs[-1]}. Copy it again."
        )
    if len(chrom) >= _TOO_MANY_TO_TYPE:
        variants.note(
            "no_last_line_break", f"{variants.file} ends with no line break. Check that it is whole."
        )


def _flanks(
    variants: VariantRows, rows: pd.DataFrame, forms: alleles.Forms
) -> tuple[pd.Series, pd.Series] | None:
    if "context" in rows:
        five, three, misfits = flanks.from_context(rows["context"], forms)
        if misfits:
            variants.note(
                "context_unused",
                f"The sequence context of {misfits:,} mutations in {variants.file} is not used, since it "
                "does not have the reference allele at its center.",
            )
        return five, three
    if "five" in rows and "three" in rows:
        five = flanks.bases_only(rows.five) + series(forms.text(lambda form: form.before))
        three = series(forms.text(lambda form: form.after)) + flanks.bases_only(rows.three)
        return five.str.slice(-flanks.WINDOW), three.str.slice(0, flanks.WINDOW)
    return None


def _gene_words(text: pd.Series) -> pd.Categorical:
    cells = arrow(text).dictionary_encode()
    blank = pc.is_in(pc.ascii_lower(cells.dictionary), _BLANKS)
    words = pc.if_else(blank, "", cells.dictionary).dictionary_encode()
    codes = words.indices.take(cells.indices).to_numpy()
    return pd.Categorical.from_codes(codes, pd.Index(text_array(words.dictionary)), validate=False)


def normalize(variants: VariantRows) -> Normalized:
    rows = variants.rows
    position, forms, chrom = together(
        lambda: _positions(variants.file, rows.position),
        lambda: alleles.trim_all(rows.ref, rows.alt, "ACGTN" if variants.unknown_bases else "ACGT"),
        lambda: per_value(rows.chrom, _chromosome, np.int8),
        rows=len(rows),
    )
    if variants.unterminated:
        _check_ending(variants, chrom)
    if variants.zero_based:
        position += (position > 0) & forms.each(lambda form: form.ref != "-" or form.before != "", bool)
    faults = alleles.SYMBOLIC, alleles.MALFORMED, alleles.UNCHANGED
    marks = {NO_POSITION: (position == 0) | (chrom == _NO_CHROMOSOME)} | variants.drops
    fault = forms.each(lambda form: (*faults, "").index(form.fault), np.int8)
    marks |= {reason: fault == code for code, reason in enumerate(faults)}
    marks["alternate contig"] = chrom == _ALTERNATE
    kept, dropped = _kept(variants, marks)
    if not kept.all():
        rows, chrom, position = rows[kept].reset_index(drop=True), chrom[kept], position[kept]
        forms = forms._replace(codes=forms.codes[kept])

    nothing = series(pa.repeat(pa.scalar("", pa.large_string()), len(rows)))
    (five, three), change, gene, consequence = together(
        lambda: _flanks(variants, rows, forms) or (nothing, nothing),
        lambda: consequences.protein_changes(rows.get("protein_change", nothing)),
        lambda: _gene_words(rows.get("gene", nothing)),
        lambda: per_value(rows.get("consequence", nothing), consequences.consequence, np.int8),
        rows=len(rows),
    )
    columns = {
        "chrom": pd.Categorical.from_codes(chrom, dtype=_CHROMOSOME_TYPE, validate=False),
        "start": position + forms.each(lambda form: form.shift, np.int64),
        "ref": text_array(forms.text(lambda form: form.ref)),
        "alt": text_array(forms.text(lambda form: form.alt)),
        "five": five,
        "three": three,
        **{name: rows[name] for name in ("ref_count", "alt_count", "vaf")},
        "consequence": consequence,
        "protein_change": change,
        "gene": gene,
        "population_af": np.full(len(rows), rows.get("population_af", np.nan), np.float32),
    }
    return Normalized(frame(columns), kept, marks, dropped)
