"""`evaluate`: from what the user names to a result."""

import unicodedata
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

import numpy as np

from causal_tagger.checkpoint.places import names_a_model
from causal_tagger.errors import InputError
from causal_tagger.evaluation.result import Evaluation, Misfit, Scored
from causal_tagger.evaluation.scores import article_counts
from causal_tagger.evaluation.selection import SPLITS, Selection, as_saved, own_split, read_gold, select
from causal_tagger.evaluation.sources import Articles, Predictions, ScoredModel, distinct
from causal_tagger.records import RELATIONS, Article, ordered_labels
from causal_tagger.resources import STARTER
from causal_tagger.spans.iob2 import misfits
from causal_tagger.text.tokens import Tokens, tokenize

if TYPE_CHECKING:
    from causal_tagger.inference.tagger import Tagger


def evaluate(
    corpus: Articles | None = None,
    *,
    model: "str | PathLike[str] | Tagger | None" = None,
    predictions: Articles | None = None,
    split: str | None = None,
    against: "Articles | Tagger | None" = None,
    min_score: float | None = None,
    device: str = "auto",
    **read_options: Any,
) -> Evaluation:
    """Score a model, or ready-made predictions, against the gold spans of `corpus`.

    With no corpus, a model is scored on its own test split, and predictions on the starter corpus. Articles that a
    model was trained or tuned on are left out, unless `split` asks for them. `against` is a second model or set of
    predictions, to be compared with the first on the same articles.
    """
    if (model is None) == (predictions is None):
        raise InputError("Say what to score with one of --model DIR, --model default or --predictions FILE")
    if split not in (None, *SPLITS):
        raise InputError(f"--split must be one of {', '.join(SPLITS)}, not {split!r}")
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError(f"--min-score must lie between 0 and 1, not {min_score}")
    named: list[Any] = [predictions if model is None else _load(model, device)]
    if against is not None:
        named.append(_load(against, device) if _is_model(against) else against)
    models = [system for system in named if isinstance(system, ScoredModel)]
    if corpus is None and models:
        gold = own_split(models[0], split)
    else:
        gold = read_gold(STARTER if corpus is None else corpus, models, read_options)
    selection = (
        select(gold, models, split) if corpus is not None or len(models) != 1 else as_saved(gold, models[0], split)
    )
    systems = [s if isinstance(s, ScoredModel) else Predictions.read(s, gold, selection.articles) for s in named]
    return _score(selection, systems, min_score)


def _is_model(other: Any) -> bool:
    if isinstance(other, str | PathLike):
        return names_a_model(other)
    return hasattr(other, "tag_many")


def _load(model: Any, device: str) -> ScoredModel:
    from causal_tagger.inference.tagger import Tagger  # scoring a file needs no inference runtime

    if isinstance(model, str | PathLike):
        return ScoredModel(fspath(model), Tagger.load(fspath(model), device=device))
    return ScoredModel(model.checkpoint.folder.name, model)


def _score(selection: Selection, systems: list[ScoredModel | Predictions], min_score: float | None) -> Evaluation:
    articles = selection.articles
    taggers = [system.tagger for system in systems if isinstance(system, ScoredModel)]
    gold = [distinct(article.spans) for article in articles]
    predicted = [system.predict(articles, min_score) for system in systems]
    in_gold, *in_predicted = ({span.label for spans in each for span in spans} for each in (gold, *predicted))
    labels = ordered_labels(in_gold.union(*in_predicted, *(tagger.labels for tagger in taggers)))
    if unmatched := ordered_labels(set().union(*in_predicted) - in_gold):
        _refuse_respelt(unmatched, in_gold)
        selection.notes.append(f"The gold has no {', '.join(unmatched)} span: each one predicted counts as wrong.")

    def tokens_of(article: Article) -> Tokens:
        # Both systems are counted on the same tokens, or their token scores could not be compared.
        return taggers[0].tokenize(article) if taggers else tokenize(article.text, article.title)

    if (
        taggers
        and (untitled := sum(not tokens_of(a).title for a in articles if not a.title))
        and set(labels) & set(RELATIONS)
    ):
        selection.notes.append(f"{untitled:,} articles have no title and define no subject; give them titles.")
    counts, unreachable = [], []
    for article, truth, *guesses in zip(articles, gold, *predicted, strict=True):
        tokens = tokens_of(article)
        counts.append([article_counts(truth, guess, tokens, labels) for guess in guesses])
        unreachable += [Misfit(article, span) for span in misfits(tokens, truth)]
    by_system = np.stack(counts, axis=1)
    scored = [Scored(system, labels, gold, predicted[i], by_system[i]) for i, system in enumerate(systems)]
    return Evaluation(selection, scored, unreachable, min_score)


def _refuse_respelt(predicted: list[str], gold: set[str]) -> None:
    def fold(label: str) -> str:
        return unicodedata.normalize("NFKC", label).casefold().strip()

    spellings = {fold(label): label for label in sorted(gold)}
    for label in predicted:
        if other := spellings.get(fold(label)):
            raise InputError(f"The predicted label {label!r} is spelt {other!r} in the gold; use one spelling for both")
