"""Training tumors as other labs report theirs: without flanks, as a small panel, typed and so on."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from genomil.genome import BUILDS
from genomil.genome.panels import coding_lengths, panels
from genomil.genome.variant_names import recurrent_sites
from genomil.mil.bags import Samples
from genomil.mil.batches import Augmentation
from genomil.mil.features.columns import combined
from genomil.mil.features.encoding import Encoding
from genomil.mil.features.tumors import Rows, Tumors
from genomil.mil.recipe import Recipe

# The range of the factor on the burden, and its power for indels. Hypermutation takes an ordinary exome to
# the burden of a POLE mutant: less would blur it with mismatch repair loss.
GROWTH = {"higher_burden": ((1.2, 2.5), 1), "hypermutation": ((30, 120), 0.5)}
GENE_LISTS, LIST_SIZES, UNNAMED = 50, (15, 200), 0.15
"""Made-up small panels, the range of their sizes, and the share of tumors whose panel is not told."""
DRIVERS_ONLY, TYPED_GENES = 0.3, 120
"""The share of typed lists that leave out the variants of unknown significance, and the genes that stay."""


def _are(rows: Rows, consequence: str) -> np.ndarray | np.bool_:
    table = rows.columns.table
    return (table["consequence"] == consequence).to_numpy() if "consequence" in table else np.False_


def _only(tumors: Tumors, wanted: Callable[[Rows], np.ndarray | np.bool_]) -> Tumors:
    return replace(
        tumors, **{name: (it := getattr(tumors, name)).times(wanted(it)) for name in ("plain", "flanked")}
    )


def with_columns(tumors: Tumors, **values: object) -> Tumors:
    """With other values in some columns of the mutations."""
    columns, flanked = tumors.plain.columns.changed(**values), tumors.flanked
    if flanked.columns is tumors.plain.columns:
        flanked = replace(flanked, columns=columns)
    return replace(tumors, plain=replace(tumors.plain, columns=columns), flanked=flanked)


def no_flanks(recipe: Recipe, tumors: Tumors) -> Tumors:
    return replace(tumors, flanked=tumors.flanked.emptied()).with_assays(flanks=False)


def no_silent(recipe: Recipe, tumors: Tumors) -> Tumors:
    return _only(tumors, lambda rows: ~_are(rows, "silent"))


def no_indels(recipe: Recipe, tumors: Tumors) -> Tumors:
    return _only(tumors, lambda rows: ~rows.columns.indel)


def no_annotation(recipe: Recipe, tumors: Tumors) -> Tumors:
    """The gene models still tell indels and splice sites, but not what a substitution does to a codon."""
    columns = tumors.plain.columns
    said = columns["consequence"]
    lost = said.isin(["missense", "nonsense", "silent", "start_stop"]) & ~columns.indel
    bare = with_columns(tumors, consequence=said.mask(lost, "unknown"), protein_change="")
    return no_flanks(recipe, bare).with_assays(annotated=False)


def no_fractions(recipe: Recipe, tumors: Tumors) -> Tumors:
    return with_columns(tumors, vaf=np.float32("nan"))


def no_promoter(recipe: Recipe, tumors: Tumors) -> Tumors:
    unread = _only(tumors, lambda rows: ~_are(rows, "promoter"))
    return unread.with_assays(no_promoter=tumors.assays["has_mutations"])


def no_mutations(recipe: Recipe, tumors: Tumors) -> Tumors:
    bare = replace(tumors, plain=tumors.plain.emptied(), flanked=tumors.flanked.emptied())
    flags = dict.fromkeys(["has_mutations", "panel", "no_promoter", "typed", "tumor_only", "flanks"], False)
    return bare.with_assays(**flags, genes=None)


def no_events(recipe: Recipe, tumors: Tumors) -> Tumors:
    return replace(tumors, events=tumors.events.emptied())


def no_segments(recipe: Recipe, tumors: Tumors) -> Tumors:
    return replace(tumors, segments=tumors.segments.emptied()).with_assays(has_segments=False)


def no_covariates(tumors: Tumors, names: list[str]) -> Tumors:
    return replace(tumors, covariates=tumors.covariates.assign(**dict.fromkeys(names, np.nan)))


def matched_counts(recipe: Recipe, tumors: Tumors) -> Tumors:
    """The channel counts as the file's own flanks would give them: each with its change's share there."""

    def tally(source: Rows) -> tuple[np.ndarray, np.ndarray, pd.Series]:
        rows, owners = source.bags.members()
        keys = combined([owners.astype(np.uint64) + 1, source.columns.keys(["change"], rows)])
        return rows, keys, pd.Series(source.bags.counts[rows]).groupby(keys).sum()

    (rows, keys, counted), (_, _, filed) = tally(tumors.flanked), tally(tumors.plain)
    factors = np.ones(len(tumors.flanked.bags.counts), np.float32)
    factors[rows] = (filed / counted).reindex(keys).fillna(0)
    matched = replace(tumors, flanked=tumors.flanked.times(factors))
    return matched if recipe.trust.indel_flanks else matched.without_indel_flanks()


def panel(recipe: Recipe, tumors: Tumors) -> Tumors:
    cut = tumors.as_panels(np.ones(len(tumors), bool), recipe.panel_genes)
    return cut.with_assays(panel=tumors.assays["has_mutations"])


def _selection(recipe: Recipe, rows: Rows) -> pd.Series:
    """For each gene of the panel, the largest first: its mutations, squared, per base. Drivers lead."""
    genes = sorted(recipe.panel_genes & set(coding_lengths().index))
    hits = rows.columns["gene"].iloc[rows.bags.members()[0]].value_counts().reindex(genes, fill_value=0)
    return ((hits + 1.0) ** 2 / coding_lengths()[genes]).sort_values(ascending=False, kind="stable")


def small_panel(recipe: Recipe, tumors: Tumors) -> Tumors:
    rng, cut = np.random.default_rng(recipe.seed), panel(recipe, tumors)
    weights = _selection(recipe, cut.plain)
    sizes = np.geomspace(*LIST_SIZES, GENE_LISTS).astype(int).clip(max=len(weights))
    lists = [frozenset((weights / rng.exponential(size=len(weights))).nlargest(size).index) for size in sizes]
    lists += 3 * [known.genes for known in panels().values()]
    chosen = rng.integers(len(lists), size=len(tumors))

    def within(rows: Rows) -> np.ndarray:
        codes, genes = pd.factorize(rows.columns["gene"])
        covered = np.array([genes.isin(one) for one in lists]).reshape(len(lists), -1)
        return covered[rows.of_tumors(chosen), codes]

    fusion = (cut.events.columns["kind"] == "fusion").to_numpy()
    cut = replace(
        cut, plain=cut.plain.times(within(cut.plain)), events=cut.events.times(within(cut.events) | fusion)
    )
    told = (rng.random(len(tumors)) > UNNAMED) & tumors.assays["has_mutations"]
    return cut.with_assays(
        genes=pd.Series(
            [lists[at] if it else None for at, it in zip(chosen, told, strict=True)], dtype=object
        )
    )


def typed(recipe: Recipe, tumors: Tumors) -> Tumors:
    cut, columns = panel(recipe, tumors), tumors.plain.columns
    brief = np.random.default_rng(recipe.seed + 1).random(len(tumors)) < DRIVERS_ONLY
    drivers = columns.reported(frozenset(_selection(recipe, cut.plain).index[:TYPED_GENES]))
    cut = replace(cut, plain=cut.plain.times(cut.plain.of_tumors(~brief) | drivers))
    said = columns["consequence"].mask((columns["effect"] == "missense").to_numpy(), "missense")
    # The name of a recurrent variant tells its bases.
    sites = pd.concat([recurrent_sites(build)["start"] for build in BUILDS])
    known = columns["start"].isin(sites).to_numpy()
    bases = {name: columns[name].astype("str").where(known, "") for name in ("ref", "alt")}
    named = with_columns(cut, consequence=said, vaf=np.float32("nan"), **bases)
    return named.with_assays(typed=tumors.assays["has_mutations"])


HABITS = {
    change.__name__: change
    for change in (
        *(matched_counts, no_flanks, no_silent, no_indels, no_annotation, no_fractions, no_promoter),
        *(panel, small_panel, typed, no_mutations),
    )
}
"""Each gives the same tumors, row for row. Where several meet in one draw, the later has the last word."""


def as_augmentation(
    encoding: Encoding, tumors: Tumors, usual: Samples, variant: Tumors, share: float | np.ndarray
) -> Augmentation:
    """What a variant changes in `usual`, the encoded `tumors`."""
    covariates = encoding.covariates(variant)
    changed = np.flatnonzero((covariates != usual.covariates).any(axis=0)).tolist()
    found = Augmentation(share, covariates={place: covariates[:, place] for place in changed})
    for which, bag in enumerate(encoding.recipe.bags):
        before, rows = usual.bags[which], variant.rows(bag)
        after = rows.bags
        if not np.array_equal(after.stops, before.stops):
            found.spans[which] = after.starts, after.stops
        if (after.starts == after.stops).all():
            continue
        if not np.array_equal(after.counts, before.counts):
            found.factors[which] = after.counts / np.where(before.counts > 0, before.counts, 1)
        if rows.columns is not tumors.rows(bag).columns:
            for number, values in enumerate(encoding.bags(bag, rows).inputs):
                if not np.array_equal(values, before.inputs[number]):
                    found.inputs[which, number] = values
    return found


def growth(recipe: Recipe, tumors: Tumors) -> list[Augmentation]:
    """The habits that raise a tumor's burden."""
    found = []
    for name, (factors, of_indels) in GROWTH.items():
        if share := getattr(recipe.habits, name):
            # A panel's mutations are mostly drivers, which a more liberal pipeline does not multiply.
            powers = {
                which: np.where(tumors.rows(bag).columns.indel, of_indels, 1).astype(np.float32)
                for which, bag in enumerate(recipe.bags)
                if bag.of_mutations and (name == "hypermutation" or not bag.panel)
            }
            found.append(Augmentation(share, growth=factors, powers=powers))
    return found
