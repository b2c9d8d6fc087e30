"""One model's answer for one tumor, with its evidence. Plain tables: a page needs no model to show them."""

from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from genomil.core.notes import Note, percent
from genomil.genome.tumor_types import full_name
from genomil.mil.attribution import is_additive
from genomil.mil.calibration import Band
from genomil.scoring.calls import Calls

_RANKING = {"name": str, "probability": float, "before": float, "low": float, "high": float}
_RANKING |= {"ruled_out": bool, "differential": bool}
_GROUPS = ["group", "probability", "classes"]


@dataclass(frozen=True, repr=False)
class Verdict:
    """Evidence is in calibrated logits less their mean over the classes: `evidence.sum() + others.sum()`
    is `logits`. Frames of alterations share the index of `Explanation.mutations`, with a column per class.
    """

    model: str
    version: str
    kind: str
    """ "classes", "binary" or "number". A number has one "class", its target, whose logit is its value."""
    fold: int | None
    """The fold that left this patient out and alone scored them; None for a new tumor."""
    withheld: list[Note]
    """Why the call is not confident whatever its probability, or why there is none. The cause is first."""
    additive: bool
    """False where the pooling is not a sum, and evidence is the change on leaving each alteration out."""
    ranking: pd.DataFrame
    """By class, likeliest first: name, probability, that `before` ruling out, `low` and `high` across the
    folds, ruled_out, differential."""
    groups: pd.DataFrame
    """Families of related types summed, likeliest first: group, probability, classes."""
    fold_evidence: np.ndarray
    """`[folds that scored, alterations, classes]`. Of a very large tumor, only their mean."""
    attention: pd.DataFrame
    """From 0 to 1: the mean over folds and bags. NaN for an alteration that this model does not read."""
    logits: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))
    others: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Rows for the baseline and for each sample-level input."""
    call: str | None = None
    confident: bool = False
    threshold: float = 2
    """The probability from which this call is confident, for this kind of file. Above 1, it never is."""
    family: str | None = None
    """One of `groups`, where that is the confident call and the type is not."""
    record: Band | None = None
    """How often such calls, from this kind of file, were right out of fold."""
    record_of: str = ""
    """The type whose own calls `record` counts. Empty where it counts all types', or all families'."""

    @property
    def assessed(self) -> bool:
        """If not, there is no call, and the tables are empty."""
        return self.call is not None

    @cached_property
    def evidence(self) -> pd.DataFrame:
        return pd.DataFrame(self.fold_evidence.mean(axis=0), self.attention.index, self.logits.index)

    def headline(self) -> str:
        if self.call is None:
            return "not assessed"
        if self.kind == "number":
            return f"{self.call} {self.logits.iloc[0]:.3g}"
        lead = f"{full_name(self.call)}, {percent(self.ranking['probability'].iloc[0])}"
        if self.family:
            return f"confidently {self.family}; the likeliest is {lead}"
        return f"{lead}, confident" if self.confident else f"no confident call; the likeliest is {lead}"

    def __repr__(self) -> str:
        return f"Verdict({self.model}: {self.headline()})"

    def _repr_html_(self) -> str:
        html = f"<p><b>{escape(self.model)}</b>: {escape(self.headline())}</p>"
        html += "".join(f"<p>{escape(note)}</p>" for note in self.withheld)
        listed = self.ranking.loc[self.ranking["differential"], ["name", "probability"]]
        return html + listed.to_html(float_format=percent) if len(listed) > 1 else html


def _ranking(calls: Calls, tumor: int) -> pd.DataFrame:
    by_fold = calls.fold_probabilities(slice(tumor, tumor + 1))[:, 0]
    columns = [
        np.array([full_name(name) for name in calls.names]),
        calls.probabilities[tumor],
        calls.before[tumor],
        np.nanmin(by_fold, axis=0),
        np.nanmax(by_fold, axis=0),
        np.broadcast_to(calls.ruled_out, calls.logits.shape)[tumor],
        calls.differential[tumor],
    ]
    order = np.argsort(-calls.probabilities[tumor], kind="stable")
    ordered = {name: column[order] for name, column in zip(_RANKING, columns, strict=True)}
    return pd.DataFrame(ordered, np.array(calls.names)[order])


def _groups(calls: Calls, tumor: int) -> pd.DataFrame:
    probability = dict(zip(calls.names, calls.probabilities[tumor], strict=True))
    rows = [(name, sum(probability[code] for code in codes), codes) for name, codes in calls.families.items()]
    return pd.DataFrame(sorted(rows, key=lambda row: -row[1]), columns=_GROUPS)


def _record(calls: Calls, tumor: int) -> tuple[Band | None, str]:
    if calls.target.kind == "number":
        return None, ""
    profile, call = calls.situation(calls.inputs[tumor]), calls.names[calls.best[tumor]]
    if calls.family[tumor]:
        return profile.family_record, ""
    # Ruling out raises the probability, but has no record.
    probability = calls.before[tumor, calls.best[tumor]]
    own = profile.track_record(call, probability)
    return (own, call) if own else (profile.band(probability), "")


def _evidence(calls: Calls, tumor: int, index: pd.Index) -> tuple[np.ndarray, pd.DataFrame, pd.DataFrame]:
    """A verdict's `fold_evidence`, `attention` and `others`."""
    found, names, fold = calls.attribution, pd.Index(calls.names), calls.folds[tumor]
    toward = calls.centering / calls.temperature[tumor]
    places = calls.used.get_indexer(index)
    read = places >= 0
    shares = found.evidence[fold : fold + 1] if fold >= 0 and len(found.evidence) > 1 else found.evidence
    by_fold = np.zeros((len(shares), len(index), len(names)), np.float32)
    by_fold[:, read] = shares[:, places[read]] @ (len(shares) * toward).astype(np.float32)
    attention = np.full((len(index), len(names)), np.nan, np.float32)
    attention[read] = found.attention[places[read]] @ calls.heads
    others: dict[str, np.ndarray] = {}
    inputs = ["baseline", *calls.model.recipe.covariate_names]
    for name, part in zip(inputs, found.others[tumor] @ toward, strict=True):
        if part.any() or name == "baseline":
            others[name] = others.get(name, 0) + part
    rest = pd.DataFrame(np.array(list(others.values())), list(others), names)
    return by_fold, pd.DataFrame(attention, index, names, copy=False), rest


def verdict(calls: Calls, tumor: int, index: pd.Index, withheld: list[Note]) -> Verdict:
    """For the tumor of this number. `index` holds its alterations that the model read, and perhaps more."""
    model, fold = calls.model, int(calls.folds[tumor])
    about: dict[str, Any] = {
        "model": model.manifest.title,
        "version": model.manifest.version,
        "kind": calls.target.kind,
        "fold": fold if fold >= 0 else None,
        "withheld": withheld,
        "additive": is_additive(model.runner),
    }
    if not calls.assessed[tumor]:
        return Verdict(
            **about,
            ranking=pd.DataFrame({name: np.array([], kind) for name, kind in _RANKING.items()}),
            groups=pd.DataFrame(columns=_GROUPS),
            fold_evidence=np.zeros((1, len(index), 0), np.float32),
            attention=pd.DataFrame(index=index),
        )
    fold_evidence, attention, others = _evidence(calls, tumor, index)
    record, record_of = _record(calls, tumor)
    return Verdict(
        **about,
        ranking=_ranking(calls, tumor),
        groups=_groups(calls, tumor),
        fold_evidence=fold_evidence,
        attention=attention,
        logits=pd.Series(calls.logits[tumor], others.columns),
        others=others,
        call=calls.names[calls.best[tumor]],
        confident=bool(calls.confident[tumor]),
        threshold=float(calls.threshold[tumor]),
        family=calls.family[tumor],
        record=record,
        record_of=record_of,
    )
