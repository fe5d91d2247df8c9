"""From noisy votes to agreed labels. Importing this package is cheap: the models load when they are used."""

from collections.abc import Sequence
from typing import Any

from causal_tagger.crowd.methods import Method, Settings
from causal_tagger.errors import InputError, log
from causal_tagger.records import TAGGED_BY


def aggregate(
    source: Any,
    method: str | None = None,
    *,
    known: Any = None,
    labels: Sequence[object] | None = None,
    **options: Any,
) -> Any:
    """Aggregate articles, a data frame of answers, or a path to either. `options` are the fields of `Settings`.

    Articles come back as a list of copies with `spans` set; the default method is agreement. Reading options,
    such as `encoding` and `same_workers`, are taken too.

    Answers (task, worker, label[, confidence]) give a data frame of task, label and probability; the default method
    is dawid-skene. `crowd.tables.fit_table` explains `known` and `labels`, and also gives each worker's rates.
    """
    from causal_tagger.crowd.agreement import agreed_spans
    from causal_tagger.crowd.sources import is_table, load_articles, refuse_options, source_name
    from causal_tagger.formats.options import ReadOptions

    reading, own = ReadOptions.split(options)
    if is_table(source, reading):
        from causal_tagger.crowd.tables import fit_table

        return fit_table(source, method, known=known, labels=labels, **options).tasks
    refuse_options(source, "a span corpus", known=known, labels=labels)
    settings = Settings(method or Method.AGREEMENT, **own)
    articles = load_articles(source, reading)
    voted = [article for article in articles if article.annotations]
    if not voted:
        raise InputError(f'{source_name(source)} has no votes: no article has "annotations"')
    if len(voted) < len(articles):
        log.warning(
            "%d of %d articles have no votes and are left as they are.", len(articles) - len(voted), len(articles)
        )
    if replaced := sum(article.spans is not None and TAGGED_BY not in article.extra for article in voted):
        log.info('%d articles had "spans" as well as votes; the aggregated ones take their place.', replaced)
    if settings.method == Method.AGREEMENT:
        spans = (agreed_spans(article, settings.min_workers) for article in voted)
    else:
        from causal_tagger.crowd.spans import modelled_spans

        spans = (found for found in modelled_spans(voted, settings))
    return [article.with_settled(next(spans)) if article.annotations else article for article in articles]
