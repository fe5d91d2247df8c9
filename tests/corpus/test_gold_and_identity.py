from dataclasses import replace

import pytest

from causal_tagger import Annotation, Article, Mark, Span, Tagger, aggregate, read_corpus
from causal_tagger.corpus.gold import for_training, with_gold
from causal_tagger.corpus.identity import KnownTexts

VOTED = Article("1", "首都", "東京大阪を招く。", [Annotation(name, "PRO", [Mark(0, 2), Mark(2, 4)]) for name in "ab"])


def test_neighbouring_spans_stay_two():
    assert [span.text for span in with_gold(VOTED).spans] == ["東京", "大阪"]
    one_cut = [Annotation(name, "PRO", [Mark(0, 4)]) for name in "cd"] + VOTED.annotations[:1]
    assert [span.text for span in with_gold(replace(VOTED, annotations=one_cut)).spans] == ["東京大阪"]


def test_votes_beat_a_models_spans_and_aggregated_spans_beat_votes(tiny_model):
    (tagged,) = Tagger.load(tiny_model).tag_many([VOTED])
    assert with_gold(tagged).spans == with_gold(VOTED).spans != tagged.spans
    (settled,) = aggregate([tagged])
    settled.spans = [Span("PRO", 0, 2, score=0.9)]
    assert with_gold(settled).spans == settled.spans
    assert [vote.spans for vote in for_training(settled).annotations] == [[Mark(0, 2)]]


@pytest.fixture(scope="module")
def articles():
    return [article for article in read_corpus()[:400] if len(article.text) > 150]


@pytest.mark.parametrize(
    "change",
    [
        lambda a: replace(a, text=a.text + "。"),
        lambda a: replace(a, text=a.text.replace("、", "，").replace("。", "．\n"), title="別の題"),
        lambda a: replace(a, text=a.text[:-25] + "近年は新しい研究も進んでいる。"),
        lambda a: replace(a, text="前置きの文である。" + a.text, title="別の題"),
    ],
)
def test_a_revision_is_the_same_article(articles, change):
    known = KnownTexts.of(articles[:100])
    assert all(change(article) in known for article in articles[:100])
    assert not any(change(article) in known for article in articles[100:])


def test_a_title_alone_does_not_make_it_the_same(articles):
    assert replace(articles[1], title=articles[0].title) not in KnownTexts.of(articles[:1])


def test_nor_do_the_headword_and_its_reading():
    opening = "低周波音（ていしゅうはおん）とは、"
    known = KnownTexts.of([Article("1", "低周波音", opening + "低い音。")])
    assert Article("2", "低周波音", opening + "風車の回転に伴って発生する音をいう。") not in known


def test_a_format_1_model_knows_revisions_of_its_corpus(tiny_model):
    split = Tagger.load(tiny_model).checkpoint.split
    article = split.articles("train")[0]
    assert split.part_of(replace(article, text=article.text + "。")) == "train"
