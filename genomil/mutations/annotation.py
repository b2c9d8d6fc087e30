"""Gene, codon and consequence from the position, the same on both builds."""

from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from genomil.core.threads import each
from genomil.genome import BUILDS, genes, reverse_complement, translate
from genomil.genome.models import gene_rows, genome_wide, segments
from genomil.io import consequences as words
from genomil.io.strings import per_value, series
from genomil.mutations.alleles import lengths
from genomil.mutations.builds import settle_builds
from genomil.mutations.cohort import Cohort
from genomil.mutations.events import place_segments
from genomil.mutations.typed_rows import place_typed

ANNOTATED = ["coding", "strand", "codon", "frame", "bin"]
"""The columns that `annotate` adds."""
_RUN = 2**16
_OF_SUBSTITUTIONS = [words.MISSENSE, words.NONSENSE, words.SILENT, words.START_STOP]
_TERT_START = {"GRCh37": 1_295_104, "GRCh38": 1_294_989}
"""The first base of the start codon. The gene is on the minus strand, so its promoter lies above."""
_PROMOTER_BASES = 400
_NOWHERE = {"gene": -1, "strand": 0, "codon": 0, "frame": -1, "decided": words.NONCODING, "whole_codons": 0}


@cache
def _categories(column: str) -> tuple[pd.CategoricalDtype, np.ndarray]:
    """The type of a gene's name or bin, and each gene's code. Gene -1 has the empty string."""
    codes, names = pd.factorize(pd.concat([genes()[column], series([""])]), sort=column == "gene")
    return pd.CategoricalDtype(names), codes


def _locate(
    build: str, start: np.ndarray, removed: np.ndarray, added: np.ndarray
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Which mutations touch a gene model, and for those the columns of `_NOWHERE`. `start` is 0-based."""
    model = segments(build)
    index = model.touched(start, start + removed)
    hit = np.flatnonzero(index >= 0)
    index, start, removed, added = index[hit], start[hit], removed[hit], added[hit]
    gene, strand, chosen = model.gene[index], model.strand[index], model.chosen[index]
    exon_start, exon_end = model.exon_start[index], model.exon_end[index]
    # The mutation replaces coding offsets first:last, counted on as if the exon did not end.
    first = model.offset[index] + np.where(
        strand > 0, start - model.start[index], model.end[index] - start - removed
    )
    last = first + removed
    inside = (exon_start <= first) & (last <= exon_end)
    in_exon = inside | ((first < exon_end) & (exon_start < last))
    first_coding = first.clip(exon_start, exon_end - 1)
    past_ends = (first < 0) & (exon_start == 0) | chosen & (last > genes().coding_length.to_numpy()[gene])
    decided = np.select(
        [
            ~inside & past_ends & in_exon,
            ~inside,
            (added - removed) % 3 != 0,
            added != removed,
            chosen & (first < 3),
        ],
        [words.START_STOP, words.SPLICE, words.FRAMESHIFT, words.INFRAME, words.START_STOP],
        words.UNKNOWN,
    )
    return hit, {
        "gene": gene,
        "strand": strand,
        "codon": np.where(chosen & in_exon, first_coding // 3 + 1, 0),
        "frame": np.where(in_exon, first_coding % 3, -1),
        "decided": decided,
        "whole_codons": (exon_start <= first - first % 3) & (last + -last % 3 <= exon_end),
    }


@lru_cache(2**16)
def _amino_acids(five: str, ref: str, alt: str, three: str, strand: int, frame: int) -> tuple[str, str]:
    """Before and after a substitution, or empty where the flanks do not complete its codons."""
    if strand < 0:
        five, ref, alt, three = map(reverse_complement, (three, ref, alt, five))
    tail = -(frame + len(ref)) % 3
    before, after = (translate(five[len(five) - frame :] + bases + three[:tail]) for bases in (ref, alt))
    return ("", "") if len(five) < frame or "X" in before else (before, after)


def _change(before: str, after: str, codon: int) -> str:
    changed = [index for index, (old, new) in enumerate(zip(before, after, strict=True)) if old != new]
    if not before or not codon:
        return ""
    if not changed:
        return f"p.{before[0]}{codon}="
    first, last = changed[0], changed[-1]
    if first == last or after[first] == "*":
        return f"p.{before[first]}{codon + first}{after[first]}"
    return f"p.{before[first]}{codon + first}_{before[last]}{codon + last}delins{after[first : last + 1]}"


def _substitution_effects(table: pd.DataFrame, found: dict[str, np.ndarray]) -> tuple[np.ndarray, pd.Series]:
    """Consequences and protein changes: from the position, or else the file's word, or else translation."""
    consequence, change = found["decided"].astype(np.int8), table.protein_change
    said = table.consequence.cat.codes.to_numpy()
    undecided = consequence == words.UNKNOWN
    consequence = np.where(undecided & np.isin(said, _OF_SUBSTITUTIONS), said, consequence)
    silent_file = np.flatnonzero(consequence == words.UNKNOWN)
    consequence[silent_file] = per_value(change.take(silent_file), words.of_protein_change, np.int8)

    wanting = (change == "").to_numpy() | (consequence == words.UNKNOWN)
    rows = np.flatnonzero(undecided & wanting & (found["whole_codons"] > 0) & (table.five != "").to_numpy())
    if not len(rows):
        return consequence, change
    part = table.take(rows)
    bases = part.five.str.slice(-2), part.ref, part.alt, part.three.str.slice(0, 2)
    keys = [column.tolist() for column in (*bases, found["strand"][rows], found["frame"][rows])]
    acids = list(map(_amino_acids, *keys))
    translated = np.array([words.of_amino_acids(*pair) if pair[0] else words.UNKNOWN for pair in acids])
    # Merged SNVs have only the words for their parts.
    trusted = (consequence[rows] != words.UNKNOWN) & (
        (lengths(part.ref) == 1) | (translated == words.UNKNOWN)
    )
    consequence[rows] = np.where(trusted, consequence[rows], translated)
    named = series(
        [_change(*pair, codon) for pair, codon in zip(acids, found["codon"][rows].tolist(), strict=True)]
    )
    usable = (consequence[rows] == translated) & (part.protein_change == "").to_numpy()
    source = np.arange(len(change))
    source[rows[usable]] = len(change) + np.flatnonzero(usable)
    return consequence, pd.concat([change, named]).take(source).reset_index(drop=True)


def _on_37(table: pd.DataFrame, builds: pd.Series) -> np.ndarray:
    sample = table["sample"].cat
    return (builds.reindex(sample.categories) == BUILDS[0]).to_numpy()[sample.codes]


def _follow_names(table: pd.DataFrame, found: dict[str, np.ndarray]) -> None:
    """Typed mutations with no position are where their names say."""
    rows = np.flatnonzero(table.start.to_numpy() == 0)
    gene = [gene_rows()[name] for name in table.gene.take(rows).tolist()]
    found["gene"][rows], found["strand"][rows] = gene, genes().strand.to_numpy()[gene]
    found["codon"][rows] = table.pop("codon").to_numpy()[rows]
    found["decided"][rows] = table.consequence.cat.codes.to_numpy()[rows]


def annotate(cohort: Cohort) -> Cohort:
    """Settle each tumor's build, and add coding, gene, strand, codon, frame and bin.

    Typed mutations get their bases where those are known, and segments their place on GRCh38.

    Raises `BuildNeeded` where a file's build is unknown or in doubt, and `InputError` for another genome.
    """
    if "coding" in cohort.table:
        return cohort
    table = cohort.table.reset_index(drop=True)
    index, typed = cohort.table.index, (table.start == 0).any()
    builds, notes = settle_builds(table[table.start > 0] if typed else table, cohort.origins)
    origins = cohort.origins.assign(build=builds)
    events, more = place_segments(cohort.events, origins)
    if typed:
        unsettled = origins.index.isin(table["sample"][table.start == 0].unique()) & (builds == "")
        table = place_typed(table, _on_37(table, builds))
        index = table.index
        # Typed mutations alone have no build of their own, but their positions now do.
        builds = builds.mask(unsettled, BUILDS[1])
        origins = origins.assign(stated=builds.where(origins.typed | unsettled, origins.stated), build=builds)
    on_37 = _on_37(table, builds)
    removed, added = lengths(table.ref), lengths(table.alt)
    start = genome_wide(table.chrom.cat.codes.to_numpy(), table.start.to_numpy() - (removed > 0))
    found = {name: np.full(len(table), value, np.int32) for name, value in _NOWHERE.items()}

    def fill(build: str, rows: np.ndarray) -> None:
        hit, columns = _locate(build, start[rows], removed[rows], added[rows])
        for name, values in columns.items():
            found[name][rows[hit]] = values

    by_build = zip(BUILDS, (np.flatnonzero(on_37), np.flatnonzero(~on_37)), strict=True)
    runs = [(build, rows[i : i + _RUN]) for build, rows in by_build for i in range(0, len(rows), _RUN)]
    each(lambda run: fill(*run), runs, rows=len(table))
    if typed:
        _follow_names(table, found)
    consequence, change = _substitution_effects(table, found)

    coding = (found["gene"] >= 0) & (consequence != words.NONCODING) & (consequence != words.PROMOTER)
    upstream = table.start.to_numpy() - np.where(on_37, *_TERT_START.values())
    promoter = ~coding & (table.chrom == "5").to_numpy() & (upstream > 0) & (upstream <= _PROMOTER_BASES)
    if promoter.any():
        consequence[promoter], found["strand"][promoter] = words.PROMOTER, -1
        found["gene"][promoter] = gene_rows()["TERT"]

    def of_gene(column: str) -> pd.Categorical:
        dtype, codes = _categories(column)
        return pd.Categorical.from_codes(codes[found["gene"]], dtype=dtype)

    table = table.assign(
        consequence=pd.Categorical.from_codes(consequence, words.CONSEQUENCES),
        protein_change=change,
        gene=of_gene("gene"),
        coding=coding,
        strand=found["strand"].astype(np.int8),
        codon=found["codon"],
        frame=found["frame"].astype(np.int8),
        bin=of_gene("bin"),
    )
    notes = list(dict.fromkeys(cohort.notes + notes + more))
    return replace(cohort, table=table.set_axis(index), events=events, origins=origins, notes=notes)
