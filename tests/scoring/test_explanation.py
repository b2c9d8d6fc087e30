import pickle

import numpy as np
import pandas as pd
import pytest

import genomil
from genomil.mutations import Upload
from genomil.scoring import evidence
from tests import tumors


def table(name, *rows):
    return Upload(name, "\n".join(row.replace("|", "\t") for row in rows).encode())


def events(sample):
    return [
        table("calls.tsv", "sample|gene|call", f"{sample}|ERBB2|amplification", f"{sample}|CDKN2A|deletion"),
        table("fusions.tsv", "sample|gene1|gene2", f"{sample}|TMPRSS2|ERG"),
    ]


def adds_up(verdict):
    np.testing.assert_allclose(verdict.evidence.sum() + verdict.others.sum(), verdict.logits, atol=2e-3)


@pytest.mark.backend
def test_evidence_adds_up_to_the_logits_that_give_the_probabilities():
    explanation = genomil.score(tumors.maf("lung"), sex="female", age=70).explain()
    for verdict in explanation.verdict, explanation.msi:
        adds_up(verdict)
        ranking = verdict.ranking[~verdict.ranking["ruled_out"]]
        odds = np.exp(verdict.logits[ranking.index])
        np.testing.assert_allclose(odds / odds.sum(), ranking["probability"], atol=1e-6)
    assert explanation.verdict.fold is None and len(explanation.verdict.fold_evidence) == 5
    assert {"baseline", "sex", "age"} <= set(explanation.verdict.others.index)
    assert explanation.covariates == {"sex": "female", "age": 70}


def test_a_very_large_tumor_keeps_only_the_mean_of_the_folds(monkeypatch):
    whole = genomil.score(tumors.maf("glioma")).explain().verdict
    monkeypatch.setattr(evidence, "BY_FOLD_UP_TO", 3)
    lean = genomil.score(tumors.maf("glioma")).explain().verdict
    assert len(lean.fold_evidence) == 1
    pd.testing.assert_frame_equal(lean.evidence, whole.evidence, atol=1e-5)


def test_tumors_explained_together_are_as_if_alone_and_hold_no_other_patient():
    scores = genomil.score(tumors.cohort())
    rows, listed = scores.cohort.alterations, scores.evidence()
    for together in scores.explanations():
        sample, verdict = together.sample, together.verdict
        alone = scores.explain(sample)
        pd.testing.assert_frame_equal(verdict.evidence, alone.verdict.evidence, atol=1e-4)
        assert sorted([*together.mutations.index, *together.unused.index]) == list(
            rows.index[rows["sample"] == sample]
        )
        own = listed[listed["sample"] == sample]
        read = verdict.attention[verdict.call].notna()
        np.testing.assert_allclose(own["evidence"], verdict.evidence[verdict.call][read], atol=1e-4)
        kept = pickle.dumps(together)
        others = [
            word for stem, name in tumors.NAMES.items() if name != sample for word in (name, f"{stem}.maf")
        ]
        assert not [word for word in others if word.encode() in kept]


def test_users_text_stays_text_in_a_notebook(simulate):
    scores = genomil.score(simulate(30).assign(Tumor_Sample_Barcode="<img src=x>"))
    for result in scores, scores.explain():
        assert "&lt;img src=x&gt;" in result._repr_html_() and "<img" not in result._repr_html_()
