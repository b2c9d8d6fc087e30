"""A network's random parts, from seeds of its own.

Keras would take them from Python's global generator, which a Dask worker's other threads use too.
"""

from random import Random

from genomil.core.backend import keras


class Seeder:
    def __init__(self, seed: int) -> None:
        self._random = Random(seed)

    def _seed(self) -> int:
        return self._random.randint(1, 10**9)

    def normal(self, spread: float) -> keras.Initializer:
        return keras.initializers.RandomNormal(stddev=spread, seed=self._seed())

    def uniform(self, low: float, high: float) -> keras.Initializer:
        return keras.initializers.RandomUniform(low, high, seed=self._seed())

    def glorot(self) -> keras.Initializer:
        return keras.initializers.GlorotUniform(seed=self._seed())

    def dropout(self, rate: float, mask: tuple[int | None, ...] | None = None) -> keras.layers.Dropout:
        return keras.layers.Dropout(rate, noise_shape=mask, seed=self._seed() if rate else None)
