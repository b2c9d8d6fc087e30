import pytest

from genomil import InputError
from genomil.genome.symbols import current_symbol
from genomil.io.typed import parse_typed
from genomil.mutations import Upload, annotate, hotspots, read
from tests.alterations import named, table, typed

UNDERSTOOD = {
    "KRAS G12D": "kras g12d|KRAS p.Gly12Asp|K-RAS p.(G12D)|"
    "KRAS c.35G>A|KRAS G12D, c.35G>A, VAF 0.24|KRAS\nG12D",
    "BRAF V600E": "BRAFV600E|BRAF-V600E positive|BRAF V640E|"
    "NM_004333.4(BRAF):c.1799T>A (p.Val600Glu)|1. BRAF: V600E",
    "TP53 R213*": "TP53 R213X|p53 p.(Arg213Ter)|TP53\tR213*\t31%",
    "APC T1556Nfs*3": "APC p.Thr1556AsnfsTer3",
    "EGFR E746_A750del": "EGFR E746-A750del|EGFR p.Glu746_Ala750del (exon 19 deletion)",
    "EGFR exon 19 deletion": "EGFR ex19del|EGFR del19|EGFR exon 19 in-frame deletion|EGFR 19del",
    "MET exon 14 skipping": "MET exon 14 skipping mutation|METex14 skipping",
    "H3-3A K28M": "H3F3A K27M|H3 K27M",
    "TERT promoter": "TERT promoter mutation|TERT C228T|TERT c.-146C>T|TERT c.1-124C>T|TERTp mutant",
    "ERBB2 amplification": "HER2 amp|HER2/neu amplified|ERBB2 (HER2) amplification (copy number 14)",
    "CDKN2A deletion": "p16 loss|homozygous deletion of CDKN2A|Deletions:\nCDKN2A",
    "EML4::ALK": "EML4-ALK fusion|ALK--EML4|EML4(13)-ALK(20)|ALK fusion with EML4|EML4–ALK (variant 1)",
    "CDKN2A deletion, CDKN2B deletion": "CDKN2A/B loss|CDKN2A and CDKN2B deletion|loss of CDKN2A, CDKN2B",
    "EGFR L858R, EGFR T790M": "EGFR L858R/T790M|EGFR L858R, T790M|EGFR L858R EGFR T790M",
    "EGFR exon 19 deletion, EGFR T790M": "EGFR exon 19 deletion, T790M|EGFR ex19del T790M|EGFR del19 (T790M)",
    "TP53 R175H, TP53 R273C": "TP53 (R175H, R273C)|TP53 c.524G>A c.817C>T",
    "PTEN deletion": "PTEN loss exons 2-5|Not detected: BRAF V600E, KRAS G12C. PTEN loss",
    "KRAS G12C": "KRAS G12C (not germline)|KRAS G12C (IHC negative)|KRAS G12C, BRAF V600E (-)|"
    "Germline: BRCA2 S1982fs, somatic: KRAS G12C|Not detected: BRAF V600E, detected: KRAS G12C|"
    "KRAS G12C, MSI-H not detected|KRAS G12C; not MSI-high|KRAS G12C\nFusions:\nNot detected",
    "KRAS G12V": "KRAS G12V no ALK fusion|No fusions detected\nKRAS G12V|"
    "Negative for BRAF V600E, EGFR; KRAS G12V|"
    "KRAS G12V; ALK, ROS1 negative|KRAS G12V\nPertinent negatives:\nBRAF V600E|"
    "KRAS G12V, BRCA2 S1982fs (germline)",
}


@pytest.mark.parametrize(("names", "spellings"), UNDERSTOOD.items())
def test_spellings(names, spellings):
    for text in spellings.split("|"):
        items = parse_typed(text)
        assert ", ".join(item.name for item in items if not item.negative) == names, text
        assert [item.name for item in parse_typed("\n".join(it.text for it in items))] == [
            it.name for it in items
        ]


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [
        ("KRSA G12D", "KRAS G12D"),
        ("KRAS A12D", "KRAS G12D"),
        ("KRAS V600E", "BRAF V600E"),
        ("V600E", "BRAF V600E"),
        ("exon 19 deletion", "EGFR exon 19 deletion"),
        ("KRAS", "KRAS G12D"),
        ("ERBB2 amplifcation", "ERBB2 amplification"),
        ("MYC gain", "MYC amplification"),
        ("PTEN loss (IHC)", None),
        ("1p/19q codeletion", None),
        ("chr7:140453136 A>T", None),
    ],
)
def test_what_is_not_understood_is_named(text, suggestion):
    (item,) = parse_typed(text)
    assert not item.understood
    assert next(iter(item.suggestions), None) == suggestion
    with pytest.raises(InputError, match="not understood") as error:
        read(typed(f"TP53 R175H\n{text}"))
    assert text in str(error.value)


def test_a_text_file_is_one_tumor():
    text = (
        "KRAS p.G12D, TP53 Arg175His; SMAD4 loss\r\nALK fusion\r\nARID1A Q1493fs*12 (VAF 18%)\r\nMSS, TMB 3.5"
    )
    source = Upload("Panc 7.txt", text.encode("utf-16"))
    names = ["ARID1A Q1493fs*12", "KRAS G12D", "TP53 R175H", "SMAD4 deletion", "ALK rearrangement"]
    assert named(source) == [f"Panc 7: {name}" for name in names]
    cohort = annotate(read(source))
    first = cohort.table.iloc[0]
    assert (first.start, first.ref, first.codon, first.consequence, first.coding) == (
        0,
        "",
        1493,
        "frameshift",
        True,
    )
    assert first.vaf == pytest.approx(0.18)
    assert cohort.origins[["typed", "lab_msi", "lab_tmb"]].iloc[0].tolist() == [True, "MSS", 3.5]
    assert named(typed("Gene Alteration\nCDKN2A homozygous deletion")) == ["case: CDKN2A deletion"]
    assert named(typed("Tumor mutation burden 5\nKRAS G12D")) == ["case: KRAS G12D"]
    with pytest.raises(InputError, match="P17"):
        read(typed("KRAS G12D\nSample: P17\nTP53 R175H"))
    assert read([typed("ALK fusion", "a.txt"), typed("MYC amp", "b.txt")]).samples == ["a", "b"]


@pytest.mark.parametrize(
    ("build", "rows"),
    [
        ("GRCh37", ["3 38182641 T C", "5 1295228 G A", "7 140453136 A T", "10 89653802 G T"]),
        ("GRCh38", ["3 38141150 T C", "5 1295113 G A", "7 140753336 A T", "10 87894045 G T"]),
    ],
)
def test_names_and_positions_agree(build, rows, maf):
    source = maf(*(f"case {row}" for row in rows))
    text = typed("BRAF V600E, MYD88 L265P, TERT C228T, PTEN c.100G>T")
    by_name, by_position = (annotate(read(it, build=build)).table for it in (text, source))
    columns = ["chrom", "start", "ref", "alt", "gene", "codon", "bin", "coding"]
    assert by_name[columns].equals(by_position[columns])
    assert by_position.consequence[1] == "promoter"
    names = ["MYD88 L265P", "TERT promoter", "BRAF V600E", "PTEN codon 34 mutation"]
    assert named(source, build=build) == [f"case: {name}" for name in names]
    assert hotspots(by_position).tolist() == [True, True, True, False]
    joined = annotate(read([text, source], build=build, join=True))
    assert len(joined.table) == 4
    assert not joined.origins.typed.any()


def test_a_sheet_of_genes_and_protein_changes():
    rows = [
        "a KRAS p.G12D 24 _",
        "a HER2 amplification _ _",
        "a BRAF V600E _ Not~detected",
        "b ALK EML4-ALK~fusion _ _",
    ]
    source = table("Patient Gene Alteration VAF% Result", *rows, "b TERT _ 0.5 _", "b TP53 R175 _ _")
    assert named(source) == [
        *["a: KRAS G12D", "a: ERBB2 amplification"],
        *["b: TERT promoter", "b: TP53 R175", "b: EML4::ALK"],
    ]
    assert read(source).table.vaf[:2].tolist() == pytest.approx([0.24, 0.005])


def test_a_sheets_unclear_row_is_named():
    rows = ["sample gene protein_change", "a KRSA G12D", *["a TP53 R175H"] * 5]
    with pytest.raises(InputError, match="KRSA G12D"):
        read(table(*rows))
    cohort = read(table(*rows, "b TP53 R175H"))
    assert "KRSA G12D" in cohort.notes_for("a")[0]
    assert not cohort.notes_for("b")


def test_symbols():
    names = ["her2", "MLL2", "9-Sep", "c11ORF65", "HIST1H3B", "no such gene"]
    assert list(map(current_symbol, names)) == ["ERBB2", "KMT2D", "SEPTIN9", "C11orf65", "H3C2", ""]


def test_alleles_under_unknown_names_are_asked_about():
    assert named(table("Gene Position Protein", "KRAS 12:25398284 G12D")) == ["events: KRAS G12D"]
    with pytest.raises(InputError, match="no column for"):
        read(table("Gene Wo Vorher Nachher Protein", "KRAS 25398284 C T G12D"))


def test_a_bound_on_the_burden_is_neither_a_figure_nor_the_gene_mb():
    assert [(item.kind, item.change) for item in parse_typed("TMB <10 mut/Mb")] == [("tmb", "nan")]


def test_a_denial_that_follows_a_lab_result_may_be_of_something_else():
    assert [item.change for item in parse_typed("MSS no fusions") if not item.negative] == ["MSS"]


@pytest.mark.parametrize("text", ["BRAF V600E\nNot detected\nKRAS G12D", "Negative\nBRAF V600E"])
def test_a_denial_on_a_line_of_its_own_is_asked_about(text):
    with pytest.raises(InputError, match="the line above or those below"):
        read(typed(text))
