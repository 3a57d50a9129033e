"""Sources of a network's parameters, by PyTorch's names for them."""

import math
import zlib
from collections.abc import Callable

import numpy as np

Weights = Callable[[str, tuple[int, ...]], np.ndarray]


def seeded_weights(name: str, shape: tuple[int, ...]) -> np.ndarray:
    """Random parameters, scaled so that an image neither fades nor overflows FP16 on its way through a network."""
    random = np.random.default_rng(zlib.crc32(name.encode()))
    if len(shape) > 1:
        values = random.normal(0, math.sqrt(2 / math.prod(shape[1:])), shape)
    elif name.endswith("bn3.weight"):
        # This ends a bottleneck. At full scale, each one would double a deep ResNet's variance.
        values = random.uniform(0.2, 0.4, shape)
    elif name.endswith((".weight", ".running_var")):
        values = random.uniform(0.8, 1.2, shape)
    else:
        values = random.normal(0, 0.05, shape)
    return values.astype(np.float32)
