from genomil.dashboard import catalog, page, research, widgets
from genomil.dashboard.folds import results, selection, training

page.start(
    "Folds", "How well a model does on patients that it never saw, and whether its folds agree on why."
)
view, _ = research.choose(catalog.models(), labelled=True)
choice = selection.controls(view)
files, explains = view.model.manifest.files, view.model.manifest.kind == "mil"
views = {
    "Metrics": (results.metrics, True),
    "Models side by side": (results.side_by_side, view.model.manifest.kind != "caller"),
    "Classes": (results.classes, choice.label),
    "Confusion": (results.confusion, choice.label),
    "Other tools": (training.other_tools, "results/rivals.parquet" in files and not view.opened),
    "Learning curves": (training.learning, "history.parquet" in files and not view.opened),
    "Is the explanation real?": (training.deletions, explains),
    "Do the folds agree?": (training.agreement, explains),
}
widgets.tabs({name: draw for name, (draw, applies) in views.items() if applies}, choice)
