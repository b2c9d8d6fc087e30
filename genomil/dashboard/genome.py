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
    return research.with_table("bins")


@dataclass(frozen=True)
class Tracks:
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


def controls(view: View, opened: uploads.Opened) -> Tracks | None:
    if (bins := view.results.get("bins")) is None:
        st.info("The model reads none of these mutations.")
        return None
    heads = tracks.heads(bins)
    first, second, third = st.columns([2, 1, 2])
    with first:
        head = pickers.tumor_class([ALL_HEADS, *sorted(heads, key=full_name)], "Attention head", lasting=True)
    with second:
        options = ["all", *(str(fold + 1) for fold in bins["fold"].unique())]
        fold = pickers.choice(
            "Fold",
            options,
            "fold",
            lasting=True,
            help=research.FOLD,
            format_func=lambda n: "Mean" if n == "all" else f"Fold {n}",
        )
    with third:
        of_genes = _gene_view(view, heads)
    with st.sidebar:
        shown = st.toggle("Lay a sample over the track", not opened.simulated)
        sample = opened.tumor(uploads.sample(opened)).table if shown else None
    if not _reads(view.model, "bin"):
        known = research.stored(view.model).get("genes", bins[:0])["name"].nunique()
        st.caption(
            f"This model's attention told {known:,} genes apart in its training tumors, and no bins: a "
            "bin's score is the mean over its mutations. What a model takes from linear terms is no "
            "attention, and shows in the Sample page's evidence."
        )
    return Tracks(
        view, of_genes, None if head == ALL_HEADS else head, None if fold == "all" else int(fold) - 1, sample
    )


def _find() -> None:
    st.query_params["gene"] = st.session_state["genome.search"].strip()
    st.query_params.pop("bin", None)


def _show_bin(name: str) -> None:
    st.query_params["bin"] = name
    st.query_params.pop("gene", None)


def _zoom(choice: Tracks, track: pd.DataFrame, name: str, genes: pd.DataFrame | None, gene: str) -> None:
    table = tracks.genes_of_bin(name, genes, [] if choice.sample is None else choice.sample["gene"])
    chrom, megabase = name.split(":")
    widgets.figure(
        plots.zoom(table, track["z"].get(name), gene),
        table.reset_index(),
        "bin-genes",
        title=f"Chromosome {chrom}, {megabase}–{int(megabase) + 1} Mb",
        guide="The genes that start in this bin of GRCh38. One with no bar has no score of its own."
        + choice.genes_from,
    )


def along(choice: Tracks) -> None:
    genes, bins = choice.scores("gene"), choice.scores("bin")
    assert bins is not None
    key = choice.head, choice.fold, choice.of_genes and choice.of_genes.model.key
    track = choice.view.remember("track", key, lambda: tracks.track(bins, genes))
    st.session_state["genome.search"] = asked = st.query_params.get("gene", "")
    gene = tracks.find_gene(asked)
    name = tracks.places()["bin"][gene] if gene else st.query_params.get("bin", "")
    name = name if name in tracks.layout().index else track["z"].idxmax()

    def clicked() -> None:
        for point in st.session_state["figure.track"].selection.points:
            _show_bin((track["x"] - point["x"]).abs().idxmin())

    widgets.figure(
        plots.track(
            track, name, None if choice.sample is None else tracks.overlay(choice.sample, track), gene
        ),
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
        search.text_input("Find a gene", key="genome.search", placeholder="Such as IDH1", on_change=_find)
        if asked and not gene:
            st.warning(f"There is no protein-coding gene named {text(asked)}.")
        elif gene.casefold() != asked.casefold():
            st.caption(f"{text(asked)} is now called {gene}.")
        options = track.index if name in track.index else [name, *track.index]
        st.session_state["genome.bin.box"] = name
        pick.selectbox(
            "Or a bin (chromosome:Mb)",
            options,
            key="genome.bin.box",
            on_change=lambda: _show_bin(st.session_state["genome.bin.box"]),
        )
        _zoom(choice, track, name, genes, gene)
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


def embeddings(choice: Tracks) -> None:
    if (table := choice.view.results.get("embeddings")) is None:
        st.info("None of these mutations is in a gene that the model embeds.")
        return
    unit = _unit(table["unit"].unique().tolist())
    table = table[table["unit"] == unit]
    folds = table["fold"].unique().tolist()
    fold = choice.fold if choice.fold is not None and choice.fold in folds else folds[0]
    table = table[table["fold"] == fold]
    if unit == "bin":
        shown, guide = tracks.embedding(table, None), "Each column is a bin, in genome order"
    else:
        count = st.select_slider("Genes of most attention", [30, 60, 120, 400], 60, width=400)
        shown = tracks.embedding(table, tracks.scores(choice.view.results["genes"], choice.head, fold), count)
        guide = "Each column is a gene, beside those most like it"
    guide += f"; bright rows are the features that its mutations switch on in fold {fold + 1}."
    widgets.figure(
        plots.embedding(shown, unit), shown.reset_index(), "embeddings", title="Embeddings", guide=guide
    )


def against_counts(choice: Tracks) -> None:
    unit = _unit([unit for unit in UNITS if f"{unit}s" in choice.view.results])
    table = choice.scores(unit)
    assert table is not None
    correlation = table[["z", "mutations"]].corr("spearman").iloc[0, 1]
    found = f" The rank correlation is {correlation:.2f}." if pd.notna(correlation) else ""
    widgets.figure(
        plots.against_counts(table, unit),
        table.reset_index(names=unit),
        "attention-and-mutations",
        title="Is attention just the number of mutations?",
        guide=f"Each dot is a {unit}; if attention only followed the amount of data, they would lie "
        f"on one rising line.{found}",
    )


def against_genes(choice: Tracks) -> None:
    genes, bins = choice.scores("gene"), choice.scores("bin")
    if genes is None or bins is None or (table := tracks.paired(bins, genes)).empty:
        st.info("There is no model of genes with the same attention heads to compare with.")
        return
    widgets.figure(
        plots.against_bins(table),
        table.reset_index(names="gene"),
        "bins-and-genes",
        title="Drivers and their neighbors",
        guide="Each dot is a gene. Those at the top right earn their bin's attention, and those at "
        "the bottom right only share a bin with one that does." + choice.genes_from,
    )


def events(choice: Tracks) -> None:
    genes, segments = tracks.event_scores(choice.view.results["events"], choice.head, choice.fold)
    if len(genes):
        widgets.figure(
            plots.top_events(genes),
            genes.reset_index(),
            "events",
            title="Amplifications, deletions and fusions of most attention",
            guide="Each is scored among the others of its bag. The lines span the folds.",
        )
    if len(segments):
        widgets.figure(
            plots.segment_track(segments),
            segments.drop(columns="x").reset_index(),
            "segments",
            title="Attention to gains and losses",
            guide="Each dot is 10 Mb of a chromosome, in the tumors with more or fewer copies of it.",
        )
