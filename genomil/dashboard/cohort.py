"""The parts of the Cohort page."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from genomil.core.errors import listing
from genomil.dashboard import labels, page, pickers, session, tasks, uploads, widgets
from genomil.dashboard.catalog import Entry
from genomil.dashboard.widgets import text
from genomil.explain import cohort as tables
from genomil.explain.typical import load_atlas
from genomil.mutations import label_numbers
from genomil.plots import cohort as plots
from genomil.plots.typical import tumor_map
from genomil.reporting.wording import MSI_HIGH
from genomil.scoring.options import ScoringOptions
from genomil.scoring.predictions import NOTES
from genomil.scoring.tumor_types import full_name

# Other sessions get their turn at the worker between parts.
TUMORS_AT_ONCE = 1_000
ONCOPLOT_TUMORS = 80
MAP_TUMORS = 15_000
_share = partial(st.column_config.ProgressColumn, format="%d%%", min_value=0, max_value=100, width=115)
_column = st.column_config.Column
COLUMNS: dict[str, Any] = {
    "sample": "Sample",
    "label": "Your label",
    "label_probability": _share("Its probability"),
    "call": "Likeliest",
    "value": st.column_config.NumberColumn("Estimate", format="%.3g"),
    "probability": _share("Probability"),
    "confident": _column("Confident", width=80),
    "disputed": _column("Disputed", width=80),
    "msi_call": _column("MSI", width=100),
    "mutations": _column("Mutations", width=80),
    "warnings": "Warnings",
}


@dataclass(frozen=True)
class Scored:
    opened: uploads.Opened
    model: Entry
    request: ScoringOptions
    key: tuple
    calls: pd.DataFrame

    @property
    def classes(self) -> list[str]:
        return self.model.recipe.targets[0].classes


def score(opened: uploads.Opened, model: Entry) -> Scored:
    """A click while this runs loses only the part in hand."""
    known = labels.held()
    request = ScoringOptions(samples=known.table if known else None)
    inputs = {"sex", *(covariate.column.lower() for covariate in model.recipe.covariates)}
    key = (
        opened.key,
        model.key,
        known.key if known and inputs & set(known.table.columns.str.lower()) else None,
    )

    def scored() -> pd.DataFrame:
        parts: list[pd.DataFrame] = session.remember("cohort parts", key, list)
        bar, total = st.empty(), len(opened.samples)
        for first in range(TUMORS_AT_ONCE * len(parts), total, TUMORS_AT_ONCE):
            if total > TUMORS_AT_ONCE:
                bar.progress(first / total, f"{first:,} of {total:,} tumors scored")
            part = opened.cohort.select(opened.samples[first : first + TUMORS_AT_ONCE])
            parts.append(session.in_worker(tasks.calls, part, model.folder, request))
        bar.empty()
        return pd.concat(parts, ignore_index=True)

    with st.container():
        return Scored(opened, model, request, key, session.remember("cohort calls", key, scored))


def open_sample(sample: str, model: Entry) -> None:
    uploads.choose(sample)
    st.switch_page(page.script("sample"), query_params={"model": model.name})


def _warnings(words: pd.Series) -> pd.Series:
    """Less the note on flanking bases, which is about the file and would hide the rest."""
    return words.str.replace(NOTES["flankless"], "").str.strip()


def _in_percent(shares: pd.Series) -> pd.Series:
    return (100 * shares).round().clip(upper=99)


def _in_words(codes: pd.Series) -> pd.Series:
    return codes.astype("category").map(full_name)


_READABLE = {
    **dict.fromkeys(["call", "label", "msi_call"], _in_words),
    **dict.fromkeys(["probability", "label_probability"], _in_percent),
    "warnings": lambda words: _warnings(words).astype("category"),
}


def _leading_table(table: pd.DataFrame, name: str, model: Entry) -> None:
    shown = table[[column for column in COLUMNS if column in table]]
    words = {column: show(shown[column]) for column, show in _READABLE.items() if column in shown}
    st.caption("Click a heading to sort, and a row to open that tumor.")
    picked = st.dataframe(
        shown.assign(**words),
        column_config=COLUMNS,
        hide_index=True,
        key=f"table.{name}",
        on_select="rerun",
        selection_mode=["single-row", "single-cell"],
        placeholder="",
    ).selection
    widgets.download_table(table, name)
    for row in [*picked.rows, *(row for row, _ in picked.cells)]:
        open_sample(table["sample"].iloc[row], model)


def totals(scored: Scored) -> None:
    calls = scored.calls
    counts = {"Simulated tumors" if scored.opened.simulated else "Tumors": len(calls)}
    counts |= {"Confident calls": calls["confident"].sum()} if "confident" in calls else {}
    counts |= {
        "MSI-high": (calls["msi_call"] == MSI_HIGH).sum(),
        "With a warning": (_warnings(calls["warnings"]) != "").sum(),
    }
    for column, (words, count) in zip(st.columns(len(counts)), counts.items(), strict=True):
        column.metric(words, f"{count:,}", border=True)


def calls(scored: Scored) -> None:
    _leading_table(scored.calls, "predictions", scored.model)
    if trained := int((scored.calls["scored_by"] != "all folds").sum()):
        st.caption(f"In the training data, and scored only by the fold that left them out: {trained:,}.")
    if flankless := int(scored.calls["warnings"].str.contains(NOTES["flankless"], regex=False).sum()):
        st.caption(f"For {flankless:,} of the tumors: {NOTES['flankless']}")
    cohort = scored.opened.cohort
    with st.expander("What was read"):
        st.markdown("\n".join(f"- {text(line)}" for line in [*cohort.summary(), *cohort.notes][:200]))
        widgets.download_table(cohort.account, "intake")


def on_map(scored: Scored) -> None:
    atlas = load_atlas(scored.model.folder)
    if atlas is None or atlas.points.empty:
        st.info("A map needs a model with three classes or more.")
        return

    def placed() -> pd.DataFrame:
        table = atlas.place(scored.calls[[f"p_{code}" for code in atlas.classes]].to_numpy())
        # Tumors with the same neighbors would hide each other.
        spread = 0.008 * np.ptp(atlas.points[["x", "y"]].to_numpy(), axis=0)
        table[["x", "y"]] += spread * np.random.default_rng(0).normal(size=(len(table), 2))
        return pd.concat([scored.calls[["sample", "call"]], table], axis=1)

    table = session.remember("cohort map", scored.key, placed)
    shown = table[:: -(-len(table) // MAP_TUMORS)]

    def drawn() -> go.Figure:
        drawing = tumor_map(atlas.points, shown, shown["sample"])
        # A training tumor under a diamond would take its click.
        for trace in drawing.data[:-1]:
            trace.update(hoverinfo="skip", hovertemplate=None)
        return drawing

    drawing = session.remember("cohort map figure", scored.key, drawn)
    guide = "Diamonds are your tumors, among training tumors with like probabilities; click one to open it."
    guide += f" {len(shown):,} of them are drawn." * (len(shown) < len(table))
    picked = widgets.figure(drawing, table, "map", guide=guide, on_select="rerun", selection_mode="points")
    for point in picked.selection.points:
        if point["curve_number"] == len(drawing.data) - 1:
            open_sample(shown["sample"].iloc[point["point_index"]], scored.model)


def oncoplot(scored: Scored) -> None:
    calls = scored.calls
    call = ""
    if scored.classes:
        sizes = calls["call"].value_counts()
        call = pickers.choice(
            "Tumors called",
            ["", *sizes.index],
            "class",
            format_func=lambda code: f"{full_name(code)} ({sizes[code]:,})" if code else "Any",
            width=400,
        )
        calls = calls[calls["call"] == call] if call else calls
    shown = tables.representatives(calls, ONCOPLOT_TUMORS)

    def by_gene() -> pd.DataFrame:
        part = scored.opened.cohort.select(shown["sample"])
        return tables.oncoplot(
            session.in_worker(tasks.evidence, part, scored.model.folder, scored.request), shown
        )

    table = session.remember("oncoplot", (scored.key, call), by_gene, keep=30)
    guide = "A cell is a mutated gene in a tumor: orange speaks for that tumor's call, and blue against it."
    guide += f" {len(shown)} of {len(calls):,} tumors are drawn, sure and unsure alike." * (
        len(shown) < len(calls)
    )
    drawing = plots.oncoplot(table, shown.set_index("sample")["call"] if scored.classes else None)
    widgets.figure(drawing, table.reset_index(allow_duplicates=True), "oncoplot", guide=guide)


def _accuracy(scored: Scored, given: pd.Series) -> None:
    table = tables.against_labels(scored.calls, given, scored.classes)
    if len(strange := given.dropna()[tables.as_classes(given.dropna(), scored.classes).isna()]):
        st.warning(
            text(
                f"Left out: {len(strange):,} with a label that is no class of this model "
                f"({listing(strange.unique().tolist(), 6)}). Its classes: {listing(scored.classes)}."
            )
        )
    if table.empty:
        return
    sure = table["agrees"][table["confident"]]
    shares = {f"Accuracy, of {len(table):,}": table["agrees"], f"When confident, of {len(sure):,}": sure}
    columns = st.columns(3)
    for column, (words, agrees) in zip(columns, shares.items(), strict=False):
        column.metric(words, f"{agrees.mean():.1%}" if len(agrees) else "–")
    columns[2].metric(
        "Disputed labels", f"{table['disputed'].sum():,}", help="The model confidently calls another class."
    )
    _leading_table(table, "against-labels", scored.model)


def against_labels(scored: Scored) -> None:
    if scored.opened.simulated:
        st.info(
            "Open your own tumors first. Then a label table shows the accuracy, and the labels in dispute."
        )
        return
    if not (known := labels.held()):
        st.info(
            "Add a label table in the sidebar to see the accuracy, and the labels that the model disputes."
        )
        return
    if not known.columns:
        st.warning("The label table has no column of labels.")
        return
    fitting = session.remember(
        "label column",
        (known.key, scored.model.key),
        lambda: max(
            known.columns, key=lambda name: tables.as_classes(known.table[name], scored.classes).count()
        ),
    )
    column = st.selectbox("Column of labels", known.columns, known.columns.index(fitting), width=400)
    given = session.remember(
        "given",
        (scored.key, known.key, column),
        lambda: tables.label_of(scored.calls["sample"], known.table, column),
    )
    if len(bare := scored.calls["sample"][given.isna()]):
        st.warning(text(f"Left out: {len(bare):,} with no label ({listing(bare.tolist(), 3)})."))
    if scored.classes:
        _accuracy(scored, given)
    else:
        st.metric("Mean absolute error", f"{(scored.calls['value'] - label_numbers(given)).abs().mean():.3g}")
