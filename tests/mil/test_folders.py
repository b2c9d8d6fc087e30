"""tests/mil/formats holds models of simulated tumors. Every later release must open them unchanged."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import genomil
from genomil import InputError
from genomil.core.recipes import load_recipe
from genomil.folders import seal
from genomil.mil.recipe import Recipe

FORMAT_1 = Path(__file__).parent / "formats" / "1"


def score(model):
    return genomil.predict(FORMAT_1 / "tumors.maf", model=model, panel=False, age=60, sex="male")


@pytest.mark.backend
def test_format_1_still_gives_the_same_answers():
    expected = pd.read_csv(FORMAT_1 / "expected.tsv", sep="\t")
    pd.testing.assert_frame_equal(
        score(FORMAT_1 / "model")[expected.columns], expected, rtol=1e-3, check_dtype=False
    )


def test_format_2_still_gives_the_same_answers():
    folder = FORMAT_1.with_name("2")
    expected = pd.read_csv(folder / "expected.tsv", sep="\t")
    files = [folder / name for name in ("tumors.maf", "fusions.tsv", "tumors.seg")]
    scored = genomil.predict(files, model=folder / "model", age=60)
    pd.testing.assert_frame_equal(scored[expected.columns], expected, rtol=1e-3, check_dtype=False)


def test_a_recipe_may_have_a_byte_order_mark_and_windows_line_ends(tmp_path):
    original = FORMAT_1 / "model/recipe.toml"
    (tmp_path / "saved.toml").write_text(original.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert Recipe(**load_recipe(tmp_path / "saved.toml")) == Recipe(**load_recipe(original))


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def resealed(change):
    def damage(model):
        change(model)
        seal(model, kind="mil", title="Changed")

    return damage


def newer(model):
    (model / "model.json").write_text(json.dumps({"format": 3}))


def pickled_array(model):
    np.savez(model / "fold0/weights.npz", units=np.array([Touch(model / "ran")], object))


def wrong_shape(model):
    with np.load(model / "fold0/weights.npz") as arrays:
        changed = dict(arrays) | {"all.gate": np.zeros((2, 2))}
    np.savez(model / "fold0/weights.npz", **changed)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (newer, "format 3: upgrade"),
        (lambda model: (model / "model.json").write_text("{"), "cannot be read"),
        (lambda model: (model / "fold1/weights.npz").unlink(), "fold1/weights.npz is missing"),
        (
            lambda model: (model / "fold1/weights.npz").write_bytes(b"PK"),
            "fold1/weights.npz is missing, changed",
        ),
        (resealed(pickled_array), "does not hold plain arrays"),
        (
            resealed(lambda model: (model / "a.pkl").write_bytes(pickle.dumps(Touch(model / "ran")))),
            "not a plain data",
        ),
        (resealed(lambda model: (model / "calibration.json").write_text("[]")), "is damaged"),
        (resealed(wrong_shape), "'all.gate' does not fit"),
    ],
)
def test_a_bad_folder_is_refused_and_runs_nothing(tmp_path, damage, message):
    model = shutil.copytree(FORMAT_1 / "model", tmp_path / "model")
    damage(model)
    with pytest.raises(InputError, match=message):
        score(model)
    assert not (model / "ran").exists()


def test_a_recipes_invisible_fault_is_shown(tmp_path):
    (tmp_path / "r.toml").write_text('seed = 1\ntitle =\xa0"a"\n', encoding="utf-8")
    with pytest.raises(InputError, match=r"line 2.*title =\\xa0"):
        load_recipe(tmp_path / "r.toml")
