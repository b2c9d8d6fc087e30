"""Dropout from a seed of its own.

Keras would take one from Python's global generator, which a Dask worker's other threads use too.
"""

from random import Random

from genomil.core.backend import keras


def seeded_dropout(rate: float, seed: int) -> keras.layers.Dropout:
    return keras.layers.Dropout(rate, seed=Random(seed).randint(1, 10**9) if rate else None)
