"""The Sample page's tabs of evidence."""

import pandas as pd
import streamlit as st

from genomil.dashboard import pickers
from genomil.dashboard.sample import tables
from genomil.dashboard.widgets import text
from genomil.explain.contrast import Contrast, extremes
from genomil.plots import sample as plots
from genomil.reporting import alterations, html, provenance, reasons, wording
from genomil.scoring.explanation import Explanation

LISTED = 20
_GUIDES = {
    "alteration": "How far each alteration moves the answer. A whisker is the range of the model's several "
    f"trainings, and {plots.DISPUTED} marks where they disagree on the direction.",
    "gene": "Each bar adds up a gene's alterations.",
    "process": "Each bar adds up one pattern's mutations. The cause in brackets is usual, not proven.",
}


def answered(explanation: Explanation) -> bool:
    if not explanation.verdict.assessed:
        st.caption("This tumor has no answer, so there is nothing to show here.")
    return explanation.verdict.assessed


def _bars(explanation: Explanation, table: pd.DataFrame, name: str, by: str, axis: str) -> None:
    if len(strongest := extremes(table)) > 1:
        drawing, title = plots.evidence(strongest, axis), f"By {by}"
        tables.figure(explanation, drawing, table, f"{name}-by-{by}", guide=_GUIDES[by], title=title)


def why(explanation: Explanation) -> None:
    table, verdict = alterations.table(explanation), explanation.verdict
    st.html(html.part("evidence_table", explanation, tables.similar(explanation), table, LISTED))
    if len(table):
        every = st.expander(f"All {len(table):,}, with positions", key="every", on_change="rerun")
        if every.open:
            with every:
                tables.grid(table)
    with st.container(horizontal=True):
        tables.download(explanation, table, "alterations", "The alterations")
        if verdict.assessed and verdict.kind != "number":
            ranking = verdict.ranking.rename_axis("class").reset_index()
            tables.download(explanation, ranking, "ranking", "Every type's probability")
    st.caption(text(wording.limits(verdict)))


def why_not(explanation: Explanation) -> None:
    if not answered(explanation):
        return
    verdict, classes = explanation.verdict, list(explanation.verdict.ranking.index)
    name, rival, axis = classes[0], None, "← against · Evidence · for →"
    if len(classes) > 1:
        left, right = st.columns(2, gap="medium")
        with left:
            name = pickers.tumor_class(classes, "Why", default=verdict.call)
        with right:
            rival = pickers.tumor_class([code for code in classes if code != name], "and not", "against")
        axis = f"← {wording.in_brief(rival)[:24]} · {wording.in_brief(name)[:24]} →"
    contrast = Contrast(explanation.mutations, verdict, name, rival)
    st.markdown("\n".join(f"- {text(line)}" for line in reasons.comparison(contrast)))
    left, right = st.columns(2, gap="medium")
    with left:
        _bars(explanation, contrast.by_mutation, "pair", "alteration", axis)
        if contrast.by_gene["mutations"].max() > 1:
            _bars(explanation, contrast.by_gene, "pair", "gene", axis)
    with right:
        _bars(explanation, contrast.by_process, "pair", "process", axis)
        if len(table := contrast.by_mutation) > LISTED:
            guide = (
                "Attention is how closely the model looks at an alteration, and evidence what it makes of it."
            )
            tables.figure(
                explanation, plots.attention(table), table, "attention", guide=guide, title="Attention"
            )
    if (channels := contrast.by_channel)["mutations"].sum() > LISTED:
        guide = "Above, how many mutations there are of each kind. Below, their evidence added up."
        tables.figure(
            explanation, plots.spectrum(channels), channels, "spectrum", guide=guide, title="Spectrum"
        )
    st.caption(text(reasons.balance(contrast)))


def msi(explanation: Explanation) -> None:
    if not explanation.msi.assessed:
        st.markdown(text(" ".join([f"{wording.NOT_ASSESSED}.", *explanation.msi.withheld[:1]])))
        return
    contrast, axis = reasons.for_msi(explanation), "← stable · Evidence · MSI-high →"
    st.caption(
        "A model of its own, which reads how many mutations there are and of which kinds, not their genes."
    )
    left, right = st.columns(2, gap="medium")
    with left:
        _bars(explanation, contrast.by_mutation, "msi", "alteration", axis)
    with right:
        _bars(explanation, contrast.by_process, "msi", "process", axis)
    st.caption(text(reasons.balance(contrast)))
    tables.download(explanation, contrast.by_mutation, "msi-mutations", "Each mutation's evidence")


def intake(explanation: Explanation) -> None:
    lines = [provenance.intake(explanation), *provenance.given(explanation), *provenance.reading(explanation)]
    st.markdown("\n".join(f"- {text(line)}" for line in lines))
    facts = [*provenance.versions(explanation), f"Device: {explanation.device}"]
    st.caption("  \n".join(map(text, facts)))
    with st.container(horizontal=True):
        tables.download(explanation, pd.DataFrame([explanation.summary]), "predictions", "The prediction")
        tables.download(explanation, explanation.tumor.alterations, "mutations-as-read", "The rows as read")
        tables.download(explanation, explanation.tumor.account, "intake", "Rows kept and dropped")
