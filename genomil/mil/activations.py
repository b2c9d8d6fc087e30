"""The paper's adaptive activations. None takes an exponent of its input, so large sums are safe."""

import math
from typing import Any

from genomil.core.backend import keras, ops

Tensor = Any

# Starting curvatures: ARU(0) = softplus(0), and ASU has the sigmoid's slope at 0.
ARU_ALPHA = 2 * math.log(2 * math.log(2))
ASU_ALPHA = math.log(4)


def asr(x: Tensor, alpha: Tensor) -> Tensor:
    """Adaptive square root: a smooth absolute value."""
    return ops.sqrt(ops.exp(alpha) + x * x)


def aru(x: Tensor, alpha: Tensor) -> Tensor:
    """Adaptive rectifying unit: tends to ReLU as `alpha` falls."""
    return 0.5 * (x + asr(x, alpha))


def asu(x: Tensor, lower: Tensor, upper: Tensor) -> Tensor:
    """Adaptive sigmoid unit: from 0 to 1, with its own curvature at each end."""
    below = asr(x, lower)
    return (x + below) / (below + asr(x, upper))


class ARU(keras.layers.Layer):
    """`aru` with a learned curvature for each of `units`."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.alpha = self.add_weight((units,), keras.initializers.Constant(ARU_ALPHA), name="alpha")

    def call(self, x: Tensor) -> Tensor:
        return aru(x, self.alpha)


class ASU(keras.layers.Layer):
    """`asu` with learned curvatures for each of `units`."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.lower = self.add_weight((units,), keras.initializers.Constant(ASU_ALPHA), name="lower")
        self.upper = self.add_weight((units,), keras.initializers.Constant(ASU_ALPHA), name="upper")

    def call(self, x: Tensor) -> Tensor:
        return asu(x, self.lower, self.upper)
