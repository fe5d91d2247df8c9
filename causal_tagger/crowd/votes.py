"""Votes as arrays: what every model is fitted to, whether they came from a table or from spans."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from causal_tagger.arrays import Doubles, Indices
from causal_tagger.errors import InputError

# The models hold a few tables of this many numbers.
MAX_TABLE = 100_000_000


@dataclass(frozen=True, slots=True)
class Votes:
    """Vote v says that `item[v]` has class `label[v]`. Tables over classes and items have a row for each class."""

    item: Indices
    worker: Indices
    label: Indices
    confidence: Doubles
    """NaN where none was given."""
    items: int
    classes: int

    def __post_init__(self) -> None:
        check_size(self.items, self.classes)

    def shares(self, smoothing: float = 0) -> Doubles:
        """Each class's share of an item's votes, and of `smoothing` more votes that are split as all votes are."""
        counts = np.bincount(self.label * self.items + self.item, minlength=self.classes * self.items)
        counts = counts.reshape(self.classes, self.items)
        overall = (counts.sum(axis=1, keepdims=True) + 1) / (len(self.item) + self.classes)
        return (counts + smoothing * overall) / (counts.sum(axis=0) + smoothing)

    def where(self, chosen: NDArray[np.bool_] | Indices) -> "Votes":
        """Some of the votes. Their items keep their order and are numbered afresh."""
        item = self.item[chosen]
        present = np.bincount(item) > 0
        columns = self.worker[chosen], self.label[chosen], self.confidence[chosen]
        return Votes((present.cumsum() - 1)[item], *columns, int(present.sum()), self.classes)

    def are_repeated(self) -> bool:
        """Whether some item has two votes. If none has, nothing can be learnt about the workers."""
        return bool(np.bincount(self.item).max() > 1)


def check_size(rows: int, classes: int) -> None:
    if rows * classes > MAX_TABLE:
        raise InputError(
            f"{classes:,} classes need a table of {rows * classes:,} numbers, over the limit of {MAX_TABLE:,}; "
            "check that the labels are categories and not free text, or split the input"
        )


def sums(index: Indices, table: Doubles, size: int) -> Doubles:
    """Add up the columns of `table` that have the same index."""
    return np.stack([np.bincount(index, row, size) for row in table])
