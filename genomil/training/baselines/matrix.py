"""Tumors as rows of counts."""

import numpy as np
from scipy.sparse import csr_array, hstack

from genomil.core.errors import InputError
from genomil.mil.features.encoding import Encoding
from genomil.training.baselines.recipe import Baseline, Counted
from genomil.training.study import Study

USUAL_BURDEN = 50


def _counts(recipe: Baseline, feature: Counted, study: Study, training: np.ndarray) -> csr_array:
    """`[views, categories]`. Column 0 counts the mutations outside the training views' vocabulary."""
    cases = study.views["case"].to_numpy()[training]
    one_bag = recipe.study.model_copy(update={"bags": [feature.bag]})
    patients = study.cases["patient"].factorize()[0][cases]
    encoding = Encoding.fit(
        one_bag, study.tumors.select(training), patients, study.labels[cases, 0].astype(int)
    )
    if encoding.sizes[0][0] == 1:
        raise InputError(
            f"No category of {'+'.join(feature.columns)} is in {feature.min_patients} training patients."
        )
    bags = encoding.bags(feature.bag, study.tumors.rows(feature.bag))
    rows, owners = bags.members()
    places = owners.astype(np.int32), bags.inputs[0][rows]
    return csr_array((bags.counts[rows], places), shape=(len(bags), encoding.sizes[0][0]))


def _scaled(counts: csr_array, scale: str, training: np.ndarray) -> csr_array:
    burden, known = counts.sum(axis=1)[:, None], counts[:, 1:]
    if scale == "log":
        return known.log1p()
    if scale == "damped":
        return known.log1p() * (1 + burden / USUAL_BURDEN) ** -0.5
    if scale == "standard":
        values = np.log1p(known.toarray())
    else:
        values = np.hstack([np.sqrt(known.toarray() / np.maximum(burden, 1)), np.log1p(burden)])
    # The floor keeps a category that is hardly ever seen from being blown up.
    spread = values[training].std(axis=0)
    return csr_array((values - values[training].mean(axis=0)) / (spread + 0.1 * spread.mean() + 1e-6))


def feature_matrix(recipe: Baseline, study: Study, training: np.ndarray) -> csr_array | np.ndarray:
    """A row for each view of the study. Vocabularies and scales come from the `training` views alone."""
    parts = [
        _scaled(_counts(recipe, feature, study, training), feature.scale, training) * feature.weight
        for feature in recipe.features
    ]
    matrix = hstack(parts, format="csr", dtype=np.float32)
    return matrix.toarray() if 3 * matrix.nnz > np.prod(matrix.shape) else matrix
