"""Character spans to IOB2 tags and back."""

from bisect import bisect
from collections.abc import Iterable, Sequence

from causal_tagger.records import Span
from causal_tagger.text.tokens import Tokens


def token_range(tokens: Tokens, start: int, end: int) -> tuple[int, int]:
    """The tokens that these characters touch. The range is empty inside a removed parenthesis."""
    return int(tokens.ends.searchsorted(start, "right")), int(tokens.starts.searchsorted(end))


def token_spans(tokens: Tokens, spans: Iterable[Span]) -> list[tuple[str, int, int]]:
    """Each span's label, first token and end token, snapped outward."""
    ranges = ((span.label, *token_range(tokens, span.start, span.end)) for span in spans)
    return [(label, first, end) for label, first, end in ranges if first < end]


def character_span(tokens: Tokens, text: str, label: str, first: int, end: int, score: float | None = None) -> Span:
    start, stop = int(tokens.starts[first]), int(tokens.ends[end - 1])
    return Span(label, start, stop, text[start:stop], score)


def misfits(tokens: Tokens, spans: Iterable[Span]) -> list[Span]:
    """Spans that no tagger on these tokens can give exactly: off token boundaries, or across a sentence end."""

    def fits(span: Span) -> bool:
        first, end = token_range(tokens, span.start, span.end)
        aligned = first < end and (tokens.starts[first], tokens.ends[end - 1]) == (span.start, span.end)
        return aligned and bisect(tokens.sentence_starts, first) == bisect(tokens.sentence_starts, end - 1)

    return [span for span in spans if not fits(span)]


def to_iob2(tokens: Tokens, spans: Iterable[Span], label: str) -> list[str]:
    tags = ["O"] * len(tokens.words)
    for _, first, end in sorted(token_spans(tokens, (span for span in spans if span.label == label))):
        tags[first:end] = [f"B-{label}"] + [f"I-{label}"] * (end - first - 1)
    return tags


def from_iob2(tokens: Tokens, text: str, tags: Sequence[str]) -> list[Span]:
    """Strict: an I tag that continues nothing opens nothing."""
    spans = []
    for first, tag in enumerate(tags):
        if tag.startswith("B-"):
            end = first + 1
            while end < len(tags) and tags[end] == f"I{tag[1:]}":
                end += 1
            spans.append(character_span(tokens, text, tag[2:], first, end))
    return spans
