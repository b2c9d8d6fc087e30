"""Is a tumor typical? Its burden and spectrum against each class, and its place among the training tumors."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from genomil.explain.atlas import SPECTRA, coordinates, unit_length
from genomil.explain.burden import burden
from genomil.folders import MANIFEST, digest, locate
from genomil.genome.tumor_types import NAMES
from genomil.scoring.explanation import Explanation

NEIGHBORS = 20
_AT_ONCE = 1000
_BOX = {"p5": 5, "p25": 25, "median": 50, "p75": 75, "p95": 95}


def _percentile(steps: np.ndarray, value: float) -> float:
    """The share of a class's tumors below `value`, with ties counted half."""
    return 50 * float(np.mean(steps < value) + np.mean(steps <= value))


def reference_burdens(screening: pd.Series, types: list[str]) -> pd.DataFrame:
    """As `Atlas.burden`, but per megabase, against the reference tumors of these types on the same assay."""
    rows = [
        {"label": code, **{name: found.quantiles[at] for name, at in _BOX.items()}}
        | {"percentile": found.percentile, "tumor": round(found.tmb, 1)}
        for code in types
        if (found := burden(screening, code)) and found.quantiles
    ]
    return pd.DataFrame(rows, columns=["label", *_BOX, "percentile", "tumor"]).sort_values("median")


@dataclass(frozen=True)
class Atlas:
    """A model's training tumors, in aggregate."""

    classes: list[str]
    percentiles: dict[str, dict[str, np.ndarray]]
    """By measure and class: the 101 percentiles."""
    spectra: pd.DataFrame
    points: pd.DataFrame
    """The map: `label`, `x` and `y`. Empty for a model with two classes or few tumors."""
    _coordinates: np.ndarray

    def burden(self, mutations: pd.DataFrame) -> pd.DataFrame:
        """By `label`: the usual burden, this tumor's, and its `percentile`. Silent mutations count on neither
        side, since many files omit them."""
        silent, mutations = "non_silent" in self.percentiles, mutations[mutations["kind"] == "mutation"]
        own = int((mutations["consequence"] != "silent").sum()) if silent else len(mutations)
        rows = [
            {
                "label": label,
                **{name: steps[at] for name, at in _BOX.items()},
                "percentile": _percentile(steps, own),
            }
            for label, steps in self.percentiles["non_silent" if silent else "mutations"].items()
        ]
        return pd.DataFrame(rows).assign(tumor=own).sort_values("median", ignore_index=True)

    def spectrum(self, mutations: pd.DataFrame) -> pd.DataFrame:
        """Shares by `channel`: in the 96 contexts if most substitutions have flanks, else in the 6 changes.

        There is a column for the `tumor`, and one named `type:LABEL` for each class. `mutations` needs the
        columns `substitution` and `sbs96`, as `Explanation.mutations` has them. Empty with no substitutions.
        """
        counts = {
            name: mutations[name].value_counts().reindex(channels, fill_value=0).to_numpy()
            for name, channels in SPECTRA.items()
        }
        flanked = 2 * counts["sbs96"].sum() > counts["substitution"].sum() and "sbs96" in self.percentiles
        name = "sbs96" if flanked else "substitution"
        if not counts[name].any() or name not in self.percentiles:
            return pd.DataFrame()
        means = self.spectra[self.spectra["spectrum"] == name].pivot(
            index="channel", columns="label", values="share"
        )
        table = (
            means.loc[SPECTRA[name]]
            .add_prefix("type:")
            .rename_axis(index="channel", columns=None)
            .reset_index()
        )
        table.insert(1, "tumor", counts[name] / counts[name].sum())
        return table

    def likeness(self, spectrum: pd.DataFrame) -> pd.DataFrame:
        """By `label`, most alike first: the `cosine` of a `spectrum` and the class's mean, the `usual` one of
        the class's own tumors, and the `percentile` among those."""
        means = spectrum.drop(columns=["channel", "tumor"])
        ranges = self.percentiles["sbs96" if len(spectrum) == len(SPECTRA["sbs96"]) else "substitution"]
        cosines = unit_length(means.to_numpy().T) @ unit_length(spectrum["tumor"].to_numpy())
        rows = [
            (label, cosine, ranges[label][50], _percentile(ranges[label], cosine))
            for label, cosine in zip(means.columns.str.removeprefix("type:"), cosines, strict=True)
        ]
        table = pd.DataFrame(rows, columns=["label", "cosine", "usual", "percentile"])
        return table.sort_values("cosine", ascending=False, ignore_index=True)

    def _nearest(self, probabilities: np.ndarray) -> np.ndarray:
        """`[tumors, NEIGHBORS]` points, nearest first."""
        found = []
        for part in np.split(coordinates(probabilities), range(_AT_ONCE, len(probabilities), _AT_ONCE)):
            far = -part @ self._coordinates.T
            near = np.argpartition(far, NEIGHBORS, axis=1)[:, :NEIGHBORS]
            found.append(np.take_along_axis(near, np.take_along_axis(far, near, 1).argsort(axis=1), 1))
        return np.concatenate(found)

    def place(self, probabilities: np.ndarray) -> pd.DataFrame:
        """From `[tumors, classes]`: `x`, `y`, the commonest class among the `neighbors`, and its `share`."""
        near = self._nearest(probabilities)
        codes, labels = pd.factorize(self.points["label"])
        votes = np.eye(len(labels), dtype=np.float32)[codes[near]].sum(axis=1)
        # The neighbors can lie in two islands. Their middle would be at sea: stay by the most central one.
        spots = self.points[["x", "y"]].to_numpy()[near[:, :7]]
        apart = np.linalg.norm(spots[:, :, None] - spots[:, None], axis=3)
        closest = apart[np.arange(len(near)), apart.sum(axis=2).argmin(axis=1)].argsort(axis=1)[:, :3]
        x, y = np.take_along_axis(spots, closest[:, :, None], 1).mean(axis=1).T
        return pd.DataFrame(
            {
                "x": x,
                "y": y,
                "neighbors": labels[votes.argmax(axis=1)],
                "share": votes.max(axis=1) / NEIGHBORS,
            }
        )

    def neighbors(self, probabilities: np.ndarray) -> pd.DataFrame:
        """From one tumor's `[classes]`: the `label` and number of `tumors` among its nearest on the map."""
        near = self._nearest(np.asarray(probabilities)[None])[0]
        return self.points["label"].iloc[near].value_counts().rename("tumors").reset_index()


@lru_cache(maxsize=6)
def _open(folder: Path, version: str) -> Atlas | None:
    paths = {name: folder / "results" / f"{name}.parquet" for name in ("percentiles", "spectra", "map")}
    if not paths["percentiles"].exists():
        return None
    tables = {
        name: pd.read_parquet(path) if path.exists() else pd.DataFrame() for name, path in paths.items()
    }
    percentiles: dict[str, dict[str, np.ndarray]] = {}
    for (measure, label), values in tables["percentiles"].groupby(["measure", "label"])["value"]:
        percentiles.setdefault(measure, {})[label] = values.to_numpy()
    predictions = pd.read_parquet(folder / "predictions.parquet")
    columns = [name for name in predictions if name.startswith("p_")]
    points = tables["map"].reindex(columns=["row", "x", "y"]).join(predictions[["label", *columns]], on="row")
    points = points.dropna(subset="label").reset_index(drop=True)
    points = points if len(points) > NEIGHBORS else points[:0]
    classes = [name.removeprefix("p_") for name in columns]
    places = coordinates(points[columns].to_numpy())
    return Atlas(classes, percentiles, tables["spectra"], points[["label", "x", "y"]], places)


def load_atlas(model: str | Path) -> Atlas | None:
    """That of a model's folder or shipped name. None for a model that predicts a number."""
    folder = locate(model).resolve()
    return _open(folder, digest(folder / MANIFEST))


def burdens(explanation: Explanation, atlas: Atlas | None, classes: list[str]) -> tuple[pd.DataFrame, str]:
    """Each class's range, and its unit. A user's own classes have only their training tumors' counts."""
    if set(classes) <= set(NAMES):
        return reference_burdens(explanation.screening, classes), "Mutations per megabase"
    if atlas is None or explanation.screening["assay"] == "panel":
        return pd.DataFrame(), ""
    table = atlas.burden(explanation.mutations)
    return table[table["label"].isin(classes)], "Mutations that change a protein"
