"""The bases on each side of a mutation, on the plus strand: from a file's own column or from a reference."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from genomil.core.errors import InputError
from genomil.core.notes import Note
from genomil.genome import BUILDS, Reference
from genomil.genome.models import genome_of_lengths
from genomil.io.strings import arrow, series, substrings
from genomil.mutations.alleles import Forms
from genomil.mutations.builds import likely_build

WINDOW = 20
_MOST_MISFITS = 0.1


def bases_only(text: pd.Series) -> pd.Series:
    if not bytes(arrow(text).buffers()[2] or b"").translate(None, b"ACGTN"):
        return text
    text = text.str.upper()
    return text.where(text.str.fullmatch("[ACGTN]+"), "")


def _many(misfits: int, checked: int) -> bool:
    return misfits > _MOST_MISFITS * checked and (misfits > 1 or checked == 1)


def from_context(column: pd.Series, forms: Forms) -> tuple[pd.Series, pd.Series, int]:
    """Both flanks, and how many contexts were of no use.

    Every tool centers the file's reference allele in the context, with any odd base before it.
    """
    context = arrow(bases_only(column))
    written = forms.text(lambda form: form.before + form.ref.strip("-") + form.after)
    size, length = (pc.binary_length(text).to_numpy() for text in (context, written))
    lead = (size - length + 1) // 2
    fits = pc.equal(substrings(context, lead, lead + length), written).to_numpy(False) & (size >= length + 2)
    checked = (size > 0) & (length > 0)
    # Where many fail, the column has another layout or strand, and the rest fit only by chance.
    if _many(int((checked & ~fits).sum()), int(checked.sum())):
        fits = np.zeros(len(fits), bool)
    start = lead + forms.each(lambda form: len(form.before), np.int32)
    end = start + forms.each(lambda form: len(form.ref.strip("-")), np.int32)
    five = substrings(context, start - WINDOW, start * fits)
    three = substrings(context, end, (end + WINDOW) * fits)
    return series(five), series(three), int(((size > 0) & ~fits).sum())


def from_reference(
    file: str, table: pd.DataFrame, reference: Reference
) -> tuple[pd.DataFrame, str, list[Note]]:
    """The table with the reference's flanks where its alleles agree, the build that this shows, and notes."""
    five, three = [""] * len(table), [""] * len(table)
    absent = wrong = checked = 0
    starts, refs = table.start.tolist(), table.ref.tolist()
    for chrom, rows in table.groupby("chrom", observed=True).indices.items():
        contig = reference.name(str(chrom))
        # hg19 has another mitochondrial sequence than GRCh37, and many references have none.
        counts = chrom != "MT"
        if contig is None:
            absent += len(rows) * counts
            continue
        for row in rows[np.argsort(table.start.to_numpy()[rows])].tolist():
            ref = refs[row].strip("-")
            start = starts[row] - bool(ref)
            lead = min(start, WINDOW)
            bases = reference.fetch(contig, start - lead, start + len(ref) + WINDOW)
            found = bases[lead : lead + len(ref)]
            if (found == ref or not ref.strip("N")) and len(bases) >= lead:
                five[row], three[row] = bases[:lead], bases[lead + len(ref) :]
                checked += bool(ref) and counts
            elif "N" not in found:
                wrong, checked = wrong + counts, checked + counts
    name, theirs = reference.path.name, genome_of_lengths(reference.contigs)
    if absent > len(table) / 2:
        raise InputError(
            f"The reference {name} lacks the chromosomes of {absent:,} of the mutations in {file}."
        )
    if _many(wrong, checked):
        ours = likely_build(table)
        raise InputError(
            f"{wrong:,} of {checked:,} reference alleles in {file} disagree with {name}"
            + (f", which is {theirs}. " if theirs else ". ")
            + (f"The file's positions fit {ours}. " if ours else "The file may be on another build. ")
            + "Give the reference that the mutations were called on."
        )
    new = {"five": series(five), "three": series(three)}
    found_any = (new["five"] != "") | (new["three"] != "")
    table = table.assign(**{side: new[side].where(found_any, table[side]) for side in new})
    misfits = int((~found_any).sum())
    text = (
        f"The reference lacks or contradicts the bases of {misfits:,} of the mutations in {file}, "
        "so it gives them no flanks."
    )
    notes = [Note(text, "reference_misfits", file)] if misfits else []
    return table, theirs if theirs in BUILDS and found_any.any() else "", notes
