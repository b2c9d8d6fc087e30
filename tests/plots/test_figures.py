"""Every documented figure, from the objects that users hold, and as a file."""

import re
import runpy

import pandas as pd
import plotly.graph_objects as go
import pytest

import genomil
from genomil import plots
from genomil.core.paths import ROOT
from genomil.evaluation.outcomes import Outcomes
from genomil.explain.results import load_results
from genomil.mutations import Upload
from genomil.plots import export, theme
from genomil.plots.redrawing import redrawn
from tests import tumors

LABELS = {"lung": "LUAD", "melanoma": "SKCM", "glioma": "LGG", "msi": "COAD"}
TABLE = pd.DataFrame({"sample": [tumors.NAMES[stem] for stem in LABELS], "tumor_type": LABELS.values()})


@pytest.fixture(scope="module")
def arguments():
    cohort, results = tumors.cohort(), load_results("tumor-type")
    numbers = pd.DataFrame({"sample": list("abc"), "label": [1.0, 2, 3], "value": [1.5, 2, 2.5]})
    by_home = {
        "of_predictions": [genomil.score(cohort)],
        "of_results": [results],
        "of_outcomes": [genomil.evaluate(cohort, TABLE)],
    }
    return by_home | {
        "head_logos": [load_results("sequence"), ["SKCM", "LUAD"]],
        "repeats": [load_results("sequence"), "COAD"],
        "bin_genes": [results, "HER2"],
        "other_tools": [load_results("msi")],
        "side_by_side": [{"ATGC": "genes", "Logistic": "genes-logistic"}],
        "predicted": [Outcomes.of(numbers, classes=[])],
        "learning": ["genes"],
    }


@pytest.mark.parametrize("name", [name for name in dir(plots) if name != "save"])
def test_each_figure_is_one_documented_call_and_draws_something_on_paper(name, arguments):
    function = getattr(plots, name)
    figure = function(*arguments.get(name) or arguments[function.__module__.rpartition(".")[2]])
    frame = (redrawn(figure) if isinstance(figure, go.Figure) else figure).axes[0]
    assert any(axes.lines or axes.collections or axes.patches for axes in [frame, *frame.child_axes])
    assert f"`{name}(" in (ROOT / "docs" / "figures.md").read_text(encoding="utf-8")


def test_a_saved_figure_has_the_bars_and_keeps_users_text_as_text(tmp_path):
    name = "$x^2$ <b>&"
    bars = [go.Bar(x=[theme.label(name), "b"], y=heights) for heights in ([1, 2], [3, 4])]
    figure = theme.figure(bars, barmode="stack")
    [axes] = redrawn(figure).axes[0].child_axes
    assert [(bar.get_y(), bar.get_height()) for bar in axes.patches] == [(0, 1), (0, 2), (1, 3), (2, 4)]
    svg = export.image(figure, "svg", caption="Whose data").decode()
    assert {"$x^2$ &lt;b&gt;&amp;", "Whose data"} <= set(re.findall(">([^<>]+)</text>", svg))
    with pytest.raises(genomil.InputError, match="svg, pdf, png"):
        plots.save(figure, tmp_path / "figure.doc")


def test_what_is_not_there_is_named():
    with pytest.raises(genomil.InputError, match=r"no head Lung.*LUAD"):
        plots.track(load_results("genes"), "Lung")
    with pytest.raises(genomil.InputError, match="no table of events"):
        plots.events(load_results("genes"))
    with pytest.raises(genomil.InputError, match="no figure of predicted"):
        plots.predicted("genes")
    with pytest.raises(genomil.InputError, match="no count of mutations"):
        plots.burden(genomil.score(Upload("typed.txt", b"KRAS G12D, TP53 R175H")))


def test_the_example_script_takes_a_cohort_to_figures(tmp_path):
    rows = [pd.read_csv(tumors.maf(stem), sep="\t", comment="#") for stem in LABELS]
    pd.concat(rows).to_csv(tmp_path / "cohort.maf", sep="\t", index=False)
    TABLE.to_csv(tmp_path / "labels.csv", index=False)
    main = runpy.run_path(ROOT / "scripts" / "cohort_to_figures.py")["main"]
    main(*(str(tmp_path / name) for name in ("cohort.maf", "labels.csv", "figures")))
    assert [path.read_bytes()[:4] for path in (tmp_path / "figures").iterdir()] == 5 * [b"%PDF"]


def test_no_color_has_two_meanings():
    own = [color for name, color in theme.CLASSES.items() if name not in ("MSI-H", "MSS")]
    colors = [*own, *theme.SUBSTITUTIONS.values(), theme.FOR, theme.AGAINST]
    assert len(own) == 42 and len(set(colors)) == len(colors)
