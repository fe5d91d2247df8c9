"""Spans as coloured brackets in a terminal."""

from collections.abc import Iterable, Sequence

from causal_tagger.errors import printable
from causal_tagger.records import TITLE_GUESSED, Article, Span, ordered_labels
from causal_tagger.render.colours import colour
from causal_tagger.render.segments import segments

_BOLD, _DIM, _UNDERLINE = "1", "2", "4"


def spans_text(text: str, spans: Iterable[Span], labels: Sequence[str] = (), *, coloured: bool = True) -> str:
    """[[血小板]SUP の減少]PRO, each stretch in the colour of its innermost span."""

    def paint(piece: str, span: Span, *styles: str) -> str:
        return _styled(piece, coloured, _ansi(span.label, labels), *styles)

    pieces = []
    for segment in segments(text, spans):
        pieces += [paint("[", span, _BOLD) for span in segment.opening]
        covering = list(segment.lanes.values())
        pieces.append(paint(segment.text, covering[-1], _UNDERLINE) if covering else printable(segment.text))
        pieces += [paint(f"]{span.label} ", span, _BOLD) for span in segment.closing]
    return "".join(pieces)


def article_text(article: Article, labels: Sequence[str] = (), *, coloured: bool = True) -> str:
    """The title, the marked text, and a line for each span, which also tells crossing spans apart."""
    spans = article.spans or []
    labels = labels or ordered_labels({span.label for span in spans})
    guessed = _styled(" (subject taken from the text)", coloured, _DIM) if article.extra.get(TITLE_GUESSED) else ""
    lines = [_styled(article.title, coloured, _BOLD) + guessed] if article.title else []
    lines.append(spans_text(article.text, spans, labels, coloured=coloured))
    width = max((len(span.label) for span in spans), default=0)
    for span in spans:
        label = _styled(span.label.ljust(width), coloured, _ansi(span.label, labels), _BOLD)
        score = "" if span.score is None else f"{span.score:.2f}  "
        lines.append(f"  {label}  {score}{printable(article.text[span.start : span.end])}")
    if not spans:
        lines.append(_styled("  no spans", coloured, _DIM))
    return "\n".join(lines) + "\n"


def _styled(text: str, coloured: bool, *styles: str) -> str:
    return f"\x1b[{';'.join(styles)}m{printable(text)}\x1b[0m" if coloured else printable(text)


def _ansi(label: str, labels: Sequence[str]) -> str:
    """The label's colour in the 6×6×6 cube of 256-colour terminals."""
    red, green, blue = (round(channel / 51) for channel in bytes.fromhex(colour(label, labels)[1:]))
    return f"38;5;{16 + 36 * red + 6 * green + blue}"
