"""What keeps a fine-tuned model from forgetting: bundled text, labelled by its parent (Li and Hoiem 2016)."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from random import Random

from causal_tagger.config import Config
from causal_tagger.corpus.split import apart_from
from causal_tagger.formats import read_corpus
from causal_tagger.inference.tagger import Tagger
from causal_tagger.records import Annotation, Article
from causal_tagger.text.sentences import sentence_ends
from causal_tagger.training.corpora import Corpora
from causal_tagger.training.distillation import teach


def replayed_articles(config: Config, corpora: Corpora, *, device: str) -> Iterator[Article]:
    parent = corpora.parent
    if not (parent and config.parent.replay and set(parent.labels) <= set(corpora.labels)):
        return
    pool = read_corpus()
    Random(config.seed).shuffle(pool)
    own = corpora.held_out() + corpora.part("train")
    usable = (a for a in apart_from(pool, own) if parent.split.part_of(a) not in ("dev", "test"))
    articles = list(islice(usable, config.parent.replay))
    # New articles are nearly always about their titles, so the habit of checking would be the first to go.
    contrasts = [_contrast(first, second, n) for n, (first, second) in enumerate(pairwise(articles[::2]))]
    asked = [Annotation("parent", label) for label in parent.labels]
    for article in teach([Tagger.load(parent.folder, device=device)], articles + contrasts):
        yield replace(article, annotations=asked)


def _contrast(first: Article, second: Article, number: int) -> Article:
    """Under the first one's title: the second's opening, after its own or alone."""
    own, other = (article.text[: sentence_ends(article.text)[:2][-1]] for article in (first, second))
    return Article(f"contrast-{number}", first.title, own * (number % 2) + other)
