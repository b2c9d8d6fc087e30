"""Copy number and fusions in one form: current symbols, a pair's genes in order, segments on GRCh38."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.genome import BUILDS, CHROMOSOMES, chromosome_name, chromosome_sizes, genes
from genomil.genome.models import near_grch38
from genomil.genome.symbols import current_symbol
from genomil.io import limits
from genomil.io.event_rows import FUSION, KINDS, NO_POSITION, SEGMENT, EventRows, unmarked
from genomil.io.strings import BLANKS, per_value, rewritten, series
from genomil.mutations.sample_names import check_named

LOG2_LIMITS = -5.0, 8.0
"""No copy at all has no logarithm, and callers write anything down to -30 for it."""
_UNKNOWN_GENE = "unknown gene"
_DEFAULTS = {"sample": "", "gene": "", "partner": "", "chrom": "", "start": 0, "end": 0, "log2": np.nan}
_NUCLEAR = CHROMOSOMES[:-1]
# The builds' chromosomes differ in length by less.
_OTHER_GENOME = 5_000_000


def no_events() -> pd.DataFrame:
    return _no_events().copy(deep=False)


@cache
def _no_events() -> pd.DataFrame:
    rows = normalize_events(EventRows("", pd.DataFrame({"kind": series([])}), ())).rows
    return rows.assign(sample=pd.Categorical([], pd.Index([], dtype="str")))


def _partner(name: str) -> str:
    """A partner may be a clone or a new locus, which keeps its name."""
    return (
        "" if name.casefold() in BLANKS or name.casefold() == "intergenic" else current_symbol(name) or name
    )


def _chromosome(text: str) -> int:
    name = chromosome_name(text)
    return _NUCLEAR.index(name) if name in _NUCLEAR else -1


@cache
def _chromosomes_of_genes() -> dict[str, int]:
    return dict(zip(genes().gene.tolist(), pd.Index(CHROMOSOMES).get_indexer(genes().chrom), strict=True))


def normalize_events(events: EventRows) -> EventRows:
    """The same file with the columns of `Cohort.events`, where `sample` is a place in `samples`."""
    file, rows = events.file, events.rows.reset_index(drop=True)
    rows = rows.assign(**{name: value for name, value in _DEFAULTS.items() if name not in rows})
    kind = pd.Categorical(rows.kind, KINDS)
    segment, fusion = kind == SEGMENT, kind == FUSION
    first, second = (rewritten(rows[name].fillna("").astype("str"), _partner) for name in ("gene", "partner"))
    known = [
        per_value(names, lambda name: bool(name and current_symbol(name)), bool) for names in (first, second)
    ]
    second = second.mask(first == second, "")
    swap = (second != "") & ((second < first) | (first == ""))
    gene, partner = first.mask(swap, second), second.mask(swap, first)
    chrom = per_value(rows.chrom.fillna("").astype("str"), _chromosome, np.int8)
    of_gene = per_value(gene, lambda name: _chromosomes_of_genes().get(name, -1) if name else -1, np.int8)
    start, end, log2 = (rows[name].to_numpy(float) for name in ("start", "end", "log2"))

    marks = {
        _UNKNOWN_GENE: ~segment & ~known[0] & ~(fusion & known[1]),
        NO_POSITION: segment & ~((start >= 0) & (end >= start) & (end < 2**31)),
        "alternate contig": segment & (chrom < 0),
        "no copy number": segment & np.isnan(log2),
    }
    (kept, dropped), notes = unmarked(len(rows), marks), list(events.notes)
    if len(rows) and not kept.any():
        reason = dropped.most_common(1)[0][0]
        example = f", such as {listing(first.unique().tolist(), 3)}" if reason == _UNKNOWN_GENE else ""
        raise InputError(f"No row of {file} can be read as copy number or a fusion: {reason}{example}.")
    if dropped[_UNKNOWN_GENE]:
        names = listing([name or "(blank)" for name in first[marks[_UNKNOWN_GENE]].unique().tolist()], 5)
        notes.append(
            Note(f"{file} names genes that are not known, and not used: {names}.", "unknown_gene", file)
        )

    words = rows["sample"].astype("str")
    samples = events.samples or [name for name in words[kept].unique().tolist() if name]
    if not samples and (len(rows) or "sample" not in events.rows):
        samples = [""]
    limits.check(file, len(samples), limits.TUMORS_PER_FILE, "tumors in a file")
    sample = pd.Index(samples).get_indexer(words) if "sample" in events.rows else np.zeros(len(rows), int)
    check_named(file, int((sample[kept] < 0).sum()))
    columns = {
        "sample": sample,
        "kind": kind,
        "gene": gene.mask(segment, ""),
        "partner": partner.where(fusion, ""),
        "chrom": pd.Categorical.from_codes(np.where(segment, chrom, of_gene), CHROMOSOMES),
        "start": np.where(segment & kept, np.maximum(start, 1), 0).astype(np.int64),
        "end": np.where(segment & kept, np.maximum(end, 1), 0).astype(np.int64),
        "log2": log2.clip(*LOG2_LIMITS).astype(np.float32),
    }
    table = pd.DataFrame(columns, copy=False)[kept].reset_index(drop=True)
    return replace(events, rows=table, samples=samples, skipped=events.skipped + dropped, notes=notes)


def distinct_events(events: pd.DataFrame) -> np.ndarray:
    """The rows to keep, in an order that the files' own does not change."""
    numbers = [events[name].cat.codes.to_numpy() for name in ("sample", "kind", "chrom")]
    numbers += [events.start.to_numpy(), events.end.to_numpy()]
    numbers += [events[name].factorize(sort=True)[0] for name in ("gene", "partner")]
    order = np.lexsort([events.log2.to_numpy(), *numbers[::-1]])
    return order[np.any([np.diff(column[order], prepend=-2) != 0 for column in numbers], axis=0)]


def place_segments(events: pd.DataFrame, origins: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    """Adds `start38` and `end38`.

    A tumor's segments are on the build that their file states, or whose chromosomes they fit, or that of its
    mutations. Failing all three they are taken as GRCh37: the builds differ by little at this scale.
    """
    start, end = events.start.to_numpy().copy(), events.end.to_numpy().copy()
    rows = np.flatnonzero((events.kind == SEGMENT).to_numpy())
    if not len(rows):
        return events.assign(start38=start, end38=end), []
    sample, chrom = (events[name].cat.codes.to_numpy()[rows] for name in ("sample", "chrom"))
    tumors = origins.loc[events["sample"].cat.categories]
    sizes = np.array([list(chromosome_sizes(build).values()) for build in BUILDS])[:, chrom]
    beyond = np.bincount(sample[end[rows] > sizes.max(axis=0) + _OTHER_GENOME], minlength=len(tumors))
    stated = tumors.segments_build.to_numpy(object)
    for name in tumors.index[(beyond > 0) | ~np.isin(stated, ["", *BUILDS])][:1]:
        files = listing(tumors.files[name])
        raise InputError(f"The segments of {name} ({files}) are not on the human genome as GRCh37 or GRCh38.")
    past_37, past_38 = (np.bincount(sample[end[rows] > size], minlength=len(tumors)) for size in sizes)
    build = np.select([stated != "", past_38 > past_37, past_37 > past_38], [stated, *BUILDS], tumors.build)
    old = rows[(build != BUILDS[1])[sample]]
    for position in start, end:
        position[old] = near_grch38(events.chrom.cat.codes.to_numpy()[old], position[old])
        position[rows] = position[rows].clip(1, sizes[1])
    notes = []
    if (build == "")[sample].any():
        text = "The build of some segments is not known. They are taken as GRCh37."
        notes.append(Note(text, "segments_build", option="build"))
    return events.assign(start38=start, end38=end), notes
