"""One tumor's report."""

from datetime import date
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from genomil import examples
from genomil.explain.contrast import extremes
from genomil.mutations.cohort import summarize
from genomil.plots import sample as plots
from genomil.reporting import wording
from genomil.reporting.case import Case
from genomil.reporting.drawing import svg

_TEMPLATES = Environment(
    loader=PackageLoader(__package__, ""),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["svg"] = svg


def document(case: Case) -> bytes:
    """HTML with no script and no link, which prints on two pages."""
    explanation, verdict = case.explanation, case.explanation.verdict
    contrast = case.question(verdict.call, case.runner_up)
    html = _TEMPLATES.get_template("report.html").render(
        case=case,
        explanation=explanation,
        simulated=explanation.sample in examples.STEMS,
        main=wording.main_answer(explanation),
        msi=wording.msi_answer(explanation),
        limits=wording.limits(verdict),
        call=verdict.ranking["name"].iloc[0],
        contrast=contrast.sentences(),
        account=summarize(case.account),
        guides=plots.GUIDES,
        ranking=plots.ranking(verdict.ranking, 6),
        mutations=plots.evidence(extremes(case.why.by_mutation, 7, 3)),
        processes=plots.evidence(extremes(case.why.by_process, 4, 2)),
        spectrum=plots.spectrum(case.why.by_channel),
        msi_evidence=plots.evidence(extremes(case.why_msi.by_process, 3, 3), plots.MSI_AXIS),
        release=version("genomil"),
        today=date.today().isoformat(),
    )
    return html.encode()
