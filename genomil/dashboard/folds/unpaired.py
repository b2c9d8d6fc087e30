"""Figures that cannot be paired by tumor: a model's on outside data, and each caller's on its own sites."""

import json

import pandas as pd
import streamlit as st

from genomil.dashboard import widgets
from genomil.dashboard.catalog import Entry
from genomil.dashboard.folds.selection import FoldSelection, stored, tested_models
from genomil.evaluation import folds as tables
from genomil.evaluation.card import measures_table
from genomil.plots import folds as plots


def _outside_sets(model: Entry) -> dict[str, dict[str, float]]:
    if "metrics.json" not in model.manifest.files:
        return {}
    metrics = json.loads((model.folder / "metrics.json").read_bytes())
    return (metrics if model.manifest.kind == "caller" else next(iter(metrics.values()))).get("outside", {})


def outside(model: Entry) -> None:
    if sets := _outside_sets(model):
        st.subheader("Outside its training data", anchor=False)
        guide = "Measured when the model was trained, on tumors from other studies."
        widgets.table(measures_table("Set", sets).round(3), "outside", guide=guide)


def callers(choice: FoldSelection) -> None:
    model = choice.view.model
    others = [
        model,
        *(other for other in tested_models() if other.manifest.kind == "caller" and other != model),
    ]
    parts = {
        other.title: stored(other).fold(choice.fold).with_positive(str(choice.label)) for other in others
    }
    table = tables.metrics(parts)
    figure = plots.intervals(
        table.query("metric == 'average_precision'"), model.title, title="Average precision"
    )
    guide = (
        "Each caller on its own held-out sites, with 95% intervals. Their candidates differ, and one that "
        "takes fainter candidates has the harder task, so this does not say which is the better."
    )
    widgets.figure(figure, table, "models", guide=guide)
    rows = [
        {"Set": name, "Caller": it.title} | own for it in others for name, own in _outside_sets(it).items()
    ]
    if rows:
        guide = "On the same reads, outside their training data."
        widgets.table(pd.DataFrame(rows).sort_values("Set", kind="stable").round(3), "outside", guide=guide)
