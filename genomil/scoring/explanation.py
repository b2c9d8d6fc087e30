"""All that is shown about one tumor."""

from dataclasses import dataclass
from html import escape

import pandas as pd

from genomil.core.notes import Note
from genomil.mutations import Cohort
from genomil.scoring.options import ScoringOptions
from genomil.scoring.verdict import Verdict

RESEARCH_ONLY = "<p><i>For research, not diagnosis.</i></p>"
_SHOWN = 8


@dataclass(frozen=True, repr=False)
class Explanation:
    """It pickles, needs no model to be read, and holds nothing of any other patient."""

    sample: str
    tumor: Cohort
    """As read, before any edit, with the account, digests and notes of its own files."""
    options: ScoringOptions
    covariates: dict[str, str | float]
    """What is known of it: sex, age, biopsy_site, histology, and the model's other sample-level inputs."""
    screening: pd.Series
    """Its row of `screen().tumors`."""
    input: str
    """The kind of file, in words: calibration and the track record are those of such files."""
    summary: pd.Series
    """Its row of `Predictions.table`."""
    mutations: pd.DataFrame
    """The rows of `tumor.alterations` that were scored, with name, hotspot, substitution, sbs96, context."""
    unused: pd.DataFrame
    """The other rows, with name, hotspot and `reason`, a key of `notes.UNUSED`."""
    verdict: Verdict
    msi: Verdict
    msi_tested: bool | None
    """Whether the MSI model had labels for the called type; None unless a known type is confident."""
    notes: list[Note]
    """Cautions that withhold nothing."""
    missing_inputs: pd.DataFrame
    """What would settle an open call, the most telling first. See `missing_inputs.ranked`."""
    device: str

    def __repr__(self) -> str:
        return f"Explanation({self.sample!r}: {self.verdict.headline()}; MSI: {self.msi.headline()})"

    def _repr_html_(self) -> str:
        html = f"<h4>{escape(self.sample)}</h4>{self.verdict._repr_html_()}"
        if self.verdict.assessed:
            evidence = self.verdict.evidence[self.verdict.call]
            strongest = self.mutations[["name", "vaf"]].assign(evidence=evidence)
            strongest = strongest.loc[evidence.abs().nlargest(_SHOWN).index]
            html += strongest.to_html(index=False, float_format="{:.2f}".format, na_rep="")
            html += self.msi._repr_html_()
        return html + "".join(f"<p>{escape(note)}</p>" for note in self.notes) + RESEARCH_ONLY
