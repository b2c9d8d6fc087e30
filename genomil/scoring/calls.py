"""One model's calibrated calls for some tumors, as arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from genomil.core.arrays import on_device
from genomil.genome.tumor_types import FAMILIES
from genomil.mil.calibration import InputProfile, differential
from genomil.mil.features.tumors import Tumors
from genomil.mil.model import Model
from genomil.mil.profiles import describe, profile_names, shortcomings
from genomil.mil.targets import Target, spans
from genomil.scoring.evidence import Attribution, attribute
from genomil.scoring.notes import WITHHELD


def _softmax(logits: np.ndarray, ruled_out: np.ndarray | bool = False) -> np.ndarray:
    logits = np.where(ruled_out, -np.inf, logits)
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


@dataclass(eq=False)
class Calls:
    """For one of the model's targets. Arrays have a row per tumor, meaningful where it is `assessed`."""

    model: Model
    tumors: Tumors
    folds: np.ndarray
    """The one fold that may score each tumor, or -1."""
    doubts: dict[str, np.ndarray]
    """What speaks against the files themselves, by code of `WITHHELD`."""
    ruled_out: np.ndarray | bool = False
    undamaged: Tumors | None = None
    """The tumors without their formalin damage, where the model reads it."""
    declines: bool = False
    """Give no answer at all where confidence is withheld."""
    index: int = 0
    device: str = "auto"

    @cached_property
    def attribution(self) -> Attribution:
        """It yields the outputs too, so ask for it first to spare a pass."""
        with on_device(self.device):
            found = attribute(self.model, self.tumors, self.folds, self.used)
        vars(self).setdefault("outputs", found.outputs)
        return found

    @cached_property
    def outputs(self) -> np.ndarray:
        """`[folds, tumors, outputs]`, NaN where a fold may not score."""
        with on_device(self.device):
            return self.model.outputs(self.tumors, self.folds)

    @cached_property
    def used(self) -> pd.Index:
        """The index of the alterations that the model reads."""
        return self.tumors.used(self.model.recipe.bags)

    def of_target(self, index: int) -> Self:
        other = replace(self, index=index, ruled_out=False)
        other.outputs = self.outputs
        return other

    @property
    def target(self) -> Target:
        return self.model.recipe.targets[self.index]

    @property
    def names(self) -> list[str]:
        return self.target.classes or [self.target.column]

    @cached_property
    def inputs(self) -> np.ndarray:
        """Each tumor's kind of file, as `mil.profiles` names it."""
        return np.asarray(profile_names(self.model.recipe, self.tumors), object)

    def situation(self, name: str) -> InputProfile:
        return self.model.situation(self.target.column, name)

    @cached_property
    def _profiles(self) -> list[tuple[InputProfile, np.ndarray]]:
        """Each calibration in use, with its tumors."""
        kinds = () if self.target.kind == "number" else dict.fromkeys(self.inputs)
        return [(self.situation(name), np.flatnonzero(self.inputs == name)) for name in kinds]

    @cached_property
    def described(self) -> list[str]:
        """`inputs` in words, with only the further inputs that the calibration counts."""
        words = {}
        for name in set(self.inputs):
            kind, *extras = name.split("+")
            counted = self.situation(name).name.split("+")[1:] if self.target.classes else extras
            words[name] = describe("+".join([kind, *counted]))
        return [words[name] for name in self.inputs]

    @cached_property
    def _settings(self) -> np.ndarray:
        """`[3, tumors]`: the temperature, the differential's cutoff, and the threshold for a family."""
        settings = np.ones((3, len(self.tumors)))
        for profile, rows in self._profiles:
            temperature, _, cutoff = profile.settings(self.folds[rows])
            settings[:, rows] = temperature, cutoff, profile.family_thresholds(self.folds[rows])
        return settings

    @property
    def temperature(self) -> np.ndarray:
        return self._settings[0]

    @cached_property
    def centering(self) -> np.ndarray:
        """`[outputs, names]`: from the model's outputs to this target's logits, less their mean."""
        size, recipe = len(self.names), self.model.recipe
        centered = np.eye(size) - 1 / size if size > 1 else np.ones((1, 1))
        matrix = np.zeros((recipe.outputs, size))
        matrix[spans(recipe.targets)[self.index]] = centered[-self.target.width :]
        return matrix

    @cached_property
    def heads(self) -> np.ndarray:
        """`[heads, names]`: each class has its own attention head, unless the heads are shared."""
        if shared := self.model.recipe.head.attention_heads:
            return np.full((shared, len(self.names)), 1 / shared, np.float32)
        return (self.centering != 0 if self.target.width == 1 else self.centering > 0).astype(np.float32)

    def fold_logits(self, tumors: slice = slice(None)) -> np.ndarray:
        """`[folds, tumors, names]`"""
        return self.outputs[:, tumors] @ self.centering / self.temperature[tumors, None]

    def fold_probabilities(self, tumors: slice = slice(None)) -> np.ndarray:
        return _softmax(self.fold_logits(tumors), np.broadcast_to(self.ruled_out, self.logits.shape)[tumors])

    @cached_property
    def logits(self) -> np.ndarray:
        """For a numeric target, its value."""
        return np.nanmean(self.fold_logits(), axis=0)

    @cached_property
    def probabilities(self) -> np.ndarray:
        return _softmax(self.logits, self.ruled_out)

    @cached_property
    def before(self) -> np.ndarray:
        """The probabilities with nothing ruled out."""
        return _softmax(self.logits)

    @cached_property
    def best(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    @cached_property
    def differential(self) -> np.ndarray:
        return differential(self.probabilities, self._settings[1]) & ~np.asarray(self.ruled_out)

    @cached_property
    def threshold(self) -> np.ndarray:
        """The probability from which each tumor's call is confident."""
        thresholds = np.full(len(self.tumors), 2.0)
        for profile, rows in self._profiles:
            thresholds[rows] = profile.thresholds(self.folds[rows], self.best[rows])
        return thresholds

    @cached_property
    def families(self) -> dict[str, list[str]]:
        """Those of which the model has several types."""
        found = {family: [code for code in codes if code in self.names] for family, codes in FAMILIES.items()}
        return {family: codes for family, codes in found.items() if len(codes) > 1}

    def _of_call(self, probabilities: np.ndarray) -> np.ndarray:
        return probabilities[np.arange(len(self.best)), self.best]

    def _of_family(self, probabilities: np.ndarray) -> np.ndarray:
        """The sum over each call's family; 0 for a type that has none."""
        related = np.zeros((len(self.names), len(self.names)))
        for codes in self.families.values():
            members = np.isin(self.names, codes)
            related += np.outer(members, members)
        return (probabilities * related[self.best]).sum(axis=1)

    @cached_property
    def _sure(self) -> np.ndarray:
        return self._of_call(self.probabilities) >= self.threshold

    def _unaided(self, tumors: Tumors, changed: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
        """The probabilities on `tumors`, with nothing ruled out and no input that calibration did not see.

        Only those `changed` whose call is at stake are scored again.
        """
        found, rows = otherwise.copy(), np.flatnonzero(changed & self._sure)
        if len(rows):
            covariates = tumors.covariates.copy()
            for column in self._optional:
                covariates[column] = covariates[column].mask(self._uncalibrated)
            part = replace(tumors, covariates=covariates).select(rows)
            found[rows] = replace(self, tumors=part, folds=self.folds[rows]).before
        return found

    @property
    def _optional(self) -> list[str]:
        given = self.tumors.covariates
        return [one.column for one in self.model.recipe.covariates if one.optional and one.column in given]

    @cached_property
    def _uncalibrated(self) -> np.ndarray:
        """Whether each tumor has optional inputs that its calibration knows nothing of."""
        given = self.tumors.covariates[self._optional].notna().to_numpy(bool).any(axis=1)
        for profile, rows in self._profiles:
            given[rows] &= "covariates" not in profile.name
        return given

    @cached_property
    def withheld(self) -> dict[str, np.ndarray]:
        """By code of `WITHHELD`, and in its order."""
        lacking = shortcomings(self.model.recipe, self.tumors)
        flags = self.doubts | dict(zip(lacking.columns, lacking.to_numpy().T, strict=True))
        flags["nothing_usable"] = flags.pop("empty")
        if self._sure.any():
            alone = self._unaided(self.tumors, self._uncalibrated, self.before)
            led, enough = alone.argmax(axis=1) == self.best, self._of_call(alone) >= self.threshold
            flags |= {"ruled_in": self._sure & ~led, "raised": self._sure & led & ~enough}
            if self.undamaged is not None:
                damaged = self.undamaged.plain.totals() < self.tumors.plain.totals()
                clean = self._unaided(self.undamaged, damaged, alone)
                flags["rests_on_formalin"] = damaged & self._sure & (self._of_call(clean) < self.threshold)
        empty = flags["nothing_usable"]
        # Where there is nothing to score, only a cause of that is worth saying.
        causes = "nothing_usable", "no_flanks", "untrained_typed"
        return {code: flags[code] & (~empty | (code in causes)) for code in WITHHELD if code in flags}

    @cached_property
    def trusted(self) -> np.ndarray:
        return ~np.any(list(self.withheld.values()), axis=0)

    @cached_property
    def assessed(self) -> np.ndarray:
        return self.trusted if self.declines else ~self.withheld["nothing_usable"]

    @cached_property
    def confident(self) -> np.ndarray:
        return self._sure & self.trusted

    @cached_property
    def family_probability(self) -> np.ndarray:
        """That of the call's family, where the family is confident and the type is not. Otherwise NaN."""
        total = self._of_family(self.probabilities)
        sure = np.minimum(total, self._of_family(self.before)) >= self._settings[2]
        return np.where(
            sure & (total > 0) & self.trusted & ~self.confident & ~self._uncalibrated, total, np.nan
        )

    @cached_property
    def family(self) -> np.ndarray:
        """The confident family, or None."""
        of_type = {code: family for family, codes in self.families.items() for code in codes}
        names = np.array([of_type.get(name) for name in self.names], object)
        return np.where(np.isnan(self.family_probability), np.array(None), names[self.best])

    def _table(self, logits: np.ndarray, probabilities: np.ndarray) -> pd.DataFrame:
        if self.target.kind == "number":
            return pd.DataFrame({"value": np.where(self.assessed, logits[:, 0], np.nan)})
        table = pd.DataFrame(
            np.where(self.assessed[:, None], probabilities, np.nan),
            columns=[f"p_{name}" for name in self.names],
        )
        call = np.array(self.names, object)[probabilities.argmax(axis=1)]
        table.insert(0, "call", pd.array(np.where(self.assessed, call, np.array(None)), "str"))
        top = probabilities.max(axis=1)
        table.insert(1, "probability", np.where(self.assessed, top, np.nan))
        table.insert(2, "confident", (top >= self.threshold) & self.trusted)
        return table

    def table(self) -> pd.DataFrame:
        """`call`, `probability`, `confident` and each `p_CLASS`; or a numeric target's `value`."""
        return self._table(self.logits, self.probabilities)

    def fold_table(self) -> pd.DataFrame:
        """`table` for each `fold` alone, with a row for each `tumor` (its number) that it may score."""
        by_fold = zip(self.fold_logits(), self.fold_probabilities(), strict=True)
        tables = [
            self._table(logits, probabilities).assign(fold=fold)[np.isfinite(logits[:, 0])]
            for fold, (logits, probabilities) in enumerate(by_fold)
        ]
        return pd.concat(tables).reset_index(names="tumor")
