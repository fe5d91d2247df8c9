"""What an article's gold spans are."""

from dataclasses import replace

from causal_tagger.crowd.agreement import agreed_spans
from causal_tagger.records import Article


def with_gold(article: Article, min_workers: int | None = None) -> Article:
    """The article with its own spans, or else with those that its workers agree on. Unlabelled, it is unchanged."""
    if article.spans is not None or not article.annotations:
        return article
    return replace(article, spans=agreed_spans(article, min_workers))
