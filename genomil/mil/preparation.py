"""From a screened cohort to a model's input. Training and scoring both come through here."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from genomil.genome.panels import known_panel
from genomil.mil.bags import Bags
from genomil.mil.features.columns import Columns
from genomil.mil.features.events import gene_events, segment_pieces
from genomil.mil.features.tumors import Rows, Tumors
from genomil.mil.recipe import Recipe
from genomil.mutations import Cohort
from genomil.mutations.events import no_events
from genomil.mutations.screening import Screening

ASSAY = {
    "has_mutations": True,
    "has_segments": False,
    "panel": False,
    "genes": None,
    "no_promoter": True,
    "typed": False,
    "tumor_only": False,
    "flanks": False,
    "annotated": False,
}
"""What is known of how a tumor was read. `genes` are a known panel's; an exome misses the TERT promoter."""
_DOUBTFUL = ["inherited", "formalin", "clustered", "blood"]


class Readable(NamedTuple):
    """What a model may read of a cohort."""

    mutations: pd.DataFrame
    events: pd.DataFrame
    assays: pd.DataFrame
    """A row per sample, with the columns of `ASSAY`."""


def readable(recipe: Recipe, cohort: Cohort, screening: Screening) -> Readable:
    reasons = screening.excluded
    aside = reasons.index[~reasons.isin(["", *([] if recipe.cohort.screen else _DOUBTFUL)]).to_numpy()]
    table, events = cohort.table, cohort.events
    wanted = table["coding"].to_numpy() | (not recipe.cohort.coding_only)
    promoter = (table["consequence"] == "promoter").to_numpy()
    if any(bag.panel for bag in recipe.bags):
        wanted |= promoter

    places = pd.Index(cohort.samples).get_indexer(table["sample"].cat.categories)[table["sample"].array.codes]
    found, origins = screening.tumors, cohort.origins.loc[cohort.samples]
    panels = {name: screening.genes or known_panel(name) for name in set(found["panel"]) - {""}}
    has_mutations = origins["has_mutations"].to_numpy(bool) & any(bag.of_mutations for bag in recipe.bags)
    assays = {
        "has_mutations": has_mutations,
        "has_segments": origins["has_segments"].to_numpy(bool),
        "panel": (found["assay"] == "panel").to_numpy() & has_mutations,
        "genes": pd.Series([(it := panels.get(name)) and it.genes for name in found["panel"]], dtype=object),
        "no_promoter": (found["assay"] == "exome").to_numpy()
        & (np.bincount(places[promoter], minlength=len(found)) == 0),
        "typed": found["typed"].to_numpy() & has_mutations,
        "tumor_only": found["tumor_only"].to_numpy() & has_mutations,
    }
    return Readable(
        table[wanted & ~table.index.isin(aside)], events[~events.index.isin(aside)], pd.DataFrame(assays)
    )


@cache
def _none_of(make: Callable[[pd.DataFrame], pd.DataFrame]) -> Columns:
    """Most tumors have no events, and an empty table takes as long to make and encode as a small one."""
    return Columns(make(no_events()))


def assemble(
    recipe: Recipe, found: Readable, samples: list[str], covariates: pd.DataFrame, *, of_events: list[str]
) -> Tumors:
    """`samples` name each tumor among the mutations, and `of_events` among the events."""
    plain, kinds = Rows.of(found.mutations, samples), {bag.instances for bag in recipe.bags}
    columns, segment = plain.columns, found.events["kind"].array == "segment"

    def instances(make: Callable[[pd.DataFrame], pd.DataFrame], wanted: bool) -> Rows:
        if not wanted:
            return Rows(_none_of(make), Bags.of([], np.zeros(len(of_events), int), np.zeros(0)))
        table = make(found.events)
        return Rows.of(table, of_events, table.get("count"))

    coding = columns["coding"].to_numpy(bool)
    unknown = plain.totals(coding & (columns["consequence"] == "unknown").to_numpy())
    tumors = Tumors(
        plain,
        plain.times(columns.flanked),
        instances(gene_events, "events" in kinds and not segment.all()),
        instances(segment_pieces, "segments" in kinds and segment.any()),
        covariates.reset_index(drop=True),
        found.assays.assign(
            has_segments=found.assays["has_segments"] & ("segments" in kinds),
            flanks=2 * plain.totals(coding & columns.flanked) > plain.totals(coding),
            annotated=2 * unknown <= plain.totals(coding & columns.single),
        ),
    )
    if not recipe.trust.indel_flanks:
        tumors = tumors.without_indel_flanks()
    if recipe.habits.panel:
        # Without a normal, an exome's passengers are lost among its inherited variants. Its drivers are not.
        inherited = tumors.assays["tumor_only"] & bool(recipe.habits.tumor_only)
        typed = tumors.assays["typed"] & bool(recipe.habits.typed)
        tumors = tumors.as_panels((tumors.assays["panel"] | inherited | typed).to_numpy(), recipe.panel_genes)
    return tumors


def prepare(recipe: Recipe, cohort: Cohort, screening: Screening, covariates: pd.DataFrame) -> Tumors:
    """The tumors of an annotated cohort. `covariates` has a row for each, and any of the recipe's columns."""
    found = readable(recipe, cohort, screening)
    return assemble(recipe, found, cohort.samples, covariates, of_events=cohort.samples)
