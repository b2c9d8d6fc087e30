"""Figures that cannot be paired by tumor: a model's on outside data, and each caller's on its own sites."""

import json
from typing import Any

import pandas as pd
import streamlit as st

from genomil.dashboard import widgets
from genomil.dashboard.catalog import Entry
from genomil.dashboard.folds.selection import FoldSelection, stored, tested_models
from genomil.evaluation import folds as tables
from genomil.evaluation.card import measures_table
from genomil.plots import folds as plots


def _metrics(model: Entry) -> dict[str, Any]:
    path = model.folder / "metrics.json"
    return json.loads(path.read_bytes()) if path.name in model.manifest.files else {}


def outside(model: Entry) -> None:
    first_target: dict[str, Any] = next(iter(_metrics(model).values()), {})
    if sets := first_target.get("outside"):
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
        {"candidates": name, "caller": other.title} | scores
        for other in others
        for name, scores in _metrics(other).get("out_of_fold", {}).items()
    ]
    guide = "All folds, by allele fraction, with the sites weighed as they occur."
    table = pd.DataFrame(rows).sort_values("candidates", kind="stable").rename(columns=str.capitalize)
    widgets.table(table, "callers", guide=guide, height="content")
