"""The rival of benchmarks/accuracy.py: logistic regression on what the network reads, on its folds."""

import warnings

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from genomil.mil.features.encoding import Encoding
from genomil.mil.features.tumors import Tumors
from genomil.mil.model import Model

STRENGTHS = 0.1, 0.3, 1.0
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


def fitted(matrix: csr_array, labels: np.ndarray, strength: float) -> LogisticRegression:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return LogisticRegression(C=strength, max_iter=100).fit(matrix, labels)


def best_strength(matrix: csr_array, labels: np.ndarray, folds: np.ndarray) -> float:
    """On the inner split on which the network's design was chosen."""
    inner, held = np.flatnonzero(folds >= 2), np.flatnonzero(folds == 1)
    return max(
        STRENGTHS, key=lambda it: fitted(matrix[inner], labels[inner], it).score(matrix[held], labels[held])
    )


def out_of_fold(model: Model, tumors: Tumors, labels: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """`[tumors, classes]`, from a model for these tumors alone. A label of -1 trains nothing."""
    found, known = np.zeros((len(tumors), len(model.recipe.targets[0].classes))), labels >= 0
    for number, fold in enumerate(model.folds):
        matrix = counts(fold.encoding, tumors)
        if not number:
            strength = best_strength(matrix, labels, np.where(known, folds, -1))
        training, held = np.flatnonzero(known & (folds != number)), np.flatnonzero(folds == number)
        rival = fitted(matrix[training], labels[training], strength)
        found[np.ix_(held, rival.classes_)] = rival.predict_proba(matrix[held])
    return found
