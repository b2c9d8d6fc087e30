"""What a recipe with `start_from` takes over from that model."""

from pathlib import Path
from typing import Any

import numpy as np

from genomil.core.errors import InputError
from genomil.folders import MANIFEST
from genomil.mil.ensemble import Ensemble, design
from genomil.mil.experts import layer_name
from genomil.mil.model import Model, load_model
from genomil.mil.recipe import Recipe


def starting_point(recipe: Recipe, base: Path) -> tuple[Recipe, Model | None]:
    """The recipe with that model's design, and the model."""
    if recipe.start_from is None:
        return recipe, None
    beside = base / recipe.start_from
    start = load_model(beside if (beside / MANIFEST).is_file() else recipe.start_from)
    # The main figures count all that the user has given.
    bags = [bag.model_copy(update={"optional": False}) for bag in start.recipe.bags]
    if "bags" in recipe.model_fields_set and any(bag not in bags + start.recipe.bags for bag in recipe.bags):
        raise InputError("A recipe with `start_from` takes its bags from that model: leave them out.")
    taken = {name: getattr(start.recipe, name) for name in ("head", "habits", "unread_genes")} | {
        "bags": bags
    }
    update: dict[str, Any] = {name: it for name, it in taken.items() if name not in recipe.model_fields_set}
    update["cohort"] = recipe.cohort.model_copy(update={"folds": len(start.folds)})
    return recipe.model_copy(update=update), start


def _first_layers(recipe: Recipe) -> dict[str, list[tuple]]:
    """For each expert, what each input of its first hidden layer is."""
    heads, columns = recipe.head.attention_heads or 1, list[tuple]()
    for one in recipe.covariates:
        values = [value.casefold() for value in one.values] if one.kind == "category" else [0, 1]
        columns += [("covariate", one.column.casefold(), value) for value in values]
    columns += [("assay", name) for name in recipe.assay_inputs]
    units = [[("bag", bag.name, unit) for unit in range(heads * bag.width)] for bag in recipe.bags]
    return {
        name: [unit for which in bags for unit in units[which]] + [columns[number] for number in own]
        for name, (bags, own) in design(recipe, []).experts.items()
    }


def _rewired(kernel: np.ndarray, before: list[tuple], after: list[tuple], centering: float) -> np.ndarray:
    """Each input must act as it did, whatever the others are. A new one starts at nothing: the spare row."""
    kernel, places = kernel.astype(np.float32), {name: place for place, name in enumerate(before)}
    acting = np.pad(kernel - centering * kernel.mean(axis=1, keepdims=True), ((0, 0), (0, 1), (0, 0)))
    acting = acting[:, [places.get(name, -1) for name in after]]
    return acting + centering / (1 - centering) * acting.mean(axis=1, keepdims=True)


def inherited_weights(start: Ensemble, recipe: Recipe, fold: int) -> dict[str, np.ndarray]:
    """The head carries over whole or not at all: to the same classes, through layers of the same shapes."""
    arrays, old = dict(start.folds[fold].arrays), start.recipe
    shapes = [
        it.head.model_dump(exclude={"dropout", "branch_dropout", "expert_weights"}) for it in (old, recipe)
    ]
    if [it.names for it in old.targets] == [it.names for it in recipe.targets] and shapes[0] == shapes[1]:
        before = _first_layers(old)
        for expert, after in _first_layers(recipe).items():
            name = f"{layer_name(expert, 0)}.kernel"
            arrays[name] = _rewired(arrays[name], before[expert], after, old.head.centering)
        return arrays
    encoders = tuple(
        f"{bag.name}.{part}"
        for bag in recipe.bags
        for part in ["bias", *(f"{feature.name}." for feature in bag.features if not feature.linear)]
    )
    return {name: array for name, array in arrays.items() if name.startswith(encoders)}
