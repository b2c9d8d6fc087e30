import pytest

from genomil import InputError
from genomil.mutations import read


@pytest.mark.parametrize("name", ["TUMOR", "__UNKNOWN__", "_"])
def test_unnamed_samples_take_their_files_names(name, maf):
    files = [maf(f"{name} 1 10 A C", name=file) for file in ("a.maf.gz", "b.txt", "b.txt")]
    cohort = read(files)
    assert cohort.samples == ["a", "b", "b.txt (2)"]
    assert len(cohort.table) == len(cohort.digests) == 3


def test_one_name_in_two_files_is_kept_apart(maf):
    cohort = read([maf("s 1 10 A C", "t 1 10 A C", name="a.maf"), maf("s 1 20 A C", name="b.maf")])
    assert cohort.samples == ["s (a.maf)", "t", "s (b.maf)"]
    assert "kept apart" in cohort.notes[0]


def test_files_are_joined_on_the_users_word(maf, mutations, account):
    files = [
        maf("TUMOR 1 10 A C", name="p1_snvs.maf"),
        maf("TUMOR 1 10 A C", "TUMOR 1 5 A -", name="p1_sv.maf"),
    ]
    cohort = read(files, join=True)
    assert mutations(cohort) == ["p1 1 5 A -", "p1 1 10 A C"]
    assert account(cohort) == {"read": 3, "kept": 2, "repeated mutation": 1}
    assert cohort.origins.file.to_dict() == {"p1": "p1_snvs.maf, p1_sv.maf"}


def test_cohorts_are_joined_by_name(maf, mutations):
    cohort = read([maf("s 1 10 A C", "t 1 10 A C"), maf("t 1 20 A -", name="indels.maf")], join=True)
    assert mutations(cohort, "sample start") == ["s 10", "t 10", "t 20"]


def test_one_sample_is_never_on_two_builds(maf):
    old, new = "s 1 10 A C hg19", "s 1 20 A C 38"
    with pytest.raises(InputError, match="cannot be joined"):
        read([maf(row, more="Build") for row in (old, new)], join=True)
    with pytest.raises(InputError, match="rows of both GRCh37 and GRCh38"):
        read(maf(old, new, more="Build"))


def test_names_stay_text(maf):
    names = ["007", "7", "1e3", "NA", "=SUM(A1)", "../x"]
    assert read(maf(*(f"{name} 1 10 A C" for name in names))).samples == names


def test_a_name_given_only_on_a_samples_first_row_is_refused(maf):
    with pytest.raises(InputError, match="no sample name"):
        read(maf("s 1 10 A C", "_ 1 20 A C"))


def test_a_total_is_no_sample(maf):
    assert read(maf("s 1 10 A C", "Total _ 1 _ _")).samples == ["s"]


def test_select(maf, mutations):
    cohort = read(maf("c 1 10 A C", "a 1 20 A C", "b 1 30 A C"))
    some = cohort.select(["c", "b"])
    assert mutations(some, "sample start") == ["b 30", "c 10"]
    assert some.samples == some.origins.index.tolist() == ["c", "b"]
    assert some.table.index.tolist() == [0, 1]
    with pytest.raises(InputError, match="no sample named d"):
        cohort.select(["d"])
