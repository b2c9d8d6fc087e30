"""Whether a file's alleles are the right way round, and on the plus strand.

With no reference genome, the witnesses are the bases that are known all the same: those of recurrent
variants, splice sites and start codons, and those that a row's own protein change or stop implies.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from genomil.core.errors import ColumnsNeeded, InputError
from genomil.genome import BUILDS, CHROMOSOMES, genes, reverse_complement, translate
from genomil.genome.models import genome_wide, segments
from genomil.genome.variant_names import HOTSPOT_TUMORS, recurrent_sites
from genomil.io import consequences
from genomil.io.strings import arrow, per_value, rewritten
from genomil.io.variant_rows import VariantRows

_BASES = "ACGT"
_CODES = {base: code for code, base in enumerate(_BASES)}
_ANY_ACID = ord("?")
_ROWS_A_FILE = 2_000
# A hotspot is enough alone. A single base agrees by chance once in four.
_HOTSPOT, _RECURRENT, _BASE, _ENOUGH = 4, 2, 1, 4


class Votes(NamedTuple):
    """By row: the weight of the evidence, if any, and which readings it bears out."""

    weight: np.ndarray
    as_written: np.ndarray
    swapped: np.ndarray
    complemented: np.ndarray
    minus_gene: np.ndarray


def _codes(alleles: pd.Series) -> np.ndarray:
    return per_value(alleles, lambda allele: _CODES.get(allele, -1), np.int64)


@cache
def _recurrent(build: str) -> tuple[np.ndarray, np.ndarray]:
    """Each recurrent SNV as one number, in order, and its weight."""
    table = recurrent_sites(build)
    ref, alt = _codes(table.ref), _codes(table.alt)
    site = genome_wide(pd.Index(CHROMOSOMES).get_indexer(table.chrom), table.start.to_numpy())
    snvs = np.flatnonzero((ref >= 0) & (alt >= 0) & (table.start > 0))
    keys, first = np.unique((site * 16 + ref * 4 + alt)[snvs], return_index=True)
    return keys, np.where(table.tumors.to_numpy()[snvs[first]] >= HOTSPOT_TUMORS, _HOTSPOT, _RECURRENT)


@cache
def _possible_changes() -> np.ndarray:
    """By amino acid before and after, as ASCII, and base before and after: whether one SNV can do it."""
    possible = np.zeros((128, 128, 4, 4), bool)
    for codon, place, base in product(map("".join, product(_BASES, repeat=3)), range(3), _BASES):
        changed = codon[:place] + base + codon[place + 1 :]
        possible[ord(translate(codon)), ord(translate(changed)), _CODES[codon[place]], _CODES[base]] = True
    # A row may say only that it gains a stop.
    possible[_ANY_ACID, ord("*")] = possible[ord("A") :, ord("*")].any(axis=0)
    return possible


def _modelled_bases(build: str, site: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gene's strand or 0, and on that strand the base of a start codon or a splice site, or -1."""
    model = segments(build)
    index = model.touched(site - 1, site)
    strand = np.where(index >= 0, model.strand[index], 0)
    offset = model.offset[index] + np.where(
        strand > 0, site - 1 - model.start[index], model.end[index] - site
    )
    before, after = offset - model.exon_start[index], offset - model.exon_end[index]
    first_exon = model.exon_start[index] == 0
    last_exon = model.exon_end[index] >= genes().coding_length.to_numpy()[model.gene[index]]
    known = [
        (first_exon & (before == 0), "A"),
        (first_exon & (before == 1) & (after < 0), "T"),
        (first_exon & (before == 2) & (after < 0), "G"),
        (~first_exon & (before == -2), "A"),
        (~first_exon & (before == -1), "G"),
        (~last_exon & (after == 0), "G"),
        (~last_exon & (after == 1), "T"),
    ]
    base = np.select([where for where, _ in known], [_CODES[base] for _, base in known], -1)
    return strand, np.where((index >= 0) & model.chosen[index], base, -1)


def _acids(changes: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The amino acid before and after each change, as ASCII, or a space. Capturing them takes far longer."""
    text = arrow(changes)
    ends = np.frombuffer(text.buffers()[1], np.int64)[text.offset :][: len(text) + 1]
    letters = np.frombuffer(text.buffers()[2] or b"", np.uint8)
    old, new = np.full((2, len(text)), ord(" "))
    for acids, pattern, at in (
        (old, r"^p\.[A-Z*]\d+[A-Z*]$", ends[:-1] + 2),
        (new, r"\d[A-Z*]$", ends[1:] - 1),
    ):
        rows = pc.match_substring_regex(text, pattern).fill_null(False).to_numpy(False)
        acids[rows] = letters[at[rows]]
    return old, new


def _votes(table: pd.DataFrame, build: str) -> Votes:
    ref, alt = _codes(table.ref), _codes(table.alt)
    snv = (ref >= 0) & (alt >= 0)
    ref, alt = ref.clip(0), alt.clip(0)
    site = genome_wide(table.chrom.cat.codes.to_numpy(), table.start.to_numpy())
    readings = np.array([(ref, alt), (alt, ref), (3 - ref, 3 - alt)])
    keys, weights = _recurrent(build)
    wanted = site * 16 + readings[:, 0] * 4 + readings[:, 1]
    place = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    recurrent = np.where(keys[place] == wanted, weights[place], 0)
    # A variant that is new at a known site still has that site's reference base.
    known_ref = (
        keys[np.searchsorted(keys, site * 16 + ref * 4).clip(max=len(keys) - 1)] >> 2
    ) == site * 4 + ref

    strand, base = _modelled_bases(build, site)
    on_gene = np.where(strand < 0, 3 - readings, readings)
    old, new = _acids(table.protein_change)
    stops = (consequences.codes(table.consequence) == consequences.NONSENSE) & (old == ord(" "))
    old, new = np.where(stops, _ANY_ACID, old), np.where(stops, ord("*"), new)
    by_protein = _possible_changes()[old, new, on_gene[:, 0], on_gene[:, 1]]
    named = (strand != 0) & (old != new) & _possible_changes()[old, new].any(axis=(1, 2))

    witnesses = [known_ref, recurrent.any(axis=0), base >= 0, named]
    as_written = np.array([True, False, False])[:, None]
    borne_out = np.select(witnesses, [as_written, recurrent > 0, on_gene[:, 0] == base, by_protein], False)
    weight = np.select(witnesses, [np.maximum(recurrent[0], _BASE), recurrent.max(axis=0), _BASE, _BASE], 0)
    return Votes(weight * snv, borne_out[0], borne_out[1], borne_out[2], strand < 0)


def _bears_out(votes: Votes, reading: np.ndarray, rows: np.ndarray, group: np.ndarray) -> np.ndarray:
    """By group: whether its `rows` fit this reading, and not the one as written."""
    pro, con = (
        np.bincount(group, votes.weight * (rows & marks))
        for marks in (reading & ~votes.as_written, ~reading & (votes.weight > 0))
    )
    return (pro >= _ENOUGH) & (pro >= 4 * con)


def check_orientation(table: pd.DataFrame, file: np.ndarray, names: list[str], builds: list[str]) -> None:
    """Refuses a file whose alleles are swapped, or on their genes' strands. `file` indexes the two lists."""
    judged = pd.Series(file).groupby(file).cumcount().to_numpy() < _ROWS_A_FILE
    for build in set(builds) & set(BUILDS):
        rows = np.flatnonzero(judged & np.equal(builds, build)[file])
        if not len(rows):
            continue
        part, group = (
            table[["chrom", "start", "ref", "alt", "consequence", "protein_change"]].take(rows),
            file[rows],
        )
        votes = _votes(part, build)
        swapped = _bears_out(votes, votes.swapped, np.ones(len(rows), bool), group)
        flipped = _bears_out(votes, votes.complemented, votes.minus_gene, group)
        for index in np.flatnonzero(swapped | flipped)[:1]:
            wrong = (
                votes.swapped if swapped[index] else votes.complemented & votes.minus_gene
            ) & ~votes.as_written
            row = part.iloc[np.argmax(votes.weight * (wrong & (group == index)))]
            right = row.alt if swapped[index] else reverse_complement(row.ref)
            example = f"it has {row.ref}>{row.alt} at {row.chrom}:{row.start}, where the genome has {right}"
            strand = "on the gene's strand, where the genome's plus strand is needed"
            if not swapped[index]:
                raise InputError(
                    f"The alleles of {names[index]} are {strand}: {example}. Give the VCF or MAF."
                )
            cause = f"swapped, or {strand}" if flipped[index] else "swapped"
            message = f"The reference and tumor alleles of {names[index]} are {cause}: {example}."
            raise ColumnsNeeded(f"{message} Say which column is which.", names[index])


def to_plus_strand(variants: VariantRows, table: pd.DataFrame, minus: np.ndarray) -> pd.DataFrame:
    """A column Strand is as often the gene's as the alleles', so the rows marked `minus` must show which."""
    votes = [_votes(table[minus][:_ROWS_A_FILE], build) for build in BUILDS]
    flipped = sum(it.weight[it.complemented & ~it.as_written].sum() for it in votes)
    written = sum(it.weight[it.as_written & ~it.complemented].sum() for it in votes)
    if flipped <= written:
        if not written:
            text = f"{variants.file} has rows marked minus, whose alleles are taken as on the plus strand."
            variants.note("strand_unclear", text)
        return table
    text = (
        f"{minus.sum():,} rows of {variants.file} give alleles on the minus strand; they are now on the plus."
    )
    variants.note("minus_strand", text)
    sources = {"ref": "ref", "alt": "alt", "five": "three", "three": "five"}
    return table.assign(
        **{
            name: table[name].mask(minus, rewritten(table[source], reverse_complement))
            for name, source in sources.items()
        }
    )
