"""The words that the page and the report share."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import genomil
from genomil.explain.contrast import Contrast
from genomil.explain.similar import Similar
from genomil.mil.calibration import Band
from genomil.reporting import alterations, findings, reasons, wording
from tests import tumors


@pytest.fixture(scope="module")
def colon():
    return genomil.score(tumors.maf("panel")).explain()


def ranked(explanation, shares, **changes):
    """With these probabilities, and none for any other type."""
    ranking = explanation.verdict.ranking
    ranking = ranking.loc[[*shares, *ranking.index.difference(shares)]]
    probability = pd.Series(shares).reindex(ranking.index, fill_value=0.001)
    ranking = ranking.assign(probability=probability, before=probability, differential=probability > 0.05)
    fields = {"call": ranking.index[0], "confident": False, "family": None, "withheld": []} | changes
    return replace(explanation, verdict=replace(explanation.verdict, ranking=ranking, **fields))


def test_the_examples_show_what_their_names_promise(cases):
    primary, tumor_only, typed, exome, few_clues = cases
    confident = [one.verdict.call for one in cases if one.verdict.confident]
    assert confident == ["CHOL", "COAD", "LUAD", "SKCM"]
    assert wording.headline(few_clues.verdict) == "No confident call"
    assert "FGFR2::BICC1" in dict(reasons.strongest(primary, []))
    assert wording.msi_headline(tumor_only) == "MSI-high" and "inherited" in set(tumor_only.unused["reason"])
    assert wording.msi_headline(typed) == "Not assessed"
    assert "Ultraviolet light" in [headline for _, headline, _ in findings.facts(exome)]
    assert "PIK3CA E545K" in set(few_clues.mutations["name"])


@pytest.mark.parametrize(
    ("probability", "threshold", "words"),
    [
        (0.45, 0.77, "45%; a call needs 77%"),
        (0.768, 0.771, "76.8%; a call needs 77.1%"),
        (0.995, 2, "over 99%; on"),
    ],
)
def test_a_near_miss_gets_the_digits_that_show_it(colon, probability, threshold, words):
    assert words in wording.lead(ranked(colon, {"COAD": probability}, threshold=threshold).verdict)


def test_no_lone_bar_and_no_row_under_one_percent(colon):
    two = ranked(colon, {"COAD": 0.6, "BRCA": 0.35})
    assert wording.differential(two.verdict).index.tolist() == ["COAD", "BRCA"] and not wording.details(two)
    lone = ranked(colon, {"COAD": 0.96})
    assert wording.differential(lone.verdict).empty
    assert wording.details(lone) == ["Colorectal adenocarcinoma leads, at 96%."]
    sure = ranked(colon, {"COAD": 0.92, "PAAD": 0.04}, confident=True)
    assert wording.details(sure) == ["Next: pancreatic (4%)."]
    lung = ranked(colon, {"LUAD": 0.4, "SCLC": 0.37, "LUSC": 0.14})
    assert wording.details(lung) == ["Lung types together: 91%."]


def test_a_family_can_be_the_confident_call(colon):
    groups = pd.DataFrame({"group": ["Glioma"], "probability": 0.95})
    record = Band(low=0.9, high=1, tumors=200, right=190)
    verdict = ranked(colon, {"GBM": 0.5, "LGG": 0.45}, family="Glioma", groups=groups, record=record).verdict
    assert wording.standing(verdict) == "family" and wording.headline(verdict).startswith("Glioma")
    assert wording.lead(verdict) == "Confident of the family: 95% likely."
    assert "190 of 200" in wording.track_record(verdict)
    assert not wording.track_record(replace(verdict, withheld=["Inherited."]))


def test_a_lead_that_ruling_out_made_names_the_type_that_it_displaced(colon):
    first = colon.verdict.call
    edited = genomil.score(colon.tumor, rule_out=[first]).explain()
    assert f"{wording.in_sentence(first)} led at" in " ".join(wording.details(edited))


def test_the_limits_follow_the_model(colon):
    assert "thymic tumor" not in wording.limits(colon.verdict)
    fewer = replace(colon.verdict, ranking=colon.verdict.ranking.loc[["COAD", "PAAD"]])
    assert "knows 2 tumor types" in wording.limits(fewer) and "thymic tumor" in wording.limits(fewer)


def test_sentences_give_each_side_its_size_and_mark_where_folds_disagree(colon):
    classes = colon.verdict.logits.index
    rows = colon.mutations.set_index("name", drop=False).loc[["KRAS G12D", "TP53 R175H", "APC R876*"]]
    rows, by_fold = rows.reset_index(drop=True), np.zeros((2, 3, len(classes)))
    by_fold[:, :, classes.get_loc("COAD")] = [[1, -0.5, 0.6], [3, -0.3, -0.2]]
    logits = pd.Series(np.log(4) * (classes == "COAD"), classes)
    verdict = replace(
        colon.verdict, fold_evidence=by_fold, logits=logits, attention=colon.verdict.attention[:3]
    )
    assert reasons.comparison(Contrast(rows, verdict, "COAD", "PAAD")) == [
        "Colorectal adenocarcinoma is 4.0 times as likely as pancreatic adenocarcinoma.",
        "For colorectal adenocarcinoma: KRAS G12D (2.0), APC R876* (0.2).",
        "For pancreatic adenocarcinoma: TP53 R175H (0.4).",
        "The model is unsure which way these point: APC R876*.",
    ]


def test_like_tumors_are_given_as_shares_or_if_few_as_counts():
    tested = {"LUAD": 1000, "COAD": 2000}
    one = Similar(("KRAS G12C",), (4,), {"LUAD": 140, "COAD": 60}, tested)
    both = Similar(("KRAS G12C", "STK11 mutation"), (4, 7), {"LUAD": 9, "COAD": 1}, tested)
    assert findings.together([both, one]) == [
        "Of 10 reference tumors with KRAS G12C and STK11 mutation: 9 lung adenocarcinoma."
    ]
    names = pd.Series({4: "KRAS G12C"})
    assert findings.alike([both, one], names) == {
        4: "Of 200 with it: 70% lung adenocarcinoma, 30% colorectal"
    }
    assert findings.prevalence([both, one], names, "LUAD") == "It is in 14% of this type, 3% of others."


def test_every_alteration_is_in_the_table_or_counted_under_it(cases):
    tumor_only = cases[1]
    table = alterations.table(tumor_only)
    assert sorted(table.index) == sorted(tumor_only.tumor.alterations.index)
    shown = alterations.most_telling(table, 12)
    assert "BRAF V600E" in set(shown["name"])
    assert any(
        line.startswith("Not used, likely inherited") for line in alterations.remainder(table, shown, 24)
    )
