import numpy as np
import pandas as pd
import pytest

from genomil import InputError
from genomil.mutations import (
    Upload,
    annotate,
    label_classes,
    label_numbers,
    read,
    read_labels,
    shared_mutations,
)


def labels(text, encoding="utf-8"):
    return read_labels(Upload("labels.csv", text.encode(encoding)))


@pytest.mark.parametrize(
    "text",
    [
        "sample,patient,fold,type\n007,Müller,0,None\n8,8,1,-\n",
        "Our cohort\n\nType ;Fold;Sample ID;Patient_ID\nNone;0,0;007;Müller\n-;1;8;\n;;;\n",
        '"","patient","fold","type"\n"007","Müller",0,"None"\n"8",NA,1.0,"-"\n"8",NA,1.0,"-"\n'
        "A footnote\nTotal,,1,\n",
        "#sample\tpatient\tfold\ttype\n007\tMüller\t0\tNone\n8\t8\t1\t-\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_label_tables_as_people_save_them(text, encoding):
    table = labels(text, encoding)
    assert [name.lower() for name in table] == ["sample", "patient", "fold", "type"]
    assert table.to_numpy().tolist() == [["007", "Müller", "0", "None"], ["8", "8", "1", "-"]]


def test_missing_labels():
    table = labels("patient,a,b\nNA,NA,x\np,[Not Available],y\nq,#DIV/0!,z\n")
    assert table["sample"].tolist() == table.patient.tolist() == ["NA", "p", "q"]
    assert table.a.isna().all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("who,type\na,x\n", "no column named sample. Its columns: who, type"),
        ("sample,type\n", "no labelled samples"),
        ("sample,type\na,x\na,y\n", "disagree for the same sample: a"),
        ("sample,type,type\na,x,y\n", "2 columns named type"),
        ("sample,patient,fold\na,p,0\nb,p,1\n", "one patient in different folds: p"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        labels(text)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.5", "-2", None, "1e3"], [1.5, -2, np.nan, 1000]),
        (["1,5", "1,234", "−3"], [1.5, 1.234, -3]),
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "1 000"], [1234.5, 1000]),
        (["0,125", "12"], [0.125, 12]),
        (["40%", "2.5 %"], [40, 2.5]),
    ],
)
def test_numbers(cells, numbers):
    np.testing.assert_array_equal(label_numbers(pd.Series(cells, dtype="str")), numbers)


@pytest.mark.parametrize("cells", [["1,234", "7"], ["1,5", "2.5"], ["3", ">89"], ["40%", "0.3"], ["1e999"]])
def test_doubtful_numbers_are_refused_by_name(cells):
    with pytest.raises(InputError, match="The column age"):
        label_numbers(pd.Series(cells, name="age"))


def test_classes_are_spelled_one_way():
    assert label_classes(pd.Series(["1.0", "1", "2.5"])).tolist() == ["1", "1", "2.5"]
    with pytest.raises(InputError, match="MSI-H, msi-h"):
        label_classes(pd.Series(["MSI-H", "MSS", "msi-h"]))


def test_tumors_that_share_most_of_their_mutations(maf, exome):
    rows = exome("GRCh37", "a", 20) + exome("GRCh37", "b", 24)[16:] + exome("GRCh37", "c", 6)
    cohort = annotate(read([maf(*rows), maf(*exome("GRCh38", "d", 5), name="new.maf")]))
    expected = [["a", "c", 6, 1], ["a", "d", 5, 1], ["c", "d", 5, 1]]
    assert shared_mutations(cohort.table).to_numpy().tolist() == expected
    assert shared_mutations(read(maf()).table).empty


def test_whole_numbers_have_one_spelling():
    table = labels("sample,response,dose\na,1.0,1.0\nb,0.0,2.5\nc,,3\n")
    assert table.fillna("").to_numpy().tolist() == [["a", "1", "1.0"], ["b", "0", "2.5"], ["c", "", "3"]]


@pytest.mark.parametrize("name", ["Tumor ID", "Case", "Accession", "case_submitter_id"])
def test_the_samples_column_as_a_sheet_of_mutations_may_name_it(name):
    assert read_labels(pd.DataFrame({"sex": ["M"], name: ["S1"]})).to_dict("list") == {
        "sample": ["S1"],
        "sex": ["M"],
    }


def test_case_is_a_label_beside_a_sample_column():
    assert list(read_labels(pd.DataFrame({"case": ["yes"], "sample": ["S1"]}))) == ["sample", "case"]
