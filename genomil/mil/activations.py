"""The paper's adaptive activations. None takes an exponent of its input, so large sums are safe."""

import math

from genomil.core.arrays import Tensor, namespace

# Starting curvatures: ARU(0) = softplus(0), and ASU has the sigmoid's slope at 0.
ARU_ALPHA = 2 * math.log(2 * math.log(2))
ASU_ALPHA = math.log(4)


def asr(x: Tensor, alpha: Tensor) -> Tensor:
    """Adaptive square root: a smooth absolute value."""
    ops = namespace(x)
    return ops.sqrt(ops.exp(alpha) + x * x)


def aru(x: Tensor, alpha: Tensor) -> Tensor:
    """Adaptive rectifying unit: tends to ReLU as `alpha` falls."""
    return 0.5 * (x + asr(x, alpha))


def asu(x: Tensor, lower: Tensor, upper: Tensor) -> Tensor:
    """Adaptive sigmoid unit: from 0 to 1, with its own curvature at each end."""
    below = asr(x, lower)
    return (x + below) / (below + asr(x, upper))
