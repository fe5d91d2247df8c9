"""Saved pages: one self-contained file each. A template extends base.html and fills `content`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from jinja2 import Environment, PackageLoader, StrictUndefined

from causal_tagger.records import Article, ordered_labels
from causal_tagger.render import html

MEANINGS = {
    "PRO": "the title promotes it",
    "SUP": "the title suppresses it",
    "PRO_BY": "it promotes the title",
    "SUP_BY": "it suppresses the title",
}

_environment = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_environment.globals.update(html=html, meanings=MEANINGS)


def page(template: str, *, title: str, **values: object) -> Iterator[bytes]:
    stream = _environment.get_template(template).stream(title=title, **values)
    stream.enable_buffering(100)
    return (part.encode(errors="replace") for part in stream)


def tagged_page(articles: Callable[[], Iterable[Article]]) -> Iterator[bytes]:
    """The articles are read twice: once for the counts at the top."""
    labels, totals = Counter[str](), Counter[bool]()
    for article in articles():
        labels.update(span.label for span in article.spans or ())
        totals[bool(article.spans)] += 1
    values = {"labels": ordered_labels(set(labels)), "counts": labels, "tagged": totals[True], "total": totals.total()}
    return page("tagged.html", title="Tagged abstracts", articles=articles(), **values)
