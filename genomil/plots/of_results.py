"""The figures of attention, from what `load_results` or `cohort_results` returns.

A `fold` counts from 0, as in the tables. A `head` is mostly a class; without one, all heads are averaged.
"""

from collections.abc import Sequence
from typing import Literal

import pandas as pd
import plotly.graph_objects as go
from matplotlib.figure import Figure

from genomil.core.errors import InputError, listing
from genomil.evaluation.comparators import OWN
from genomil.explain import tracks
from genomil.explain.clusters import Clusters, cluster, in_repeats, spread
from genomil.explain.deletion import pooled
from genomil.explain.results import Results
from genomil.plots import clusters, folds, genome
from genomil.plots.logos import logos

Unit = Literal["gene", "bin"]


def _rows(results: Results, name: str, **wanted: object) -> pd.DataFrame:
    """The rows of a table with these values. None stands for the first value there is."""
    if name not in results:
        raise InputError(f"These results have no table of {name}. They have: {listing(list(results))}.")
    table = results[name]
    for column, value in wanted.items():
        there = table[column].unique().tolist()
        if value is not None and value not in there:
            raise InputError(f"The {name} have no {column} {value}. They have: {listing(there, 50)}.")
        table = table[table[column] == (there[0] if value is None else value)]
    return table


def _with_head(results: Results, name: str, head: str | None) -> pd.DataFrame:
    table = _rows(results, name)
    if head is not None and head not in tracks.heads(table):
        raise InputError(f"There is no head {head}. The heads: {listing(tracks.heads(table), 50)}.")
    return table


def _scores(results: Results, unit: Unit, head: str | None, fold: int | None) -> pd.DataFrame:
    return tracks.scores(_with_head(results, f"{unit}s", head), head, fold)


def _clusters(results: Results, label: str | None, bag: str | None, fold: int | None, k: int) -> Clusters:
    rows = _rows(results, "instances", label=label, bag=bag, fold=fold)
    return cluster(rows, _rows(results, "prototypes", bag=rows["bag"].iloc[0], fold=rows["fold"].iloc[0]), k)


def cluster_features(
    results: Results, label: str | None = None, *, bag: str | None = None, fold: int | None = None, k: int = 6
) -> go.Figure:
    """The learned features of a class's alterations, by cluster."""
    return clusters.heat_map(_clusters(results, label, bag, fold, k).heat_map())


def cluster_attention(
    results: Results, label: str | None = None, *, bag: str | None = None, fold: int | None = None, k: int = 6
) -> go.Figure:
    """The attention to each cluster."""
    return clusters.violins(spread(_clusters(results, label, bag, fold, k).instances, ["cluster"]))


def cluster_logos(
    results: Results,
    label: str | None = None,
    *,
    bag: str | None = None,
    fold: int | None = None,
    k: int = 6,
    bits: bool = False,
) -> Figure:
    """Sequence logos of the four clusters of most attention."""
    if (counts := _clusters(results, label, bag, fold, k).logos(4)).empty:
        raise InputError("These are not small mutations, or too few of them are stored for a logo.")
    return logos(counts, bits=bits)


def head_logos(
    results: Results,
    heads: Sequence[str],
    *,
    bag: str | None = None,
    fold: int | None = None,
    bits: bool = False,
) -> Figure:
    """Sequence logos of the 5% of mutations that each head attends to most."""
    counts = pd.concat(_rows(results, "top_motifs", bag=bag, fold=fold, head=head) for head in heads)
    return logos(counts.rename(columns={"head": "title"}), bits=bits)


def repeats(
    results: Results, label: str | None = None, *, bag: str | None = None, fold: int | None = None
) -> go.Figure:
    """The attention inside and outside repeats."""
    if (table := in_repeats(_rows(results, "instances", label=label, bag=bag, fold=fold))) is None:
        raise InputError("Repeats are told from flanking bases, which this bag does not have.")
    return clusters.repeats(table)


def track(results: Results, head: str | None = None, *, fold: int | None = None) -> go.Figure:
    """The attention to each 1 Mb bin, along the genome."""
    genes = _scores(results, "gene", head, fold) if "genes" in results else None
    return genome.track(tracks.track(_scores(results, "bin", head, fold), genes))


def bin_genes(results: Results, gene: str, head: str | None = None, *, fold: int | None = None) -> go.Figure:
    """The attention to a gene, and to the others of its bin."""
    if not (symbol := tracks.find_gene(gene)):
        raise InputError(f"There is no protein-coding gene named {gene}.")
    name = tracks.places()["bin"][symbol]
    table = tracks.genes_of_bin(name, _scores(results, "gene", head, fold))
    return genome.zoom(table, _scores(results, "bin", head, fold)["z"].get(name), symbol)


def embeddings(
    results: Results, unit: Unit = "gene", *, fold: int | None = None, count: int = 60
) -> go.Figure:
    """The learned features of every bin, or of the `count` genes of most attention."""
    rows = _rows(results, "embeddings", unit=unit, fold=fold)
    genes = _scores(results, "gene", None, rows["fold"].iloc[0]) if unit == "gene" else None
    return genome.embedding(tracks.embedding(rows, genes, count), unit)


def attention_and_count(
    results: Results, unit: Unit = "gene", head: str | None = None, *, fold: int | None = None
) -> go.Figure:
    """Each gene's or bin's attention against its number of mutations."""
    return genome.against_counts(_scores(results, unit, head, fold), unit)


def bins_and_genes(results: Results, head: str | None = None, *, fold: int | None = None) -> go.Figure:
    """Each gene's attention against its bin's."""
    bins, genes = _scores(results, "bin", head, fold), _scores(results, "gene", head, fold)
    return genome.against_bins(tracks.paired(bins, genes))


def events(results: Results, head: str | None = None, *, fold: int | None = None) -> go.Figure:
    """The amplifications, deletions and fusions of most attention."""
    return genome.top_events(tracks.event_scores(_with_head(results, "events", head), head, fold)[0])


def segments(results: Results, head: str | None = None, *, fold: int | None = None) -> go.Figure:
    """The attention to gains and losses, along the genome."""
    return genome.segment_track(tracks.event_scores(_with_head(results, "events", head), head, fold)[1])


def fold_ranks(results: Results, unit: Unit = "gene", head: str | None = None) -> go.Figure:
    """The rank that each fold gives the genes or bins of most attention."""
    return folds.ranks(tracks.leaders(_with_head(results, f"{unit}s", head), head))


def deletion(results: Results, measure: Literal["lost", "changed"] = "lost") -> go.Figure:
    """The score `lost`, or the calls `changed`, as mutations are deleted by evidence, attention or chance."""
    return folds.deletion(pooled(_rows(results, "deletion")), measure)


def other_tools(results: Results) -> go.Figure:
    """Precision against recall, beside the tools that the recipe compares with."""
    return folds.precision_recall(
        _rows(results, "rival_curves").replace({"tool": {OWN: "This model"}}), "tool"
    )
