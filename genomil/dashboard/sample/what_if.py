"""Leave mutations out, and see the answer change."""

import pandas as pd
import streamlit as st

from genomil.dashboard import widgets
from genomil.dashboard.sample.state import Edits, Subject
from genomil.dashboard.sample.tabs import COLUMNS
from genomil.plots import sample as plots
from genomil.reporting.case import Case

LISTED = 500


def _tick(edits: Edits, key: str, rows: pd.Index) -> None:
    for place, cells in st.session_state[key]["edited_rows"].items():
        (edits.unticked.discard if cells["keep"] else edits.unticked.add)(int(rows[place]))


def _floor(edits: Edits, key: str) -> None:
    edits.min_vaf = st.session_state[key] / 100


def _untick_strongest(edits: Edits, case: Case) -> None:
    edits.unticked.update(case.why.by_mutation.index[:1].tolist())
    edits.resets += 1


def _controls(subject: Subject, case: Case, whole: Case) -> None:
    edits, table = subject.edits, whole.why.by_mutation
    key, unmeasured = f"{hash(subject.key)}.{edits.resets}", bool(table["vaf"].isna().all())
    left, middle, right = st.columns([3, 4, 4], vertical_alignment="bottom")
    part = left.text_input("Find a gene", placeholder="Such as KRAS").strip()
    right.button("Untick the strongest", on_click=_untick_strongest, args=[edits, case], width="stretch")
    middle.slider(
        "No allele fractions" if unmeasured else "Lowest allele fraction",
        max_value=50,
        value=round(100 * edits.min_vaf),
        format="%d%%",
        key=f"floor.{key}",
        on_change=_floor,
        args=[edits, f"floor.{key}"],
        disabled=unmeasured,
    )
    found = table[table["name"].str.contains(part, case=False, regex=False)]
    shown = found[found.index.isin(found["evidence"].abs().nlargest(LISTED).index)]
    # The grid remembers its ticks by row number, so other rows need another grid.
    grid = f"ticks.{key}.{hash(tuple(shown.index))}"
    st.data_editor(
        shown[["name", "consequence", "vaf", "evidence"]].assign(keep=~shown.index.isin(edits.unticked)),
        key=grid,
        on_change=_tick,
        args=[edits, grid, shown.index],
        column_order=["keep", "name", "consequence", "vaf", "evidence"],
        column_config=COLUMNS | {"keep": "Keep"},
        disabled=list(COLUMNS),
        hide_index=True,
        height=300,
        placeholder="",
    )
    if len(shown) < len(found):
        st.caption(f"These are the {LISTED} strongest of {len(found):,}. Find a gene to reach the others.")


def show(subject: Subject, case: Case) -> None:
    whole = subject.unedited()
    before, after = whole.explanation.verdict, case.explanation.verdict
    left, right = st.columns([5, 4], gap="medium")
    with left:
        _controls(subject, case, whole)
    with right:
        if before.kind == "number":
            st.metric("With the whole file", f"{before.logits.iloc[0]:.3g}")
            return
        table = before.ranking[["name"]].assign(
            before=before.ranking["probability"], after=after.ranking["probability"]
        )
        likeliest = table[table.index.isin([*before.ranking.index[:3], *after.ranking.index[:3]])]
        guide = (
            "The tumor is scored again after each edit, exactly as a file without those mutations would be."
        )
        widgets.figure(plots.change(likeliest), table, "what-if", guide=guide)
