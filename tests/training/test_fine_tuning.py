import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import pandas as pd
import pytest

from causal_tagger import Article, InputError, Span, Tagger, evaluate, read_corpus, train, write_articles
from causal_tagger.inference.torch_engine import torch_engine

THINGS = ["頭痛", "洪水", "停電", "発熱", "事故", "火災", "渋滞", "不眠", "貧血", "凶作"]
SUBJECTS = ["黄砂", "豪雨", "喫煙", "寒波", "地震", "過労"]


def corpus(path, label="SUP"):
    """A verb that no model knows."""
    pairs = enumerate(product(SUBJECTS, THINGS))
    articles = [Article(str(n), f"{a}{n}号", f"{a}{n}号は{b}をヌポルする。") for n, (a, b) in pairs]
    write_articles([replace(a, spans=[Span(label, len(a.text) - 9, len(a.text) - 7)]) for a in articles], path)
    return path


def found(tagger, text, title=""):
    return {(span.label, span.text) for span in tagger.tag(text, title)}


@pytest.fixture(scope="module")
def child(tmp_path_factory):
    folder = tmp_path_factory.mktemp("child")
    settings = {"parent.replay": 20, "training.epochs": 3, "training.batch_tokens": 300}
    return Tagger.load(
        train(from_model="default", corpus=corpus(folder / "a.jsonl"), settings=settings, output=folder / "run")
    )


def test_it_learns_a_new_word_and_keeps_what_it_knew(child):
    assert "ヌポル" in set(child.checkpoint.vocabulary.words) - set(Tagger.load().checkpoint.vocabulary.words)
    assert found(child, "猛暑は食欲をヌポルする。") == {("SUP", "食欲")}
    assert ("PRO_BY", "ビタミンCの欠乏") in found(child, "壊血病はビタミンCの欠乏によって起こる。")


def test_it_knows_what_its_parent_has_seen(child):
    parent = Tagger.load().checkpoint.split
    with pytest.raises(InputError, match="has seen every article"):
        evaluate([a for a in read_corpus()[:9] if parent.part_of(a) == "train"], model=child)
    with pytest.raises(InputError, match="dev split is not shipped"):
        evaluate(model="default", split="dev")


def test_int8_scores_are_the_same_alone_and_in_any_batch_and_near_torchs(child):
    articles = read_corpus()[:60]
    together = [article.spans for article in child.tag_many(articles)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda article: child.tag(article.text, article.title), articles)) == together
    plain = Tagger(child.checkpoint, torch_engine(child.checkpoint, device="cpu"), screen=False)
    unscreened = Tagger(child.checkpoint, child.finder.engine, screen=False)
    gold = [replace(article, annotations=None) for article in plain.tag_many(articles)]
    assert evaluate(gold, model=unscreened, split="all").to_dict()["all"]["exact"]["f1"] > 0.98


def test_no_subject_and_no_japanese_give_no_spans_and_a_message(child, cli, caplog):
    assert child.tag("本研究では、喫煙が肺癌を引き起こすことを示した。", min_score=0) == []
    assert child.tag("Smoking causes cancer.", "Smoking", min_score=0) == []
    assert "no subject: give a title" in caplog.text and "not Japanese" in caplog.text
    assert child.tag("凍傷（とうしょう）は低温で起こる。").subject == "凍傷"
    assert "no subject" in cli("tag", "--model", child.checkpoint.folder, "--text", "事故を招いた。").stderr


def test_no_name_of_the_subject_is_its_argument(child):
    spans = child.tag("喫煙は害がある。タバコは肺癌を引き起こす。", "喫煙", aliases=["タバコ"], min_score=0)
    assert {"肺癌"} == {span.text for span in spans} & {"肺癌", "タバコ", "喫煙"}


def test_texts_frames_and_pickles(child):
    text = "黄砂は視界の悪化を招く。"
    frame = pd.DataFrame({"title": [float("nan")], "text": [text]})
    (from_text,), (from_frame,) = pickle.loads(pickle.dumps(child)).tag_many([text]), child.tag_many(frame)
    assert from_text.spans == from_frame.spans == child.tag(text) != []


def test_another_label_set_and_a_new_feature_from_a_format_1_parent(tiny_model, tmp_path):
    settings = {"training.epochs": 10, "training.batch_tokens": 100, "training.learning_rate": 0.01}
    settings["model.features"] = ["pos", "characters", "position", "title", "subject"]
    tagger = Tagger.load(
        train(
            from_model=tiny_model,
            corpus=corpus(tmp_path / "a.jsonl", "対象"),
            settings=settings,
            output=tmp_path / "run",
        )
    )
    assert tagger.labels == ["対象"] and found(tagger, "豪雨9号は火災をヌポルする。") == {("対象", "火災")}


def test_the_shape_is_the_parents(tmp_path):
    with pytest.raises(InputError, match=r"model\.layers must stay the parent's 3"):
        train(
            from_model="default",
            corpus=corpus(tmp_path / "a.jsonl"),
            settings={"model.layers": 1},
            output=tmp_path / "run",
        )
