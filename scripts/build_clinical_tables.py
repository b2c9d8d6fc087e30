"""Derive the types, panels, driver genes and common variants: `python scripts/build_clinical_tables.py DATA`.

The driver genes are from MSK-IMPACT (Zehir 2017, Nguyen 2022), under the Open Database License.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from genomil.core.paths import ASSETS
from genomil.genome import CHROMOSOMES, genes
from genomil.genome.drivers import ALTERING, TRUNCATING
from genomil.genome.models import Segments, genome_wide, segments
from genomil.genome.symbols import current_symbol
from genomil.mutations import annotate, hotspots, read

FOLDER = ASSETS / "clinical"


def tumor_types(data: Path) -> pd.DataFrame:
    types = pd.read_csv(data / "types.tsv", sep="\t", encoding="utf-8")
    return types.rename(columns={"lineage": "lineages", "only": "sex"})


def panels(data: Path) -> pd.DataFrame:
    """Each panel's genes that have a gene model, in current symbols."""
    table = pd.read_csv(data / "panels/genes.tsv", sep="\t", encoding="utf-8")
    table["gene"] = table.gene.map(current_symbol)
    table = table[table.gene.isin(genes().gene)]
    return (
        table.groupby("panel")
        .gene.agg(lambda names: " ".join(sorted(set(names))))
        .rename("genes")
        .reset_index()
    )


def common_variants(data: Path) -> pd.DataFrame:
    """ExAC's coding SNVs, placed on GRCh38 by the gene models, so that both builds know the same ones."""
    exac = pd.read_parquet(data / "annotation/exac_common_snvs.parquet")
    chrom = pd.Index(CHROMOSOMES).get_indexer(exac.chrom.astype(str))
    start = genome_wide(chrom, exac.pos.to_numpy() - 1)
    old, new = segments("GRCh37"), segments("GRCh38")
    index = old.touched(start, start + 1)
    exac, start, index = exac[index >= 0], start[index >= 0], index[index >= 0]

    def identity(model: Segments) -> np.ndarray:
        return np.lexsort((model.offset, model.exon_end, model.exon_start, model.chosen, model.gene))

    twin = np.empty(len(old.start), int)
    twin[identity(old)] = identity(new)
    twin = twin[index]
    along = np.where(old.strand[index] > 0, start - old.start[index], old.end[index] - 1 - start)
    lifted = np.where(new.strand[twin] > 0, new.start[twin] + along, new.end[twin] - 1 - along)
    offset = old.offset[index] + along
    in_exon = old.chosen[index] & (old.exon_start[index] <= offset) & (offset < old.exon_end[index])
    return pd.DataFrame(
        {
            "gene": old.gene[index].astype(np.int32),
            "start37": exac.pos.to_numpy(np.int32),
            "start38": (lifted % 2**32 + 1).astype(np.int32),
            "alt": exac.alt.astype(str).to_numpy(),
            "turned": old.strand[index] != new.strand[twin],
            "offset": np.where(in_exon, offset, -1).astype(np.int32),
            "percent": (100 * exac.af).round().to_numpy(np.int8),
        }
    ).assign(gene=lambda table: genes().gene.to_numpy()[table.gene])


def driver_genes(data: Path) -> pd.DataFrame:
    """Genes with far more patients per base than the median one. Hypermutated tumors would blur that."""
    table = annotate(read(data / "panels/mutations.parquet")).table
    table = table[table.coding & (table.groupby("sample").start.transform("size") <= 15)]
    samples = pd.read_csv(data / "panels/samples.tsv", sep="\t", index_col="sample", encoding="utf-8")
    table = table.assign(patient=samples.patient[table["sample"]].to_numpy(), gene=table.gene.astype(str))
    listed = panels(data).set_index("panel").genes.str.split().explode()
    tested = listed.index.map(samples.panel.value_counts()).to_series(index=listed).groupby(level=0).sum()
    bases = (tested * genes().set_index("gene").coding_length)[tested.index[tested > 0]]
    # Where a gene's changes are mostly its hotspots, another change of it is no likelier a driver than any.
    table = table[table.consequence.isin(TRUNCATING) | ~hotspots(table)]
    found = {}
    for change, consequences, times in ("altering", ALTERING, 3), ("truncating", TRUNCATING, 3):
        patients = table[table.consequence.isin(consequences)].groupby("gene").patient.nunique()
        patients = patients.reindex(bases.index, fill_value=0)
        rate = patients / bases
        found[change] = " ".join(bases.index[(rate > times * rate.median()) & (patients >= 20)])
    return pd.DataFrame(found.items(), columns=["change", "genes"])


def main(data: Path) -> None:
    for build in tumor_types, panels, driver_genes:
        build(data).to_csv(FOLDER / f"{build.__name__}.tsv", sep="\t", index=False, encoding="utf-8")
    common = common_variants(data)
    common.to_parquet(
        FOLDER / "common_variants.parquet",
        index=False,
        compression="zstd",
        compression_level=19,
        use_dictionary=["alt"],
        column_encoding=dict.fromkeys(["start37", "start38"], "DELTA_BINARY_PACKED"),
    )
    print(f"{len(common):,} common variants")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
