"""One file's mutations and tumors, before they meet those of other files."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from genomil.core.errors import InputError
from genomil.core.notes import Note
from genomil.genome import Reference, build_name
from genomil.io import limits
from genomil.io.strings import BLANKS, arrow, distinct, per_value
from genomil.io.variant_rows import VariantRows
from genomil.mutations import flanks
from genomil.mutations.normalizing import Normalized, normalize
from genomil.mutations.orientation import to_plus_strand
from genomil.mutations.sample_names import check_named

_MINUS = {"-", "−", "-1", "-1.0", "minus", "reverse"}
_ADDED_LATER = ("sample", "coding", "strand", "codon", "frame", "bin")


@dataclass
class ParsedFile:
    """Its mutations are these `rows` of `table`, which the files of a pool share.

    `origins` has a list for each fact, with a value for each tumor. `table.sample` holds places in these.
    """

    file: str
    table: pd.DataFrame
    rows: slice
    origins: dict[str, list]
    dropped: Counter[str]
    notes: list[Note]

    @property
    def size(self) -> int:
        return self.rows.stop - self.rows.start


def is_minus(strand: pd.Series) -> np.ndarray:
    return per_value(strand, _MINUS.__contains__, bool)


def _samples(variants: VariantRows, kept: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The tumors' names, and the tumor of each kept row."""
    codes, values = distinct(variants.rows["sample"])
    limits.check(variants.file, len(values), limits.TUMORS_PER_FILE, "tumors in a file")
    # A footnote or a total is no tumor, though it may stand in the sample column.
    real = (
        np.bincount(
            codes[pc.binary_length(arrow(variants.rows["ref"])).to_numpy() > 0], minlength=len(values)
        )
        > 0
    )
    names = variants.samples or list(filter(None, compress(values, real))) or [""]
    places = {name: place for place, name in enumerate(names)}
    sample = np.array([places.get(value, -1) for value in values], np.int64)[codes[kept]]
    check_named(variants.file, int((sample < 0).sum()))
    limits.check(
        variants.file, np.bincount(sample).max(initial=0), limits.MUTATIONS_PER_TUMOR, "mutations in a tumor"
    )
    return names, sample


def _stated_builds(
    variants: VariantRows, names: list[str], sample: np.ndarray, kept: np.ndarray
) -> list[str]:
    stated = [variants.stated_build] * len(names)
    if "build" not in variants.rows:
        return stated
    codes, values = distinct(variants.rows["build"])
    words = ["" if word.casefold() in BLANKS else build_name(word) or word[:40] for word in values]
    for pair in pd.unique(sample * len(words) + codes[kept]).tolist():
        index, word = pair // len(words), words[pair % len(words)]
        if word and stated[index] not in ("", word):
            tumor = f"{names[index]} in {variants.file}" if names[index] else variants.file
            raise InputError(f"{tumor} has rows of both {stated[index]} and {word}.")
        stated[index] = word or stated[index]
    return stated


def origins_of(variants: VariantRows, names: list[str], builds: list[str]) -> dict[str, list]:
    return {
        "sample": names,
        "stated": builds,
        "germline": [name in variants.germline for name in names],
        "tumor_only": [name in variants.tumor_only for name in names],
        **{fact: [value] * len(names) for fact, value in variants.facts.items()},
    }


def parse_rows(variants: VariantRows, reference: Reference | None) -> ParsedFile:
    return parse_normalized(variants, normalize(variants), reference)


def parse_normalized(variants: VariantRows, found: Normalized, reference: Reference | None) -> ParsedFile:
    file, table, kept = variants.file, found.table, found.kept
    names, sample = _samples(variants, kept)
    stated = _stated_builds(variants, names, sample, kept)
    if "strand" in variants.rows and (minus := is_minus(variants.rows.strand)[kept]).any():
        table = to_plus_strand(variants, table, minus)
    if reference:
        table, build, notes = flanks.from_reference(file, table, reference)
        stated = [word or build for word in stated]
        variants.notes += notes
    if len(names) == 1 and variants.skipped["repeated header"]:
        variants.note(
            "repeated_header",
            f"{file} repeats its header, and is read as one tumor. Give several tumors as several files.",
        )
    origins = origins_of(variants, names, stated)
    for name, column in variants.extra.items():
        if name in table or name in _ADDED_LATER:
            raise InputError(f"The table has its own column {name}. Rename that of {file} to carry it along.")
        table[name] = column.array[kept]
    table.insert(0, "sample", sample)
    return ParsedFile(
        file, table, slice(0, len(table)), origins, variants.skipped + found.dropped, variants.notes
    )
