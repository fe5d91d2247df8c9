"""Turn abstracts and check questions into a project."""

import math
import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from causal_tagger.collect.database import refuse_existing
from causal_tagger.collect.project import new_project, pack_marks
from causal_tagger.collect.settings import Settings
from causal_tagger.corpus.gold import with_gold
from causal_tagger.crowd.overlap import character_f
from causal_tagger.errors import InputError, log
from causal_tagger.formats import read_articles
from causal_tagger.formats.jsonl import json_line
from causal_tagger.records import RELATIONS, Article, Mark, Span
from causal_tagger.resources import STARTER
from causal_tagger.text.subject import subject_of

if TYPE_CHECKING:
    from causal_tagger.inference.tagger import Tagger

MAX_CHARACTERS = 20_000
# The least certain articles are finished in tiers of this many sets' worth. Were they finished one by one,
# simultaneous sets would differ in nothing but their check question.
_SETS_PER_TIER = 10
LOWEST_SCORE = 0.05


def demo_material() -> tuple[list[Article], list[Article]]:
    """Abstracts and check questions from the starter corpus."""
    articles = list(islice(read_articles(STARTER), 300))
    return articles[:36], articles[36:]


def create_project(
    path: Path,
    articles: Iterable[Article],
    checks: Iterable[Article],
    settings: Settings,
    tagger: "Tagger | None" = None,
) -> None:
    """With a tagger, the articles that it is least certain of are handed out first."""
    refuse_existing(path)
    questions = _check_questions(checks, settings)
    abstracts = distinct(articles, {check.text for check, _ in questions}, "abstracts", settings.relations)
    if not abstracts:
        raise InputError("there are no abstracts to annotate, apart from check questions and those that were left out")
    queues = _queues(abstracts, settings, tagger)
    tier_size = _SETS_PER_TIER * (settings.set_size - 1) if tagger else len(abstracts)

    with new_project(path, settings) as project:
        stored = abstracts + [check for check, _ in questions]
        records = (json_line(replace(article, annotations=None, spans=None)) for article in stored)
        project.db.executemany("INSERT INTO articles VALUES (?, ?)", enumerate(records))
        for relation, queue in queues.items():
            project.db.executemany(
                "INSERT INTO needs VALUES (?, ?, ?, ?, ?)",
                ((relation, at, settings.annotations, rank // tier_size, rank) for rank, at in enumerate(queue)),
            )
        for number, (_, answers) in enumerate(questions, len(abstracts)):
            project.db.executemany(
                "INSERT INTO checks (relation, article, marks) VALUES (?, ?, ?)",
                ((relation, number, pack_marks(marks)) for relation, marks in answers.items()),
            )
    _describe(len(abstracts), Counter(relation for _, answers in questions for relation in answers), settings)


def distinct(
    articles: Iterable[Article], taken: set[str], kind: str, labels: Iterable[str], *, by_text: bool = True
) -> list[Article]:
    """A text that came up twice would be annotated twice by one worker, or give a check question away.

    Without `by_text`, it may stay under another title.
    """
    titled: set[tuple[str, str]] = set()
    kept, left_out, needs_subject = [], Counter[str](), not set(labels).isdisjoint(RELATIONS)
    for article in articles:
        if not article.text.strip():
            left_out["empty"] += 1
        elif len(article.text) > MAX_CHARACTERS:
            left_out[f"over {MAX_CHARACTERS:,} characters"] += 1
        elif needs_subject and not subject_of(article):
            left_out["no title, and none that the text defines (see --title-column)"] += 1
        elif article.text in taken and (by_text or (article.title, article.text) in titled):
            left_out["same text as a check question or an earlier abstract"] += 1
        else:
            taken.add(article.text)
            titled.add((article.title, article.text))
            kept.append(article)
    for reason, count in left_out.items():
        log.warning("Left out %d of the %s: %s.", count, kind, reason)
    return kept


def _check_questions(checks: Iterable[Article], settings: Settings) -> list[tuple[Article, dict[str, list[Mark]]]]:
    """Each usable check with its answer by relation. Marking nothing, or everything, must fail it."""
    questions, too_easy = [], 0
    for check in map(with_gold, distinct(checks, set(), "check questions", ())):
        answers = {}
        for relation in settings.relations:
            marks = [Mark(span.start, span.end) for span in check.spans or () if span.label == relation]
            if character_f(marks, [Mark(0, len(check.text))]) > settings.threshold:
                too_easy += 1
            elif marks:
                answers[relation] = marks
        if answers:
            questions.append((check, answers))
    if too_easy:
        log.warning("Left out %d check answers that marking the whole text would pass.", too_easy)
    for relation in settings.relations:
        if not any(relation in answers for _, answers in questions):
            raise InputError(
                f"--checks holds no usable check question for {relation}. Add articles with {relation} spans that "
                "cover a small part of the text, or choose other relations with --relation"
            )
    return questions


def _queues(abstracts: list[Article], settings: Settings, tagger: "Tagger | None") -> dict[str, list[int]]:
    """For each relation, the order in which the abstracts are first handed out."""
    doubt = {relation: [0.0] * len(abstracts) for relation in settings.relations}
    if tagger:
        if unknown := [relation for relation in doubt if relation not in tagger.labels]:
            raise InputError(f"the model does not know {unknown[0]}. Leave out --model, or that relation")
        for number, article in enumerate(tagger.tag_many(abstracts, min_score=LOWEST_SCORE)):
            for relation, scores in doubt.items():
                scores[number] = uncertainty(span for span in article.spans or () if span.label == relation)
    shuffled = random.sample(range(len(abstracts)), len(abstracts))
    return {relation: sorted(shuffled, key=scores.__getitem__, reverse=True) for relation, scores in doubt.items()}


def uncertainty(spans: Iterable[Span]) -> float:
    """How many of the model's decisions on these spans are expected to be wrong."""
    return sum(min(span.score, 1 - span.score) for span in spans if span.score is not None)


def _describe(abstracts: int, checks: Counter[str], settings: Settings) -> None:
    sets_each = math.ceil(abstracts / (settings.set_size - 1))
    log.info("%d abstracts, each to be annotated %d times for each relation.", abstracts, settings.annotations)
    for relation in settings.relations:
        sets = max(settings.annotations, math.ceil(abstracts * settings.annotations / (settings.set_size - 1)))
        most = sets_each if settings.repeat_checks else min(sets_each, checks[relation])
        workers = max(settings.annotations, math.ceil(sets / most))
        log.info(
            "%s: %d check questions; needs %d passing sets or more, from at least %d workers (up to %d sets each).",
            *(relation, checks[relation], sets, workers, most),
        )
