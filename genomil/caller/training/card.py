"""What a caller's folder says of it: out-of-fold predictions, their scores, and the model card."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from genomil.caller import prior, truth
from genomil.caller.recipe import Architecture, CallerRecipe
from genomil.caller.training.dataset import LabelledCandidates
from genomil.evaluation.card import Block, write_card
from genomil.folders import save_arrays

LABELS = "not somatic", "somatic"


def mean_attention(attention: np.ndarray, label: str) -> pd.DataFrame:
    """The candidate's own row of (candidates, layers, heads, L, L), averaged, as a long table."""
    _, _, heads, _, length = attention.shape
    mean = attention[:, :, :, length // 2].mean(axis=0)
    layer, head, site = np.indices(mean.shape).reshape(3, -1)
    place = {"layer": layer + 1, "head": head + 1, "offset": site - length // 2}
    return pd.DataFrame(
        {"flank": length // 2, "heads": heads, "label": label, **place, "attention": mean.ravel()}
    )


def _scores(sites: pd.DataFrame) -> dict[str, float]:
    from sklearn.metrics import average_precision_score

    somatic, weight, called = sites["somatic"], sites["weight"], sites["logit"] > 0
    scores = truth.scores(int((somatic & called).sum()), round(weight[called].sum()), int(somatic.sum()))
    scores["average precision"] = average_precision_score(somatic, sites["logit"], sample_weight=weight)
    return {name: round(value, 4) for name, value in scores.items()}


def write(
    folder: Path,
    recipe: CallerRecipe,
    found: LabelledCandidates,
    sites: pd.DataFrame,
    swept: dict[Architecture, np.ndarray],
) -> None:
    """`sites` has each one's `fold` and out-of-fold `logit`; `swept`, other networks' logits for fold 0."""
    somatic, stratum = sites["somatic"].to_numpy(), prior.strata(sites)
    chance = expit(sites["logit"].to_numpy()).round(3).astype(np.float32)
    predictions = {"fold": sites["fold"].to_numpy(), "label": np.take(LABELS, somatic.astype(int))}
    pd.DataFrame(
        {
            "sample": np.arange(len(sites)).astype(str),
            **predictions,
            "p_somatic": chance,
            "p_not somatic": 1 - chance,
        }
    ).to_parquet(
        folder / "predictions.parquet",
        compression="zstd",
        use_dictionary=[*predictions, "p_somatic", "p_not somatic"],
    )
    hardest = np.argsort(sites["logit"].abs().to_numpy())[: 1 + len(sites) // 20]
    borderline = found.features.take(hardest).narrow(recipe.network.flank)._asdict()
    typical = {
        name: values.mean(0, np.float64, keepdims=True).astype(np.float16)
        for name, values in borderline.items()
    }
    if recipe.keep_weights:
        save_arrays(folder / "results" / "typical.npz", typical)

    groups = {"All": sites} | {name: sites[stratum == index] for index, name in enumerate(prior.STRATA)}
    scores = {name: _scores(group) for name, group in groups.items() if group["somatic"].any()}
    first = sites[sites["fold"] == 0]
    sweep = [
        {"flank": it.flank, "heads": it.heads, **_scores(first.assign(logit=logits))}
        for it, logits in swept.items()
    ]
    rates = (np.bincount(stratum[somatic], minlength=len(prior.STRATA)) + 1) / max(found.megabases, 1e-4)
    metrics = {
        "candidates": len(sites),
        "somatic_candidates": int(somatic.sum()),
        "mutations": found.mutations,
        "megabases": round(found.megabases, 2),
        "mutations_per_megabase": {
            name: float(f"{rate:.4g}") for name, rate in zip(prior.STRATA, rates, strict=True)
        },
        "out_of_fold": scores,
        "sweep": sweep,
    }
    network, training = recipe.network, recipe.training
    about = (
        "Gives each candidate site in a tumor and its normal the probability of being a somatic mutation. "
        f"A Transformer after TransSSVs: {2 * network.flank + 1} positions with the {network.features} "
        f"features, width {network.preparation[-1]}, {network.layers} layers of {network.heads} heads, "
        "focal loss."
    )
    simulated = sum(len(simulation.depths) for simulation in recipe.simulations)
    sections: dict[str, list[Block]] = {
        "Training": [
            f"{len(recipe.pairs)} real and {simulated} simulated pairs, {found.megabases:.1f} Mb in all. Of "
            f"their {found.mutations:,} true mutations, {somatic.sum():,} pass the candidate rules, along "
            f"with {(~somatic).sum():,} other sites.",
            f"It starts from the model {Path(training.start_from).name}." if training.start_from else "",
            *recipe.notes.strip().split("\n\n"),
        ],
        "Out of fold": [
            f"The {training.folds} folds are made of stretches of {training.region:,} bases. The figures "
            "count candidates only, at the mutation rate of training, by the allele fraction seen.",
            pd.DataFrame([{"candidates": name, **row} for name, row in scores.items()]),
        ],
    }
    if sweep:
        sections["Flank width and head count"] = [
            f"Each was trained once, for at most {recipe.sweep.epochs} epochs, and tested on the first fold.",
            pd.DataFrame(sweep),
        ]
    write_card(folder, recipe.title, about, sections, metrics)
