from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genomil import InputError
from genomil.genome import reverse_complement
from genomil.mil.features import indels
from genomil.mil.features.channels import read_counts, stand_in
from genomil.mil.features.columns import Columns
from genomil.mil.features.encoding import Encoding
from genomil.mil.features.tumors import Rows, Tumors
from genomil.mil.preparation import ASSAY
from genomil.mil.recipe import Recipe
from genomil.mutations.patients import match
from genomil.training.augmentation import matched_counts


def of_rows(rows):
    blank = pd.DataFrame(index=range(len(rows.bags)))
    return Tumors(rows, rows, rows.emptied(), rows.emptied(), blank, blank.assign(**ASSAY))


def columns(*rows, strand=1):
    table = pd.DataFrame(rows, columns=["five", "ref", "alt", "three"])
    return Columns(table.assign(strand=np.int8(strand), frame=np.int8(0)))


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (("GGGAT", "C", "T", "CAGGG"), ["C>T", "C>T", "C>T", "T[C>T]C", "T[C>T]C", "A"]),
        (("CCCTG", "G", "A", "ATCCC"), ["C>T", "C>T", "G>A", "T[C>T]C", "T[C>T]C", "A"]),
        (("", "A", "C", ""), ["T>G", "T>G", "A>C", "", "", ""]),
        (("AAAAA", "GG", "AA", "TTTTT"), ["doublet", "CC>TT", "", "other", "CC>TT", ""]),
        (("CGCGC", "A", "-", "AAAAA"), ["deletion", "del T", "", "other", "del T beside 5", ""]),
        (("TTTTT", "-", "CA", "CACAG"), ["insertion", "ins 2", "", "other", "ins 2 in a repeat", ""]),
        (
            ("GGGGG", "CATTAGA", "-", "CAGGG"),
            ["deletion", "del 5+", "", "other", "del 5+ with microhomology 2+", ""],
        ),
    ],
)
def test_derived_columns(row, expected):
    names = ["substitution", "change", "stranded", "sbs96", "context", "far_five"]
    assert [columns(row)[name].iloc[0] for name in names] == expected


def test_an_indel_moves_to_the_middle_of_its_repeat():
    assert indels.centered("GGC", "A", "AAAATG") == ("GGCAA", "A", "AATG")
    assert indels.centered("GGCAAAA", "A", "TG") == ("GGCAA", "A", "AATG")


flank = st.text("ACGT", min_size=5, max_size=8)
allele = st.text("ACGT", min_size=1, max_size=8) | st.just("-")


@settings(derandomize=True, max_examples=40, deadline=None)
@given(flank, allele, allele, flank)
def test_the_other_strand_gives_the_same_channel_and_swaps_the_windows(five, ref, alt, three):
    if ref == alt:
        return
    mirrored = tuple(text if text == "-" else reverse_complement(text) for text in (three, ref, alt, five))
    plus, minus = columns((five, ref, alt, three)), columns(mirrored, strand=-1)
    for name in "context", "stranded", "far_five", "far_three":
        assert plus[name].iloc[0] == minus[name].iloc[0]
    np.testing.assert_array_equal(plus.windows(6, 20), minus.windows(6, 20)[:, ::-1])


def test_flanks_longer_than_in_training_read_the_same():
    short, long = columns(("CGCGC", "A", "-", "AAAAA")), columns(("TTCGCGC", "A", "-", "AAAAAAAG"))
    np.testing.assert_array_equal(short.windows(5, 5), long.windows(5, 5))


@pytest.mark.parametrize(
    ("channel", "context"),
    [
        ("AT[C>G]TA", "T[C>G]T"),
        ("1:Del:T:5", "del T beside 5"),
        ("1:Ins:C:0", "ins C beside 0"),
        ("2:Del:R:0", "del 2"),
        ("2:Del:R:3", "del 2 in a repeat"),
        ("3:Del:M:1", "del 3 with microhomology 1"),
        ("5:Del:M:4", "del 5+ with microhomology 2+"),
        ("5:Ins:R:0", "ins 5+"),
        ("CC>TT", "CC>TT"),
    ],
)
def test_a_counted_channel_lands_where_a_real_mutation_would(channel, context):
    assert columns(stand_in(channel))["context"].iloc[0] == context


def test_counts_read_in_either_orientation(tmp_path):
    (tmp_path / "wide.csv").write_text("sample,A[C>T]G,CC>TT\nb,2,0\na,1,4\n")
    (tmp_path / "long.csv").write_text("channel,b,a\nA[C>T]G,2,1\nCC>TT,0,4\n")
    for name in "wide.csv", "long.csv":
        table = read_counts([tmp_path / name])
        assert table[["sample", "ref", "count"]].to_numpy().tolist() == [
            ["a", "C", 1],
            ["a", "CC", 4],
            ["b", "C", 2],
        ]


def test_a_vocabulary_knows_only_its_training_patients_and_survives_saving(tmp_path):
    genes = {"a": ["X", "Y"], "b": ["X", "Z"], "held out": ["W", "X", "Y"], "again": ["Y"]}
    rows = [(sample, gene, 7) for sample in sorted(genes) for gene in genes[sample]]
    table = pd.DataFrame(rows, columns=["sample", "gene", "codon"]).astype({"sample": "category"})
    tumors = of_rows(Rows.of(table, list(genes)))
    bag = {"name": "a", "features": [{"columns": ["gene", "codon"], "min_patients": 2}]}
    recipe = Recipe(cohort={"mutations": ["-"]}, targets=[{"column": "y"}], bags=[bag])
    # "again" is a second view of the patient of "a", so Y still has one carrier.
    encoding = Encoding.fit(
        recipe, tumors.select(np.array([0, 1, 3])), np.array([0, 1, 0]), np.array([0, 1, 0])
    )
    encoding.save(tmp_path / "vocabulary.parquet")
    [bags] = Encoding.load(recipe, tmp_path / "vocabulary.parquet").encode(tumors).bags
    assert bags.inputs[0][bags.starts[2] : bags.stops[2]].tolist() == [0, 1, 0]


def test_an_unknown_column_is_named():
    with pytest.raises(InputError, match="a column named 'purity'"):
        columns(("", "A", "C", ""))["purity"]


def test_barcodes_match_their_patient_however_they_are_written():
    cases = pd.DataFrame({"sample": ["S1", "TCGA-AB-1234"]})
    names = [
        "TCGA-AB-1234-01A-11D-A000-08",
        "tcga.ab.1234.01",
        "TCGA-AB-1234-01 (b.maf)",
        "TCGA-AB-12345",
        "S1",
        "S10",
    ]
    assert match(names, cases).tolist() == [1, 1, 1, -1, 0, -1]


def test_counts_are_matched_to_each_files_own_changes():
    def rows(*mutations):
        table = pd.DataFrame(mutations, columns=["sample", "five", "ref", "alt", "three"])
        return Rows.of(table.astype({"sample": "category"}), ["a", "b"])

    filed = rows(("a", "", "G", "A", ""), ("a", "", "C", "T", ""), ("b", "", "C", "A", ""))
    counted = rows(
        *[("a", five, "C", "T", "G") for five in "AT"], ("a", "A", "C", "A", "G"), ("b", "A", "C", "A", "G")
    )
    tumors = replace(of_rows(filed), flanked=counted.times(np.array([3, 1, 5, 4])))
    recipe = Recipe(cohort={"counts": ["-"]}, targets=[{"column": "y"}], habits={"matched_counts": 1})
    assert matched_counts(recipe, tumors).flanked.bags.counts.tolist() == [1.5, 0.5, 0, 1]
