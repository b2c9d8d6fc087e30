"""A trained caller: its folder, and its folds run over candidates."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from genomil import folders
from genomil.caller import weights as arrays
from genomil.caller.features import Features
from genomil.caller.network import forward
from genomil.caller.prior import STRATA
from genomil.caller.recipe import Architecture, CallerRecipe
from genomil.caller.weights import Weights
from genomil.core.arrays import Tensor, namespace, out_of_memory, uses_keras
from genomil.core.errors import InputError
from genomil.core.recipes import load_recipe
from genomil.core.threads import without_blas_threads

DEFAULT = "caller"
NUMPY_BATCH, GPU_BATCH = 256, 1024
"""Every batch is padded to one size: one shape to compile, and the same results however work is split."""
EARLY_EXIT_LOGIT = -3.0
"""Below this logit from the first fold, the others are not asked. Most candidates end there."""


@dataclass(frozen=True)
class Caller:
    version: str
    recipe: CallerRecipe
    folds: list[Weights]
    rates: np.ndarray
    """Mutations per megabase in training, for each of `prior.STRATA`."""
    typical: Features
    """The mean of the candidates that were hardest to call, against which one is explained."""

    @property
    def network(self) -> Architecture:
        return self.recipe.network

    def logits(self, features: Features) -> np.ndarray:
        """The folds' mean calibrated logit for each candidate."""
        inputs = arrays.inputs(features, self.network)
        # The products are small, and on a busy machine BLAS's threads wait far longer than they work.
        with without_blas_threads():
            found = logits(self.folds[0], inputs, self.network)
            hopeful = found > EARLY_EXIT_LOGIT
            inputs = inputs.take(hopeful)
            others = [logits(fold, inputs, self.network) for fold in self.folds[1:]]
        found[hopeful] = np.mean([found[hopeful], *others], axis=0)
        return found


def load(model: str | Path | None = None) -> Caller:
    """A caller by its folder or its shipped name."""
    folder = folders.locate(model or DEFAULT)
    manifest = folders.verify(folder)
    if manifest.kind != "caller":
        raise InputError(f"Model {folder.name} reads mutations, not reads. Give a somatic caller.")
    if not manifest.has_weights:
        raise InputError(f"Model {folder.name} holds results, but no weights. Train its recipe to use it.")
    try:
        recipe = CallerRecipe.model_validate(load_recipe(folder / "recipe.toml"))
        folds = [
            folders.load_arrays(folder / f"fold{k}" / "weights.npz") for k in range(recipe.training.folds)
        ]
        rates = json.loads((folder / "metrics.json").read_text(encoding="utf-8"))["mutations_per_megabase"]
        typical = Features(**folders.load_arrays(folder / "results" / "typical.npz"))
        caller = Caller(
            manifest.version, recipe, folds, np.array([rates[name] for name in STRATA], float), typical
        )
        for fold in folds:
            if {name: values.shape for name, values in fold.items()} != arrays.shapes(recipe.network):
                raise ValueError("its weights do not fit its recipe")
            if not all(values.dtype == np.float32 and np.isfinite(values).all() for values in fold.values()):
                raise ValueError("its weights are not all numbers")
        if not (caller.rates > 0).all():
            raise ValueError("its mutation rates are not positive")
    except (OSError, KeyError, TypeError, ValueError) as error:
        cause = "its recipe is not valid" if isinstance(error, ValidationError) else error
        raise InputError(f"Model {folder.name} is damaged: {cause}") from error
    return caller


def logits(weights: Weights, inputs: Features, network: Architecture) -> np.ndarray:
    """One fold's calibrated logits, from `weights.inputs`."""
    scale, shift = weights["calibration"]
    return _batched(weights, inputs, network, attend=False).astype(np.float64) * scale + shift


def attention(weights: Weights, inputs: Features, network: Architecture) -> np.ndarray:
    """(candidates, layers, heads, L, L): how much each position draws on each other."""
    return _batched(weights, inputs, network, attend=True)


def _batched(weights: Weights, inputs: Features, network: Architecture, *, attend: bool) -> np.ndarray:
    count, on_keras = len(inputs.matrix), uses_keras()
    if not count:
        return np.empty(0, np.float32)
    run = _compiled(network, attend) if on_keras else partial(_output, network, attend)
    size = 16 if attend else GPU_BATCH if on_keras else NUMPY_BATCH
    while True:
        batches = (inputs.take(np.arange(start, start + size) % count) for start in range(0, count, size))
        try:
            return np.concatenate([run(weights, *batch) for batch in batches])[:count]
        except Exception as error:
            if size == 1 or not out_of_memory(error):
                raise
            size //= 2


def _output(network: Architecture, attend: bool, weights: Weights, matrix: Tensor, facts: Tensor) -> Tensor:
    found, layers = forward(weights, matrix, facts, network=network, all_rows=attend)
    return namespace(found).stack(layers, axis=1) if attend else found


@lru_cache(maxsize=8)
def _compiled(network: Architecture, attend: bool) -> Callable[..., Any]:
    from genomil.core.backend import compiled

    return compiled(partial(_output, network, attend))
