"""The report on paper."""

import re
from dataclasses import replace

import pytest

import genomil
from genomil import examples
from genomil.reporting.case import Case
from genomil.reporting.document import document
from genomil.scoring.calls import REASONS
from genomil.scoring.options import ScoringOptions
from genomil.scoring.predictions import NOTES


def case(stem):
    sample = examples.NAMES[stem]
    return Case(examples.tumor(sample), ScoringOptions(), genomil.score(examples.tumor(sample)).explain())


def wordy():
    """A long name, several warnings and notes, many types ruled out, and edits."""
    plain = case("unclear")
    verdict, reasons = (
        plain.explanation.verdict,
        [REASONS[name] for name in ("germline", "tumor_only", "formalin")],
    )
    ranking = verdict.ranking.assign(ruled_out=[False] * 12 + [True] * 12)
    explanation = replace(
        plain.explanation,
        sample="a long name " * 20,
        verdict=replace(verdict, withheld=reasons, ranking=ranking, fold=1),
        msi=replace(plain.explanation.msi, withheld=reasons),
        notes=[NOTES[name] for name in ("genome", "formalin", "flankless")],
    )
    return replace(plain, explanation=explanation, request=ScoringOptions(sex="male", age=70, min_vaf=0.1))


@pytest.mark.parametrize(("paper", "stems"), [("A4", ["lung"]), ("Letter", ["msi", "panel"])])
def test_it_prints_on_two_pages_offline(browser, paper, stems):
    with browser.new_context(offline=True, java_script_enabled=False) as context:
        page, requests = context.new_page(), []
        page.on("request", requests.append)
        for one in [*map(case, stems), wordy()]:
            page.set_content(document(one).decode())
            assert page.locator("svg").count() == 5
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 2, one.explanation.sample
        assert not requests
