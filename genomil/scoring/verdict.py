"""One model's answer for one tumor, with its evidence. Plain tables: a page needs no model to show them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genomil.mil.attribution import evidence, is_additive
from genomil.mil.calibration import Band
from genomil.mil.ensemble import UNITS
from genomil.scoring.calls import REASONS, Calls
from genomil.scoring.tumor_types import GROUPS, full_name

TUMORS_AT_ONCE = 128


@dataclass(frozen=True)
class Verdict:
    """Evidence is in calibrated logits less their mean over the classes: `evidence.sum() + others.sum()`
    is `logits`. Frames of mutations share the index of `Explanation.mutations`, and have a column per class.
    """

    model: str
    version: str
    kind: str
    """ "classes", "binary" or "number". A number has one "class", its target, whose logit is its value."""
    fold: int | None
    """The fold that left this patient out and alone scored them; None for a new tumor."""
    call: str
    confident: bool
    threshold: float
    """The probability from which a call is confident, for this kind of file. Above 1, none is."""
    withheld: list[str]
    """Why the call is not confident whatever its probability, in sentences."""
    ranking: pd.DataFrame
    """By class, likeliest first: name, probability, low and high across folds, ruled_out, differential."""
    groups: pd.DataFrame
    """Related types summed, likeliest first: group, probability, classes."""
    record: Band | None
    """How often calls with about this probability, from this kind of file, were right."""
    logits: pd.Series
    fold_evidence: np.ndarray
    """`[folds that scored, mutations, classes]`, of which `evidence` is the mean."""
    others: pd.DataFrame
    """Rows for the baseline and for each sample-level input."""
    attention: pd.DataFrame
    """From 0 to 1: the mean over folds and bags. NaN for a mutation that the model does not read."""
    additive: bool
    """False where the pooling is not a sum, and evidence is the change on leaving each mutation out."""

    @property
    def evidence(self) -> pd.DataFrame:
        return pd.DataFrame(self.fold_evidence.mean(axis=0), self.attention.index, self.logits.index)


def _attention_weights(calls: Calls) -> np.ndarray:
    """`[heads, names]`: each class has its own head, unless the heads are shared."""
    heads = calls.model.recipe.head.attention_heads
    if heads:
        return np.full((heads, len(calls.names)), 1 / heads)
    matrix = calls.directions(slice(1))[0]
    return matrix != 0 if calls.target.width == 1 else matrix > 0


def call_evidence(calls: Calls) -> tuple[np.ndarray, np.ndarray]:
    """Each mutation's evidence for its tumor's call, and its attention, for a whole cohort."""
    model, tumors, best = calls.model, np.arange(len(calls.tumors)), calls.best
    share = np.where(calls.folds < 0, 1 / len(model.folds), 1)
    directions = calls.directions(tumors)[tumors, :, best] * share[:, None]
    heads = _attention_weights(calls).T[best]
    total, attention, seen = np.zeros((3, len(calls.tumors.plain.columns.table)))
    for number, asked, samples in model.encoded(calls.tumors, calls.folds):
        toward = (directions * model.folds[number].arrays[UNITS][1]).astype(np.float32)
        for start in range(0, len(asked), TUMORS_AT_ONCE):
            part = slice(start, start + TUMORS_AT_ONCE)
            for bag in evidence(model.runner, model.weights[number], samples.select(part)).bags:
                owners = asked[part][bag.owners]
                total[bag.rows] += np.einsum("io,io->i", bag.evidence, toward[owners])
                attention[bag.rows] += np.einsum("ih,ih->i", bag.attention, heads[owners])
                seen[bag.rows] += 1
    return total, attention / np.where(seen, seen, np.nan)


def _ranking(calls: Calls) -> pd.DataFrame:
    by_fold = calls.normalized(calls.fold_logits)[:, 0]
    ranking = {
        "name": [full_name(name) for name in calls.names],
        "probability": calls.probabilities[0],
        "low": np.nanmin(by_fold, axis=0),
        "high": np.nanmax(by_fold, axis=0),
        "ruled_out": np.broadcast_to(calls.ruled_out, calls.logits.shape)[0],
        "differential": calls.differential[0],
    }
    return pd.DataFrame(ranking, calls.names).sort_values("probability", ascending=False, kind="stable")


def _groups(ranking: pd.DataFrame) -> pd.DataFrame:
    probability = ranking["probability"].to_dict()
    members = {group: [code for code in codes if code in probability] for group, codes in GROUPS.items()}
    rows = [
        (group, sum(probability[code] for code in codes), codes)
        for group, codes in members.items()
        if len(codes) > 1
    ]
    table = pd.DataFrame(rows, columns=["group", "probability", "classes"])
    return table.sort_values("probability", ascending=False, ignore_index=True)


def _parts(calls: Calls, index: pd.Index) -> tuple[np.ndarray, pd.DataFrame, pd.DataFrame]:
    """A verdict's `fold_evidence`, `others` and `attention`."""
    model, names, directions = calls.model, calls.names, calls.directions(slice(1))[0]
    places, heads = index.get_indexer(calls.tumors.plain.columns.index), _attention_weights(calls)
    by_fold, rest = np.zeros((len(calls.evidence), len(index), len(names)), np.float32), []
    for total, (number, found) in zip(by_fold, calls.evidence.items(), strict=True):
        shift, scale = model.folds[number].arrays[UNITS]
        toward = (directions * scale[:, None]).astype(np.float32)
        rest.append(np.vstack([found.baseline @ toward + shift @ directions, found.covariates[0] @ toward]))
        for bag in found.bags:
            total[places[bag.rows]] += bag.evidence @ toward
    attention, seen = np.zeros((len(index), len(heads)), np.float32), np.zeros((len(index), 1), np.float32)
    # Every fold reads the same rows of a bag.
    for bags in zip(*(found.bags for found in calls.evidence.values()), strict=True):
        attention[places[bags[0].rows]] += sum(bag.attention for bag in bags)
        seen[places[bags[0].rows]] += len(bags)
    mean = attention @ heads.astype(np.float32) / np.where(seen, seen, np.float32("nan"))
    others = pd.DataFrame(np.mean(rest, axis=0), ["baseline", *model.recipe.covariate_names], names)
    others = others.groupby(level=0, sort=False).sum()
    others = others[others.to_numpy().any(axis=1) | (others.index == "baseline")]
    return by_fold, others, pd.DataFrame(mean, index, names)


def verdict(calls: Calls, index: pd.Index) -> Verdict:
    """For `Calls.explained`. `index` holds that of its table's rows, and perhaps more."""
    model, names, ranking, number = calls.model, calls.names, _ranking(calls), calls.target.kind == "number"
    fold_evidence, others, attention = _parts(calls, index)
    # How often the mutations alone were right: ruling out raises the probability, but has no record.
    own = replace(calls, ruled_out=False).probabilities[0, calls.best[0]]
    return Verdict(
        model=model.manifest.title,
        version=model.manifest.version,
        kind=calls.target.kind,
        fold=int(calls.folds[0]) if calls.folds[0] >= 0 else None,
        call=names[calls.best[0]],
        confident=bool(calls.confident[0]) and not number,
        threshold=float(calls.threshold[0]),
        withheld=[words for reason, words in REASONS.items() if calls.withheld[reason].iloc[0]],
        ranking=ranking,
        groups=_groups(ranking),
        record=None if number else calls.situation(calls.screen["situation"].iloc[0]).band(own),
        logits=pd.Series(calls.logits[0], names),
        fold_evidence=fold_evidence,
        others=others,
        attention=attention,
        additive=is_additive(model.runner),
    )
