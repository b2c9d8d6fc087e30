from genomil.dashboard import page, research, widgets
from genomil.dashboard.folds import agreement, results, selection, training

page.start(
    "Accuracy",
    "How well a model does on patients that it never saw. Its patients are split into folds, and each fold's "
    "are scored by a copy of the model that was trained on the others.",
)
view, _ = research.choose(selection.tested_models(), labelled=True)
choice = selection.controls(view)
files, explains = view.model.manifest.files, view.model.manifest.kind == "mil"
views = {
    "Metrics": (results.metrics, True),
    "Models side by side": (results.side_by_side, True),
    "Classes": (results.classes, choice.label),
    "Confusion": (results.confusion, choice.label),
    "Calibration": (results.calibration, choice.label and view.model.manifest.kind != "caller"),
    "Other tools": (training.other_tools, "results/rivals.parquet" in files and not view.opened),
    "Learning curves": (training.learning, "history.parquet" in files and not view.opened),
    "Is the explanation real?": (training.deletions, explains),
    "Do the folds agree?": (agreement.show, explains),
}
widgets.tabs({name: draw for name, (draw, applies) in views.items() if applies}, choice)
