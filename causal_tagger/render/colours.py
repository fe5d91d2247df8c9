"""A colour for each label, the same in the terminal, in pages and in plots."""

from collections.abc import Sequence
from zlib import crc32

from causal_tagger.records import RELATIONS

# The first four are the relations': warm promotes, cool suppresses. All are dark enough to carry white text.
PALETTE = (
    "#c8372d", "#1f6fc5", "#b36200", "#00827a", "#8a46c4", "#4d7f1a",
    "#c22f83", "#6b6f7b", "#8a5a3c", "#4650c8", "#857400", "#0c7a9e",
)  # fmt: skip


def colour(label: str, labels: Sequence[str] = ()) -> str:
    """As #rrggbb. Pass the whole label set where it is known: up to 12 labels are then sure to differ."""
    known = labels if labels and not set(labels) <= set(RELATIONS) else RELATIONS
    index = known.index(label) if label in known else crc32(label.encode("utf-8", "replace"))
    return PALETTE[index % len(PALETTE)]
