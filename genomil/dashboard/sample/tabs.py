"""The Sample page's tabs of evidence."""

from typing import Any

import pandas as pd
import streamlit as st

from genomil.dashboard import pickers, widgets
from genomil.dashboard.widgets import text
from genomil.explain.contrast import Contrast, extremes
from genomil.mutations.cohort import summarize
from genomil.plots import sample as plots
from genomil.plots.sample import GUIDES
from genomil.reporting.case import Case
from genomil.reporting.wording import percent
from genomil.scoring.tumor_types import full_name

_number = st.column_config.NumberColumn
COLUMNS: dict[str, Any] = {
    "name": "Mutation",
    "gene": "Gene",
    "protein_change": "Protein change",
    "consequence": "Consequence",
    "vaf": _number("Allele fraction", format="%.2f"),
    "evidence": _number("Evidence", format="%+.3f"),
    "attention": _number(
        "Attention", format="%.2f", help="Empty where the model does not read the mutation."
    ),
    "disputed": st.column_config.CheckboxColumn("Folds disagree"),
    "chrom": "Chr",
    "start": _number("Position", format="%d"),
    "ref": "Ref",
    "alt": "Alt",
}
_SENT_WHOLE = 5_000


def _bars(table: pd.DataFrame, name: str, guide: str, title: str, *axis: str) -> None:
    widgets.figure(plots.evidence(extremes(table), *axis), table, name, guide=GUIDES[guide], title=title)


def _mutations(question: Contrast, name: str) -> None:
    table = question.by_mutation
    st.subheader("Every mutation", anchor=False)
    widgets.table(
        table,
        name,
        guide=text(question.sum_in_words()),
        column_order=list(COLUMNS)[1:],
        column_config=COLUMNS,
        lazy=len(table) > _SENT_WHOLE,
    )


def why(case: Case) -> None:
    verdict, question = case.explanation.verdict, case.why
    call = text(full_name(verdict.call))
    left, right = st.columns(2, gap="medium")
    with left:
        if verdict.kind == "number":
            _bars(question.by_gene, "genes", "genes", "Genes")
        else:
            table = verdict.ranking.rename_axis("class").reset_index()
            drawing = plots.ranking(verdict.ranking, 12)
            widgets.figure(drawing, table, "ranking", guide=GUIDES["ranking"], title="Ranking")
    with right:
        _bars(question.by_mutation, "strongest-mutations", "mutations", f"For and against {call}")
    if len(verdict.groups):
        sums = (f"{row.group} {percent(row.probability)}" for row in verdict.groups.itertuples())
        st.caption(f"Related types summed, where a type can be in two groups: {', '.join(sums)}.")
    channels = question.by_channel
    widgets.figure(plots.spectrum(channels), channels, "spectrum", guide=GUIDES["spectrum"], title="Spectrum")
    _mutations(question, "mutations")


def why_not(case: Case) -> None:
    verdict, classes = case.explanation.verdict, list(case.explanation.verdict.ranking.index)
    question, axis = case.why, []
    if len(classes) > 1:
        left, right = st.columns(2, gap="medium")
        with left:
            name = pickers.tumor_class(classes, "Why", default=verdict.call)
        with right:
            rival = pickers.tumor_class([code for code in classes if code != name], "and not", "against")
        question, axis = case.question(name, rival), [f"← {rival} · Evidence · {name} →"]
    st.markdown("\n".join(f"- {text(line)}" for line in question.sentences()))
    left, right = st.columns(2, gap="medium")
    with left:
        _bars(question.by_mutation, "pair-by-mutation", "mutations", "By mutation", *axis)
        _bars(question.by_gene, "pair-by-gene", "genes", "By gene", *axis)
    with right:
        _bars(question.by_process, "pair-by-process", "processes", "By mutational process", *axis)
        table = question.by_mutation
        widgets.figure(
            plots.attention(table), table, "attention", guide=GUIDES["attention"], title="Attention"
        )
    st.caption(text(question.sum_in_words()))


def msi(case: Case) -> None:
    question = case.why_msi
    st.caption(
        "A model of its own, trained against the PCR assay, with MSI-low counted as stable. "
        "It reads the kinds of mutation, not their genes."
    )
    left, right = st.columns(2, gap="medium")
    with left:
        _bars(question.by_process, "msi-by-process", "processes", "By mutational process", plots.MSI_AXIS)
    with right:
        _bars(question.by_mutation, "msi-by-mutation", "mutations", "By mutation", plots.MSI_AXIS)
    _mutations(question, "msi-mutations")


def intake(case: Case) -> None:
    explanation = case.explanation
    lines = [*summarize(case.account), case.intake(), *case.notes]
    if len(explanation.mutations) < len(case.tumor.table) and not case.edited:
        lines.append("Mutations outside coding sequence are read, and not scored.")
    st.markdown("\n".join(f"- {text(line)}" for line in lines))
    widgets.table(
        case.account,
        "intake",
        guide="Each row of a file is kept, or dropped for one reason.",
        width="content",
    )
    facts = [f"SHA-256 of {file}: {digest}" for file, digest in case.digests.items()]
    facts += [f"Model: {one.model}, version {one.version}" for one in (explanation.verdict, explanation.msi)]
    st.caption("  \n".join(map(text, facts)))
    with st.container(horizontal=True):
        widgets.download_table(case.tumor.table, "mutations-as-read", "The mutations as read")
        widgets.download_table(lambda: pd.DataFrame([explanation.summary]), "predictions", "The prediction")
