from genomil.dashboard import catalog, folds, folds_choice, folds_training, page, research, widgets

page.start(
    "Folds", "How well a model does on patients that it never saw, and whether its folds agree on why."
)
view, _ = research.choose(catalog.models(), labelled=True)
choice = folds_choice.controls(view)
files, explains = view.model.manifest.files, view.model.manifest.kind == "mil"
views = {
    "Metrics": (folds.metrics, True),
    "Models side by side": (folds.side_by_side, view.model.manifest.kind != "caller"),
    "Classes": (folds.classes, choice.label),
    "Confusion": (folds.confusion, choice.label),
    "Other tools": (folds_training.other_tools, "results/rivals.parquet" in files and not view.opened),
    "Learning curves": (folds_training.learning, "history.parquet" in files and not view.opened),
    "Is the explanation real?": (folds_training.deletions, explains),
    "Do the folds agree?": (folds_training.agreement, explains),
}
widgets.tabs({name: draw for name, (draw, applies) in views.items() if applies}, choice)
