import numpy as np
import pandas as pd
import pytest

import genomil
from genomil.mil.features.coverage import assay_inputs
from genomil.mil.preparation import prepare
from genomil.mil.profiles import describe, nearest, profile_names
from genomil.mil.recipe import Recipe
from genomil.mutations import Upload, annotate
from genomil.mutations.screening import screen
from genomil.training.degrading import degraded_segments

FEATURES = [{"columns": ["gene"]}]
RECIPE = Recipe(
    cohort={"mutations": ["-"]},
    targets=[{"column": "y"}],
    unread_genes=["KRAS", "KMT2D"],
    bags=[
        {"name": "panel", "panel": "IMPACT468", "features": FEATURES},
        {"name": "events", "instances": "events", "panel": "IMPACT468", "features": FEATURES},
        {"name": "segments", "instances": "segments", "features": FEATURES},
    ],
    habits={"panel": 0.1, "small_panel": 0.1, "typed": 0.1},
)


def prepared(name, text, **options):
    cohort = annotate(genomil.read(Upload(name, text.encode()), build="GRCh38"))
    return cohort, prepare(RECIPE, cohort, screen(cohort, **options), pd.DataFrame(index=range(1)))


def seg(*rows, shift=0.0):
    flat = [(chrom, 1, 130_000_000, 0) for chrom in (1, 2, 3, 4, 5)]
    lines = [f"T\t{chrom}\t{start}\t{end}\t100\t{log2 + shift}" for chrom, start, end, log2 in [*flat, *rows]]
    return "\n".join(["ID\tchrom\tloc.start\tloc.end\tnum.mark\tseg.mean", *lines]) + "\n"


@pytest.mark.parametrize("shift", [0, 0.4])
def test_a_segment_is_read_by_region_and_a_focal_one_by_gene_whatever_the_baseline(shift):
    rows = (8, 10_000_001, 35_000_000, 0.5), (17, 39_680_000, 39_730_000, 2), ("X", 1, 90_000_000, -1)
    cohort, tumors = prepared("t.seg", seg(*rows, shift=shift))
    pieces = tumors.segments.columns.table
    assert pieces[["region", "event", "count"]].to_numpy().tolist() == [
        ["8:10", "gain", 1],
        ["8:20", "gain", 1],
        ["8:30", "gain", 0.5],
        ["ERBB2", "amplification", 1],
    ]
    assert cohort.alterations.loc[tumors.used(RECIPE.bags), "chrom"].tolist() == ["8", "17"]
    assert profile_names(RECIPE, tumors).tolist() == ["events_only+segments"]


def test_degraded_segments_are_fainter_and_miss_short_ones():
    cohort, _ = prepared("t.seg", seg((8, 1, 90_000_000, 1), (9, 1, 100_000, 0.3)))
    worse = degraded_segments(cohort.events, seed=0).set_index("chrom")["log2"]
    assert 0.3 < worse["8"] < 0.95 and "9" not in worse


def test_a_fusion_counts_for_both_its_genes_even_where_the_panel_lists_neither_for_mutations():
    cohort, tumors = prepared("t.txt", "EWSR1::NR4A3, ERBB2 amplification, TTN amplification, KRAS G12D")
    rows = tumors.rows(RECIPE.bags[1])
    read = rows.columns.table.iloc[rows.bags.members()[0]]
    assert sorted(read["gene"] + " " + read["event"]) == [
        "ERBB2 amplification",
        "EWSR1 fusion",
        "NR4A3 fusion",
    ]
    assert len(tumors.used(RECIPE.bags)) == len(cohort.alterations) - 1
    assert profile_names(RECIPE, tumors).tolist() == ["typed+events"]


def test_the_network_is_told_which_genes_a_panel_lacks():
    _, tumors = prepared("t.txt", "KRAS G12D", genes=["KRAS", "TP53", "BRAF"])
    told = dict(zip(RECIPE.assay_inputs, assay_inputs(RECIPE, tumors.assays)[0], strict=True))
    assert (told["KRAS"], told["KMT2D"], told["no_promoter"]) == (0, 1, 1)
    np.testing.assert_allclose(told["missed"], 1, atol=0.01)


def test_a_profile_falls_back_on_its_own_kind_first():
    known = ["full", "full+segments+covariates", "panel", "panel+covariates"]
    assert nearest("panel+segments+covariates", known) == "panel+covariates"
    assert nearest("typed+events", known) == "panel"
    assert nearest("no_annotation+segments", known) == "full"
    assert (
        describe("panel+events+covariates")
        == "a gene panel, with copy number or fusions and clinical details"
    )
