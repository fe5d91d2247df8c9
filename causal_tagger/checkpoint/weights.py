"""Weights at rest, with large tables in int8."""

import re

import numpy as np

from causal_tagger.arrays import Arrays, quantise

SCALES = ":scales"
_IN_INT8 = re.compile(r"\.(tuned|fixed)$|\.lora_[AB]\.")


def pack(weights: Arrays) -> Arrays:
    """Word tables and LoRA in int8, and other weights in float16: a quarter and a half of the size."""
    packed: Arrays = {}
    for name, values in weights.items():
        if _IN_INT8.search(name):
            packed[name], packed[name + SCALES] = quantise(values)
        else:
            packed[name] = values.astype(np.float16) if values.dtype == np.float32 else values
    return packed


def unpack(packed: Arrays) -> Arrays:
    weights: Arrays = {}
    for name, values in packed.items():
        if name + SCALES in packed:
            weights[name] = values * packed[name + SCALES]
        elif not name.endswith(SCALES):
            weights[name] = values.astype(np.float32) if values.dtype == np.float16 else values
    return weights
