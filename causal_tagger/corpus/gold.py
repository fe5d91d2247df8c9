"""What an article's gold spans are, for train, evaluate, aggregate and analyze alike.

A person's labels beat a model's, and spans that were agreed or corrected beat the votes that they came from.
"""

from dataclasses import replace

from causal_tagger.crowd.agreement import agreed_spans
from causal_tagger.records import TAGGED_BY, Annotation, Article


def has_settled_spans(article: Article) -> bool:
    """Whether `spans` stand above the votes. A model's do not, until someone corrects them."""
    if article.spans is None:
        return False
    is_models = TAGGED_BY in article.extra and all(span.score is not None for span in article.spans)
    return not (is_models and article.annotations)


def with_gold(article: Article, min_workers: int | None = None) -> Article:
    """The article with its settled spans, or else with those that its workers agree on. Unlabelled, it is unchanged."""
    if has_settled_spans(article) or not article.annotations:
        return article
    return article.with_settled(agreed_spans(article, min_workers))


def for_training(article: Article, min_workers: int | None = None) -> Article:
    """With gold spans, and with votes that cannot contradict settled ones. They still show which labels were asked."""
    if not (has_settled_spans(article) and article.annotations):
        return with_gold(article, min_workers)
    spans = article.spans or ()
    asked = sorted({vote.label for vote in article.annotations} | {span.label for span in spans})
    return replace(article, annotations=[Annotation.of("gold", label, spans) for label in asked])
