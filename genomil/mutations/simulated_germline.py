"""Simulated inherited variants, mixed into real tumors as if these had been sequenced without a normal."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from genomil.core.notes import Note
from genomil.genome import CHROMOSOMES, coding_positions, genes
from genomil.genome.common_variants import common_variants
from genomil.genome.panels import coding_lengths, panels
from genomil.genome.variant_names import recurrent_sites
from genomil.mutations.annotation import annotate
from genomil.mutations.assays import USUAL_PANEL
from genomil.mutations.cohort import Cohort

_BASES = np.array(list("ACGT"))
_TRANSITIONS = 0.72
_DERIVED = ["coding", "strand", "codon", "frame", "bin"]


def _other_base(base: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    steps = rng.choice([1, 2, 3], len(base), p=[(1 - _TRANSITIONS) / 2, _TRANSITIONS, (1 - _TRANSITIONS) / 2])
    return (base + steps) % 4


def _common(
    tumors: np.ndarray, build: str, covered: list[str], share: float, rng: np.random.Generator
) -> pd.DataFrame:
    sites = common_variants(build)
    sites = sites[sites.gene.isin(covered)]
    seen = rng.random((len(tumors), len(sites)), np.float32) < share
    tumor, site = np.nonzero(seen)
    copies = rng.binomial(2, sites.frequency.to_numpy()[site])
    tumor, sites, copies = tumor[copies > 0], sites.iloc[site[copies > 0]], copies[copies > 0]
    alt = pd.Index(_BASES).get_indexer(sites.alt)
    # The table has no reference allele.
    columns = {"tumor": tumors[tumor], "ref": _other_base(alt, rng), "alt": alt, "copies": copies}
    return sites[["chrom", "start"]].assign(
        **columns, consequence=np.where(sites.frame == 2, "silent", "missense")
    )


def _private(
    tumors: np.ndarray, build: str, covered: list[str], mean: float, rng: np.random.Generator
) -> pd.DataFrame:
    tumor = np.repeat(tumors, rng.poisson(mean, len(tumors)))
    lengths = coding_lengths()[covered]
    gene = lengths.iloc[rng.choice(len(lengths), len(tumor), p=lengths / lengths.sum())]
    ref = rng.choice(4, len(tumor), p=[0.17, 0.33, 0.33, 0.17])
    rows = {
        "chrom": genes().set_index("gene").chrom[gene.index].to_numpy(),
        "start": coding_positions(gene.index.to_series(), rng.integers(gene.to_numpy()), build=build),
        "tumor": tumor,
        "ref": ref,
        "alt": _other_base(ref, rng),
        "copies": rng.choice([1, 2], len(tumor), p=[0.9, 0.1]),
        "consequence": rng.choice(["missense", "nonsense"], len(tumor), p=[0.97, 0.03]),
    }
    # Its bases are made up, and would contradict the known ones of a recurrent site.
    private = pd.DataFrame(rows)
    return private[(private.start > 0) & ~private.start.isin(recurrent_sites(build).start)]


def with_simulated_germline(
    cohort: Cohort,
    *,
    seed: int = 0,
    common: float = 1,
    private: float = 12,
    imbalance: float = 0.3,
    fractions: bool = True,
    covered: Collection[str] | None = None,
) -> Cohort:
    """The cohort, annotated, with a simulated person's variants in each tumor and a column `simulated`.

    common: the share of that person's common variants that is mixed in; on a large panel, all are about 400.
    private: the mean number of variants that no table has.
    imbalance: the share of heterozygous variants that the tumor's copy number moves off one half.
    fractions: if False, no row keeps its allele fraction.
    covered: the genes that were read; by default, those of a large panel.
    """
    cohort, rng = annotate(cohort), np.random.default_rng(seed)
    table, names = cohort.table, sorted(covered or panels()[USUAL_PANEL].genes)
    samples = table["sample"].cat.categories
    builds = cohort.origins["build"].reindex(samples).replace("", "GRCh38").to_numpy()
    added = pd.concat(
        draw(np.flatnonzero(builds == build), build, names, amount, rng)
        for build in sorted(set(builds))
        for draw, amount in ((_common, common), (_private, private))
    )
    # Losing one copy in a tumor of purity p moves the fraction by p / (4 - 2p).
    purity = rng.uniform(0.15, 0.7, len(samples))[added.tumor]
    shift = rng.choice([-1, 0, 1], len(added), p=[imbalance / 2, 1 - imbalance, imbalance / 2])
    expected = np.where(added.copies == 2, 0.995, 0.49 + shift * purity / (4 - 2 * purity))
    depth = rng.integers(150, 900, len(added))
    reads = rng.binomial(depth, expected)
    new = {
        "sample": pd.Categorical.from_codes(added.tumor, dtype=table["sample"].dtype),
        "chrom": pd.Categorical(added.chrom, CHROMOSOMES),
        "start": added.start.to_numpy(),
        "ref": _BASES[added.ref],
        "alt": _BASES[added.alt],
        **dict.fromkeys(["five", "three", "protein_change"], ""),
        "ref_count": depth - reads,
        "alt_count": reads,
        "vaf": reads / depth,
        "consequence": added.consequence.to_numpy(),
    }
    rows = pd.DataFrame(new).astype(table.dtypes[list(new)].to_dict())
    blank = table.iloc[:0].drop(columns=_DERIVED)
    settled = cohort.origins.assign(given=pd.Series(builds, samples), stated="")
    rows = pd.concat([blank, rows]).sort_values("sample", ignore_index=True)
    rows = annotate(replace(cohort, table=rows, origins=settled)).table
    mixed = pd.concat([table.assign(simulated=False), rows.assign(simulated=True)])
    mixed = mixed.drop_duplicates(["sample", "chrom", "start", "gene", "codon", "alt", "protein_change"])
    mixed = mixed.sort_values(["sample", "chrom", "start", "ref", "alt"], ignore_index=True)
    if not fractions:
        mixed = mixed.assign(**dict.fromkeys(["ref_count", "alt_count", "vaf"], np.float32("nan")))
    note = Note("Simulated inherited variants are mixed into these tumors.", "simulated")
    return replace(cohort, table=mixed, notes=[*cohort.notes, note])
