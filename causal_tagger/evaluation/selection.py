"""Which articles to score, so that those a model has seen never pass for test data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from causal_tagger.corpus.gold import with_gold
from causal_tagger.errors import InputError
from causal_tagger.evaluation.sources import Articles, Corpus, ScoredModel
from causal_tagger.records import Article

SPLITS = ("test", "dev", "train", "all")
# From the least seen to the most.
_PARTS = (None, "test", "dev", "train")
_NAMES = {None: "outside the split", "test": "test", "dev": "dev", "train": "training"}


@dataclass(slots=True)
class Selection:
    corpus: str
    articles: list[Article]
    split: str
    """One of SPLITS, or "unseen" for what is left of a corpus without its training and dev articles."""
    held_out: bool | None = None
    """Whether no model was trained or tuned on any of them. Unknown for a file of predictions."""
    notes: list[str] = field(default_factory=list)


def read_gold(source: Articles, models: Sequence[ScoredModel], read_options: dict[str, Any]) -> Corpus:
    corpus = Corpus.read(source, "the corpus", **read_options)
    saved = models[0].tagger.checkpoint.split.corpus_among(corpus.articles) if models else None
    corpus.is_training_corpus = saved is not None
    corpus.articles = [with_gold(article, saved["min_workers"] if saved else None) for article in corpus.articles]
    corpus.require_spans('Gold needs "spans" or "annotations"; write "spans": [] where there is no relation')
    return corpus


def own_split(model: ScoredModel, split: str | None) -> Corpus:
    parts = ("train", "dev", "test") if split == "all" else (split or "test",)
    articles = [article for part in parts for article in model.tagger.checkpoint.split.articles(part)]
    if not articles:
        raise InputError(f"{model.name} has no {split or 'test'} articles of its own; name a corpus to score it on")
    return Corpus(f"{model.name}'s own corpus", articles)


def as_saved(corpus: Corpus, model: ScoredModel, split: str | None) -> Selection:
    """A part of the model's own split, even if its parent had seen some of it."""
    selection = select(corpus, [model], "all")
    selection.split = split or "test"
    return selection


def select(corpus: Corpus, models: Sequence[ScoredModel], split: str | None) -> Selection:
    if not models:
        if split not in (None, "all"):
            raise InputError(f"--split {split} needs --model: a file of predictions has no split")
        return Selection(corpus.name, corpus.articles, "all")
    splits = [model.tagger.checkpoint.split for model in models]
    parts = [max((each.part_of(article) for each in splits), key=_PARTS.index) for article in corpus.articles]
    found = Counter(parts)
    if split is None:
        split = _default_split(found, corpus)
    elif split == "test" and not found["test"]:
        split = "unseen"
    wanted = {"all": _PARTS, "unseen": (None, "test")}.get(split, (split,))
    kept = Counter({part: count for part, count in found.items() if part in wanted})
    names = " or ".join(model.name for model in models)
    if not kept and split == "unseen":
        raise InputError(
            f"{corpus.name}: {names} has seen every article ({_tally(found)}), so none is test data. "
            "Name another corpus, or add --split all to score them as seen articles"
        )
    if not kept:
        raise InputError(f"{corpus.name} holds no {_NAMES[split]} articles of {names}; leave out --split")
    notes = [f"Left out, by the split of {names}: {_tally(found - kept)}."] if found != kept else []
    seen = Counter({part: kept[part] for part in ("train", "dev") if kept[part]})
    if seen:
        notes.append(f"NOT TEST FIGURES: {names} has seen {seen.total():,} of these articles ({_tally(seen)}).")
    articles = [article for article, part in zip(corpus.articles, parts, strict=True) if part in wanted]
    return Selection(corpus.name, articles, split, not seen, notes)


def _default_split(found: Counter, corpus: Corpus) -> str:
    if set(found) == {"dev"}:
        return "dev"
    # Whoever names the very corpus that the model was trained on means its test split.
    if set(found) == {"test"} or (found["test"] and corpus.is_training_corpus):
        return "test"
    return "unseen"


def _tally(counts: Counter) -> str:
    return ", ".join(f"{counts[part]:,} {_NAMES[part]}" for part in reversed(_PARTS) if counts[part])
