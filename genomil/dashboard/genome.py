"""The parts of the Genome page."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from genomil.dashboard import pickers, research, uploads, widgets
from genomil.dashboard.catalog import Entry
from genomil.dashboard.research import View
from genomil.dashboard.widgets import text
from genomil.explain import tracks
from genomil.explain.attention_summary import attends_to
from genomil.genome.tumor_types import full_name
from genomil.plots import genome as plots

ALL_HEADS = "All heads"
UNITS = {"bin": "1 Mb bins", "gene": "Genes"}
_Z = st.column_config.NumberColumn
COLUMNS = {
    "name": "Gene",
    "bin": "Bin",
    "z": _Z("z-score", format="%.1f"),
    "low": _Z("Lowest fold", format="%.1f"),
}
COLUMNS |= {"high": _Z("Highest fold", format="%.1f"), "mutations": _Z("Mutations per fold", format="%.0f")}


def _reads(model: Entry, unit: str) -> bool:
    return any(attends_to(bag, unit) for bag in model.recipe.bags)


def models() -> list[Entry]:
    """Those that attend to bins first, as in the paper."""
    return sorted(research.with_table("bins"), key=lambda model: not (model.shipped and _reads(model, "bin")))


@dataclass(frozen=True)
class Choice:
    view: View
    of_genes: View | None
    """Where the genes' scores come from: the same view, unless its model knows bins alone."""
    head: str | None
    fold: int | None
    sample: pd.DataFrame | None
    """The mutations to lay over the track."""

    def scores(self, unit: str) -> pd.DataFrame | None:
        view = self.view if unit == "bin" else self.of_genes
        if view is None or (table := view.results.get(f"{unit}s")) is None:
            return None
        return view.remember(unit, (self.head, self.fold), lambda: tracks.scores(table, self.head, self.fold))

    @property
    def genes_from(self) -> str:
        other = self.of_genes and self.of_genes is not self.view and self.of_genes.model.title
        return f" Genes' scores are the training results of “{text(other)}”." if other else ""


def _gene_view(view: View, heads: list[str]) -> View | None:
    if "genes" in view.results:
        return view
    # The model that knows most genes comes first.
    others = [(model, research.stored(model)["genes"]) for model in research.with_table("genes")]
    fitting = [
        model
        for model, genes in sorted(others, key=lambda pair: -len(pair[1]))
        if tracks.heads(genes) == heads
    ]
    return View(pickers.model(fitting, "Genes' scores from", "genes"), None) if fitting else None


def controls(view: View, opened: uploads.Opened) -> Choice | None:
    if (bins := view.results.get("bins")) is None:
        st.info("The model reads none of these mutations.")
        return None
    heads = tracks.heads(bins)
    first, second, third = st.columns([2, 1, 2])
    with first:
        head = pickers.tumor_class([ALL_HEADS, *sorted(heads, key=full_name)], "Attention head")
    with second:
        options = ["all", *(str(fold + 1) for fold in bins["fold"].unique())]
        fold = pickers.choice(
            "Fold", options, "fold", format_func=lambda n: "Mean" if n == "all" else f"Fold {n}"
        )
    with third:
        of_genes = _gene_view(view, heads)
    with st.sidebar:
        shown = st.toggle("Lay a sample over the track", not opened.simulated)
        sample = opened.tumor(uploads.sample(opened)).table if shown else None
    if not _reads(view.model, "bin"):
        known = view.remember("known", None, lambda: view.results.get("genes", bins[:0])["name"].nunique())
        st.caption(
            f"This model's attention tells {known:,} genes apart, and no bins: a bin's score is the mean "
            "over its mutations. What a model takes from linear terms is no attention, and shows in the "
            "Sample page's evidence."
        )
    return Choice(
        view, of_genes, None if head == ALL_HEADS else head, None if fold == "all" else int(fold) - 1, sample
    )


def _find() -> None:
    asked = st.session_state["genome.search"].strip().casefold()
    found = tracks.places().loc[lambda genes: genes.index.str.casefold() == asked]
    st.session_state["genome.gene"] = found.index[0] if len(found) else None
    if len(found):
        st.session_state["genome.bin"] = found["bin"].iloc[0]


def _zoom(choice: Choice, track: pd.DataFrame, name: str, genes: pd.DataFrame | None) -> None:
    table = tracks.places().loc[lambda places: places["bin"] == name]
    table = (
        table.join(genes)
        if genes is not None
        else table.assign(z=None, low=None, high=None).astype({"z": float, "low": float, "high": float})
    )
    table["in_sample"] = table.index.isin([] if choice.sample is None else choice.sample["gene"])
    chrom, megabase = name.split(":")
    widgets.figure(
        plots.zoom(table, track["z"].get(name), st.session_state.get("genome.gene")),
        table.reset_index(),
        "bin-genes",
        title=f"Chromosome {chrom}, {megabase}–{int(megabase) + 1} Mb",
        guide="The genes that start in this bin of GRCh38. One with no bar has no score of its own."
        + choice.genes_from,
    )


def along(choice: Choice) -> None:
    genes, bins = choice.scores("gene"), choice.scores("bin")
    assert bins is not None
    key = choice.head, choice.fold, choice.of_genes and choice.of_genes.model.key
    track = choice.view.remember("track", key, lambda: tracks.track(bins, genes))
    name = st.session_state.get("genome.bin") or track["z"].idxmax()

    def clicked() -> None:
        for point in st.session_state["figure.track"].selection.points:
            st.session_state["genome.bin"] = (track["x"] - point["x"]).abs().idxmin()

    widgets.figure(
        plots.track(track, name, None if choice.sample is None else tracks.overlay(choice.sample, track)),
        track.reset_index(names="bin").drop(columns="x"),
        "track",
        title="Attention along the genome",
        guide="Each dot is a 1 Mb bin, named after its top gene, and the gray band is the ordinary: "
        "±1. Click a dot to see its genes.",
        on_select=clicked,
        selection_mode="points",
    )
    left, right = st.columns([3, 2])
    with left:
        search, pick = st.columns(2)
        asked = search.text_input(
            "Find a gene", key="genome.search", placeholder="Such as IDH1", on_change=_find
        )
        if asked.strip() and not st.session_state.get("genome.gene"):
            st.warning(f"There is no protein-coding gene named {text(asked)}.")
        options = track.index if name in track.index else [name, *track.index]
        st.session_state["genome.bin.box"] = name
        pick.selectbox(
            "Or a bin (chromosome:Mb)",
            options,
            key="genome.bin.box",
            on_change=lambda: st.session_state.update({"genome.bin": st.session_state["genome.bin.box"]}),
        )
        _zoom(choice, track, name, genes)
    if genes is not None:
        with right:
            st.subheader("Genes of most attention", anchor=False)
            top = genes.nlargest(100, "z").join(tracks.places()["bin"]).reset_index()
            widgets.table(
                top,
                "top-genes",
                column_config=COLUMNS,
                column_order=["name", "bin", "z", "low", "high"],
                height=440,
            )


def _unit(units: list[str]) -> str:
    return (
        pickers.choice("Of", units, "unit", widget=st.radio, horizontal=True, format_func=UNITS.get)
        if units[1:]
        else units[0]
    )


def embeddings(choice: Choice) -> None:
    if (table := choice.view.results.get("embeddings")) is None:
        st.info("None of these mutations is in a gene that the model embeds.")
        return
    unit = _unit(table["unit"].unique().tolist())
    table = table[table["unit"] == unit]
    folds = table["fold"].unique().tolist()
    fold = choice.fold if choice.fold is not None and choice.fold in folds else folds[0]
    table = table[table["fold"] == fold]
    if unit == "bin":
        shown, guide = tracks.embedding(table, tracks.layout().index), "Each column is a bin, in genome order"
    else:
        order = (
            tracks.scores(choice.view.results["genes"], choice.head, fold)["z"]
            .sort_values(ascending=False)
            .index
        )
        count = st.select_slider("Genes of most attention", [30, 60, 120, 400], 60, width=400)
        shown = tracks.alike_together(tracks.embedding(table, order)[:count])
        guide = "Each column is a gene, beside those most like it"
    guide += f"; bright rows are the features that its mutations switch on in fold {fold + 1}."
    widgets.figure(
        plots.embedding(shown, unit), shown.reset_index(), "embeddings", title="Embeddings", guide=guide
    )


def against_counts(choice: Choice) -> None:
    unit = _unit([unit for unit in UNITS if f"{unit}s" in choice.view.results])
    table = choice.scores(unit)
    assert table is not None
    titles = f"Mutations in the {unit}, per fold", "Attention z-score"
    widgets.figure(
        plots.cloud(table["mutations"], table["z"], titles=titles, log=True),
        table.reset_index(names=unit),
        "attention-and-mutations",
        title="Is attention just the number of mutations?",
        guide=f"Each dot is a {unit}; if attention only followed the amount of data, they would lie "
        "on one rising line. "
        f"The rank correlation is {table[['z', 'mutations']].corr('spearman').iloc[0, 1]:.2f}.",
    )


def against_genes(choice: Choice) -> None:
    genes, bins = choice.scores("gene"), choice.scores("bin")
    if genes is None or bins is None or (table := tracks.paired(bins, genes)).empty:
        st.info("There is no model of genes with the same attention heads to compare with.")
        return
    widgets.figure(
        plots.cloud(
            table["bin_z"], table["z"], titles=("The z-score of the gene's bin", "The gene's own z-score")
        ),
        table.reset_index(names="gene"),
        "bins-and-genes",
        title="Drivers and their neighbors",
        guide="Each dot is a gene. Those at the top right earn their bin's attention, and those at "
        "the bottom right only share a bin with one that does." + choice.genes_from,
    )
