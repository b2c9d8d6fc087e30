"""One model's calibrated calls for some tumors."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from genomil.mil.attribution import Evidence, evidence
from genomil.mil.calibration import InputProfile, differential
from genomil.mil.features.tumors import Tumors, needs_flanks
from genomil.mil.model import Model
from genomil.mil.targets import Target, spans
from genomil.scoring.screening import formalin_like

REASONS = {
    "germline": "These look like inherited (germline) variants, not a tumor's somatic mutations.",
    "tumor_only": "The file was called without a matched normal, so inherited variants are likely mixed in.",
    "mostly_indels": "Most mutations are indels: they are artifacts, or the substitutions are missing.",
    "few": "There are too few usable mutations to go on.",
    "no_flanks": "This model needs flanking bases, and the file has none: give a reference genome.",
    "no_indels": "This model depends on indels, and the file's pipeline seems to have left them out.",
    "untrained_panel": "This looks like a gene panel, and the model was not trained on panels.",
    "formalin": "The call does not hold without the low-fraction C>T changes that formalin causes.",
    "ruled_in": "The mutations alone do not settle it: it leads only with what you ruled out or entered.",
}
"""Why confidence is withheld, whatever the probability."""


@dataclass(frozen=True)
class Calls:
    """For one of the model's targets. Arrays have a row per tumor."""

    model: Model
    tumors: Tumors
    screen: pd.DataFrame
    folds: np.ndarray
    """The one fold that may score each tumor, or -1."""
    outputs: np.ndarray
    """`[folds, tumors, outputs]`, NaN where a fold may not."""
    ruled_out: np.ndarray | bool = False
    index: int = 0
    evidence: dict[int, Evidence] = field(default_factory=dict)
    """By fold, where the calls were made by `explained`."""

    @classmethod
    def of(cls, model: Model, tumors: Tumors, screen: pd.DataFrame, folds: np.ndarray) -> "Calls":
        return cls(model, tumors, screen, folds, model.outputs(tumors, folds))

    @classmethod
    def explained(cls, model: Model, tumors: Tumors, screen: pd.DataFrame, folds: np.ndarray) -> "Calls":
        """`of`, for a single tumor: one pass gives both its outputs and their evidence."""
        outputs, found = np.full((len(model.folds), 1, model.recipe.outputs), np.nan), {}
        for number, _, samples in model.encoded(tumors, folds):
            found[number] = evidence(model.runner, model.weights[number], samples)
            outputs[number] = model.folds[number].in_units(found[number].logits)
        return cls(model, tumors, screen, folds, outputs, evidence=found)

    @property
    def target(self) -> Target:
        return self.model.recipe.targets[self.index]

    @property
    def names(self) -> list[str]:
        return self.target.classes or [self.target.column]

    def situation(self, name: str) -> InputProfile:
        return self.model.situation(self.target.column, name)

    @cached_property
    def _settings(self) -> np.ndarray:
        settings = np.ones((3, len(self.tumors)))
        if self.target.kind != "number":
            for name, rows in self.screen.groupby("situation").indices.items():
                settings[:, rows] = self.situation(name).settings(self.folds[rows])
        return settings

    def directions(self, tumors: np.ndarray | slice) -> np.ndarray:
        """`[tumors, outputs, names]`: from outputs to calibrated logits, less their mean over the classes."""
        size, recipe = len(self.names), self.model.recipe
        matrix = np.zeros((recipe.outputs, size))
        matrix[spans(recipe.targets)[self.index]] = (np.eye(size) - (size > 1) / size)[-self.target.width :]
        return matrix / self._settings[0, tumors, None, None]

    @cached_property
    def fold_logits(self) -> np.ndarray:
        """`[folds, tumors, names]`"""
        return np.einsum("fto,ton->ftn", self.outputs, self.directions(slice(None)))

    @cached_property
    def logits(self) -> np.ndarray:
        """For a numeric target, its value."""
        return np.nanmean(self.fold_logits, axis=0)

    def normalized(self, logits: np.ndarray) -> np.ndarray:
        logits = np.where(self.ruled_out, -np.inf, logits)
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)

    @cached_property
    def probabilities(self) -> np.ndarray:
        return self.normalized(self.logits)

    @property
    def best(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    @property
    def differential(self) -> np.ndarray:
        return differential(self.probabilities, self._settings[2]) & ~np.asarray(self.ruled_out)

    @property
    def threshold(self) -> np.ndarray:
        return self._settings[1]

    @property
    def sure(self) -> np.ndarray:
        """Whether the probability alone would make the call confident."""
        return self.probabilities.max(axis=1) >= self.threshold

    def _holds(self, chosen: np.ndarray, tumors: Tumors) -> np.ndarray:
        """Whether the chosen tumors' calls stand, as surely, on `tumors` and with nothing ruled out."""
        holds, rows = np.ones(len(chosen), bool), np.flatnonzero(chosen & self.sure)
        if len(rows):
            again = Calls.of(self.model, tumors.select(rows), self.screen.iloc[rows], self.folds[rows])
            again = replace(again, index=self.index)
            holds[rows] = again.sure & (again.best == self.best[rows])
        return holds

    @cached_property
    def withheld(self) -> pd.DataFrame:
        """A column for each of `REASONS`."""
        recipe, screen, tumors = self.model.recipe, self.screen, self.tumors
        panel = screen["panel"].to_numpy()
        usable = np.max([tumors.rows(bag).totals() for bag in recipe.bags], axis=0)
        few = usable < np.where(panel, recipe.trust.min_panel_mutations, recipe.trust.min_mutations)
        blind = few & all(map(needs_flanks, recipe.bags)) & (tumors.plain.totals() > usable)
        optional = [c.column for c in recipe.covariates if c.optional and c.column in tumors.covariates]
        alone = replace(tumors, covariates=tumors.covariates.drop(columns=optional))
        helped = tumors.covariates[optional].notna().any(axis=1).to_numpy() | np.any(self.ruled_out, axis=-1)
        real = ~formalin_like(tumors.plain)
        cleaned = Tumors(alone.plain.times(real), alone.flanked.times(real), alone.covariates)
        return screen[["germline", "tumor_only", "mostly_indels"]].assign(
            few=few & ~blind,
            no_flanks=blind,
            no_indels=(tumors.plain.totals(tumors.plain.columns.indel) == 0)
            & (usable >= (recipe.trust.indels_expected_from or np.inf)),
            untrained_panel=panel & (not recipe.habits.panel),
            formalin=~self._holds(screen["formalin"].to_numpy(), cleaned),
            ruled_in=~self._holds(helped, alone),
        )

    @property
    def confident(self) -> np.ndarray:
        return self.sure & ~self.withheld.any(axis=1).to_numpy()

    def table(self) -> pd.DataFrame:
        if self.target.kind == "number":
            return pd.DataFrame({"value": self.logits[:, 0]})
        calls = {
            "call": np.array(self.names, object)[self.best],
            "probability": self.probabilities.max(axis=1),
        }
        by_class = {
            f"p_{name}": column for name, column in zip(self.names, self.probabilities.T, strict=True)
        }
        return pd.DataFrame(calls | {"confident": self.confident} | by_class)
