"""Which of a VCF's sample columns are tumors, and which are normals."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from genomil.core.errors import InputError, TumorNeeded, listing
from genomil.core.notes import Note
from genomil.io.vcf.header import Header

_MOST_TO_COMPARE = 32
_RNA = re.compile(r"RNA(?![A-Z])|(?<![A-Za-z])(?i:m?rna(seq)?|wts)(?![A-Za-z])")
_NORMAL = re.compile(
    r"(?i:(?<![a-z])(normal|norm|control|ctrl|germline|blood|buffy|pbmc|wbc)(?![a-z]))|"
    r"(^|[\W_\d])N\d?$|^TCGA-\w\w-\w{4}-1\d"
)


class Roles(NamedTuple):
    tumors: list[str]
    normals: list[str]
    crowd: bool
    """A record may be there for another sample's sake."""
    notes: list[Note]


def _which_tumor(file: str, samples: list[str]) -> TumorNeeded:
    return TumorNeeded(f"{file} does not show which sample is the tumor: {listing(samples)}.", file, samples)


def samples_to_load(file: str, header: Header, given: Collection[str]) -> list[str]:
    samples = header.samples
    if len(set(samples)) < len(samples):
        raise InputError(f"{file} has two sample columns of one name. Rename one.")
    if len(samples) <= _MOST_TO_COMPARE:
        return samples
    if not (tumors := [name for name in samples if name in given] or header.tumors()):
        raise _which_tumor(file, samples)
    return list(dict.fromkeys([*tumors, *header.normals()]))


def assign_roles(
    file: str,
    header: Header,
    given: Collection[str],
    in_records: Collection[str],
    share: Callable[[str], float],
) -> Roles:
    """The user's word comes first, then the file's, then the columns' names, then what they hold.

    `in_records` are names that the records give for the tumor, and `share` is how many of the passing records
    a column carries.
    """
    samples, notes = samples_to_load(file, header, given), []
    named = header.tumors() or [name for name in samples if name in in_records]
    chosen = [name for name in samples if name in given]
    tumors = chosen or named
    dna = [name for name in samples if name in tumors or not _RNA.search(name)] or samples
    normals = [name for name in header.normals() if name not in tumors]
    rest = [name for name in dna if name not in (*tumors, *named, *normals)]
    likely = [name for name in rest if _NORMAL.search(name)]
    others = [name for name in (*tumors, *rest) if name not in likely]
    # A leukemia's blood is its tumor, and then it carries the most.
    if likely and others and max(map(share, likely)) <= max(map(share, others)):
        normals, rest = normals + likely, [name for name in rest if name not in likely]

    if not chosen and header.values("tumor_sample") and (normals or len(dna) > 2 or header.by("mutect")):
        # Mutect2 has named only the last of several tumors.
        least = 0 if normals else 0.25
        tumors = [name for name in dna if name in tumors or (name in rest and share(name) > least)]
    elif not tumors and (normals or len(rest) == 1):
        tumors = rest
    elif not tumors and rest:
        best, second = sorted(rest, key=share, reverse=True)[:2]
        if share(best) < 0.5 or share(second) > share(best) / 3:
            raise _which_tumor(file, rest)
        tumors = [best]
        text = f"{best} is taken as the tumor in {file}, since it carries the variants."
        notes.append(Note(text, "tumor_inferred", file, option="tumor"))
    if samples and not tumors:
        raise _which_tumor(file, samples)
    rest = [name for name in rest if name not in tumors]
    # The one column left over is the normal. Beside several tumors, it must carry less than each.
    if len(rest) == 1 and not normals and (len(dna) == 2 or share(rest[0]) < min(map(share, tumors))):
        normals = rest
    if len(tumors) > 1:
        text = f"{file} has {len(tumors)} tumors; each record counts as a row for each."
        notes.append(Note(text, "several_tumors", file, option="tumor"))
    if not chosen and (unused := [name for name in header.samples if name not in (*tumors, *normals)]):
        text = f"These samples of {file} are not read: {listing(unused, 5)}."
        notes.append(Note(text, "samples_unused", file, option="tumor"))
    crowd = len(tumors) > 1 or len(dna) > 2 or len(samples) < len(header.samples)
    return Roles(tumors, normals, crowd, notes)
