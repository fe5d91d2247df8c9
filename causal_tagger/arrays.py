"""The array types that the package passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]
Arrays = dict[str, np.ndarray]

# A log score that no path takes. Unlike -inf it keeps gradients finite.
IMPOSSIBLE = -1e4


def quantise(table: Floats, largest: int = 127) -> tuple[NDArray[np.int8], Floats]:
    """One scale for each row."""
    scales = np.maximum(np.abs(table).max(axis=1, keepdims=True), 1e-12).astype(np.float32) / largest
    return np.rint(table / scales).astype(np.int8), scales
