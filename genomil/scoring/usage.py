"""Which of a cohort's alterations a model read, and why it did not read the others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from genomil.mil.features.tumors import needs_flanks
from genomil.mutations import Cohort
from genomil.scoring.calls import Calls


@dataclass(frozen=True)
class Usage:
    """Arrays have a row for each of `cohort.alterations`."""

    cohort: Cohort
    calls: Calls
    set_aside: list[pd.Series]
    """Reasons by index, from screening and from the user's edits."""

    @cached_property
    def tumor(self) -> np.ndarray:
        """Its tumor's number."""
        sample = self.cohort.alterations["sample"].array
        return pd.Index(self.cohort.samples).get_indexer(sample.categories)[sample.codes]

    @cached_property
    def mutation(self) -> np.ndarray:
        return self.cohort.alterations["kind"].array == "mutation"

    @cached_property
    def scored(self) -> np.ndarray:
        return self.cohort.alterations.index.isin(self.calls.used)

    @cached_property
    def reasons(self) -> np.ndarray:
        """A key of `notes.UNUSED`, or empty for one that was scored."""
        rows, unread = self.cohort.alterations, np.flatnonzero(~self.scored)
        consequence, bags = rows["consequence"].array, self.calls.model.recipe.bags
        plain = {
            "noncoding": self.mutation & ~rows["coding"].to_numpy() & (consequence != "promoter"),
            "no_flanks": self.mutation & all(map(needs_flanks, bags)) & (rows["five"] == "").to_numpy(),
            "silent": consequence == "silent",
            "other_gene": self.mutation & self.calls.tumors.assays["panel"].to_numpy()[self.tumor],
            "unchanged": (rows["kind"].array == "segment") & any(bag.instances == "segments" for bag in bags),
        }
        reasons = np.full(len(rows), "", object)
        reasons[unread] = np.select([flags[unread] for flags in plain.values()], list(plain), "not_read")
        for given in self.set_aside:
            reasons[rows.index.get_indexer(given.index)] = given.to_numpy(object)
        reasons[self.scored] = ""
        return reasons

    def count(self, chosen: np.ndarray) -> np.ndarray:
        """For each tumor."""
        return np.bincount(self.tumor[chosen], minlength=len(self.cohort.samples))
