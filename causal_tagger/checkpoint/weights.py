"""Weights at rest, with large tables in int8."""

import re

import numpy as np

from causal_tagger.arrays import Arrays, quantise

SCALES = ":scales"
# With seven bits, two products cannot overflow the 16-bit sums of a CPU that lacks VNNI.
LARGEST_WEIGHT = 63
_LSTM_MATRIX = re.compile(r"\.bilstm\..*\.weight_")
_IN_INT8 = re.compile(r"\.(tuned|fixed)$|\.lora_[AB]\.")


def pack(weights: Arrays, *, int8_lstm: bool = False) -> Arrays:
    """Word tables and LoRA in int8, and other weights in float16. An int8 LSTM is stored as it will run."""
    packed: Arrays = {}
    for name, values in weights.items():
        if _IN_INT8.search(name):
            packed[name], packed[name + SCALES] = quantise(values)
        elif int8_lstm and _LSTM_MATRIX.search(name):
            packed[name], packed[name + SCALES] = quantise(values, LARGEST_WEIGHT)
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
