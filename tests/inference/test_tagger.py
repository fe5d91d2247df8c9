import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

from causal_tagger import InputError, Tagger, read_articles, read_corpus
from causal_tagger.inference.torch_engine import torch_engine


@pytest.fixture(scope="module")
def tagger():
    return Tagger.load()


@pytest.fixture(scope="module")
def articles():
    return list(islice(read_articles("starter"), 60))


def found(spans):
    return {(span.label, span.text) for span in spans}


def test_the_papers_examples(tagger):
    text = (
        "柑皮症とは、β-クリプトキサンチンやβ-カロテンといったカロテノイド色素の過剰な摂取で皮膚が黄色くなることをいう。"
    )
    assert {("PRO_BY", "カロテノイド色素の過剰な摂取"), ("PRO", "皮膚が黄色くなる")} <= found(
        tagger.tag(text, title="柑皮症")
    )
    assert found(tagger.tag("血小板の減少を呈する", title="紫斑病")) == {("PRO", "血小板の減少"), ("SUP", "血小板")}


def test_hard_text(tagger, inputs):
    tagged = {article.id: article for article in tagger.tag_many(read_corpus(inputs / "hard-text.jsonl"))}
    assert all(a.text[span.start : span.end] == span.text for a in tagged.values() for span in a.spans)
    assert ("SUP_BY", "植林") in found(tagged["nul-and-line-ends"].spans)
    assert ("SUP_BY", "ﾜｸﾁﾝ") in found(tagged["width-and-ligatures"].spans)
    assert tagged["empty-text"].spans == tagger.tag("") == tagger.tag("（）") == []


def test_spans_depend_on_neither_neighbours_nor_threads(tagger, articles):
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda article: tagger.tag(article.text, article.title), articles))
    assert alone == [article.spans for article in tagger.tag_many(articles)]


def test_min_score_only_filters(tagger, articles):
    usual, sure = ([s for a in tagger.tag_many(articles, min_score=least) for s in a.spans] for least in (None, 0.9))
    assert [] != sure == [span for span in usual if span.score >= 0.9] != usual
    with pytest.raises(InputError, match="between 0 and 1"):
        tagger.tag("雪", min_score=80)


def test_onnx_agrees_with_torch(tiny_model, articles):
    tagger = Tagger.load(tiny_model)
    plain = Tagger(tagger.checkpoint, torch_engine(tagger.checkpoint, device="cpu"))
    for fast, slow in zip(tagger.tag_many(articles), plain.tag_many(articles), strict=True):
        assert found(fast.spans) == found(slow.spans)
        assert [span.score for span in fast.spans] == pytest.approx([span.score for span in slow.spans], abs=0.002)


def test_int8_is_near_torch(tagger, articles):
    plain = Tagger(tagger.checkpoint, torch_engine(tagger.checkpoint, device="cpu"))
    fast, slow = (
        {(a.id, span.label, span.start, span.end): span.score for a in each.tag_many(articles) for span in a.spans}
        for each in (tagger, plain)
    )
    both = fast.keys() & slow.keys()
    assert len(both) > 0.96 * len(fast.keys() | slow.keys())
    assert sum(abs(fast[key] - slow[key]) for key in both) < 0.01 * len(both)


def test_tagging_never_imports_torch():
    code = "import sys, causal_tagger as c; c.Tagger.load().tag('雪は事故を招く。'); sys.exit('torch' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", code]) == 0


def test_a_notebook_shows_text_as_text(tagger):
    page = tagger.tag("<b>雪</b>は事故を招く。")._repr_html_()
    assert "&lt;b&gt;" in page and "<b>雪" not in page and "事故" in page


def test_format_version_1_opens_whole(tiny_model):
    old = Tagger.load(tiny_model)
    assert len(old.checkpoint.split.articles("test")) == 100
    for each in (old, Tagger(old.checkpoint, torch_engine(old.checkpoint, device="cpu"))):
        assert ("PRO", "発熱") in found(each.tag("風邪は病気である。発熱や頭痛を引き起こす。"))


@pytest.mark.parametrize("version", [1, 2])
def test_each_format_tags_as_it_did_when_it_was_new(tiny_model, version):
    released = read_corpus(tiny_model.with_name(f"tagged-v{version}.jsonl"))
    tagger = Tagger.load(tiny_model.with_name(f"checkpoint-v{version}"))
    for before, now in zip(released, tagger.tag_many(released), strict=True):
        assert found(now.spans) == found(before.spans)
        assert [span.score for span in now.spans] == pytest.approx([span.score for span in before.spans], abs=0.01)


@pytest.fixture
def copy(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "copy")


def test_a_newer_format_is_refused(copy):
    (copy / "checkpoint.json").write_text(json.dumps({"format_version": 3}))
    with pytest.raises(InputError, match=r"format 3 is newer.*upgrade"):
        Tagger.load(copy)


@pytest.mark.parametrize(
    "name", ["checkpoint.json", "config.json", "vocabulary.json", "weights.safetensors", "tagger.onnx"]
)
@pytest.mark.parametrize("damage", ["cut", "gone"])
def test_damage_names_the_file(copy, name, damage):
    (copy / name).write_bytes((copy / name).read_bytes()[:-9]) if damage == "cut" else (copy / name).unlink()
    with pytest.raises(InputError, match=name):
        Tagger.load(copy)
