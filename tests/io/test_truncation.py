import gzip

import pytest

from genomil import InputError
from genomil.mutations import Upload, read


def cut(source, characters):
    return Upload(source.name, source.data[:-characters])


@pytest.mark.parametrize("characters", [3, 4, 7, 8, 9, 12, 20, 28, 35])
def test_a_vcf_cut_in_its_last_record_is_refused(characters, vcf):
    source = vcf(*(f"1 {start} A C PASS DP=40 GT:AD 0/1:30,10" for start in (10, 20, 30)), samples="t")
    assert len(read(cut(source, 1)).table) == 3
    with pytest.raises(InputError, match="cut off"):
        read(cut(source, characters))


def test_a_short_last_record_is_cut_even_with_a_line_break(vcf):
    with pytest.raises(InputError, match="cut off"):
        read(vcf("1 10 A C PASS . GT 0/1", "1 20 A C PASS .", samples="t"))


@pytest.mark.parametrize("characters", [2, 6, 7, 8, 10, 15])
def test_a_table_cut_in_its_last_row_is_refused(characters, maf):
    source = maf(*(f"1 {10 * row} A C Case_A" for row in range(1, 13)), header="Chr Pos Ref Alt Sample")
    assert len(read(cut(source, 1)).table) == 12
    with pytest.raises(InputError, match="cut off"):
        read(cut(source, characters))


@pytest.mark.parametrize("last", ["Total 2", "*checked", "s 1 30 A C _"])
def test_a_typed_ending_is_no_cut(last, maf):
    source = maf("s 1 10 A C seen", "s 1 20 A C seen", last, more="Remark")
    assert read(cut(source, 1)).table.start.tolist()[:2] == [10, 20]


def test_a_cut_in_the_last_number_shows_in_the_missing_chromosomes(vcf):
    records = [f"{1 + row // 50} {10 * row + 10} A C . . GT:DP 0/1:{row}" for row in range(1100)]
    assert [note.code for note in read(cut(vcf(*records, samples="t"), 1)).notes] == ["no_last_line_break"]
    with pytest.raises(InputError, match="stops in mid-line on chromosome 5"):
        read(cut(vcf(*records[:240], samples="t"), 2))


def test_cuts_of_a_real_vcf_are_refused(data):
    whole = gzip.decompress((data / "files/pcgr_coad_grch37.vcf.gz").read_bytes())
    middle = whole.index(b"\n5\t") + 1
    for size in range(middle + 1, whole.index(b"\n", middle), 9):
        with pytest.raises(InputError, match="cut off"):
            read(Upload("cut.vcf", whole[:size]))
