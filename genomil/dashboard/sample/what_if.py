"""Leave alterations out or put them back, and see the answer change."""

import pandas as pd
import streamlit as st

from genomil.dashboard.compat import DeltaGenerator
from genomil.dashboard.sample import summary, tables
from genomil.dashboard.sample.state import Edits, Subject
from genomil.mutations import screening
from genomil.reporting import alterations, html, wording
from genomil.scoring.explanation import Explanation

LISTED = 500


def _tick(edits: Edits, key: str, set_aside: pd.Series) -> None:
    for place, cells in st.session_state[key]["edited_rows"].items():
        aside = set_aside.iloc[place]
        changed = edits.keep if aside else edits.leave_out
        (changed.add if cells["use"] == aside else changed.discard)(int(set_aside.index[place]))


def _floor(edits: Edits, key: str) -> None:
    edits.min_vaf = st.session_state[key] / 100


def _untick_strongest(edits: Edits, explanation: Explanation) -> None:
    strongest = int(explanation.verdict.evidence[explanation.verdict.call].idxmax())
    (edits.keep.discard if strongest in edits.keep else edits.leave_out.add)(strongest)
    edits.resets += 1


def _controls(subject: Subject, explanation: Explanation, whole: Explanation) -> None:
    edits, table = subject.edits, tables.once("alterations", whole, lambda: alterations.table(whole))
    table = table.drop(index=whole.unused.index[~whole.unused["reason"].isin(screening.REASONS)])
    key, unmeasured = f"{hash(subject.key)}.{edits.resets}", bool(table["vaf"].isna().all())
    left, middle, right = st.columns([3, 4, 4], vertical_alignment="bottom")
    part = left.text_input("Find a gene", placeholder="Such as KRAS").strip()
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
    right.button(
        "Untick the strongest",
        on_click=_untick_strongest,
        args=[edits, explanation],
        disabled=not explanation.verdict.assessed or explanation.mutations.empty,
        width="stretch",
    )
    found = table[table["name"].str.contains(part, case=False, regex=False)] if part else table
    shown = alterations.most_telling(found, LISTED)
    set_aside = shown["reason"] != ""
    use = (~set_aside & ~shown.index.isin(edits.leave_out)) | shown.index.isin(edits.keep)
    columns = ["name", "vaf", "evidence", *(["reason"] if set_aside.any() else [])]
    # The grid remembers its ticks by row number, so other rows need another grid.
    grid = f"ticks.{key}.{hash(tuple(shown.index))}"
    st.data_editor(
        shown[columns].assign(use=use),
        key=grid,
        on_change=_tick,
        args=[edits, grid, set_aside],
        column_order=["use", *columns],
        column_config=tables.COLUMNS | {"use": "Use", "reason": "Set aside as"},
        disabled=columns,
        hide_index=True,
        height=min(35 * len(shown) + 38, 388),
        placeholder="",
    )
    if len(shown) < len(found):
        st.caption(f"These are the {LISTED} most telling of {len(found):,}. Find a gene to reach the others.")


def _change(explanation: Explanation, whole: Explanation) -> None:
    before, after = whole.verdict, explanation.verdict
    if before.kind == "number" and before.assessed:
        st.metric("With the whole file", wording.number(before.logits.iloc[0]))
        return
    shares = {"before": before.ranking["probability"], "after": after.ranking["probability"]}
    table = pd.DataFrame(shares).rename_axis("class")
    st.html(
        html.part(
            "change", table.loc[[*dict.fromkeys([*before.ranking.index[:3], *after.ranking.index[:3]])]]
        )
    )
    tables.download(explanation, table.reset_index(), "what-if", "Table")


def show(subject: Subject, answer: DeltaGenerator, explanation: Explanation) -> None:
    whole = subject.unedited()
    if subject.edits:
        summary.hold_height(answer, whole)
    left, right = st.columns([5, 4], gap="medium")
    with left:
        _controls(subject, explanation, whole)
    with right:
        st.caption("Untick an alteration to leave it out, or tick one that was set aside to put it back.")
        if subject.edits:
            _change(explanation, whole)
