"""Spans and votes as HTML. Users' text is always escaped, and nothing is fetched from elsewhere."""

from collections.abc import Iterable, Sequence
from importlib.resources import files

from markupsafe import Markup, escape

from causal_tagger.records import Article, Span, ordered_labels
from causal_tagger.render.colours import colour
from causal_tagger.render.segments import segments

CSS = Markup(files(__package__).joinpath("spans.css").read_text(encoding="utf-8"))
PAGE_CSS = Markup(files(__package__).joinpath("page.css").read_text(encoding="utf-8"))
PAGE_FOOT = Markup("</body>\n</html>\n")


def spans_html(text: str, spans: Iterable[Span], labels: Sequence[str] = ()) -> Markup:
    """Each span is tinted, underlined on a line of its own, and followed by its label."""

    def marked(inner: str, lanes: dict[int, Span]) -> str:
        opening = "".join(f'<mark style="--c:{colour(s.label, labels)};--lane:{lane}">' for lane, s in lanes.items())
        return f"{opening}{inner}{'</mark>' * len(lanes)}"

    pieces, depth = [], 0
    for segment in segments(text, spans):
        pieces.append(marked(escape(segment.text), segment.lanes))
        if segment.closing:
            # An outer span's line runs on under an inner span's label.
            going_on = {lane: span for lane, span in segment.lanes.items() if span not in segment.closing}
            pieces.append(marked("".join(label_html(s.label, labels, s.score) for s in segment.closing), going_on))
        depth = max(depth, len(segment.lanes))
    return _text_block(pieces, max(2, depth))


def votes_html(article: Article, labels: Sequence[str] = ()) -> Markup:
    """A line under the text for each label, darker where more of the workers who were asked marked it."""
    asked: dict[str, set[str]] = {}
    marked: dict[str, dict[str, set[int]]] = {}
    for annotation in article.annotations or ():
        asked.setdefault(annotation.label, set()).add(annotation.worker)
        for mark in annotation.spans:
            workers = marked.setdefault(annotation.label, {})
            workers.setdefault(annotation.worker, set()).update(range(mark.start, mark.end))
    lanes = ordered_labels(set(marked))
    marks = [Span("", m.start, m.end) for annotation in article.annotations or () for m in annotation.spans]
    pieces, start = [], 0
    for segment in segments(article.text, marks):
        votes = {label: sum(start in places for places in marked[label].values()) for label in lanes}
        summary = escape(", ".join(f"{label} {votes[label]}/{len(asked[label])}" for label in lanes if votes[label]))
        lines = [
            f'<mark class="ct-votes" title="{summary}" '
            f'style="--c:{colour(label, labels)};--lane:{lane};--share:{votes[label] / len(asked[label]):.2f}">'
            for lane, label in enumerate(lanes)
            if votes[label]
        ]
        pieces += [*lines, escape(segment.text), "</mark>" * len(lines)]
        start += len(segment.text)
    return _text_block(pieces, len(lanes))


def label_html(label: str, labels: Sequence[str] = (), score: float | None = None) -> Markup:
    """A label on its colour, as it stands after a span or in a legend."""
    shown = label if score is None else f"{label} {score:.2f}"
    return Markup(f'<span class="ct-label" style="--c:{colour(label, labels)}">{escape(shown)}</span>')


def article_html(article: Article, labels: Sequence[str] = ()) -> Markup:
    heading = Markup('<h3 lang="ja">{}</h3>').format(article.title) if article.title else ""
    body = spans_html(article.text, article.spans or (), labels)
    return Markup('<article class="ct-article">{}{}</article>\n').format(heading, body)


def page_head(title: str = "Tagged abstracts") -> Markup:
    """A page is this, any number of `article_html`, then `PAGE_FOOT`, so it can be written as a stream."""
    return Markup(
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<link rel="icon" href="data:,">\n'
        "<title>{0}</title>\n<style>\n{1}{2}</style>\n</head>\n<body>\n<h1>{0}</h1>\n"
    ).format(title, PAGE_CSS, CSS)


def notebook_html(title: str, text: str, spans: Iterable[Span], labels: Sequence[str] = ()) -> str:
    """One article with its styles, for `_repr_html_`."""
    return f"<style>{CSS}</style>{article_html(Article('', title, text, spans=list(spans)), labels)}"


def _text_block(pieces: list[str], lanes: int) -> Markup:
    # The last two classes keep Jupyter from typesetting the text between two dollar signs.
    classes = "ct-text tex2jax_ignore mathjax_ignore"
    return Markup(f'<div class="{classes}" lang="ja" style="--lanes:{lanes}">{"".join(pieces)}</div>')
