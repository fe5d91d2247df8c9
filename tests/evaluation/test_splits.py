"""Articles that a model has seen never pass for test data."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from causal_tagger import Article, InputError, evaluate, write_articles
from causal_tagger.evaluation.selection import select
from causal_tagger.evaluation.sources import Corpus, ScoredModel


def model_with(**parts):
    """Articles are single letters here."""
    part_of = {letter: part for part, letters in parts.items() for letter in letters}
    split = SimpleNamespace(part_of=lambda article: part_of.get(article.text))
    return ScoredModel("run", SimpleNamespace(checkpoint=SimpleNamespace(split=split)))


RUN = model_with(train="ab", dev="d", test="tu")


def chosen(letters, split=None, models=(RUN,)):
    corpus = Corpus("c", [Article(letter, "", letter) for letter in letters], is_training_corpus="ab" in letters)
    selection = select(corpus, models, split)
    return "".join(article.text for article in selection.articles), selection


@pytest.mark.parametrize(
    ("corpus", "split", "expected", "named", "held_out"),
    [
        ("xy", None, "xy", "unseen", True),
        ("xy", "test", "xy", "unseen", True),
        ("abdtux", None, "tu", "test", True),
        ("adtxy", None, "txy", "unseen", True),
        ("adtxy", "test", "t", "test", True),
        ("d", None, "d", "dev", False),
        ("abdtux", "dev", "d", "dev", False),
        ("abdtux", "train", "ab", "train", False),
        ("abdtux", "all", "abdtux", "all", False),
        ("tx", "all", "tx", "all", True),
    ],
)
def test_which_articles_are_scored(corpus, split, expected, named, held_out):
    letters, selection = chosen(corpus, split)
    notes = " ".join(selection.notes)
    assert (letters, selection.split, selection.held_out) == (expected, named, held_out)
    assert ("NOT TEST FIGURES" in notes) != held_out
    assert ("Left out" in notes) == (letters != corpus)


@pytest.mark.parametrize(("corpus", "split"), [("ab", None), ("abd", "test"), ("d", "test"), ("xy", "train")])
def test_nothing_fit_to_score_is_refused(corpus, split):
    with pytest.raises(InputError, match="--split"):
        chosen(corpus, split)


def test_a_comparison_leaves_out_what_either_model_saw():
    assert chosen("tu", models=[RUN, model_with(train="u")])[0] == "t"


@pytest.fixture(scope="module")
def tagger(tiny_model):
    from causal_tagger import Tagger

    return Tagger.load(tiny_model)


def test_a_model_is_scored_on_its_own_test_split(tagger, tiny_model, cli):
    test = tagger.checkpoint.split.articles("test")
    figures = json.loads(cli("evaluate", "--model", tiny_model, "--json").stdout)
    assert (figures["split"], figures["held_out"], figures["articles"]) == ("test", True, len(test))
    assert figures["all"]["exact"]["predicted"] > 0
    assert figures["all"] == evaluate(test, predictions=tagger.tag_many(test)).to_dict()["all"]


def test_naming_the_training_corpus_means_its_test_split(tagger):
    articles = [a for part in ("train", "dev", "test") for a in tagger.checkpoint.split.articles(part)]
    new = Article("new", "", "新しい記事。", spans=[])
    assert evaluate([*articles, new], model=tagger).to_dict()["all"] == evaluate(model=tagger).to_dict()["all"]
    assert new in evaluate([*articles[1:], new], model=tagger).selection.articles


def test_training_articles_are_known_under_other_ids(tagger, tiny_model, cli, tmp_path):
    renamed = [replace(a, id=f"new-{a.id}") for a in tagger.checkpoint.split.articles("train")[:5]]
    write_articles(renamed, tmp_path / "c.jsonl")
    assert "5 training" in cli("evaluate", tmp_path / "c.jsonl", "--model", tiny_model, status=2).stderr
    assert "NOT TEST FIGURES" in str(evaluate(renamed, model=tagger, split="train"))


def test_a_higher_min_score_keeps_fewer_spans(tagger):
    low, high = (evaluate(model=tagger, min_score=p).to_dict()["all"]["exact"]["predicted"] for p in (0.05, 0.9))
    assert low > high
