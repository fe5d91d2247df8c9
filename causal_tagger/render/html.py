"""Spans and votes as HTML. Users' text is always escaped, and nothing is fetched from elsewhere."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files

from markupsafe import Markup, escape

from causal_tagger.records import Article, Span, ordered_labels
from causal_tagger.render.colours import colour
from causal_tagger.render.segments import segments
from causal_tagger.render.votes import vote_tallies


def asset(name: str) -> Markup:
    return Markup(files(__package__).joinpath("static", name).read_text(encoding="utf-8"))


def stylesheet() -> Markup:
    return asset("page.css") + asset("spans.css")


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
            pieces.append(marked("".join(_drawn_label(span, labels) for span in segment.closing), going_on))
        depth = max(depth, len(segment.lanes))
    return _text_block(pieces, max(2, depth))


def votes_html(article: Article, labels: Sequence[str] = (), workers: Mapping[str, int] | None = None) -> Markup:
    """A line under the text for each label, darker where more of the workers who were asked marked it."""
    pieces, lanes = [], ordered_labels({vote.label for vote in article.annotations or () if vote.spans})
    for text, tallies in vote_tallies(article):
        summary = escape("\n".join(f"{t.label} {len(t.workers)}/{t.asked}: {', '.join(t.workers)}" for t in tallies))
        lines = [
            f'<mark class="ct-votes" title="{summary}" data-facts="{tally.facts(labels or lanes, workers or {})}" '
            f'style="--c:{colour(tally.label, labels or lanes)};--lane:{lanes.index(tally.label)};'
            f'--share:{len(tally.workers) / tally.asked:.2f}">'
            for tally in tallies
        ]
        pieces += [*lines, escape(text), "</mark>" * len(lines)]
    return _text_block(pieces, len(lanes))


def label_html(label: str, labels: Sequence[str] = ()) -> Markup:
    """A label on its colour, as it stands in a list or a key."""
    return Markup('<span class="ct-label" style="--c:{}">{}</span>').format(colour(label, labels), label)


def _drawn_label(span: Span, labels: Sequence[str]) -> str:
    shown = span.label if span.score is None else f"{span.label} {span.score:.2f}"
    return f'<span class="ct-label" style="--c:{colour(span.label, labels)}" data-label="{escape(shown)}"></span>'


def notebook_html(title: str, text: str, spans: Sequence[Span]) -> str:
    """One article with its styles, for `_repr_html_`."""
    heading = Markup('<h3 lang="ja">{}</h3>').format(title) if title else ""
    body = spans_html(text, spans, ordered_labels({span.label for span in spans}))
    return f'<style>{asset("spans.css")}</style><article class="ct-article">{heading}{body}</article>'


def _text_block(pieces: list[str], lanes: int) -> Markup:
    # The last two classes keep Jupyter from typesetting the text between two dollar signs.
    classes = "ct-text tex2jax_ignore mathjax_ignore"
    return Markup(f'<div class="{classes}" lang="ja" style="--lanes:{lanes}">{"".join(pieces)}</div>')
