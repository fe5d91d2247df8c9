"""How good a crowd's work is: the analyses of Hanawa et al. (2017) for spans and Oyama et al. (2013) for answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from causal_tagger.analysis.sections import Section, answer_sections, as_text, corpus_sections
from causal_tagger.crowd.sources import is_table, load_articles, refuse_options, source_name
from causal_tagger.errors import InputError, log
from causal_tagger.formats.options import ReadOptions
from causal_tagger.records import Article, Record
from causal_tagger.resources import STARTER

STARTER_CAVEAT = "The starter corpus is model-written and model-labelled: its workers are passes of one model."


@dataclass(frozen=True, slots=True)
class Analysis:
    """Print it for tables, or take `to_dict()` for the figures."""

    source: str
    figures: Record = field(repr=False)
    articles: list[Article] = field(default_factory=list, repr=False)
    """With their agreed spans. A table of answers has none."""

    def to_dict(self) -> Record:
        return {"source": self.source} | self.figures

    def sections(self) -> dict[str, Section]:
        return corpus_sections(self.figures) if self.articles else answer_sections(self.figures)

    def __str__(self) -> str:
        return as_text(self.sections().values())


def analyze(
    source: Any = STARTER,
    *,
    min_workers: int | None = None,
    truth: Any = None,
    labels: Sequence[object] | None = None,
    group_sizes: Sequence[int] | None = None,
    seed: int = 0,
    **read_options: Any,
) -> Analysis:
    """Analyse articles, a data frame of answers, or a path to either.

    For spans, the agreed ones are an article's own `spans`, or else those that two workers marked; `min_workers`
    asks for agreement of that many in either case. For answers, `truth` (task, label) adds the experiment on
    `group_sizes`, whose groups are drawn from `seed`.
    """
    reading = ReadOptions.of(read_options)
    if is_table(source, reading):
        from causal_tagger.analysis.answers import answer_figures

        refuse_options(source, "a table of answers", min_workers=min_workers)
        return Analysis(source_name(source), answer_figures(source, truth, labels, group_sizes, seed, reading))
    from causal_tagger.analysis.corpus import corpus_figures, with_agreed

    refuse_options(source, "a span corpus", truth=truth, labels=labels, group_sizes=group_sizes)
    articles = load_articles(source, reading)
    if not any(article.annotations or article.spans for article in articles):
        raise InputError(f'{source_name(source)} has nothing to analyse: no article has "annotations" or "spans"')
    if source == STARTER:
        log.info(STARTER_CAVEAT)
    articles, rule = with_agreed(articles, min_workers)
    return Analysis(source_name(source), {"agreed_by": rule} | corpus_figures(articles), articles)
