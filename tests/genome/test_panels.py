import pandas as pd
import pytest

from genomil import InputError
from genomil.genome import CHROMOSOMES
from genomil.genome.common_variants import is_common
from genomil.genome.panels import panel_genes, panels


@pytest.mark.parametrize("name", ["IMPACT468", "msk-impact 468", ["Impact_468"]])
def test_a_known_panel_however_spelled(name):
    panel = panel_genes(name)
    assert (panel.name, len(panel.genes), round(panel.megabases, 2)) == ("IMPACT468", 468, 1.15)


def test_panels_have_current_symbols():
    assert {"KMT2A", "AMER1", "H3-3A"} <= panels()["TSO500"].genes


@pytest.mark.parametrize(
    "text",
    [
        "KRAS\nERBB2\nKMT2D\n",
        "\ufeffGene\r\nkras\r\nHER2\r\n\r\nMLL2\r\n",
        '# our panel\n"KRAS", "ERBB2"; KMT2D',
        "chr12\t1\t2\tKRAS\nchr12\t3\t4\tKRAS\nchr17\t1\t2\tERBB2\nchr12\t5\t6\tKMT2D\n",
        "Gene;Exons\nKRAS;2-4\nERBB2;all\nKMT2D;all\n",
    ],
)
def test_a_gene_list_as_people_save_it(text, tmp_path):
    (path := tmp_path / "genes.txt").write_text(text, encoding="utf-8")
    for given in path, str(path):
        panel = panel_genes(given)
        assert (panel.genes, panel.unknown) == ({"KRAS", "ERBB2", "KMT2D"}, ())


def test_what_is_no_gene_is_named(tmp_path):
    assert panel_genes("KRAS, TP53, KRSA").unknown == ("KRSA",)
    with pytest.raises(InputError, match=r"TSO600: no known panel.*TSO500"):
        panel_genes("TSO600")
    with pytest.raises(InputError, match="no gene list"):
        panel_genes(str(tmp_path / "absent.txt"))


def test_a_list_is_never_opened_as_a_file(tmp_path):
    (path := tmp_path / "genes.txt").write_text("KRAS\n", encoding="utf-8")
    with pytest.raises(InputError):
        panel_genes([str(path)])


@pytest.mark.parametrize(("build", "start"), [("GRCh37", 7579472), ("GRCh38", 7676154)])
def test_tp53_p72r_is_common_on_both_builds(build, start):
    alleles = {"start": [start, start, start, start + 1], "ref": "G", "alt": ["C", "A", "-", "C"]}
    table = pd.DataFrame({"chrom": pd.Categorical(["17"] * 4, CHROMOSOMES), **alleles})
    assert is_common(table, build).tolist() == [True, False, False, False]
