"""Logistic regression, the random forest and the neural net."""

import warnings
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from genomil.training.baselines.recipe import Candidate, Forest, Logistic, Net

BATCH = 256


def _net(
    settings: Net, matrix: Any, labels: np.ndarray, cases: np.ndarray, weights: np.ndarray, seed: int
) -> Any:
    """Each epoch shows one view of each case, as ATGC's training does."""
    rng = np.random.default_rng(seed)
    _, firsts, views = np.unique(cases, return_index=True, return_counts=True)
    net = MLPClassifier(
        settings.hidden,
        alpha=settings.l2,
        batch_size=min(BATCH, len(firsts)),
        learning_rate_init=settings.learning_rate,
        random_state=seed,
    )
    for _ in range(settings.epochs):
        rows = rng.permutation(firsts + rng.integers(views))
        net.partial_fit(matrix[rows], labels[rows], sample_weight=weights[rows], classes=np.unique(labels))
    return net


def fit(
    settings: Candidate, matrix: Any, labels: np.ndarray, *, cases: np.ndarray, weights: np.ndarray, seed: int
) -> Any:
    """A fitted classifier. Each row is a view of one of the `cases`, which are in order."""
    shared = weights / np.bincount(cases)[cases]
    match settings:
        case Logistic():
            with warnings.catch_warnings():
                # The recipe sets the number of iterations on purpose.
                warnings.simplefilter("ignore", ConvergenceWarning)
                model = LogisticRegression(C=settings.c, max_iter=settings.iterations)
                return model.fit(matrix, labels, sample_weight=shared)
        case Forest():
            forest = RandomForestClassifier(
                settings.trees,
                min_samples_split=settings.min_split,
                max_samples=len(set(cases)),
                random_state=seed,
            )
            return forest.fit(matrix, labels, sample_weight=shared)
        case Net():
            return _net(settings, matrix, labels, cases, weights, seed)


def logits(model: Any, matrix: Any, classes: int) -> np.ndarray:
    """`[rows, classes]`. A class that training lacked, or no tree voted for, stays possible."""
    probabilities = np.zeros((matrix.shape[0], classes))
    probabilities[:, model.classes_] = model.predict_proba(matrix)
    return np.log(probabilities + (1e-3 if isinstance(model, RandomForestClassifier) else 1e-9))
