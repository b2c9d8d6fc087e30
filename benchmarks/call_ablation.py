"""What each change to TransSSVs is worth: the paper's form, then one change after another.

All learn from the pairs of the recipe `caller-paper`, and are kept in the temporary folder.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import genomil
from benchmarks import call_accuracy
from benchmarks.call_pairs import CACHE
from benchmarks.common import DATA, print_table
from genomil.caller import truth
from genomil.core.paths import ASSETS
from genomil.core.recipes import load_recipe


def recipes() -> Iterator[tuple[str, dict[str, Any]]]:
    recipe = load_recipe(ASSETS / "recipes" / "caller-paper.toml") | {"keep_weights": True}
    training = load_recipe(ASSETS / "recipes" / "caller.toml")["training"] | {"epochs": 15}
    yield "paper", recipe
    yield "narrow", (recipe := recipe | {"network": {"features": "paper"}, "training": training})
    yield "features", (recipe := recipe | {"network": {}})
    yield "rules", recipe | {"rules": {}}


def out_of_fold(folder: Path) -> list[object]:
    """Against every added mutation, candidate or not."""
    metrics = json.loads((folder / "metrics.json").read_text(encoding="utf-8"))
    true, false = (metrics["out_of_fold"]["All"][name] for name in ("true calls", "false calls"))
    scores = truth.scores(true, true + false, metrics["mutations"])
    return [folder.name, metrics["candidates"], true, false, scores["missed"], f"{scores['f1']:.3f}"]


def main() -> None:
    folders = []
    for name, recipe in recipes():
        folders.append(CACHE / "models" / name)
        if not folders[-1].exists():
            genomil.train(recipe, folders[-1], data=DATA, workers=1)
    print_table(["Model", "Candidates", "True", "False", "Missed", "F1"], map(out_of_fold, folders))
    call_accuracy.report([*map(str, folders), "caller"])


if __name__ == "__main__":
    main()
