"""The rival of benchmarks/accuracy.py: logistic regression on what the network reads, on its folds."""

import warnings

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from genomil.mil.features.encoding import Encoding
from genomil.mil.features.tumors import Tumors
from genomil.mil.recipe import Recipe

STRENGTHS = 0.15, 0.5
SHARES = {"context", "stranded", "change"}
"""In an exome these count as shares, which is what tells its processes apart."""


def counts(encoding: Encoding, tumors: Tumors) -> csr_array:
    """A column for each category of each of the network's features, and for each sample-level input."""
    samples = encoding.encode(tumors)
    parts = [csr_array(samples.covariates)]
    for bag, own, sizes in zip(encoding.recipe.bags, samples.bags, encoding.sizes, strict=True):
        rows, owners = own.members()
        total = np.bincount(owners, own.counts[rows], len(own))[:, None]
        parts.append(csr_array(np.log1p(total)))
        for feature, codes, size in zip(bag.features, own.inputs, sizes, strict=True):
            found = csr_array((own.counts[rows], (owners, codes[rows])), shape=(len(own), size))[:, 1:]
            if bag.of_mutations and not bag.panel and SHARES.issuperset(feature.columns):
                parts.append(6 * (found / np.maximum(total, 1)).sqrt())
            elif "sbs96" not in feature.columns:
                parts.append(
                    found.log1p() * (1 + total / 50) ** -0.5 * (0.5 if bag.instances == "exome" else 1)
                )
    return hstack(parts, format="csr", dtype=np.float32)


def probabilities(
    training: csr_array, labels: np.ndarray, tested: csr_array, strength: float, classes: int
) -> np.ndarray:
    """`[tested, classes]`"""
    used = np.flatnonzero(np.bincount(training.indices, minlength=training.shape[1]) >= 3)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        rival = LogisticRegression(C=strength, max_iter=100).fit(training[:, used], labels)
    found = np.zeros((tested.shape[0], classes))
    found[:, rival.classes_] = rival.predict_proba(tested[:, used])
    return found


def out_of_fold(recipe: Recipe, tumors: Tumors, labels: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """`[tumors, classes]`, from a model for these tumors alone. A label of -1 trains nothing.

    Its penalty is chosen on the inner split on which the network's design was.
    """
    classes, known = len(recipe.targets[0].classes), labels >= 0
    found = np.zeros((len(tumors), classes))
    recipe = recipe.model_copy(
        update={"covariates": [it for it in recipe.covariates if it.column in tumors.covariates]}
    )
    for fold in range(folds.max() + 1):
        training, held = np.flatnonzero(known & (folds != fold)), np.flatnonzero(folds == fold)
        matrix = counts(Encoding.fit(recipe, tumors.select(training), training, labels[training]), tumors)
        if not fold:
            inner, aside = np.flatnonzero(known & (folds >= 2)), np.flatnonzero(known & (folds == 1))
            tried = [
                probabilities(matrix[inner], labels[inner], matrix[aside], it, classes) for it in STRENGTHS
            ]
            strength = STRENGTHS[np.argmax([(it.argmax(axis=1) == labels[aside]).mean() for it in tried])]
        found[held] = probabilities(matrix[training], labels[training], matrix[held], strength, classes)
    return found
