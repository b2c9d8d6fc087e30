"""The Cohort page's totals and tables."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from genomil.dashboard import labels, session, widgets
from genomil.dashboard.cohort.scored import Scored
from genomil.dashboard.folds import labelled
from genomil.dashboard.widgets import text
from genomil.explain.cohort import call_counts
from genomil.genome.tumor_types import full_name
from genomil.plots import cohort as plots
from genomil.reporting.provenance import ROUTINE, counted
from genomil.reporting.wording import MSI_HIGH, MSI_NAMES, NO_ANSWER, NOT_ASSESSED
from genomil.scoring.notes import CAUTIONS, WITHHELD

_ROWS = 20
_share = partial(st.column_config.ProgressColumn, format="%d%%", min_value=0, max_value=100, width=115)
_number = st.column_config.NumberColumn
_COLUMNS: dict[str, Any] = {
    "sample": st.column_config.Column("Sample", width=215),
    "label": "Your label",
    "label_probability": _share("Its probability"),
    "call": st.column_config.Column("Likeliest", width=205),
    "value": _number("Estimate", format="%.3g"),
    "error": _number("Error", format="%+.3g"),
    "probability": _share("Probability"),
    "confident": "Confident",
    "disputed": st.column_config.Column("Disputed", help="The model confidently calls another class."),
    "msi_call": "MSI",
    "mutations": "Mutations",
    "tmb": _number("Per Mb", format="%.1f"),
    "warning_codes": "Cautions",
}
_IN_BRIEF = {
    "nothing_usable": "nothing to score",
    "unfiltered": "raw calls",
    "germline": "inherited variants",
    "few": "too few alterations",
    "tumor_only": "no normal",
    "inherited": "inherited set aside",
    "events_unread": "mutations only",
    "formalin_set_aside": "formalin",
    "blood": "may be from blood",
    "ruled_in": "leads by what was entered",
    "raised": "raised by what was entered",
    "unclear_covariate": "unclear cell in table",
}


def _in_brief(code: str) -> str:
    return _IN_BRIEF.get(code, code.replace("_", " "))


def _cautions(codes: pd.Series) -> pd.Series:
    """Less the notes on the kind of file, which every row would have."""
    words = {
        listed: ", ".join(_in_brief(code) for code in listed.split(",") if code and code not in ROUTINE)
        for listed in codes.unique()
    }
    return codes.map(words)


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    shown = table.filter(list(_COLUMNS))
    for column in shown.columns.intersection(["probability", "label_probability"]):
        shown[column] = (100 * shown[column]).round().clip(upper=99)
    if "call" in shown:
        for column in shown.columns.intersection(["call", "label"]):
            shown[column] = shown[column].fillna(NO_ANSWER).astype("category").map(full_name)
        families = table["family"].fillna("") if "family" in table else ""
        shown["confident"] = np.where(
            table["confident"], "✓", np.where(families != "", "Family: " + families, "")
        )
    if "msi_call" in shown:
        shown["msi_call"] = table["msi_call"].map(MSI_NAMES | {"MSS": "Stable"})
        shown.loc[table["msi_probability"].isna(), "msi_call"] = NOT_ASSESSED
        shown["warning_codes"] = _cautions(table["warning_codes"]).astype("category")
    return shown


def _leading_table(scored: Scored, table: pd.DataFrame, name: str) -> None:
    st.caption("Click a heading to sort, and a row to open that tumor.")
    picked = st.dataframe(
        _readable(table),
        column_config=_COLUMNS,
        hide_index=True,
        height="content" if len(table) <= _ROWS else 700,
        key=f"table.{name}",
        on_select="rerun",
        selection_mode=["single-row", "single-cell"],
        placeholder="",
    ).selection
    widgets.download_table(table, name)
    for row in [*picked.rows, *(row for row, _ in picked.cells)]:
        scored.open_sample(table["sample"].iloc[row])


def totals(scored: Scored) -> None:
    calls = scored.calls
    shown = {"Simulated tumors" if scored.opened.simulated else "Tumors": (f"{len(calls):,}", "")}
    if "confident" in calls:
        families = calls["family"].count() if "family" in calls else 0
        more = f"and {families:,} of the family only" if families else ""
        shown["Confident calls"] = f"{calls['confident'].sum():,}", more
    assessed, high = calls["msi_probability"].count(), (calls["msi_call"] == MSI_HIGH).sum()
    rest = f"{len(calls) - assessed:,} not assessed" if 0 < assessed < len(calls) else ""
    shown["MSI-high"] = f"{high:,} of {assessed:,}" if assessed else NOT_ASSESSED, rest
    shown["With a caution"] = f"{(_cautions(calls['warning_codes']) != '').sum():,}", ""
    for column, (words, (count, more)) in zip(
        st.columns(len(shown), border=True), shown.items(), strict=True
    ):
        column.metric(words, count, more or None, delta_color="off", delta_arrow="off")
    for note in scored.inputs.notes[: _ROWS // 4]:
        if note.code not in ("unused_columns", "unclear_covariate"):
            st.warning(text(note))


def _legend(calls: pd.DataFrame) -> list[str]:
    """Each note once, with the number of tumors that have it."""
    counts = calls["warning_codes"].str.split(",").explode().value_counts()
    texts = WITHHELD | CAUTIONS
    lines = [
        f"{counted(count, 'tumor')}{'' if code in ROUTINE else f', “{_in_brief(code)}”'}: {texts[code]}"
        for code, count in counts.items()
        if code in texts
    ]
    if trained := int((calls["scored_by"] != "all folds").sum()):
        lines.append(
            f"{counted(trained, 'tumor')} of the training data: scored by the part that never saw them."
        )
    return lines


def _counts(scored: Scored) -> None:
    calls = scored.calls
    if not scored.classes or calls["call"].nunique() < 2:
        return
    counts = call_counts(calls)
    drawing = session.remember("cohort counts", scored.key, lambda: plots.call_counts(counts))
    guide = "Solid bars are confident calls. Pale ones only lead."
    widgets.figure(drawing, counts.reset_index(), "call-counts", title="Likeliest types", guide=guide)


def calls(scored: Scored) -> None:
    _leading_table(scored, scored.calls, "predictions")
    st.caption("  \n".join(map(text, _legend(scored.calls))))
    if len(scored.calls) > _ROWS // 2:
        _counts(scored)
    cohort = scored.opened.cohort
    with st.expander("What was read"):
        lines = [*cohort.summary()[:100], *cohort.notes[:100], *scored.inputs.notes[:100]]
        st.markdown("\n".join(f"- {text(line)}" for line in lines))
        widgets.download_table(cohort.account, "intake")


def against_labels(scored: Scored) -> None:
    if scored.opened.simulated:
        st.info(
            "Open your own tumors first. Then a label table shows the accuracy, and the labels in dispute."
        )
    elif outcomes := labelled.show(scored.calls, labels.held(), scored.model):
        _leading_table(scored, outcomes.by_doubt(), "against-labels")
