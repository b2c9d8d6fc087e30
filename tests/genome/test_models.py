import gzip

import numpy as np
import pytest

from genomil.genome import BUILDS, bins, build_name, coding_positions, genes, reverse_complement, translate
from genomil.genome.models import segments


def test_genes_have_current_symbols_and_lie_in_their_bins():
    table = genes().merge(bins(), on=["bin", "chrom"], suffixes=("", "_bin")).set_index("gene")
    assert table.index.is_unique
    assert len(table) == len(genes()) > 18_500
    assert ((table.start_bin <= table.start) & (table.start < table.end_bin)).all()
    assert table.coding_length[["TP53", "BRAF", "KMT2D"]].tolist() == [3 * 394, 3 * 767, 3 * 5538]
    assert "MLL2" not in table.index


@pytest.mark.parametrize("build", BUILDS)
def test_segments_never_overlap(build):
    model = segments(build)
    assert (model.start < model.end).all()
    assert (model.end[:-1] <= model.start[1:]).all()


def test_coding_positions():
    names, offsets = ["BRAF", "PIK3CA", "BRAF", "BRAF", "NONE"], [1798, 3139, 9999, -1, 0]
    assert coding_positions(names, offsets, build="GRCh37").tolist() == [140453136, 178952085, 0, 0, 0]
    assert coding_positions(names, offsets).tolist() == [140753336, 179234297, 0, 0, 0]


def test_the_two_builds_agree_with_ucscs_liftover(data):
    table = genes().query("chrom == '17'")
    offsets = np.random.default_rng(0).integers(table.coding_length)
    old, new = (coding_positions(table.gene, offsets, build=build) for build in BUILDS)
    lifted = np.zeros_like(new)
    with gzip.open(data / "annotation/hg38ToHg19.over.chain.gz", "rt") as chains:
        for chain in chains.read().split("chain ")[1:]:
            head, *blocks = (line.split() for line in chain.strip().splitlines())
            here, there = int(head[4]), int(head[9])
            for size, *gaps in (map(int, block) for block in blocks) if head[1] == head[6] == "chr17" else ():
                inside = (here < new) & (new <= here + size)
                place = new[inside] - here + there
                lifted[inside] = place if head[8] == "+" else int(head[7]) - place + 1
                here, there = np.add((here + size, there + size), gaps or 0)
    assert (lifted == old)[new > 0].mean() > 0.985


def test_build_names():
    assert {build_name(word) for word in ("37", "37.0", "hg19", "GRCh37-lite", "/ref/hs37d5.fa")} == {
        "GRCh37"
    }
    assert {build_name(word) for word in ("38", "HG38", "Homo_sapiens_assembly38.fasta")} == {"GRCh38"}
    assert {build_name(word) for word in ("36", "GRCm38", "hg38ToHg19", "/b38f1/ref.fa", "")} == {""}


def test_sequences():
    assert reverse_complement("AACGN-") == "-NCGTT"
    assert translate("ATGTGGTAATGACGNGC") == "MW**XX"
