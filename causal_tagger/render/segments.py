"""Cutting a text at the edges of its spans, so that nested and crossing ones can be drawn."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from causal_tagger.records import Span

# Spans piled deeper than this keep their labels but get no line of their own, so the drawing stays linear in size.
LANES = 8


class Segment(NamedTuple):
    text: str
    opening: list[Span]
    """The spans that start here, outermost first."""
    lanes: dict[int, Span]
    """The spans that cover it, outermost first. A span keeps its lane from start to end."""
    closing: list[Span]
    """The spans that end with it, innermost first."""


def segments(text: str, spans: Iterable[Span]) -> Iterator[Segment]:
    opening, closing = defaultdict(list), defaultdict(list)
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        opening[span.start].append(span)
        closing[span.end].append(span)
    lanes: dict[int, Span] = {}
    for start, end in pairwise(sorted({0, len(text), *opening, *closing})):
        lanes = {lane: span for lane, span in lanes.items() if span.end > start}
        free = [lane for lane in range(LANES) if lane not in lanes]
        lanes.update(zip(free, opening[start], strict=False))
        yield Segment(text[start:end], opening[start], lanes, closing[end][::-1])
