"""A colour for each label, the same in the terminal, in pages and in plots."""

from collections.abc import Sequence
from colorsys import hls_to_rgb

from causal_tagger.records import RELATIONS

# The first four are the relations': warm promotes, cool suppresses. All are dark enough to carry white text.
PALETTE = (
    "#c8372d", "#1f6fc5", "#b36200", "#00827a", "#8a46c4", "#4d7f1a",
    "#c22f83", "#6b6f7b", "#8a5a3c", "#4650c8", "#857400", "#0c7a9e",
)  # fmt: skip
# Hues this far apart never come round to the same one.
_GOLDEN_RATIO = 0.618034


def colour(label: str, labels: Sequence[str] = ()) -> str:
    """As #rrggbb. The relations keep theirs, and the other `labels` differ from them and from each other."""
    taken = set(RELATIONS) & {label, *labels}
    known = [*(RELATIONS if taken else ()), *(other for other in dict.fromkeys([*labels, label]) if other not in taken)]
    if (index := known.index(label)) < len(PALETTE):
        return PALETTE[index]
    channels = hls_to_rgb(index * _GOLDEN_RATIO % 1, 0.28 + index % 3 * 0.05, 0.7)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
