"""Who voted for each stretch of a text."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from causal_tagger.records import Article, Span, ordered_labels
from causal_tagger.render.segments import segments


class Tally(NamedTuple):
    label: str
    workers: list[str]
    asked: int

    def facts(self, labels: Sequence[str], workers: Mapping[str, int]) -> str:
        """For static/filters.js. Labels and workers go by their numbers."""
        own = [f"w{workers[name]}" for name in self.workers if name in workers]
        label = [f"l{labels.index(self.label)}"] if self.label in labels else []
        return " ".join([*label, "disputed" if len(self.workers) < self.asked else "unanimous", *own])


def vote_tallies(article: Article) -> Iterator[tuple[str, list[Tally]]]:
    marked: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for vote in article.annotations or ():
        marked[vote.label][vote.worker].update(at for mark in vote.spans for at in range(mark.start, mark.end))
    marks = [Span("", mark.start, mark.end) for vote in article.annotations or () for mark in vote.spans]
    labels, start = ordered_labels(set(marked)), 0
    for segment in segments(article.text, marks):
        voters = {label: [name for name, places in marked[label].items() if start in places] for label in labels}
        yield segment.text, [Tally(label, names, len(marked[label])) for label, names in voters.items() if names]
        start += len(segment.text)
