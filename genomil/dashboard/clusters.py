"""The parts of the Clusters page."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from genomil.dashboard import pickers, research, widgets
from genomil.dashboard.catalog import Entry
from genomil.dashboard.research import View
from genomil.explain.clusters import cluster, in_repeats, spread
from genomil.explain.logos import heights
from genomil.genome.tumor_types import full_name
from genomil.plots import clusters as plots
from genomil.plots.logos import for_page, logos

FIRST_CLASSES = ["SKCM", "MSI-H", "Skin-Melanoma"]
MOST_LOGOS = 6
COLUMNS = {
    "cluster": st.column_config.Column("Cluster", width=60),
    "process": st.column_config.Column("Looks like", width=230),
    "mutations": st.column_config.NumberColumn("Count", format="localized"),
    "share": st.column_config.NumberColumn("Share", format="percent", step=0.001),
    "rows": st.column_config.Column(
        "Rows", width=55, help="The stored sample of them that the figures rest on."
    ),
    "attention": st.column_config.NumberColumn("Attention", format="%.3f", width=75, help="The median."),
    "changes": st.column_config.Column("Commonest changes", width=250),
    "genes": "Commonest genes",
}


@dataclass(frozen=True)
class StoredBag:
    view: View
    bag: str
    fold: int
    label: str

    @property
    def key(self) -> tuple[str, int, str]:
        return self.bag, self.fold, self.label

    def table(self, name: str) -> pd.DataFrame:
        """This bag's and fold's rows of a table."""
        table = self.view.results.get(name, pd.DataFrame(columns=["bag", "fold"]))
        return table[(table["bag"] == self.bag) & (table["fold"] == self.fold)]

    @property
    def instances(self) -> pd.DataFrame:
        table = self.table("instances")
        return table[table["label"] == self.label]


def models() -> list[Entry]:
    return research.with_table("instances")


def controls(view: View) -> StoredBag | None:
    """None, with a message, where there is nothing to cluster."""
    if (instances := view.results.get("instances")) is None:
        st.info(
            "The model reads none of these mutations. It may need flanking bases: give a reference genome."
        )
        return None
    bags, classes = view.remember(
        "kinds",
        None,
        lambda: (instances["bag"].unique().tolist(), sorted(instances["label"].unique(), key=full_name)),
    )
    first, second, third = st.columns([2, 1, 1])
    with first:
        default = next((name for name in FIRST_CLASSES if name in classes), None)
        label = pickers.tumor_class(
            classes, "Tumors called" if view.opened else "Class", default=default, lasting=True
        )
    with third:
        about = "A bag is one way in which the model looks at alterations, with its own attention."
        bag = pickers.choice("Bag", bags, "bag", help=about, disabled=len(bags) == 1)
    with second:
        folds = instances["fold"][(instances["label"] == label) & (instances["bag"] == bag)].unique() + 1
        if not len(folds):
            st.info("This bag reads none of these tumors' mutations.")
            return None
        fold = (
            pickers.choice(
                "Fold", folds.tolist(), "fold", lasting=True, format_func="Fold {}".format, help=research.FOLD
            )
            - 1
        )
    return StoredBag(view, bag, fold, label)


def _logos(
    choice: StoredBag, counts: pd.DataFrame, name: str, key: object, *, title: str, guide: str
) -> None:
    st.subheader(title, anchor=False)
    if counts.empty:
        st.info("There is no logo: these are not small mutations, or too few of them are stored.")
        return
    bits = (
        pickers.choice("Letter heights", ["Probability", "Bits"], "heights", widget=st.radio, horizontal=True)
        == "Bits"
    )
    dark = widgets.dark()
    image = choice.view.remember(
        name, (choice.key, key, bits, dark), lambda: for_page(logos(counts, bits=bits, dark=dark)), keep=8
    )
    scale = (
        "a full column is 2 bits: one base for certain"
        if bits
        else "a letter's height is how often it is there"
    )

    def table() -> pd.DataFrame:
        return pd.concat(heights(own, bits=bits) for _, own in counts.groupby(["title", "kind"], sort=False))

    st.caption(f"{guide} Mutations are read on their pyrimidine's strand; {scale}.")
    st.image(image, width="stretch")
    widgets.downloads(lambda: logos(counts, bits=bits), table, name)
    if not choice.instances["real"].all():
        st.caption(
            "These tumors came as counts per channel. Those tell at most two bases beside a substitution, "
            "and none beside a doublet or an indel."
        )


def clusters(choice: StoredBag) -> None:
    k = pickers.choice(
        "Number of clusters (K)", range(2, 13), "k", default=6, widget=st.select_slider, width=400
    )
    found = choice.view.remember(
        "clusters", (choice.key, k), lambda: cluster(choice.instances, choice.table("prototypes"), k)
    )
    summary, heat, spreads, counts = choice.view.remember(
        "cluster tables",
        (choice.key, k),
        lambda: (
            found.summary().round(3),
            found.heat_map(),
            spread(found.instances, ["cluster"]),
            found.logos(4),
        ),
    )
    left, right = st.columns([3, 2])
    with left:
        guide = "Each column is a mutation, and bright rows are the features that it switches on."
        widgets.figure(plots.heat_map(heat), heat, "features", title="What the model sees", guide=guide)
    with right:
        guide = "Cluster 1 gets the most attention."
        widgets.figure(plots.violins(spreads), spreads, "attention", title="What it attends to", guide=guide)
    widgets.table(summary, "clusters", column_config=COLUMNS)
    if len(summary) < k:
        st.caption(f"There are {len(summary)} clusters, not {k}: more would rest on too few stored rows.")
    if "genes" not in summary:
        st.caption("No genes are listed: this bag reads only the bases, or none of its genes recurs.")
    guide = "The four clusters of most attention, with each kind of mutation's share of the cluster."
    if not counts.empty and (lacking := sorted(set(summary["cluster"][:4]) - set(counts["cluster"]))):
        guide += f" Too few small mutations are stored for a logo of cluster {', '.join(map(str, lacking))}."
    _logos(choice, counts, "cluster-logos", k, title="What is in the clusters", guide=guide)


def top_mutations(choice: StoredBag) -> None:
    table = choice.table("top_motifs")
    if table.empty:
        st.info(
            "This bag does not read flanking bases, so it has no motifs. The Genome page shows "
            "genes and bins."
        )
        return
    heads = table["head"].unique().tolist()
    chosen = pickers.several(
        "Attention heads",
        heads,
        "heads",
        default=[choice.label if choice.label in heads else heads[0]],
        help=research.HEAD,
        format_func=full_name,
        max_selections=MOST_LOGOS,
    )
    counts = table[table["head"].isin(chosen)].drop(columns=["bag", "fold"]).rename(columns={"head": "title"})
    guide = "Of each kind of mutation, in the tumors of all classes, the 5% that a head attends to most."
    if chosen:
        _logos(choice, counts, "head-logos", tuple(chosen), title="What each head looks for", guide=guide)


def repeats(choice: StoredBag) -> None:
    if (table := in_repeats(choice.instances)) is None:
        st.info("Repeats are told from flanking bases, which this bag does not have for these tumors.")
        return
    guide = (
        "An indel is in a repeat if it has a copy of itself beside it, over three bases or more; "
        "a substitution, "
        "if it is in or beside a run of four equal bases. Below each is its number of mutations."
    )
    widgets.figure(
        plots.repeats(table), table, "repeats", title="Attention inside and outside repeats", guide=guide
    )
