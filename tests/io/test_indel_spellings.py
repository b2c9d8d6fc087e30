from genomil.mutations import read
from tests.alterations import table


def alleles(*rows):
    return read(table(*rows)).table[["start", "ref", "alt"]].to_numpy().tolist()


def test_varscans_own_table():
    header = "chrom position ref var normal_reads1 normal_reads2 normal_var_freq normal_gt "
    header += "tumor_reads1 tumor_reads2 tumor_var_freq tumor_gt somatic_status"
    rows = [f"1 {it} 30 0 0% C 30 10 25% */+A Somatic" for it in ("10 C +A", "20 C -TG", "30 C T")]
    assert alleles(header, *rows) == [[10, "-", "A"], [21, "TG", "-"], [30, "C", "T"]]
    assert read(table(header, *rows)).table.alt_count.tolist() == [10] * 3


def test_a_sheet_that_leaves_its_indels_other_allele_blank():
    rows = "1 10 _ AG", "1 20 C _", "1 30 C T"
    assert alleles("Chr Pos Ref Alt", *rows) == [[10, "-", "AG"], [20, "C", "-"], [30, "C", "T"]]


def test_a_blank_beside_one_base_may_be_a_missing_allele():
    rows = "1 10 C _ Missense", "1 20 C _ frameshift", "1 25 CA _ Missense", "1 30 C T Missense"
    assert alleles("Chr Pos Ref Alt Effect", *rows) == [[20, "C", "-"], [30, "C", "T"]]
    assert alleles("Chr Pos Ref Alt Effect", "1 10 C _ Frame_Shift_Ins", rows[3]) == [[30, "C", "T"]]
    assert alleles("Chr Pos Ref Alt", "1 20 C _", "1 30 C T") == [[30, "C", "T"]]
