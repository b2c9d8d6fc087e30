"""Each tumor's kind of input, for which a model is calibrated apart, and what that input lacks."""

from collections.abc import Collection
from itertools import combinations

import numpy as np
import pandas as pd

from genomil.mil.features.coverage import missed_share
from genomil.mil.features.tumors import Tumors, needs_flanks
from genomil.mil.recipe import Recipe

KINDS = {
    "events_only": "no mutations",
    "typed": "a list of named variants",
    "tumor_only": "calls made with no matched normal",
    "small_panel": "a small gene panel",
    "panel": "a gene panel",
    "full": "an exome with flanking bases",
    "no_flanks": "an exome without flanking bases",
    "no_annotation": "an exome without flanking bases or annotation",
}
"""A tumor is of the first that fits."""
EXTRAS = {"segments": "segments", "events": "copy number or fusions", "covariates": "clinical details"}
"""A profile is named by its kind and then these, joined by `+`."""
SMALL = 0.6
"""A panel is small when it misses this share of a large one."""
_NEAREST = {"no_annotation": "no_flanks", "typed": "panel", "tumor_only": "panel", "small_panel": "panel"}


def profile_names(recipe: Recipe, tumors: Tumors) -> np.ndarray:
    """Such as `panel+events+covariates`."""
    assays, habits = tumors.assays, recipe.habits
    fits = [
        ~assays["has_mutations"],
        assays["typed"] & bool(habits.typed),
        assays["tumor_only"] & bool(habits.tumor_only),
        (missed_share(recipe, assays) > SMALL) & bool(habits.small_panel),
        assays["panel"],
        assays["flanks"],
        assays["annotated"],
    ]
    names = np.select(fits, list(KINDS)[:-1], "no_annotation").astype(object)
    optional = [one.column for one in recipe.covariates if one.optional and one.column in tumors.covariates]
    events = sum(tumors.rows(bag).totals() for bag in recipe.bags if bag.instances == "events")
    given = assays["has_segments"], events > 0, tumors.covariates[optional].notna().to_numpy(bool).any(axis=1)
    for extra, present in zip(EXTRAS, given, strict=True):
        names = np.where(present, names + f"+{extra}", names)
    return names


def nearest(name: str, known: Collection[str]) -> str:
    """Among the `known` profiles: the same kind with the most of its extras, else a related kind."""
    kind, *extras = name.split("+")
    fewer = [part for size in range(len(extras), -1, -1) for part in combinations(extras, size)]
    kinds = kind, _NEAREST.get(kind, kind), "full"
    return next((it for one in kinds for part in fewer if (it := "+".join([one, *part])) in known), "full")


def describe(name: str) -> str:
    """A profile in words."""
    kind, *extras = name.split("+")
    words = [EXTRAS[extra] for extra in extras]
    if len(words) > 1:
        words[-2:] = [" and ".join(words[-2:])]
    return f"{KINDS[kind]}, with {', '.join(words)}" if words else KINDS[kind]


def shortcomings(recipe: Recipe, tumors: Tumors) -> pd.DataFrame:
    """For each tumor, what keeps a call from being confident. One that is `empty` gets no call at all."""
    assays, habits, trust = tumors.assays, recipe.habits, recipe.trust
    sizes = {kind: np.zeros(len(tumors), int) for kind in ("mutations", "events", "segments")}
    for bag in recipe.bags:
        kind = "mutations" if bag.instances == "exome" else bag.instances
        sizes[kind] = np.maximum(sizes[kind], tumors.rows(bag).totals())
    usable, mutations = sum(sizes.values()), sizes["mutations"]
    sparse = assays["panel"] | ~assays["has_mutations"]
    few = usable < np.where(sparse, trust.min_panel_mutations, trust.min_mutations)
    if not habits.no_mutations and any(bag.of_mutations for bag in recipe.bags):
        few |= ~assays["has_mutations"]
    if not trust.small_panels:
        few |= missed_share(recipe, assays) > SMALL
    blind = few & all(map(needs_flanks, recipe.bags)) & (tumors.plain.totals() > usable)
    indels = tumors.plain.totals(tumors.plain.columns.indel)
    return pd.DataFrame(
        {
            "empty": usable == 0,
            "few": few & ~blind,
            "no_flanks": blind,
            "no_indels": (indels == 0) & (mutations >= (trust.indels_expected_from or np.inf)),
            "untrained_panel": assays["panel"] & (not (habits.panel or trust.panels)),
            "untrained_typed": assays["typed"] & (not habits.typed),
            "untrained_tumor_only": assays["tumor_only"] & (not habits.tumor_only),
        }
    )
