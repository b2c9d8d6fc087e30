"""A recipe's trained folds, ready to score."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from genomil.core.errors import InputError
from genomil.folders import load_arrays, save_arrays
from genomil.mil.bags import Samples
from genomil.mil.features.encoding import Encoding
from genomil.mil.features.tumors import Tumors
from genomil.mil.inference import Runner
from genomil.mil.network import Design, Network
from genomil.mil.parameters import Weights, fitted
from genomil.mil.recipe import Recipe

UNITS = "units"
"""`[2, outputs]` among a fold's arrays: the shift and scale from outputs to the targets' units."""


@dataclass(frozen=True)
class Fold:
    encoding: Encoding
    arrays: dict[str, np.ndarray]

    def save(self, folder: Path) -> None:
        """The weights go last: where they are, the fold is whole."""
        self.encoding.save(folder / "vocabulary.parquet")
        save_arrays(folder / "weights.npz", self.arrays)

    @classmethod
    def load(cls, recipe: Recipe, folder: Path) -> Self:
        return cls(Encoding.load(recipe, folder / "vocabulary.parquet"), load_arrays(folder / "weights.npz"))

    def in_units(self, outputs: np.ndarray) -> np.ndarray:
        shift, scale = self.arrays[UNITS]
        return outputs * scale + shift


def design(recipe: Recipe, sizes: list[list[int]]) -> Design:
    return Design(
        recipe.bags, sizes, recipe.head, recipe.outputs, len(recipe.covariate_names), recipe.readers
    )


class Ensemble:
    def __init__(self, recipe: Recipe, folds: list[Fold]) -> None:
        self.recipe, self.folds = recipe, folds

    @cached_property
    def runner(self) -> Runner:
        """One network serves all folds, with room for the largest of their vocabularies."""
        by_bag = zip(*(fold.encoding.sizes for fold in self.folds), strict=True)
        return Runner(Network(design(self.recipe, [np.max(sizes, axis=0).tolist() for sizes in by_bag])))

    @cached_property
    def weights(self) -> list[Weights]:
        """Each fold's weights for `runner`."""

        def checked(fold: Fold, name: str, shape: tuple[int, ...]) -> np.ndarray:
            if name not in fold.arrays or (array := fitted(fold.arrays[name], name, shape)) is None:
                raise InputError(f"The model is damaged: its weight {name!r} does not fit its recipe.")
            return array

        parameters = self.runner.network.parameters.items()
        return [{name: checked(fold, name, it.shape) for name, it in parameters} for fold in self.folds]

    def encoded(self, tumors: Tumors, folds: np.ndarray) -> Iterator[tuple[int, np.ndarray, Samples]]:
        """Each fold's number, the tumors that it may score, and those as it reads them.

        `folds` gives the one fold that may score each tumor, or -1 where all may.
        """
        for number, fold in enumerate(self.folds):
            if len(asked := np.flatnonzero((folds == number) | (folds < 0))):
                yield number, asked, fold.encoding.encode(tumors).select(asked)

    def outputs(self, tumors: Tumors, folds: np.ndarray) -> np.ndarray:
        """`[folds, tumors, outputs]`, before calibration. NaN where a fold is not asked."""
        outputs = np.full((len(self.folds), len(tumors), self.recipe.outputs), np.nan)
        for number, asked, samples in self.encoded(tumors, folds):
            logits = self.runner.logits(self.weights[number], samples)
            outputs[number, asked] = self.folds[number].in_units(logits)
        return outputs

    def out_of_fold(self, tumors: Tumors, folds: np.ndarray) -> np.ndarray:
        """`[tumors, outputs]`, each from its own fold."""
        return self.outputs(tumors, folds)[folds, np.arange(len(tumors))]
