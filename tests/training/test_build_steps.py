"""The steps of scripts/build_models.py that take no hours."""

import pytest
from made_up import Maker
from shipping import average_with, ship
from student_pool import like_leads, under_many_subjects

from causal_tagger import Article, Tagger, read_corpus, train, write_articles
from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.corpus.gold import with_gold

KINDS = ["stranger", "graft", "frame", "leaflet", "sibling", "listing"]
PARAGRAPH = Article("p", "気候", "雨量は多い。黄砂とは、強風によって砂が舞う現象である。交通に影響する。冬は寒い。")


@pytest.fixture(scope="module")
def starter():
    return list(map(with_gold, read_corpus()[:300]))


def test_made_up_passages_are_seeded_and_their_spans_lie_in_the_text(starter):
    made, again = (list(Maker(starter, seed=0).make(**dict.fromkeys(KINDS, 20))) for _ in range(2))
    assert made == again
    assert {article.id.split("-")[0] for article in made if article.spans} == set(KINDS) - {"stranger"}
    assert all(span.start < span.end <= len(article.text) for article in made for span in article.spans)
    assert not any(article.title in article.text for article in made if article.id.startswith("stranger"))


def test_a_paragraph_is_asked_about_under_the_things_that_its_causal_sentences_name():
    titles = [article.title for article in under_many_subjects([PARAGRAPH], seed=0)]
    assert titles[0] == "気候" and "強風" in titles and "雨量" not in titles
    assert list(under_many_subjects([Article("q", "気候", "雨量は多い。")], seed=0)) == []


def test_a_defining_sentence_and_the_next_make_a_lead():
    leads = {article.title: article.text for article in like_leads([PARAGRAPH])}
    assert leads["黄砂"] == "黄砂とは、強風によって砂が舞う現象である。交通に影響する。"


def test_shipping_keeps_the_card_and_the_spans_and_records_what_else_was_learnt(tiny_model, starter, tmp_path):
    run = Checkpoint.open(tiny_model.with_name("checkpoint-v2"))
    (tmp_path / "README.md").write_text("our card")
    (tmp_path / "tagger.onnx").write_text("an earlier model's")
    ship(run, tmp_path, also_learnt=[PARAGRAPH])
    shipped = Tagger.load(tmp_path)
    assert (tmp_path / "README.md").read_text() == "our card" and not (tmp_path / "tagger.onnx").exists()
    assert list(shipped.tag_many(starter[:20])) == list(Tagger.load(run.folder).tag_many(starter[:20]))
    assert shipped.checkpoint.split.part_of(PARAGRAPH) == "train" != run.split.part_of(PARAGRAPH)


def test_averaging_moves_a_child_halfway_back_to_its_parent(tiny_model, starter, tmp_path):
    write_articles(starter[:20], tmp_path / "gold.jsonl")
    parent = Checkpoint.open(tiny_model.with_name("checkpoint-v2"))
    settings = {"training.epochs": 1, "training.learning_rate": 0.05, "parent.replay": 0, "parent.new_words": 0}
    run = train(from_model=parent.folder, corpus=tmp_path / "gold.jsonl", settings=settings, output=tmp_path / "run")
    name = "tagger.taggers.0.heads.linear.bias"
    before, after = parent.weights()[name], Checkpoint.open(run).weights()[name]
    average_with(parent, Checkpoint.open(run))
    assert before != pytest.approx(after, abs=0.02)
    assert Checkpoint.open(run).weights()[name] == pytest.approx((before + after) / 2, abs=0.002)
