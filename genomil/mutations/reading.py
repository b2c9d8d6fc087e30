"""The one way in for the command, Python and the upload."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from genomil.errors import InputError
from genomil.genome import BUILDS, Reference, build_name
from genomil.mutations import fields, flanks, limits, merging
from genomil.mutations.builds import genome_of_lengths
from genomil.mutations.calls import Calls
from genomil.mutations.cells import BLANKS, decimals, per_value, rewritten
from genomil.mutations.cohort import Cohort
from genomil.mutations.consequences import CONSEQUENCES
from genomil.mutations.maf import read_maf
from genomil.mutations.naming import name_samples, numbered
from genomil.mutations.normalizing import normalize
from genomil.mutations.questions import listing
from genomil.mutations.sources import Source, Upload, digest, resolve
from genomil.mutations.tables import open_sheet
from genomil.mutations.vcf import is_vcf, read_vcf

_FILE = "_file"
_ANNOTATED = ("coding", "strand", "codon", "frame", "bin")


@dataclass
class _File:
    """`table.sample` holds row numbers of `origins`."""

    name: str
    header: list[str]
    table: pd.DataFrame
    origins: pd.DataFrame
    dropped: Counter[str]
    notes: list[str]


def _stated_builds(calls: Calls, sample: np.ndarray, names: list[str], kept: np.ndarray) -> list[str]:
    stated = [calls.stated_build] * len(names)
    if "build" in calls.rows:
        words = rewritten(
            calls.rows.build[kept], lambda w: "" if w.casefold() in BLANKS else build_name(w) or w[:40]
        )
        pairs = pd.DataFrame({"sample": sample, "build": words.array}).drop_duplicates()
        for index, word in pairs[pairs.build != ""].itertuples(index=False):
            if stated[index]:
                raise InputError(
                    f"{names[index] or 'The sample'} in {calls.file} has rows of both {stated[index]} and {word}."
                )
            stated[index] = word
    return stated


def _inherited_fractions(sample: np.ndarray, vaf: np.ndarray, samples: int) -> np.ndarray:
    """A person's own variants stand near one half or at one, and about a third are at one."""
    known, low, full = (
        np.bincount(sample[test], minlength=samples) for test in (vaf >= 0, vaf < 0.25, vaf > 0.95)
    )
    return (known >= 1000) & (low < 0.1 * known) & (full > 0.2 * known) & (full < 0.6 * known)


def _prepare(calls: Calls, reference: Reference | None) -> _File:
    table, kept, dropped = normalize(calls)
    file = calls.file
    sample, values = calls.rows["sample"].factorize()
    names: list[str] = calls.samples or values.tolist() or [""]
    limits.check(file, len(names), limits.TUMORS_PER_FILE, "tumors in a file")
    sample = pd.Index(names).get_indexer(values)[sample[kept]]
    sizes = np.bincount(sample, minlength=len(names))
    limits.check(file, int(sizes.max()), limits.MUTATIONS_PER_TUMOR, "mutations in a tumor")
    stated = _stated_builds(calls, sample, names, kept)
    inherited = _inherited_fractions(sample, table.vaf.to_numpy(), len(names)) & (not calls.somatic)
    origins = pd.DataFrame(
        {
            "sample": names,
            "file": file,
            "stated": stated,
            "germline": inherited | [name in calls.germline for name in names],
            "tumor_only": [name in calls.tumor_only for name in names],
        }
    )
    if len(names) > 1:
        # A footnote or a total is no tumor, though it stands in the sample column.
        real = np.zeros(len(names), bool)
        real[pd.Index(names).get_indexer(calls.rows["sample"][calls.rows.ref != ""].unique())] = True
        real |= bool(calls.samples)
        if "" in names:
            if nameless := sizes[names.index("")]:
                raise InputError(
                    f"{nameless:,} mutations in {file} have no sample name, though others do. Fill in each row's."
                )
            real[names.index("")] = False
        origins, sample = origins[real], (real.cumsum() - 1)[sample]
    if reference:
        table, misfits = flanks.from_reference(file, table, reference)
        if misfits:
            calls.notes.append(
                f"{misfits:,} mutations in {file} get no flanks from the reference, which lacks or contradicts their bases."
            )
        if (genome := genome_of_lengths(reference.contigs)) in BUILDS and misfits < len(table):
            origins = origins.assign(stated=origins.stated.replace("", genome))
    if clash := [name for name in calls.extra if name in (*table, "sample", *_ANNOTATED)]:
        raise InputError(f"The table has its own column {clash[0]}. Rename that of {file} to carry it along.")
    table.insert(0, "sample", sample)
    table = pd.concat([table, calls.extra[kept].reset_index(drop=True)], axis=1)
    return _File(file, calls.header, table, origins, calls.skipped + dropped, calls.notes)


def _origins(files: list[_File], names: list[list[str]], given: str) -> pd.DataFrame:
    origins = pd.concat([file.origins.assign(sample=own) for file, own in zip(files, names, strict=True)])
    if origins["sample"].duplicated().any():
        both = origins[origins.stated != ""].drop_duplicates(["sample", "stated"])
        both = both[both.duplicated("sample", keep=False)]
        if len(both):
            raise InputError(
                f"Files on different genomes cannot be joined: {listing((both.file + ' is ' + both.stated).tolist())}."
            )
        how = {"file": ", ".join, "stated": "max", "germline": "any", "tumor_only": "any"}
        origins = origins.groupby("sample", sort=False, as_index=False).agg(how)
    origins = origins.set_index("sample").assign(given=given)
    origins["build"] = origins.stated.where(origins.stated.isin(BUILDS), given)
    return origins[["file", "build", "germline", "tumor_only", "stated", "given"]]


def _typed(text: pd.Series) -> pd.Series:
    """A carried column: numbers if it holds nothing else, and otherwise text."""
    text = text.fillna("")
    numbers = decimals(text)
    rest = per_value(text[np.isnan(numbers)], lambda word: word.casefold() in BLANKS, bool)
    return pd.Series(numbers) if rest.all() and len(rest) < len(text) else text


def _cohort(
    files: list[_File], digests: dict[str, str], *, join: bool, build: str, keep: Sequence[str]
) -> Cohort:
    names, notes = name_samples({file.name: file.origins["sample"].tolist() for file in files}, join=join)
    origins = _origins(files, names, build)
    categories = pd.Index(sorted(origins.index), dtype="str")
    for index, (file, own) in enumerate(zip(files, names, strict=True)):
        file.table["sample"] = categories.get_indexer(own)[file.table["sample"]]
        file.table[_FILE] = np.int32(index)
    table = pd.concat([file.table for file in files], ignore_index=True)
    for file in files:
        del file.table
    table["sample"] = pd.Categorical.from_codes(table["sample"], categories)

    rows = [np.bincount(table[_FILE], minlength=len(files))]
    for step in merging.distinct, merging.merge_adjacent:
        table = step(table)
        rows.append(np.bincount(table[_FILE], minlength=len(files)))
    account = []
    for file, before, unique, kept in zip(files, *rows, strict=True):
        reasons = +Counter(
            file.dropped
            | Counter({"repeated mutation": before - unique, "merged with an adjacent SNV": unique - kept})
        )
        counts = {"read": before + file.dropped.total(), "kept": kept} | reasons
        account += [(file.name, reason, int(count)) for reason, count in counts.items()]
        notes += file.notes + [f"{file.name} has no mutations that can be used."] * int(before == 0)
    table = table.drop(columns=_FILE).assign(
        consequence=pd.Categorical.from_codes(table.consequence, CONSEQUENCES),
        gene=table.gene.astype("category"),
    )
    for name in keep:
        table[name] = _typed(table[name])
    for flag, what in {
        "germline": "germline variants, not a tumor's mutations",
        "tumor_only": "calls made with no matched normal",
    }.items():
        if origins[flag].any():
            notes.append(f"These look like {what}: {listing(origins.index[origins[flag]].tolist(), 5)}.")
    return Cohort(
        table,
        origins.index.tolist(),
        pd.DataFrame(account, columns=["file", "reason", "rows"]),
        notes,
        digests,
        origins,
    )


def read(
    sources: Source | Iterable[Source],
    *,
    build: str | None = None,
    reference: str | Path | Reference | None = None,
    columns: Mapping[str, str] | None = None,
    join: bool = False,
    tumor: str | Iterable[str] | None = None,
    keep: Sequence[str] = (),
) -> Cohort:
    """Read MAFs, VCFs, spreadsheets or frames into one table of mutations.

    build: GRCh37 or GRCh38, for files that do not settle it. Only `annotate` needs one.
    reference: a FASTA or 2bit file, to check the alleles against and take flanking bases from.
    columns: the file's column for any of `FIELDS`, such as `{"start": "Locus"}`.
    join: the files are parts of one sample, or of the same samples.
    tumor: the tumor's column in a VCF that does not show it; several names for several tumors.
    keep: more columns (or a VCF's INFO keys) to carry along under their own names.
    """
    given = build_name(str(build)) if build else ""
    if build and not given:
        raise InputError(f"The build must be GRCh37 or GRCh38, not {build}.")
    columns = {field: name for field, name in (columns or {}).items() if name}
    if unknown := [field for field in columns if field not in fields.FIELDS]:
        raise InputError(f"There is no field {listing(unknown)}. The fields: {listing(list(fields.FIELDS))}.")
    tumors = [tumor] if isinstance(tumor, str) else list(tumor or ())
    keep = [keep] if isinstance(keep, str) else list(dict.fromkeys(keep))
    single = isinstance(sources, str | os.PathLike | Upload | pd.DataFrame)
    resolved = [resolve(source) for source in ([sources] if single else sources)]  # type: ignore[list-item,union-attr]
    if not resolved:
        raise InputError("No file was given.")

    files, digests = [], {}
    with ExitStack() as stack:
        if reference and not isinstance(reference, Reference):
            reference = stack.enter_context(Reference(reference))
        for name, (_, content) in zip(numbered([name for name, _ in resolved]), resolved, strict=True):
            with open_sheet(name, content, fields.known_fields) as sheet:
                calls = (
                    read_vcf(sheet, tumors=tumors, keep=keep)
                    if is_vcf(sheet)
                    else read_maf(sheet, columns=columns, keep=keep)
                )
            files.append(_prepare(calls, reference or None))
            del calls
            digests[name] = digest(content)
            limits.check("The set of files", sum(len(file.table) for file in files), limits.ROWS, "rows")
    found = list(dict.fromkeys(name for file in files for name in file.header))
    if absent := [name for name in (*columns.values(), *tumors, *keep) if not fields.namesakes(found, name)]:
        raise InputError(f"There is no column {listing(absent)}. The columns: {listing(found)}.")
    return _cohort(files, digests, join=join, build=given, keep=keep)
