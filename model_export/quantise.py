"""The arithmetic that lets int8 keep a transformer's accuracy, on any processor and without calibration data.

Two things damage a plainly quantised model.

Outliers: a few channels are far larger than the rest and set the scale for all. Multiplying both a layer's
input and its weights by an orthogonal matrix leaves their product alone and spreads each outlier over its
neighbours. A block-diagonal Hadamard matrix does that for about 1% of the layer's cost.

Saturation: on x86 without VNNI, the u8 x s8 kernel adds the products of two neighbouring input channels in
16 bits. The usual cure is 7-bit weights. Only the sum of each such pair has to fit, however, and scaling for
that keeps about half a bit more.
"""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_LARGEST_BLOCK = 64
# 255 * 128 fits in 16 bits. Rounding two weights adds at most 1 to their sum, which is an integer.
_PAIR_LIMIT = 127.9


def quantise_rows(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Int8 values and a scale for each row of `weight` [out, in], such that no pair of inputs saturates."""
    paired = weight[:, : weight.shape[1] // 2 * 2]
    largest = np.abs(weight).max(axis=1) / 127
    largest_pair = np.abs(paired[:, 0::2] + paired[:, 1::2]).max(axis=1, initial=0) / _PAIR_LIMIT
    scales = np.maximum(np.maximum(largest, largest_pair), 1e-12).astype(np.float32)
    return np.rint(weight / scales[:, None]).astype(np.int8), scales


def rotation(width: int) -> Floats:
    """The orthogonal block that tiles a vector of `width` channels."""
    size = math.gcd(width, _LARGEST_BLOCK)
    matrix = np.ones((1, 1))
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    # Without mixed signs, an offset common to all channels would pile up in the first one.
    signs = np.random.RandomState(0).choice([-1, 1], (size, 1))
    return np.asarray(matrix * signs / math.sqrt(size), np.float32)


def rotate(rows: Floats, block: Floats) -> Floats:
    return (rows.reshape(-1, len(block)) @ block).reshape(rows.shape)


def gate_balance(activated: Floats, gate: Floats, output: Floats) -> Floats:
    """Per channel of a gated MLP, a factor to move from the gate's weights to the output's.

    The norms of the two rows that make a channel predict its size, so no sample text is needed.
    """
    size = np.linalg.norm(activated, axis=1) * np.linalg.norm(gate, axis=1)
    reach = np.linalg.norm(output, axis=0)
    return np.asarray(np.sqrt((size + 1e-8) / (reach + 1e-8)), np.float32)
