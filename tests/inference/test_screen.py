from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from causal_tagger import Article, Span, Tagger, train, write_articles
from causal_tagger.model.passages import Passages

THINGS = ["頭痛", "洪水", "停電", "発熱", "事故", "火災", "渋滞", "不眠", "貧血", "凶作"]
IDLE = ["春に多い。", "古くから知られる。", "記録は少ない。"]


def test_a_passage_is_cut_after_its_last_wanted_sentence():
    breaks = np.isin(np.arange(12), [0, 2, 5, 7, 9, 10])
    starts = np.array([0, 7, 10])
    passages = Passages(np.zeros((12, 1), np.int32), breaks, starts, np.array([7, 3, 2]), starts[:1], [])
    assert passages.sentences().lengths.tolist() == [2, 3, 2, 2, 1, 2]
    assert passages.cut_after(np.array([0, 1, 0, 0, 0, 1], bool)).lengths.tolist() == [5, 0, 2]


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    folder, articles = tmp_path_factory.mktemp("screen"), []
    for n, (thing, before, after) in enumerate(product(THINGS, IDLE * 2, IDLE)):
        span = Span("PRO", len(before), len(before) + 2)
        articles.append(Article(str(n), f"題{n}", f"{before}{thing}を招く。{after}", spans=[span]))
    write_articles(articles, folder / "corpus.jsonl")
    settings = {"model.hidden_size": 16, "model.layers": 1, "model.screen": 0.2, "vectors.limit": 500}
    settings |= {"training.epochs": 12, "training.batch_tokens": 200, "training.learning_rate": 0.01}
    return Tagger.load(train("best", corpus=folder / "corpus.jsonl", settings=settings, output=folder / "run"))


def test_the_network_reads_up_to_the_last_likely_sentence(tagger):
    read = []

    def run(part, batch):
        if part == "tagger":
            read.extend(batch["lengths"].tolist())
        return tagger.finder.engine.run(part, batch)

    watched = Tagger(tagger.checkpoint, replace(tagger.finder.engine, run=run))
    wanted = f"{IDLE[0]}洪水を招く。"
    assert [span.text for span in watched.tag(wanted + IDLE[1] + IDLE[2], "豪雨")] == ["洪水"]
    assert watched.tag("".join(IDLE), "豪雨") == watched.tag("", "豪雨") == []
    assert read == [len(tagger.tokenize(Article("", "豪雨", wanted)).words)]
