"""An explanation as HTML with no script and no link: the whole report, and the parts that the page shows."""

from datetime import date
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from genomil import examples
from genomil.core.notes import percent
from genomil.explain.contrast import extremes
from genomil.explain.similar import similar_tumors
from genomil.genome.tumor_types import full_name
from genomil.plots import theme
from genomil.reporting import alterations, findings, provenance, reasons, wording
from genomil.scoring.explanation import Explanation

_FOLDER = Path(__file__).with_name("templates")
STYLE = _FOLDER / "parts.css"
_RELEASE = version("genomil")


def _reach(evidence: pd.Series) -> float:
    """The evidence that a bar's whole track stands for. Its zero is 40% along."""
    return max(3, evidence.max() / 0.6, -evidence.min() / 0.4)


_TEMPLATES = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(
    percent=percent, signed=reasons.signed, full_name=full_name, extremes=extremes, reach=_reach
)
_TEMPLATES.globals.update(
    alterations=alterations,
    findings=findings,
    provenance=provenance,
    reasons=reasons,
    theme=theme,
    wording=wording,
)


def part(name: str, *arguments: object) -> str:
    """A macro of `parts.html`. It needs `STYLE`."""
    return (
        f'<div class="case">{getattr(_TEMPLATES.get_template("parts.html").module, name)(*arguments)}</div>'
    )


def document(explanation: Explanation) -> bytes:
    """A panel's report prints on one page. An exome's has a second, on its mutational patterns."""
    html = _TEMPLATES.get_template("report.html").render(
        explanation=explanation,
        similar=similar_tumors(explanation.mutations),
        simulated=explanation.sample in examples.CASES,
        release=_RELEASE,
        today=date.today().isoformat(),
    )
    return html.encode()
