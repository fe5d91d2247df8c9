"""Statistics of a span corpus, and the figures of the other analyses gathered with them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from causal_tagger.analysis.agreement import agreement_figures, ratio
from causal_tagger.analysis.confusion import confusion_figures
from causal_tagger.analysis.nesting import nesting_figures
from causal_tagger.corpus.gold import has_settled_spans, with_gold
from causal_tagger.crowd.agreement import DEFAULT_MIN_WORKERS
from causal_tagger.crowd.methods import Method, Settings
from causal_tagger.records import Article, Record, ordered_labels
from causal_tagger.text.sentences import sentence_ends


def with_agreed(articles: Sequence[Article], min_workers: int | None) -> tuple[list[Article], str]:
    """The articles with their agreed spans, and a phrase for where those came from."""
    if Settings(Method.AGREEMENT, min_workers).min_workers:
        articles = [replace(article, spans=None) if article.annotations else article for article in articles]
    rules = {
        "the corpus's own spans": any(map(has_settled_spans, articles)),
        f"agreement at n = {min_workers or DEFAULT_MIN_WORKERS}": any(
            not has_settled_spans(a) and a.annotations for a in articles
        ),
    }
    agreed = [with_gold(article, min_workers) for article in articles]
    return agreed, ", or else ".join(rule for rule, is_used in rules.items() if is_used)


def corpus_figures(articles: Sequence[Article]) -> Record:
    counted = statistics(articles)
    labels = list(counted["labels"])
    return {
        "statistics": counted,
        **agreement_figures(articles, labels),
        "nesting": nesting_figures(articles, labels),
        "confusion": confusion_figures(articles, labels),
    }


def statistics(articles: Sequence[Article]) -> Record:
    votes, marks, spans, characters, holders = (Counter[str]() for _ in range(5))
    workers = set()
    for article in articles:
        for annotation in article.annotations or ():
            workers.add(annotation.worker)
            votes[annotation.label] += 1
            marks[annotation.label] += len(annotation.spans)
        for span in article.spans or ():
            spans[span.label] += 1
            characters[span.label] += span.end - span.start
        holders.update({span.label for span in article.spans or ()})
    return {
        "articles": len(articles),
        "sentences": sum(len(sentence_ends(article.text)) for article in articles),
        "characters": sum(len(article.text) for article in articles),
        "workers": len(workers),
        "articles_without_spans": sum(not article.spans for article in articles),
        "labels": {
            label: {
                "annotations": votes[label],
                "marks": marks[label],
                "agreed_spans": spans[label],
                "mean_length": ratio(characters[label], spans[label]),
                "articles": holders[label],
            }
            for label in ordered_labels({*votes, *spans})
        },
    }
