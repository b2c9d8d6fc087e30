import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import genomil
from genomil.core.arrays import uses_keras
from genomil.explain.contrast import Contrast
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


def test_every_kind_of_alteration_has_evidence_and_attention():
    sample = tumors.NAMES["lung"]
    segments = table(
        "lung.seg",
        "ID|chrom|loc.start|loc.end|num.mark|seg.mean",
        *(f"{sample}|{n}|1|40000000|900|{ {3: -0.6, 8: 0.5}.get(n, 0) }" for n in range(1, 23)),
    )
    scores = genomil.score([tumors.maf("lung"), segments, *events(sample)])
    explanation, listed = scores.explain(), scores.evidence()
    verdict, others = explanation.verdict, explanation.mutations.query("kind != 'mutation'")
    adds_up(verdict)
    assert Counter(others["kind"]) == {"segment": 2, "amplification": 1, "deletion": 1, "fusion": 1}
    assert verdict.evidence.loc[others.index].abs().max(axis=1).gt(0).all()
    assert verdict.attention.loc[others.index, verdict.call].between(0, 1).all()
    assert explanation.summary[["events", "mutations"]].tolist() == [5, len(listed) - 5]
    assert set(explanation.unused.query("kind == 'segment'")["reason"]) == {"unchanged"}
    by_name = listed.groupby("name")["evidence"].sum()[others["name"]]
    np.testing.assert_allclose(by_name, verdict.evidence.loc[others.index, verdict.call], atol=1e-4)
    why = Contrast(explanation.mutations, verdict, verdict.call, "LUSC")
    for grouped in why.by_mutation, why.by_gene, why.by_process:
        assert grouped["evidence"].sum() + why.balance.iloc[2:].sum() == pytest.approx(why.logit, abs=2e-3)


def test_a_tumor_may_have_events_alone_and_each_can_be_left_out():
    explanation = genomil.score(events("P1")).explain()
    assert explanation.verdict.call == "PRAD" and not explanation.msi.assessed
    assert explanation.summary[["events", "mutations"]].tolist() == [3, 0]
    (fusion,) = explanation.mutations.query("kind == 'fusion'")["name"]
    without = genomil.score(events("P1"), leave_out=fusion).explain()
    assert without.verdict.ranking.at["PRAD", "probability"] < explanation.summary["p_PRAD"] / 2
    assert without.unused["reason"].tolist() == ["left_out"]


def test_an_open_call_names_the_inputs_that_it_lacks_and_no_other():
    def missing(*files, **options):
        typed = Upload("P1.txt", b"TP53 R175H")
        return genomil.score([typed, *files], **options).explain().missing_inputs

    bare = missing()
    assert {"sex", "events"} <= set(bare["input"])
    assert ((bare["right_with"] - bare["right_without"]) / bare["tumors"]).is_monotonic_decreasing
    given = missing(table("P1.cn.tsv", "sample|gene|call", "P1|MYC|amplification"), age=60)
    assert set(given["input"]) <= {"sex", "biopsy_site", "segments"} and len(given)


def test_overlapped_jobs_give_the_same_evidence_on_the_device_that_was_chosen(monkeypatch):
    expected, on_keras = genomil.score(tumors.cohort()).evidence(), []
    monkeypatch.setattr("genomil.mil.inference.OVERLAP_FROM", 0)
    monkeypatch.setattr("genomil.scoring.evidence.TUMORS_AT_ONCE", 2)
    monkeypatch.setattr("genomil.mil.inference.uses_keras", lambda *_: on_keras.append(uses_keras(100)))
    pd.testing.assert_frame_equal(
        genomil.score(tumors.cohort(), device="cpu").evidence(), expected, atol=1e-5
    )
    assert on_keras and not any(on_keras)
