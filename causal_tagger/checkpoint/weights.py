"""Weights at rest, with large tables in int8."""

import numpy as np

from causal_tagger.arrays import Arrays, quantise

_WORD_TABLES = ("tuned", "fixed")
_SCALES = ":scales"


def pack(weights: Arrays) -> Arrays:
    """Word tables in int8 and other weights in float16: a quarter and a half of the size."""
    packed: Arrays = {}
    for name, values in weights.items():
        if name.rsplit(".", 1)[-1] in _WORD_TABLES:
            packed[name], packed[name + _SCALES] = quantise(values)
        else:
            packed[name] = values.astype(np.float16) if values.dtype == np.float32 else values
    return packed


def unpack(packed: Arrays) -> Arrays:
    weights: Arrays = {}
    for name, values in packed.items():
        if name + _SCALES in packed:
            weights[name] = values * packed[name + _SCALES]
        elif not name.endswith(_SCALES):
            weights[name] = values.astype(np.float32) if values.dtype == np.float16 else values
    return weights
