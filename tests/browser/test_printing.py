"""The report on paper."""

import re

import genomil
from genomil import examples
from genomil.reporting.html import document


def test_a_panel_prints_on_one_page_and_an_exome_on_two_offline(browser):
    cases = list(genomil.score(examples.cohort(), samples=examples.known()).explanations())
    edits = {"age": 12, "histology": "carcinoma", "rule_out": ["COAD", "STAD"], "leave_out": ["BRAF V600E"]}
    cases.append(genomil.score(cases[1].tumor, min_vaf=0.1, **edits).explain())
    with browser.new_context(offline=True, java_script_enabled=False) as context:
        page, requests = context.new_page(), []
        page.on("request", requests.append)
        for case, pages in zip(cases, [1, 1, 1, 2, 1, 1], strict=True):
            page.set_content(document(case).decode())
            # Letter is shorter than A4, and A4 narrower.
            for paper in "Letter", "A4":
                assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == pages, case.sample
        assert not requests
