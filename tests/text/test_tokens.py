import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.scheme import IOB2, Entities

from causal_tagger import Span, read_corpus
from causal_tagger.spans.iob2 import character_span, misfits, to_iob2
from causal_tagger.text.cleaning import normalise
from causal_tagger.text.genus import genus, title_head
from causal_tagger.text.subject import defined_term
from causal_tagger.text.tokens import AS_WRITTEN, TITLE, tokenize

AWKWARD = "雪は病気のを起こす。、．，（）()「」 　\t\r\n\x00ｶﾞか\u3099㈱℃𠮷İßAb3.́\ud800"
texts = st.text(max_size=60) | st.text(st.sampled_from(list(AWKWARD)), max_size=60)


@pytest.fixture(scope="module")
def hard(inputs):
    return {a.id: tokenize(a.text, a.title) for a in read_corpus(inputs / "hard-text.jsonl")}


@pytest.mark.parametrize(
    ("name", "sentences", "spelt"),
    [
        ("one-character-title", 2, "Tは氷の結晶が降る天気である。積雪は交通の混乱を引き起こす。"),
        ("disambiguated-title", 2, "Tとは、取引の成立を妨げる要因をいう。Tは失業を増加させる。"),
        ("pattern-characters-in-title", 1, "Tは開発効率の向上を目的とする言語である。"),
        ("nested-parentheses", 1, "Tは、尿酸の蓄積によって起こる。"),
        ("unclosed-parenthesis", 2, "T(さんせいう、は大気汚染によって生じる。森林の枯死を引き起こす。"),
        ("stray-closer", 2, "Tの症状には、1)しびれ、2)むくみがある。ビタミンb1の不足が原因である。"),
        ("quotation-with-full-stop", 1, "「火の用心。マッチ一本。」というTは、火災を防ぐ。"),
        ("academic-punctuation", 2, "Tは、睡眠障害を引き起こす。防音壁によって3.5db軽減される。"),
        ("width-and-ligatures", 2, "Tはの職場でも39°cの発熱を引き起こす。ワクチンで予防できる。"),
        ("decomposed-kana", 1, "Tは、一酸化炭素の吸入によって起こる。"),
        ("nul-and-line-ends", 2, "Tは視界の悪化を引き起こす。植林によって抑制される。"),
        ("no-full-stop", 1, "霜による農作物の被害"),
        ("empty-text", 0, ""),
        ("no-title", 1, "Tは、低温によって起こる。"),
    ],
)
def test_hard_text(hard, name, sentences, spelt):
    assert "".join(hard[name].words).replace(TITLE, "T") == spelt
    assert len(hard[name].sentences()) == sentences


def test_the_mask_written_in_a_text_is_not_the_title(hard):
    assert TITLE not in hard["markup-stays-text"].words


@given(texts)
def test_every_token_points_at_its_own_characters_and_none_is_lost(text):
    tokens = tokenize(text, rules=AS_WRITTEN)
    for surface, start, end in zip(tokens.surfaces, tokens.starts, tokens.ends, strict=True):
        assert surface and surface in normalise(text[start:end]).text
    assert "".join(tokens.surfaces) == "".join(normalise(text).text.split())


@given(texts, texts)
def test_offsets_stay_in_order_with_the_mask_and_without_parentheses(text, title):
    tokens = tokenize(title + text, title)
    assert len(tokens.words) == len(tokens.pos) == len(tokens.starts) == len(tokens.ends)
    assert all(0 <= start < end <= len(title + text) for start, end in zip(tokens.starts, tokens.ends, strict=True))
    assert list(tokens.starts) == sorted(tokens.starts)
    assert all(start < end for start, end in tokens.sentences())


@given(st.data())
def test_token_aligned_spans_survive_iob2(data):
    text = "".join(
        data.draw(st.lists(st.sampled_from(["病気", "は", "（注）", "𠮷", "ﾜｸﾁﾝ", " ", "。", "abc"]), min_size=3))
    )
    tokens = tokenize(text, "病気")
    cuts = sorted(data.draw(st.sets(st.integers(0, len(tokens.words)))))
    ranges = [pair for pair in zip(cuts, cuts[1:], strict=False) if data.draw(st.booleans())]  # noqa: RUF007
    spans = [character_span(tokens, text, "PRO_BY", first, end) for first, end in ranges]
    (entities,) = Entities([to_iob2(tokens, spans, "PRO_BY")], IOB2).entities
    assert [(entity.start, entity.end) for entity in entities] == ranges


def test_misfits_are_off_boundaries_in_parentheses_or_across_sentences():
    tokens = tokenize("発熱（高熱）を招く。頭痛もある。")
    fitting, *others = [Span("PRO", *pair) for pair in [(0, 2), (0, 1), (3, 5), (7, 12)]]
    assert misfits(tokens, [fitting, *others]) == others


def test_text_that_crashes_mecab_in_one_piece():
    assert tokenize("a " * 200_000 + " " * 70_000 + "発熱").words[-1] == "発熱"


def test_normalisation_is_nfkc():
    assert normalise("ｶﾞｽ㈱３９℃").text == unicodedata.normalize("NFKC", "ｶﾞｽ㈱３９℃")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("凍傷（とうしょう）は、", "凍傷"),
        ("地上げとは買収である。", "地上げ"),
        ("雪は天気である。", "雪"),
        ("発熱を招く。", ""),
    ],
)
def test_defined_term(text, expected):
    assert defined_term(text) == expected


def test_subject():
    assert title_head("大気汚染防止法 (日本)") == "法"
    assert genus(tokenize("脚気は病気の一種である。薬で治る。")) == "病気"
