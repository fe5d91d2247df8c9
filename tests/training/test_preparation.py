import logging
import random

import numpy as np
import pytest

from causal_tagger import Annotation, Article, InputError, Mark, Span, write_articles
from causal_tagger.config import Config, Split, Text
from causal_tagger.config_files import load_config, parse_setting
from causal_tagger.corpus.split import split_corpus
from causal_tagger.spans.calibration import logit
from causal_tagger.spans.matching import Outcomes
from causal_tagger.text.tokens import tokenize
from causal_tagger.training.corpora import load_corpora
from causal_tagger.training.targets import NOT_ASKED, build_targets
from causal_tagger.training.tuning import calibrate


def corpus(size):
    return [Article(str(n), f"題{n}", f"本文{n}", spans=[Span("PRO", 0, 2)]) for n in range(size)]


def ids(parts):
    return {part: {article.id for article in articles} for part, articles in parts.items()}


@pytest.mark.parametrize(("size", "expected"), [(1000, (800, 100, 100)), (3000, (800, 100, 100)), (50, (40, 5, 5))])
def test_split_sizes(size, expected):
    parts = split_corpus(corpus(size), Split())
    assert tuple(len(parts[part]) for part in ("train", "dev", "test")) == expected


def test_held_out_articles_follow_the_seed_alone(caplog):
    articles = corpus(1500)
    with caplog.at_level(logging.INFO, "causal_tagger"):
        usual = ids(split_corpus(articles, Split()))
    assert "500 articles go unused" in caplog.text and "split.train=all" in caplog.text
    random.Random(0).shuffle(articles)
    for size in (10, 5000, "all"):
        other = ids(split_corpus(articles, Split(train=size)))
        assert (other["dev"], other["test"]) == (usual["dev"], usual["test"])
    assert ids(split_corpus(articles, Split(seed=1)))["test"] != usual["test"]


def test_no_title_or_text_is_in_two_parts():
    articles = [
        Article(str(n), f"題{n // 2} (分野{n})", f"本文{(n + 1) // 2 if n % 4 in (1, 2) else -n}") for n in range(400)
    ]
    groups = [{int(key) // 4 for key in part} for part in ids(split_corpus(articles, Split())).values()]
    assert sum(map(len, groups)) == len(set().union(*groups)) == 100


def test_too_few_articles():
    with pytest.raises(InputError, match="2 articles cannot be split"):
        split_corpus(corpus(2), Split())


def test_an_extra_corpus_cannot_leak_held_out_articles(tmp_path):
    write_articles(corpus(30), tmp_path / "main.jsonl")
    write_articles(corpus(40), tmp_path / "extra.jsonl")
    data = {"corpus": str(tmp_path / "main.jsonl"), "extra": [{"path": str(tmp_path / "extra.jsonl"), "dev": 4}]}
    corpora = load_corpora(load_config("paper", [("data", data)]))
    train, dev, test = ({article.id for article in corpora.part(part)} for part in ("train", "dev", "test"))
    assert (len(train), len(dev), len(test), len(train | dev | test)) == (30, 7, 3, 40)


def test_the_defaults_are_the_papers_recipe():
    paper = load_config("paper")
    assert paper == Config(name="paper")
    assert (paper.model.shared, paper.model.head, paper.model.hidden_size, paper.model.layers) == (
        False,
        "softmax",
        300,
        1,
    )


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("training.epoch=3", "unknown key training.epoch. Did you mean training.epochs"),
        ("epochs=3", "Did you mean training.epochs"),
        ("training.epochs=0", "training.epochs: .*greater than 0"),
        ("seed.x=1", "seed"),
        ("training.epochs", "KEY=VALUE"),
        ("model.features=[pos", "not valid"),
        ("distillation.teachers=a", "needs distillation.unlabelled"),
    ],
)
def test_bad_settings(setting, message):
    with pytest.raises(InputError, match=message):
        load_config("paper", [parse_setting(setting)])


def test_a_config_file_as_windows_saves_it(tmp_path):
    (tmp_path / "mine.yaml").write_bytes("\ufefftraining:\r\n  learning_rate: 1e-3\r\n".encode())
    config = load_config(tmp_path / "mine.yaml")
    assert (config.name, config.training.learning_rate) == ("mine", 0.001)
    with pytest.raises(InputError, match="no such config"):
        load_config(tmp_path / "paper.yaml")


@pytest.mark.parametrize(("content", "message"), [("", "empty"), ("seed: 1\nseed: 2", "line 2.*seed is given twice")])
def test_a_config_file_that_would_be_misread(tmp_path, content, message):
    (tmp_path / "mine.yaml").write_text(content)
    with pytest.raises(InputError, match=message):
        load_config(tmp_path / "mine.yaml")


def targets(article, kind):
    tokens = tokenize(article.text, rules=Text(mask_title=False))
    breaks = np.isin(np.arange(len(tokens.words)), tokens.sentence_starts)
    return build_targets([article], [tokens], breaks, ["PRO", "SUP"], kind)


def test_votes_become_shares_and_an_unasked_label_is_no_evidence():
    votes = [Annotation("a", "PRO", [Mark(0, 5)]), Annotation("b", "PRO", [Mark(3, 5)])]
    made = targets(Article("1", "", "視界の悪化を招く", votes), "votes")
    assert made[:4, 0].tolist() == [[0.5, 0], [0, 0.5], [0.5, 0.5], [0, 0]]
    assert (made[:, 1, 0] == NOT_ASKED).all()


@pytest.mark.parametrize(("kind", "weight"), [("agreed", 1), ("scores", 0.25)])
def test_a_span_across_sentences_is_cut(kind, weight):
    made = targets(Article("1", "", "発熱。頭痛", spans=[Span("PRO", 0, 5, score=0.25)]), kind)
    assert made[:, 0].tolist() == [[weight, 0], [0, weight], [weight, 0]]


def test_calibration_recovers_overconfidence():
    chance = np.random.default_rng(0)
    probability = np.sort(chance.uniform(0.05, 0.99, 20_000))[::-1]
    correct = chance.random(20_000) < 1 / (1 + np.exp(0.3 - 0.5 * logit(probability)))
    fitted = calibrate(Outcomes(probability, correct * 1.0, np.ones(20_000), 15_000))
    assert (fitted.slope, fitted.bias) == pytest.approx((0.5, -0.3), abs=0.05)
