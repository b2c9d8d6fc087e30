from types import SimpleNamespace

import pandas as pd
import pytest

from genomil import InputError
from genomil.mutations import Upload
from genomil.mutations.covariates import clinical_value, read_covariates


def sheet(text, *wanted, **given):
    covariates = [
        SimpleNamespace(column=column, kind=kind, values=values) for column, kind, *values in wanted
    ]
    return read_covariates(Upload("samples.csv", text.encode()), covariates, **given)


def cells(column):
    return [None if pd.isna(value) else value for value in column]


@pytest.mark.parametrize(
    ("role", "text", "value"),
    [
        ("sex", " F ", "female"),
        ("sex", "Male.", "male"),
        ("age", "6.1E+01", 61),
        ("sex", "not reported", None),
        ("age", "90+", 90),
        ("age", ">89", 89),
        ("age", "61,5", 61.5),
        ("age", "18 months", 1.5),
        ("age", "67-year-old", 67),
        ("age", "'--", None),
        ("age", 0, 0),
        ("biopsy_site", "Liver, core biopsy", "liver"),
        ("biopsy_site", "hepatic hilar LN", "lymph node"),
        ("biopsy_site", "Omentum", "peritoneum"),
        ("biopsy_site", "pleural effusion", "pleura"),
        ("biopsy_site", "chest wall", "other"),
        ("biopsy_site", "primary", None),
        ("histology", "Squamous cell carcinoma", "squamous"),
        ("histology", "poorly differentiated carcinoma", "carcinoma"),
        ("histology", "Non-small cell carcinoma", "carcinoma"),
        ("histology", "small cell carcinoma", "neuroendocrine"),
        ("histology", "sarcomatoid carcinoma", "carcinoma"),
        ("histology", "spindle_cell", "spindle cell"),
    ],
)
def test_words_that_people_use(role, text, value):
    assert clinical_value(role, text) == value


@pytest.mark.parametrize(
    ("role", "text", "cause"),
    [
        ("age", -5, "in years"),
        ("age", 22_000, "in years"),
        ("age", "60-69", "number of years"),
        ("sex", 1, "number the sexes"),
        ("biopsy_site", "moon", "lymph node, liver"),
        ("histology", "non-squamous", "one thing"),
    ],
)
def test_an_unclear_option_is_refused(role, text, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read_covariates(**{role: text})
    assert caught.value.option == role


def test_an_unclear_cell_is_left_out_and_holds_up_no_other():
    table = sheet("Sample,Age,Gender,stage\na,90+,M,1\nb,'--,2,1\nc,-5,f,2\nd,23000,,3\n")
    known = table.clinical(list("abcde"))
    assert cells(known["age"]) == [90, None, None, None, None]
    assert cells(known["sex"]) == ["male", None, "female", None, None]
    notes = table.notes(list("abcde"))
    assert [(note.code, note.sample) for note in notes] == [
        ("unused_columns", ""),
        ("not_in_sample_table", ""),
        *(("unclear_covariate", sample) for sample in "bcd"),
    ]
    assert "stage" in notes[0] and "“2”" in notes[2]


@pytest.mark.parametrize("column", ["age", "age_at_diagnosis", "Age (days)"])
def test_ages_in_days(column):
    table = sheet(f"sample,{column}\na,21915\nb,14610\nc,100\n", ("age", "number"))
    assert table.inputs(list("abc"))["age"].round(1).tolist() == [60, 40, 0.3]


@pytest.mark.parametrize("ages", [(1956, 1961, 1970), (100, 720, 650)])
def test_years_of_birth_and_unnamed_months_are_no_ages(ages):
    table = sheet("sample,age\na,{}\nb,{}\nc,{}\n".format(*ages))
    assert table.clinical(list("abc"))["age"].isna().all() and len(table.notes(list("abc"))) == 3


def test_a_table_that_matches_no_sample_shows_both_spellings():
    with pytest.raises(InputError, match=r"P_1.*P-1"):
        sheet("sample,sex\nP_1,male\n").notes(["P-1"])


def test_a_model_gets_its_own_spellings():
    wanted = ("Sex", "category", "F", "M"), ("Age", "number"), ("smoker", "category", "0", "1")
    for text in (
        "sample,Sex,Age,smoker\na,M,50,1\nb,F,,0\n",
        "sample,sex,age,Smoker\na,male,50,1.0\nb,f,NA,0.0\n",
    ):
        table = sheet(text, *wanted)
        assert [cells(row) for row in table.inputs(["b", "a"]).to_numpy()] == [
            ["F", None, "0"],
            ["M", 50, "1"],
        ]
        assert table.notes(["a", "b"]) == []
    assert cells(sheet(text, *wanted, sex="female").inputs(["a"])["Sex"]) == ["F"]
    with pytest.raises(InputError, match="smoker is 'often'; the model knows 0, 1"):
        sheet("sample,smoker\na,often\n", wanted[2])


@pytest.mark.parametrize("values", [(), ("1", "2")])
def test_a_study_may_code_a_clinical_column_its_own_way(values):
    table = sheet("sample,sex\na,1\nb,2\n", ("sex", "category", *values))
    assert cells(table.inputs(["a", "b"])["sex"]) == ["1", "2"]
    assert table.clinical(["a", "b"])["sex"].isna().all() and table.notes(["a", "b"]) == []


def test_a_frame_reads_as_its_file_would():
    frame = pd.DataFrame({"age": [50, None], "SEX": ["m", "F"]}, ["TCGA-AA-0001", "b"])
    known = read_covariates(frame, histology="melanoma").clinical(["TCGA-AA-0001-01A", "z"])
    assert [cells(row) for row in known.to_numpy()] == [
        ["male", 50, None, "melanocytic"],
        [None, None, None, "melanocytic"],
    ]
