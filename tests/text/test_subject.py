import pytest
from hypothesis import given
from hypothesis import strategies as st

from causal_tagger.config import Text
from causal_tagger.text.subject import defined_term, is_japanese
from causal_tagger.text.tokens import TITLE, tokenize

RULES = Text(mask_aliases=True, mend_pasted=True)


def masked(text, title, **options):
    tokens = tokenize(text, title, RULES, **options)
    return [surface for word, surface in zip(tokens.words, tokens.surfaces, strict=True) if word == TITLE]


@pytest.mark.parametrize(
    ("title", "text", "names"),
    [
        (
            "心房細動",
            "心房細動（しんぼうさいどう、英: atrial fibrillation、AF）は不整脈である。飲酒はAFを招く。",
            ["心房細動", "AF"],
        ),
        ("黴", "黴（かび）は菌である。湿気はカビを増やす。", ["黴", "カビ"]),
        ("麻疹", "麻疹は感染症である。はしかとも呼ばれる。接種がはしかを防ぐ。", ["麻疹", "はしか", "はしか"]),
        ("脂質異常症", "高脂血症（脂質異常症）は病気である。肥満は高脂血症を招く。", ["高脂血症", "高脂血症"]),
        ("麻疹", "麻疹は感染症である。風疹は三日ばしかとも呼ばれる。", ["麻疹"]),
        ("麻疹", "麻疹は感染症である。悪玉とも呼ばれる脂質は別である。", ["麻疹"]),
        ("炎症", "傷は炎症（発赤、腫脹）を起こし、発赤が残る。", ["炎症"]),
        ("殻", "殻（から）は外から身を守る。", ["殻"]),
    ],
)
def test_aliases_are_masked_like_the_title(title, text, names):
    assert masked(text, title) == names


def test_given_aliases_count_only_where_the_config_asks():
    assert masked("タバコは癌を招く。", "喫煙", aliases=["タバコ"]) == ["タバコ"]
    assert TITLE not in tokenize("タバコは癌を招く。", "喫煙", aliases=["タバコ"]).words


@pytest.mark.parametrize(
    ("pasted", "read"),
    [
        ("雪は交通\r\n事故[2][注 3]を招く[要出典]。", "雪は交通事故を招く。"),
        ("副作用\n・頭痛\n・発熱", "副作用:頭痛、発熱"),
        ("概要\n雪は事故を招く。", "概要。雪は事故を招く。"),
        ("原因：寒気が入ること\n対策：除雪", "原因:寒気が入ること。対策:除雪"),
        ("ベンゾ[a]ピレンは害がある。", "ベンゾ[a]ピレンは害がある。"),
    ],
)
def test_pasted_text(pasted, read):
    assert "".join(tokenize(pasted, "無", RULES).surfaces) == read


@given(
    st.lists(
        st.sampled_from([*"雪は、。\n\r 　・：（）【】1[]\x00ｶﾞ", "とも呼ばれる", "[2]", "または"]), max_size=25
    ).map("".join)
)
def test_offsets_index_the_original_whatever_is_pasted(text):
    tokens = tokenize(text, "", RULES)
    assert all(0 <= start < end <= len(text) for start, end in zip(tokens.starts, tokens.ends, strict=True))
    assert list(tokens.starts) == sorted(tokens.starts)


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("熱橋（ねっきょう）またはヒートブリッジとは、熱を通す部分である。", "熱橋"),
        ("応仁の乱は、室町時代の内乱であった。", "応仁の乱"),
        (" " * 100_000 + "雪は事故を招く。", "雪"),
        ("本稿では、雪の害を述べる。", ""),
        ("政府は昨日、対策を発表した。", ""),
        ("これは事故を招く。", ""),
        ("主な原因は喫煙であり、肺癌を招く。", ""),
        ("初期は発熱を引き起こす。", ""),
        ("副作用とは、薬の望まれない作用である。", "副作用"),
    ],
    ids=range(9),
)
def test_a_subject_is_guessed_only_from_a_definition(text, subject):
    assert defined_term(text) == subject


@pytest.mark.parametrize(
    ("text", "expected"), [("効能：頭痛、歯痛", True), ("Snow causes accidents.", False), ("吸烟会导致肺癌。", False)]
)
def test_japanese(text, expected):
    assert is_japanese(text) == expected
