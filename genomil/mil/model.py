"""An ATGC model folder, opened. docs/training.md lists its files."""

import json
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from genomil.core.errors import InputError
from genomil.core.recipes import load_recipe
from genomil.folders import MANIFEST, Manifest, digest, locate, verify
from genomil.mil.calibration import InputProfile
from genomil.mil.ensemble import UNITS, Ensemble, Fold
from genomil.mil.profiles import nearest
from genomil.mil.recipe import Recipe
from genomil.mutations.patients import look_up, rows_by_name

Calibrations = dict[str, dict[str, InputProfile]]
"""By target, then by the kind of file."""
CALIBRATIONS = TypeAdapter(Calibrations)


class Model(Ensemble):
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        settings = load_recipe(folder / "recipe.toml")
        # A folder's recipe spells out every setting of its day, and those of format 1 screened nothing.
        recipe = Recipe.model_validate(settings | {"cohort": {"screen": False} | settings["cohort"]})
        self.patients = pd.read_parquet(folder / "patients.parquet", columns=["sample", "patient", "fold"])
        self._rows = rows_by_name(self.patients, any_of_patient=True)
        self.calibrations = CALIBRATIONS.validate_json((folder / "calibration.json").read_bytes())
        for profiles in self.calibrations.values():
            for name, profile in profiles.items():
                profile.name = name
        folds = range(self.patients["fold"].max() + 1)
        super().__init__(recipe, [Fold.load(recipe, folder / f"fold{fold}") for fold in folds])
        if any(fold.arrays[UNITS].shape != (2, recipe.outputs) for fold in self.folds):
            raise ValueError("its weights do not fit its targets")

    @cached_property
    def metrics(self) -> dict[str, Any]:
        return json.loads((self.folder / "metrics.json").read_bytes())

    def folds_of(self, samples: list[str]) -> np.ndarray:
        """The fold that left each sample's patient out, or -1 for a patient that no fold trained on."""
        rows = look_up(samples, self._rows)
        return np.where(rows < 0, -1, self.patients["fold"].to_numpy()[rows])

    def situation(self, target: str, name: str) -> InputProfile:
        """The calibration for a profile of `mil.profiles`, or for the nearest that has one."""
        known = self.calibrations[target]
        return known[nearest(name, known)]


@lru_cache(maxsize=6)
def _open(folder: Path, manifest_digest: str) -> Model:
    manifest = verify(folder)
    if manifest.kind != "mil" or not manifest.has_weights:
        why = "calls variants from reads" if manifest.kind == "caller" else "holds results, but no weights"
        raise InputError(f"Model {folder.name} cannot score a tumor's mutations: it {why}.")
    try:
        return Model(folder, manifest)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"Model {folder.name} is damaged: {error}") from error


def load_model(model: str | Path) -> Model:
    """A model by its folder or shipped name. The last few stay open, and compiled."""
    folder = locate(model).resolve()
    return _open(folder, digest(folder / MANIFEST))
