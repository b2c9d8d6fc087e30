from itertools import product

import numpy as np
import pandas as pd
import pytest

from genomil.explain import tracks
from genomil.explain.attention_summary import Z_STEP, packed
from genomil.explain.clusters import cluster
from genomil.explain.logos import base_counts, cosmic_doublet, heights, motifs
from genomil.mil.features.letters import PARTS


@pytest.mark.parametrize(
    ("mutation", "real", "expected"),
    [
        (("AAT", "C", "T", "CGG"), True, ("AAT", "C", "T", "CGG")),
        (("CCG", "G", "A", "ATT"), True, ("AAT", "C", "T", "CGG")),
        (("AC", "GG", "AA", "AT"), True, ("AT", "CC", "TT", "GT")),
        (("AC", "CA", "TG", "GG"), True, ("CC", "TG", "CA", "GT")),
        (("CG", "A", "-", "AAAAC"), True, ("GTT", "T", "", "TTCG")),
        (("A" * 20, "C", "T", "G" * 20), True, ("A" * 6, "C", "T", "G" * 6)),
        (("TT", "C", "T", "AG"), False, ("TT", "C", "T", "AG")),
        (("A", "CC", "TT", "A"), False, ("", "CC", "TT", "")),
        (("GGGGG", "-", "CAT", "CATGG"), False, ("", "", "NNN", "")),
    ],
)
def test_a_motif_is_on_the_pyrimidine_strand_and_shows_no_made_up_base(mutation, real, expected):
    assert tuple(motifs(pd.DataFrame([mutation], columns=PARTS), real=real).iloc[0]) == expected


def test_logo_heights():
    table = pd.DataFrame([("T" + base, "C", "T", "") for base in "ACGT" * 500], columns=PARTS)
    counts = base_counts(table)
    assert counts[["part", "position"]].to_numpy().tolist() == [
        ["five", -2],
        ["five", -1],
        ["ref", 1],
        ["alt", 1],
    ]
    assert heights(counts)["T"].tolist() == [1, 0.25, 0, 1]
    np.testing.assert_allclose(heights(counts, bits=True)["T"], [2, 0, 0, 2], atol=0.01)


def test_doublets_have_cosmics_78_names():
    pairs = ["".join(bases) for bases in product("ACGT", repeat=2)]
    names = {cosmic_doublet(a, b) for a, b in product(pairs, pairs) if a[0] != b[0] and a[1] != b[1]}
    assert len(names) == 78 and {"TG>CA", "CC>TT", "GC>AA", "AT>CA"} <= names


def test_clusters_are_ordered_by_weighted_median_attention_named_and_never_tiny():
    rows = {
        "prototype": [0, 0, 0, 1],
        "attention": [0.1, 0.1, 0.9, 0.5],
        "weight": [1, 1, 6, 2],
        "alt": list("TTTA"),
    }
    instances = pd.concat([pd.DataFrame(rows)] * 15, ignore_index=True)
    instances = instances.assign(five="AT", ref="C", three="C", kind="substitution", in_repeat="no", gene="")
    prototypes = pd.DataFrame({"features": packed(np.eye(2))})
    found = cluster(instances, prototypes, k=6)
    assert found.summary().drop(columns="process").to_numpy().tolist() == [
        [1, 120, 0.8, 45, 0.9, "C>T (100%)"],
        [2, 30, 0.2, 15, 0.5, "C>A (100%)"],
    ]
    assert found.summary()["process"].str.split().str[0].tolist() == ["Ultraviolet", "Tobacco"]
    assert found.heat_map(10)["cluster"].tolist() == [1] * 8 + [2] * 2
    assert cluster(instances[:20], prototypes, k=6).summary()["rows"].tolist() == [20]


def test_a_gene_is_found_by_an_older_symbol():
    assert list(map(tracks.find_gene, ["H3F3A", "mll2", " Her2", "nothing"])) == [
        "H3-3A",
        "KMT2D",
        "ERBB2",
        "",
    ]


def test_scores_and_agreement_across_folds():
    z = np.arange(20)
    stored = pd.concat(
        pd.DataFrame(
            {"name": [f"g{n:02}" for n in z], "fold": fold, "mutations": 4, "z_a": own / Z_STEP, "z_b": 0}
        )
        for fold, own in enumerate([z, z, -z])
    )
    assert tracks.scores(stored, "a").loc["g03"].tolist() == [1, -3, 3, 4]
    assert tracks.scores(stored, fold=2).loc["g03", "z"] == -1.5
    pairs = tracks.agreement(stored)
    assert pairs[["correlation", "overlap"]].to_numpy().tolist() == [[1, 1], [-1, 0], [-1, 0]]
    assert tracks.leaders(stored).iloc[0].tolist() == ["g19", 1, 1, 20]
