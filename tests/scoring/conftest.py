import numpy as np
import pandas as pd
import pytest

from genomil.genome import coding_positions, genes
from genomil.mil.features.tumors import common_panel_genes


@pytest.fixture(scope="session")
def gdc(data):
    return pd.read_parquet(data / "tcga/gdc.parquet")


@pytest.fixture(scope="session")
def luad(data):
    """A real lung adenocarcinoma, under a name that no fold knows."""
    table = pd.read_csv(data / "files/gdc_aliquot_luad.maf", sep="\t", comment="#", low_memory=False)
    return table.copy().assign(Tumor_Sample_Barcode="new")


@pytest.fixture(scope="session")
def simulate():
    """Draws a bare MAF of coding substitutions."""

    def draw(size, *, changes=("C>T", "C>A", "C>G"), frames=(0, 1, 2), vaf=(0.2, 0.3), panel=False, seed=0):
        rng, known = np.random.default_rng(seed), genes().set_index("gene")
        known = known[(known["coding_length"] > 900) & (known.index.isin(common_panel_genes()) == panel)]
        hit = known.iloc[rng.integers(len(known), size=size)]
        offsets = 3 * rng.integers(5, 290, size) + rng.choice(frames, size)
        change, reads = rng.choice(changes, size), (100 * rng.choice(vaf, size)).astype(int)
        table = {
            "Tumor_Sample_Barcode": "new",
            "NCBI_Build": "GRCh38",
            "Chromosome": hit["chrom"].to_numpy(),
            "Start_Position": coding_positions(hit.index, offsets, build="GRCh38"),
            "Reference_Allele": [text[0] for text in change],
            "Tumor_Seq_Allele2": [text[2] for text in change],
        }
        return pd.DataFrame(table | {"t_alt_count": reads, "t_ref_count": 100 - reads})

    return draw
