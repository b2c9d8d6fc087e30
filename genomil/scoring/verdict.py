"""One model's answer for one tumor, with its evidence. Plain tables: a page needs no model to show them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from genomil.explain.evidence import Evidence, evidence, is_additive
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
    evidence: pd.DataFrame
    bag_evidence: dict[str, pd.DataFrame]
    """The part of `evidence` from each bag."""
    fold_evidence: np.ndarray
    """`[folds that scored, mutations, classes]`, of which `evidence` is the mean."""
    others: pd.DataFrame
    """Rows for the baseline and for each sample-level input."""
    attention: pd.DataFrame
    """From 0 to 1: the mean over folds and bags. NaN for a mutation that the model does not read."""
    additive: bool
    """False where the pooling is not a sum, and evidence is the change on leaving each mutation out."""


def _by_fold(
    calls: Calls, tumors: np.ndarray, directions: np.ndarray
) -> Iterator[tuple[np.ndarray, Evidence]]:
    """Each fold's evidence for some of the `tumors` that it may score, with their places among them."""
    model = calls.model
    for number, fold in enumerate(model.folds):
        asked = np.flatnonzero(np.isin(calls.folds[tumors], (number, -1)))
        if not len(asked):
            continue
        shift, scale = fold.arrays[UNITS]
        for places in np.split(asked, range(TUMORS_AT_ONCE, len(asked), TUMORS_AT_ONCE)):
            own = directions[places]
            samples = fold.encoding.encode(calls.tumors.select(tumors[places]))
            found = evidence(model.runner, model.weights[number], samples, own * scale[:, None])
            found.baseline[:] += shift @ own
            yield places, found


def _attention_weights(calls: Calls) -> np.ndarray:
    """`[heads, names]`: each class has its own head, unless the heads are shared."""
    heads = calls.model.recipe.head.attention_heads
    if heads:
        return np.full((heads, len(calls.names)), 1 / heads)
    matrix = calls.directions(slice(1))[0]
    return matrix != 0 if calls.target.width == 1 else matrix > 0


def call_evidence(calls: Calls) -> tuple[np.ndarray, np.ndarray]:
    """Each mutation's evidence for its tumor's call, and its attention, for a whole cohort."""
    tumors, best = np.arange(len(calls.tumors)), calls.best
    directions = calls.directions(tumors)[tumors, :, best, None]
    share = np.where(calls.folds < 0, 1 / len(calls.model.folds), 1)
    heads = _attention_weights(calls).T[best]
    total, attention, seen = np.zeros((3, len(calls.tumors.plain.columns.table)))
    for places, found in _by_fold(calls, tumors, directions):
        for bag in found.bags:
            total[bag.rows] += bag.evidence[:, 0] * share[places][bag.owners]
            attention[bag.rows] += np.einsum("ih,ih->i", bag.attention, heads[places][bag.owners])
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
    members = {group: [code for code in codes if code in ranking.index] for group, codes in GROUPS.items()}
    rows = [
        (group, ranking["probability"][codes].sum(), codes)
        for group, codes in members.items()
        if len(codes) > 1
    ]
    table = pd.DataFrame(rows, columns=["group", "probability", "classes"])
    return table.sort_values("probability", ascending=False, ignore_index=True)


def verdict(calls: Calls, index: pd.Index) -> Verdict:
    """For `calls` of a single tumor. `index` holds that of its table's rows, and perhaps more."""
    model, names, only = calls.model, calls.names, np.zeros(1, int)
    folds = [found for _, found in _by_fold(calls, only, calls.directions(only))]
    places = index.get_indexer(calls.tumors.plain.columns.index)
    parts = np.zeros((len(model.recipe.bags), len(folds), len(index), len(names)), np.float32)
    attention, seen = np.zeros((len(index), len(names))), np.zeros((len(index), 1))
    for number, found in enumerate(folds):
        for which, bag in enumerate(found.bags):
            rows = places[bag.rows]
            parts[which, number, rows] = bag.evidence
            attention[rows] += bag.attention @ _attention_weights(calls)
            seen[rows] += 1
    rows = np.mean([np.vstack([found.baseline, found.covariates[0]]) for found in folds], axis=0)
    others = (
        pd.DataFrame(rows, ["baseline", *model.recipe.covariate_names], names)
        .groupby(level=0, sort=False)
        .sum()
    )
    ranking, fold_evidence, number = _ranking(calls), parts.sum(axis=0), calls.target.kind == "number"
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
        evidence=pd.DataFrame(fold_evidence.mean(axis=0), index, names),
        bag_evidence={
            bag.name: pd.DataFrame(part.mean(axis=0), index, names)
            for bag, part in zip(model.recipe.bags, parts, strict=True)
        },
        fold_evidence=fold_evidence,
        others=others[(others != 0).any(axis=1) | (others.index == "baseline")],
        attention=pd.DataFrame(attention / np.where(seen, seen, np.nan), index, names),
        additive=is_additive(model.runner),
    )
