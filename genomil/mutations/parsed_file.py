"""One file's mutations and tumors, before they meet those of other files."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genomil.core.errors import InputError
from genomil.genome import BUILDS, Reference, build_name
from genomil.genome.models import genome_of_lengths
from genomil.io import limits
from genomil.io.strings import BLANKS
from genomil.io.variant_rows import VariantRows
from genomil.mutations import flanks
from genomil.mutations.normalizing import normalize

_ADDED_LATER = ("sample", "coding", "strand", "codon", "frame", "bin")


@dataclass
class ParsedFile:
    """`table.sample` holds row numbers of `origins`."""

    file: str
    table: pd.DataFrame
    origins: pd.DataFrame
    dropped: Counter[str]
    notes: list[str]


def _samples(calls: VariantRows, kept: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The tumors' names, and the tumor of each kept row."""
    codes, values = calls.rows["sample"].factorize()
    limits.check(calls.file, len(values), limits.TUMORS_PER_FILE, "tumors in a file")
    # A footnote or a total is no tumor, though it may stand in the sample column.
    real = np.bincount(codes[(calls.rows.ref != "").to_numpy()], minlength=len(values)) > 0
    names = calls.samples or [name for name in values[real].tolist() if name] or [""]
    sample = pd.Index(names).get_indexer(values)[codes[kept]]
    if nameless := int((sample < 0).sum()):
        raise InputError(
            f"{calls.file} has no sample name in {nameless:,} of its rows. Give each row its own."
        )
    limits.check(
        calls.file, np.bincount(sample).max(initial=0), limits.MUTATIONS_PER_TUMOR, "mutations in a tumor"
    )
    return names, sample


def _stated_builds(calls: VariantRows, names: list[str], sample: np.ndarray, kept: np.ndarray) -> list[str]:
    stated = [calls.stated_build] * len(names)
    if "build" not in calls.rows:
        return stated
    codes, values = calls.rows.build.factorize()
    words = ["" if word.casefold() in BLANKS else build_name(word) or word[:40] for word in values.tolist()]
    for pair in pd.unique(sample * len(words) + codes[kept]).tolist():
        index, word = pair // len(words), words[pair % len(words)]
        if word and stated[index] not in ("", word):
            tumor = f"{names[index]} in {calls.file}" if names[index] else calls.file
            raise InputError(f"{tumor} has rows of both {stated[index]} and {word}.")
        stated[index] = word or stated[index]
    return stated


def _inherited_fractions(sample: np.ndarray, vaf: np.ndarray, samples: int) -> np.ndarray:
    """A person's own variants stand near one half or at one, and about a third are at one."""
    tests = vaf >= 0, vaf < 0.25, vaf > 0.95
    known, low, full = (np.bincount(sample[test], minlength=samples) for test in tests)
    return (known >= 1000) & (low < 0.1 * known) & (full > 0.2 * known) & (full < 0.6 * known)


def take_in(calls: VariantRows, reference: Reference | None) -> ParsedFile:
    file = calls.file
    table, kept, dropped = normalize(calls)
    names, sample = _samples(calls, kept)
    stated = _stated_builds(calls, names, sample, kept)
    if reference:
        table, misfits = flanks.from_reference(file, table, reference)
        if misfits:
            calls.notes.append(
                f"The reference lacks or contradicts the bases of {misfits:,} of the mutations in {file}, "
                "so it gives them no flanks."
            )
        if (genome := genome_of_lengths(reference.contigs)) in BUILDS and misfits < len(table):
            stated = [word or genome for word in stated]
    if len(names) == 1 and calls.skipped["repeated header"]:
        calls.notes.append(
            f"{file} repeats its header, and is read as one tumor. If it joins several, give them separately."
        )
    inherited = _inherited_fractions(sample, table.vaf.to_numpy(), len(names)) & (not calls.somatic)
    origins = {
        "sample": names,
        "file": file,
        "stated": stated,
        "germline": inherited | [name in calls.germline for name in names],
        "tumor_only": [name in calls.tumor_only for name in names],
    }
    for name, column in calls.extra.items():
        if name in table or name in _ADDED_LATER:
            raise InputError(f"The table has its own column {name}. Rename that of {file} to carry it along.")
        table[name] = column.array[kept]
    table.insert(0, "sample", sample)
    return ParsedFile(file, table, pd.DataFrame(origins), calls.skipped + dropped, calls.notes)
