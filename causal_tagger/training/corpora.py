"""A run's labelled articles: read, given gold spans and split."""

from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any

from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.config import Config, Data
from causal_tagger.corpus.gold import for_training
from causal_tagger.corpus.seen import PARTS, describe_split
from causal_tagger.corpus.split import Parts, apart_from, divide, split_corpus
from causal_tagger.errors import InputError, log
from causal_tagger.formats import read_corpus
from causal_tagger.formats.files import is_stream
from causal_tagger.records import UNPLACED, Article, ordered_labels
from causal_tagger.resources import STARTER
from causal_tagger.spans.candidates import Overlap

MAX_LABELS = 200
# Up to this share of phrases with two labels counts as slips: the paper found its 1% to be all mistakes.
_SLIPS = 0.02


@dataclass
class SplitCorpus:
    path: str
    parts: Parts
    repeat: float = 1
    empty: float = 1
    dev_weight: float = 1
    read: dict[str, Any] = field(default_factory=dict)


@dataclass
class Corpora:
    sources: list[SplitCorpus]
    parent: Checkpoint | None = None
    labels: list[str] = field(init=False)
    own_labels: set[str] = field(init=False)

    def __post_init__(self) -> None:
        self.own_labels = {span.label for part in PARTS for a in self.part(part) for span in a.spans or ()}
        # A corpus that shares no label with the parent is for another task.
        inherited = set(self.parent.labels) if self.parent and self.own_labels & set(self.parent.labels) else set()
        self.labels = ordered_labels(self.own_labels | inherited)
        if not any(article.spans for article in self.part("train")):
            raise InputError("the training articles hold no spans to learn from; check data.min_workers and the corpus")
        if len(self.labels) > MAX_LABELS:
            raise InputError(f"the corpus has {len(self.labels):,} labels, over the limit of {MAX_LABELS}")

    def part(self, name: str) -> list[Article]:
        return [article for source in self.sources for article in source.parts[name]]

    def held_out(self) -> list[Article]:
        return self.part("dev") + self.part("test")

    def overlap(self) -> Overlap:
        spans = overlapping = identical = 0
        for article in self.part("train"):
            own = sorted({(span.start, span.end, span.label) for span in article.spans or ()})
            spans += len(own)
            for (start, end, label), (next_start, next_end, next_label) in pairwise(own):
                overlapping += label != next_label and next_start < end
                identical += (start, end) == (next_start, next_end)
        own_kind = Overlap.FREELY if identical > _SLIPS * spans else Overlap.PARTLY if overlapping else Overlap.NEVER
        inherited = self.parent.overlap if self.parent and set(self.parent.labels) <= set(self.labels) else own_kind
        return max(own_kind, inherited, key=list(Overlap).index)

    def digest(self) -> str:
        """Changes with anything that a run learns from or is scored on: texts, titles, aliases and labels."""
        hashed = sha256(self.parent.digest.encode() if self.parent else b"")
        for article in (article for part in PARTS for article in self.part(part)):
            votes = [(vote.worker, vote.label, vote.spans) for vote in article.annotations or ()]
            hashed.update(ascii((article.title, article.aliases, article.text, article.spans, votes)).encode())
        return hashed.hexdigest()

    def describe(self, data: Data) -> list[dict[str, Any]]:
        own = [describe_split(source.path, source.parts, replace(data, read=source.read)) for source in self.sources]
        return own + (self.parent.split.bequest() if self.parent else [])


def load_corpora(config: Config, parent: Checkpoint | None = None) -> Corpora:
    options = {key: _place(str(value)) if key == "triples" else value for key, value in config.data.read.items()}
    if "triples" in options and len(config.data.corpus) > 1:
        raise InputError("--triples goes with one --corpus, the articles that they came from")
    earlier = [parent.split] if parent else []
    read = {_place(path): _labelled(path, config.data) for path in config.data.corpus}
    pooled = split_corpus([article for articles in read.values() for article in articles], config.split, earlier)
    part_of = {id(article): part for part in PARTS for article in pooled[part]}
    corpora = Corpora(
        [
            SplitCorpus(
                path,
                {part: [a for a in articles if part_of.get(id(a)) == part] for part in PARTS},
                repeat=config.data.repeat,
                dev_weight=config.data.repeat,
                read=options,
            )
            for path, articles in read.items()
        ],
        parent,
    )
    for extra in config.data.extra:
        articles = list(apart_from(_labelled(extra.path, replace(config.data, read={})), corpora.held_out()))
        dev = []
        if extra.dev:
            unseen = list(apart_from(articles, corpora.part("train")))
            dev = divide(unseen, {"dev": extra.dev}, config.split.seed, earlier)["dev"]
        parts = {"train": list(apart_from(articles, dev)), "dev": dev, "test": []}
        source = SplitCorpus(_place(extra.path), parts, extra.repeat, extra.empty, extra.dev_weight or extra.repeat)
        corpora = Corpora([*corpora.sources, source], parent)
    sizes = ", ".join(f"{len(corpora.part(part)):,} {part}" for part in PARTS)
    log.info("Articles: %s. Labels: %s", sizes, ", ".join(corpora.labels))
    return corpora


def _place(path: str) -> str:
    if is_stream(path):
        raise InputError(f"{path}: a run must be able to read its corpus again, so give a file rather than a pipe")
    return path if path == STARTER else str(Path(path).resolve())


def _labelled(path: str, data: Data) -> list[Article]:
    articles = [for_training(article, data.min_workers) for article in read_corpus(path, **data.read)]
    labelled = [article for article in articles if article.spans is not None]
    if not labelled:
        raise InputError(f'{path}: no article has "spans" or "annotations", so there is nothing to learn from')
    if len(labelled) < len(articles):
        log.warning(
            '%s: left out %d articles with neither "spans" nor "annotations"', path, len(articles) - len(labelled)
        )
    whole = [article for article in labelled if not article.extra.get(UNPLACED)]
    if len(whole) < len(labelled):
        log.warning("%s: left out %d articles with spans that could not be placed", path, len(labelled) - len(whole))
    return whole
