"""The tables and words behind the Sample page, on the examples."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import genomil
from genomil import examples
from genomil.explain.contrast import Contrast
from genomil.explain.processes import DRIVERS, processes
from genomil.mil.calibration import Band
from genomil.reporting import wording


@cache
def explained(stem):
    return genomil.score(examples.maf(stem)).explain()


def test_the_examples_show_what_their_names_promise():
    calls = [explained(stem).verdict.call for stem in ("lung", "melanoma", "glioma", "panel")]
    assert calls == ["LUAD", "SKCM", "LGG", "COAD"]
    assert wording.main_answer(explained("lung")).headline == "Lung adenocarcinoma"
    assert wording.main_answer(explained("unclear")).headline == "No confident call"
    assert wording.msi_answer(explained("msi")).headline == "MSI-high"
    assert explained("panel").situation == "a gene panel"
    assert all(examples.maf(stem).read_text().startswith("# SIMULATED") for stem in examples.NAMES)


@pytest.mark.parametrize("rival", [None, "LUSC"])
def test_every_grouping_adds_up_to_the_same_log_odds(rival):
    lung = explained("lung")
    question, logits = Contrast(lung.mutations, lung.verdict, "LUAD", rival), lung.verdict.logits
    assert question.logit == pytest.approx(logits["LUAD"] - logits.get(rival, 0), abs=1e-5)
    assert question.balance.sum() == pytest.approx(question.logit, abs=0.05)
    total = question.balance[["mutations for", "mutations against"]].sum()
    for table in question.by_mutation, question.by_gene, question.by_process:
        assert table["evidence"].sum() == pytest.approx(total, abs=1e-3)
    assert question.by_channel["mutations"].sum() == lung.mutations["sbs96"].str.contains(">").sum()


def test_sentences_state_the_numbers_and_mark_where_folds_disagree():
    panel = explained("panel")
    classes, mutations = panel.verdict.logits.index, panel.mutations.set_index("protein_change", drop=False)
    mutations = mutations.loc[["p.G12D", "p.R175H", "p.R876*"]].reset_index(drop=True)
    by_fold = np.zeros((2, 3, len(classes)))
    by_fold[:, :, classes.get_loc("COAD")] = [[1, -0.5, 0.6], [3, -0.3, -0.2]]
    logits = pd.Series(np.log(4) * (classes == "COAD"), classes)
    verdict = replace(panel.verdict, fold_evidence=by_fold, logits=logits)
    assert Contrast(mutations, verdict, "COAD", "PAAD").sentences() == [
        "Colorectal adenocarcinoma is 4.0 times as likely as Pancreatic adenocarcinoma, "
        "before anything is ruled out.",
        "The strongest mutations for Colorectal adenocarcinoma: KRAS G12D (+2.00), APC R876* (+0.20).",
        "The strongest mutations for Pancreatic adenocarcinoma: TP53 R175H (-0.40).",
        "The folds disagree on which way these point: APC R876*.",
    ]


@pytest.mark.parametrize(
    ("gene", "consequence", "context", "substitution", "pattern"),
    [
        ("KRAS", "missense", "C[C>A]A", "C>A", DRIVERS),
        ("KRAS", "silent", "C[C>A]A", "C>A", "C>A (tobacco, oxidation)"),
        ("TTN", "missense", "T[C>T]G", "C>T", "C>T at CpG (aging)"),
        ("TTN", "missense", "T[C>T]A", "C>T", "C>T at TpC (UV light, APOBEC)"),
        ("TTN", "missense", "A[C>T]A", "C>T", "Other C>T"),
        ("TTN", "missense", "", "C>T", "C>T"),
        ("TTN", "missense", "CC>TT", "doublet", "CC>TT (UV light)"),
        ("TTN", "missense", "AC>TT", "doublet", "Other longer changes"),
        ("TTN", "frameshift", "del T beside 5", "deletion", "Indels in repeats (slippage)"),
        ("TTN", "frameshift", "", "deletion", "Indels"),
    ],
)
def test_patterns(gene, consequence, context, substitution, pattern):
    columns = ["gene", "consequence", "context", "substitution"]
    table = pd.DataFrame([[gene, consequence, context, substitution]], columns=columns)
    assert processes(table).tolist() == [pattern]


def test_a_withheld_call_shows_its_reason_and_no_track_record():
    lung = explained("lung")
    verdict = replace(lung.verdict, record=Band(low=0.9, high=0.97, tumors=200, right=190))
    assert "right for 190 of 200" in wording.main_answer(replace(lung, verdict=verdict)).details[-1]
    doubted = replace(verdict, confident=False, withheld=["Inherited."])
    said = wording.main_answer(replace(lung, verdict=doubted))
    assert (said.headline, said.cautions) == ("No confident call", ["Inherited."])
    assert "190" not in " ".join(said.details)


def test_msi_says_when_the_type_had_no_labels():
    assert "Lung adenocarcinoma had no PCR labels" in wording.msi_answer(explained("lung")).details[-1]
