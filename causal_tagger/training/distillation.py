"""Teachers' beliefs about unlabelled abstracts, as spans with scores (Hinton et al. 2015)."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.config import Config
from causal_tagger.corpus.split import apart_from
from causal_tagger.errors import InputError, log
from causal_tagger.formats import read_articles, write_articles
from causal_tagger.inference.finder import chunks
from causal_tagger.inference.tagger import Tagger
from causal_tagger.records import Article, Span
from causal_tagger.training.corpora import Corpora


def teach(teachers: Sequence[Tagger], articles: Iterable[Article]) -> Iterator[Article]:
    """Each article with every span that a teacher finds possible, scored by the teachers' mean probability."""
    for chunk in chunks(articles):
        for article, *opinions in zip(chunk, *(teacher.alternatives(chunk) for teacher in teachers), strict=True):
            totals: Counter[tuple[str, int, int]] = Counter()
            for spans in opinions:
                totals.update({(span.label, span.start, span.end): span.score for span in spans})
            spans = [
                Span(label, start, end, article.text[start:end], round(total / len(teachers), 3))
                for (label, start, end), total in totals.items()
            ]
            yield replace(article, annotations=None, spans=spans)


def open_teachers(config: Config, corpora: Corpora) -> list[Checkpoint]:
    teachers = [Checkpoint.open(model) for model in config.distillation.teachers]
    for model, teacher in zip(config.distillation.teachers, teachers, strict=True):
        if missing := [label for label in corpora.labels if label not in teacher.labels]:
            raise InputError(f"the teacher {model} does not know the label {missing[0]}")
        if seen := sum(teacher.split.part_of(article) == "train" for article in corpora.part("test")):
            raise InputError(
                f"the teacher {model} was trained on {seen} of this run's test articles; "
                "train both on one corpus with one split.seed"
            )
    return teachers


def taught_articles(config: Config, corpora: Corpora, *, device: str, scratch: Path) -> Iterator[Article]:
    """The unlabelled articles with teachers' spans. With no teachers, the files must hold scored spans already."""
    paths: Sequence[str | Path] = config.distillation.unlabelled
    if config.distillation.teachers:
        kept = scratch / "taught.jsonl"
        if not kept.exists():
            teachers = [Tagger.load(model, device=device) for model in config.distillation.teachers]
            log.info("Labelling %s with %d teacher(s)", ", ".join(map(str, paths)), len(teachers))
            write_articles(teach(teachers, read_articles(*paths)), kept)
        paths = [kept]
    for path in paths:
        for article in apart_from(read_articles(path), corpora.held_out()):
            if article.spans is None:
                raise InputError(f'{path}: article {article.id} has no "spans"; set distillation.teachers to label it')
            yield replace(article, annotations=None)
