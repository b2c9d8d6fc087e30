"""One tumor's figures. Those that the report prints are plain bars, which it redraws without scripts."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from genomil.core.notes import percent
from genomil.plots import theme

DISPUTED = "†"
MOST_POINTS = 1_500
MSI_AXIS = "← stable · Evidence · MSI-high →"
GUIDES = {
    "ranking": "Each bar is the probability of a class, and its whisker spans the model's folds.",
    "mutations": "Bars show how far each mutation moves the model's score; whiskers span the folds, "
    f"and {DISPUTED} marks where they disagree on the direction.",
    "genes": "Each bar adds up the evidence of a gene's mutations.",
    "processes": "Each bar adds up one pattern's mutations; the cause in brackets is usual, not proven.",
    "spectrum": "Above, how many mutations there are of each kind; below, their evidence added up.",
    "attention": "Attention is how closely the model looks at a mutation; evidence is what it makes of it.",
}
_ROW = 27


def _bars(
    labels: list[str], table: pd.DataFrame, column: str, colors: list[str], hover: list[str], **xaxis: object
) -> go.Figure:
    """Horizontal bars from the top down, with whiskers from `low` to `high`."""
    values, rows = table[column].to_numpy(float), list(range(len(table)))
    bar = go.Bar(x=values, y=rows, orientation="h", marker_color=colors, hoverinfo="text")
    bar.hovertext = [theme.label(words) for words in hover]
    if "low" in table and (table["high"] > table["low"]).any():
        over, under = (table["high"] - values).clip(lower=0), (values - table["low"]).clip(lower=0)
        bar.error_x = {"array": over, "arrayminus": under, "color": theme.GRAY, "thickness": 1.3, "width": 3}
    ticks = {"tickvals": rows, "ticktext": [theme.label(words) for words in labels]}
    return theme.figure(
        bar,
        height=_ROW * len(rows) + 65,
        xaxis={"showgrid": True, "fixedrange": True, **xaxis},
        yaxis={"range": [len(rows) - 0.5, -0.5], "fixedrange": True, "showgrid": False, "zeroline": False}
        | ticks,
    )


def ranking(table: pd.DataFrame, most: int = 8) -> go.Figure:
    """From `Verdict.ranking`."""
    shown, colors = table[~table["ruled_out"]].head(most), theme.class_colors(list(table.index))
    labels = [f"{row.name[:40]}  {percent(row.probability)}" for row in shown.itertuples()]
    labels = [words.replace("under 1%", "<1%").replace("over 99%", ">99%") for words in labels]
    hover = [
        f"{row.name}: {row.probability:.1%}; folds {row.low:.1%} to {row.high:.1%}"
        for row in shown.itertuples()
    ]
    tints = [colors[code] for code in shown.index]
    return _bars(
        labels, shown, "probability", tints, hover, title="Probability", range=[0, 1.02], tickformat=".0%"
    )


def _described(row: pd.Series) -> str:
    if "mutations" in row:
        return f"{row['name']} ×{row['mutations']:,}" if row["mutations"] > 1 else row["name"]
    return row["name"] + (f"  VAF {row['vaf']:.0%}" if pd.notna(row["vaf"]) else "")


def evidence(table: pd.DataFrame, title: str = "← against · Evidence · for →") -> go.Figure:
    """From any table of a `Question`."""
    labels = [_described(row) + f" {DISPUTED}" * bool(row["disputed"]) for _, row in table.iterrows()]
    hover = [f"{words}: {value:+.3f}" for words, value in zip(labels, table["evidence"], strict=True)]
    colors = [theme.FOR if value > 0 else theme.AGAINST for value in table["evidence"]]
    return _bars(labels, table, "evidence", colors, hover, title=theme.label(title), zeroline=True)


def spectrum(table: pd.DataFrame) -> go.Figure:
    """From `Question.by_channel`: the counts above, and their evidence below."""
    places, contexts = list(range(len(table))), len(table) == 96
    colors = [theme.SUBSTITUTIONS[name] for name in table["substitution"]]
    hover = [
        f"{row.channel}: {row.mutations:,} mutations, evidence {row.evidence:+.2f}"
        for row in table.itertuples()
    ]
    shared = {"x": places, "hovertext": hover, "hoverinfo": "text", "marker_color": colors}
    ticks = [name[0] + name[2] + name[-1] if contexts else name for name in table["channel"]]
    headings = [
        {"x": place + 7.5, "y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
        | {"text": theme.label(table["substitution"][place]), "font": {"color": colors[place], "weight": 700}}
        for place in (range(0, 96, 16) if contexts else ())
    ]
    return theme.figure(
        [go.Bar(y=table["mutations"], **shared), go.Bar(y=table["evidence"], yaxis="y2", **shared)],
        height=340,
        showlegend=False,
        margin={"t": 24, "b": 30},
        annotations=headings,
        # An automatic margin has the browser measure all 96 labels, several times over.
        xaxis={"tickvals": places, "ticktext": [theme.label(tick) for tick in ticks]}
        | {"anchor": "y2", "automargin": False}
        | ({"tickangle": -90, "tickfont": {"size": 9, "family": "monospace"}} if contexts else {}),
        yaxis={"domain": [0.52, 1], "title": "Mutations"},
        yaxis2={"domain": [0, 0.44], "title": "Evidence", "anchor": "x"},
    )


def attention(table: pd.DataFrame) -> go.Figure:
    """From `Question.by_mutation`. Of very many mutations, those with the most evidence either way."""
    shown = table.loc[table["evidence"].abs().nlargest(MOST_POINTS).index]
    points = go.Scatter(
        x=shown["attention"],
        y=shown["evidence"],
        mode="markers",
        marker={
            "color": np.where(shown["evidence"] > 0, 1, 0),
            "cmin": 0,
            "cmax": 1,
            "opacity": 0.7,
            "size": 7,
        }
        | {"colorscale": [theme.AGAINST, theme.FOR]},
        hovertext=[theme.label(name) for name in shown["name"]],
        hovertemplate="%{hovertext}<br>evidence %{y:+.3f}, attention %{x:.2f}<extra></extra>",
    )
    return theme.figure(points, height=320, xaxis_title="Attention", yaxis_title="Evidence")


def change(table: pd.DataFrame) -> go.Figure:
    """name, before and after: probabilities with the whole file and with the user's edits."""
    names = [theme.label(name) for name in table["name"]]
    bars = [
        go.Bar(
            x=table[column], y=names, orientation="h", name=words, marker_color=color, texttemplate="%{x:.0%}"
        )
        for column, words, color in (
            ("before", "Whole file", theme.GRAY),
            ("after", "With your edits", theme.BLUE),
        )
    ]
    return theme.figure(
        bars,
        height=52 * len(table) + 70,
        xaxis={"range": [0, 1], "tickformat": ".0%"},
        yaxis={"autorange": "reversed", "type": "category"},
    )
