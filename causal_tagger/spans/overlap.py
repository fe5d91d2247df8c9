"""Finding the stretches of text that overlap."""

from collections.abc import Iterator, Sequence

from causal_tagger.records import Mark, Span


def overlapping(firsts: Sequence[Mark | Span], seconds: Sequence[Span]) -> Iterator[tuple[int, Span]]:
    """The index of one of `firsts` with each of `seconds` that shares a character with it, in one sweep."""
    events = sorted(
        (item.start, side, i) for side, items in enumerate((firsts, seconds)) for i, item in enumerate(items)
    )
    open_firsts: list[int] = []
    open_seconds: list[Span] = []
    for start, side, i in events:
        if side:
            open_firsts = [first for first in open_firsts if firsts[first].end > start]
            open_seconds.append(seconds[i])
            yield from ((first, seconds[i]) for first in open_firsts)
        else:
            open_seconds = [second for second in open_seconds if second.end > start]
            open_firsts.append(i)
            yield from ((i, second) for second in open_seconds)
