"""Inherited variants among a tumor's mutations: which they are, and whether anything else is left."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from genomil.genome import BUILDS
from genomil.genome.common_variants import common_variants, is_common
from genomil.mutations.tumor_rows import TumorRows

POLYMORPHIC = 0.0011
"""A variant this frequent in people is inherited, in any file. Old callers write 0.001 for "not seen"."""
SEEN_IN_PEOPLE = 0.00005
"""Without a normal, one this frequent is inherited too, unless its fraction is low."""
HOMOZYGOUS = 0.9
_LOW = 0.25
_MOST_PRIVATE = 30
# How far from one half a heterozygous variant may stand: at least by chance, and at most by copy number.
_NARROWEST, _WIDEST = 0.1, 0.3


class Inherited(NamedTuple):
    rows: np.ndarray
    """By row: whether to set it aside."""
    tumor_only: np.ndarray
    """By tumor: no normal has taken the inherited variants out."""
    germline: np.ndarray
    """By tumor: what is left is still mostly inherited."""


def _common(rows: TumorRows) -> np.ndarray:
    found, builds = np.zeros(len(rows.table), bool), rows.stated("build")
    for build in set(builds) & set(BUILDS):
        found |= is_common(rows.table, build) & (builds == build)[rows.tumor]
    # A typed change has only its codon. Most common variants at a codon's third base are silent.
    if (
        typed := (rows.table["start"].to_numpy() == 0) & rows.of_consequence("missense") & ~rows.hotspot
    ).any():
        known = common_variants(BUILDS[0])
        known = known[known.frame.isin([0, 1]) & known.gene.isin(rows.genes)]
        codons = pd.MultiIndex.from_frame(rows.table.loc[typed, ["gene", "codon"]].astype({"gene": "str"}))
        found[typed] = codons.isin(list(zip(known.gene, known.codon, strict=True)))
    return found


def _inherited_spectrum(rows: TumorRows) -> np.ndarray:
    """A person's variants are mostly transitions that selection has spared, at fractions of a half or one."""
    vaf, single, measured = rows.vaf, rows.single & rows.coding, np.isfinite(rows.vaf)
    singles = rows.count(single)
    transitions = rows.share(rows.changes("T>C"), single) > 0.2
    transitions &= rows.share(rows.changes("T>C", "C>T"), single) > 0.6
    third_bases = rows.share(rows.table["frame"].to_numpy() == 2, single)
    spared = (third_bases > 0.4 + 0.7 / np.sqrt(np.maximum(singles, 1))) & (singles >= 100)
    diploid = rows.share((abs(vaf - 0.5) < 0.15) | (vaf > HOMOZYGOUS), measured) > 0.85
    diploid &= rows.count(measured) >= 30
    return (transitions & spared) | (
        diploid & (transitions | (rows.share(vaf > HOMOZYGOUS, measured) > 0.15))
    )


def _private_peak(rows: TumorRows, passengers: np.ndarray, on_panel: np.ndarray) -> np.ndarray:
    """Filtering by population databases leaves a few passengers at one half, and little beside them."""
    vaf = rows.vaf
    peak = rows.count(passengers & (abs(vaf - 0.5) <= 0.05))
    beside = rows.count(passengers & (abs(vaf - 0.5) > 0.07) & (abs(vaf - 0.5) < 0.17))
    # A pure tumor's own mutations stand there too, but a person has as many per megabase in any assay.
    least = np.where(on_panel, 5, 100)
    above_drivers = rows.quantile(vaf, rows.driver, 0.5) < 0.35
    sharp = (peak >= least + 3 * beside) | (above_drivers & (peak >= np.maximum(least, beside)))
    return sharp & (peak <= 20 * least)


def find_inherited(rows: TumorRows, on_panel: np.ndarray) -> Inherited:
    vaf, tumor, coding = rows.vaf, rows.tumor, rows.coding
    frequency = rows.table["population_af"].to_numpy()
    known = _common(rows) | (frequency >= POLYMORPHIC)
    passengers, knowns = coding & ~known & ~rows.driver, rows.count(known & coding)
    many_known = knowns >= np.maximum(3, 0.05 * rows.count(coding))
    whole_person = _inherited_spectrum(rows) | (knowns >= np.maximum(20, 0.3 * rows.count(coding)))
    declared = rows.stated("germline")
    tumor_only = (
        rows.stated("tumor_only")
        | declared
        | many_known
        | whole_person
        | _private_peak(rows, passengers, on_panel)
    )

    # The known variants show how far this tumor's copy number has moved the heterozygous ones.
    distance = abs(vaf - 0.5)
    spread = rows.quantile(distance, known & (vaf <= HOMOZYGOUS), 0.9)
    width = np.where(knowns >= 10, np.nan_to_num(1.25 * spread), 0).clip(_NARROWEST, _WIDEST)
    at_inherited_fraction = (distance <= width[tumor]) | (vaf > HOMOZYGOUS)
    seen = (frequency >= SEEN_IN_PEOPLE) & ~(vaf < _LOW) & ~rows.hotspot
    # With no fractions to go by, a panel's few unexplained amino-acid changes are mostly the person's.
    unmeasured = passengers & np.isnan(vaf) & rows.of_consequence("missense", "silent", "unknown")
    unmeasured &= (on_panel & many_known & (rows.count(unmeasured) <= _MOST_PRIVATE))[tumor]
    aside = known | unmeasured | (tumor_only[tumor] & (seen | (at_inherited_fraction & ~rows.driver)))

    # As many of the rarer inherited variants slip through as of the known ones.
    measured = rows.share(np.isfinite(vaf), coding) > 0.5
    escaping = np.where(measured, np.maximum(rows.share(~at_inherited_fraction, known), 0.05), 1)
    slipped = escaping * rows.count(coding & ~known & ~seen)
    left = rows.count(coding & ~aside)
    swamped = whole_person & (slipped >= np.maximum(40, left / 2))
    # One variant in thirty looks like a driver by chance, but then it stands at an inherited fraction.
    drivers = rows.driver & ~aside
    somatic = rows.count(drivers & (rows.hotspot | (vaf < 0.5 - width[tumor]))) > 0
    likely_somatic = somatic | (rows.count(drivers & ~at_inherited_fraction) > 0) | (rows.count(drivers) >= 3)
    nothing_else = rows.count(coding & ~aside & ~at_inherited_fraction) <= 2 * slipped
    germline = swamped | (declared & ~somatic) | (whole_person & nothing_else & ~likely_somatic)
    return Inherited(aside, tumor_only, germline)
