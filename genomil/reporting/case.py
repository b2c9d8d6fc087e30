"""One tumor with all that a page or a report says of it."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from genomil.explain.contrast import Contrast
from genomil.mutations import Cohort
from genomil.reporting.wording import MSI_HIGH
from genomil.scoring.options import ScoringOptions
from genomil.scoring.predictions import Explanation


@dataclass(frozen=True)
class Case:
    tumor: Cohort
    """As read, before any edit."""
    request: ScoringOptions
    explanation: Explanation
    unticked: frozenset[int] = frozenset()
    """Rows of the tumor's table that the user left out."""

    @property
    def edited(self) -> bool:
        return bool(self.unticked or self.request.min_vaf)

    @cached_property
    def why(self) -> Contrast:
        return self.question(self.explanation.verdict.call)

    @cached_property
    def why_msi(self) -> Contrast:
        return Contrast(self.explanation.mutations, self.explanation.msi, MSI_HIGH, "MSS")

    @property
    def runner_up(self) -> str | None:
        classes = self.explanation.verdict.ranking.index
        return classes[1] if len(classes) > 1 else None

    def question(self, name: str, rival: str | None = None) -> Contrast:
        return Contrast(self.explanation.mutations, self.explanation.verdict, name, rival)

    @cached_property
    def digests(self) -> dict[str, str]:
        """Of this tumor's own files. Another patient's file name has no place in its report."""
        own = f", {self.tumor.origins['file'].iloc[0]}, "
        return {file: digest for file, digest in self.tumor.digests.items() if f", {file}, " in own}

    @property
    def account(self) -> pd.DataFrame:
        return self.tumor.account[self.tumor.account["file"].isin(list(self.digests))]

    @property
    def notes(self) -> list[str]:
        """Those about its own files alone. The others can name other patients."""
        named = {note: {file for file in self.tumor.digests if file in note} for note in self.tumor.notes}
        return [note for note, files in named.items() if files and files <= set(self.digests)]

    def intake(self) -> str:
        build, scored = self.tumor.origins["build"].iloc[0], self.explanation.summary["mutations"]
        return (
            f"{scored:,} of {len(self.tumor.table):,} mutations scored, "
            f"as {self.explanation.situation}{f', on {build}' if build else ''}."
        )

    def given(self) -> list[str]:
        """What the answer rests on besides the file."""
        request, verdict = self.request, self.explanation.verdict
        known = request.covariates([self.explanation.sample]).iloc[0].dropna()
        facts = [f"{name} {known[name]}".removesuffix(".0") for name in ("sex", "age") if name in known]
        facts += [] if request.panel is None else ["a gene panel" if request.panel else "an exome"]
        lines = [f"Given: {', '.join(facts)}."] if facts else []
        if len(ruled_out := verdict.ranking["name"][verdict.ranking["ruled_out"]]):
            lines.append(f"Ruled out: {', '.join(sorted(ruled_out))}.")
        if verdict.fold is not None:
            lines.append(
                f"This patient is in the training data, and is scored only by fold {verdict.fold + 1}, "
                "which left them out."
            )
        return lines

    def edits(self) -> str:
        parts = [f"{len(self.unticked):,} unticked"] if self.unticked else []
        if self.request.min_vaf:
            parts.append(f"allele fractions under {self.request.min_vaf:.0%}")
        return f"What if, with mutations left out: {', '.join(parts)}." if parts else ""
