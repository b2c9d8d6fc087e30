import pandas as pd
import pytest

from genomil.explain.exposures import likely_processes
from genomil.explain.processes import processes


def mutations(**counts):
    """From counts of `five_ref_alt_three`, or of `ref_alt` with no flanks. N is no base."""
    parts = [name.split("_") if name.count("_") == 3 else ["", *name.split("_"), ""] for name in counts]
    table = pd.DataFrame(parts, columns=["five", "ref", "alt", "three"]).replace("N", "-")
    return table.loc[table.index.repeat(list(counts.values()))].reset_index(drop=True)


@pytest.mark.parametrize(
    ("counts", "tmb", "found"),
    [
        ({"C_T": 9, "G_A": 8, "CC_TT": 2, "GG_AA": 1, "T_A": 2}, 19, [("ultraviolet light", 20, 22)]),
        ({"AT_C_T_CA": 10, "AC_C_T_AA": 8, "AA_T_C_AA": 2}, 5, [("ultraviolet light", 18, 20)]),
        ({"C_A": 5, "G_T": 4, "C_G": 2, "C_T": 4}, 13, [("tobacco smoke", 9, 15)]),
        ({"C_G": 6, "C_T": 7, "T_C": 1}, 12, [("APOBEC enzymes", 13, 14)]),
        ({"C_N": 8, "N_T": 3, "C_T": 20, "T_C": 9}, 35, [("faulty mismatch repair", 11, 40)]),
        ({"C_N": 8, "N_T": 3, "C_T": 20, "T_C": 9}, 1.2, []),
        ({"C_T": 60, "T_C": 1}, 53, [("alkylating drugs, such as temozolomide", 60, 61)]),
        ({"C_T": 4, "C_A": 3}, 6, []),
    ],
)
def test_processes_are_named_only_where_the_changes_carry_them(counts, tmb, found):
    assert [(it.name, it.mutations, it.of) for it in likely_processes(mutations(**counts), tmb)] == found


def test_a_long_deletion_beside_its_copy_is_slippage():
    table = mutations(TTTTT_ACGGC_N_ACGGC=1, TTTTT_ACGGC_N_ACTTT=1)
    table = table.assign(
        context="del 5+ with microhomology 2+", substitution="deletion", gene="", consequence=""
    )
    assert processes(table).tolist() == ["Indels in repeats (slippage)", "Deletions at microhomology"]
