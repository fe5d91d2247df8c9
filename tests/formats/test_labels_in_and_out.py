import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from causal_tagger import Article, InputError, Span, evaluate, read_corpus, write_articles

TEXT = "黄砂は視界の悪化を招く。視界は植林で保たれ、咳や咳止めが増える。"
SPANS = [Span("PRO", 3, 8, "視界の悪化"), Span("SUP", 3, 5, "視界"), Span("PRO", 22, 23, "咳")]
ARTICLES = [
    Article("0008", "黄砂", TEXT, spans=SPANS),
    Article("9", "雨", "雨は洪水を招く。", spans=[Span("PRO", 2, 4, "洪水")]),
]


def quoted(tmp_path, *spans):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": TEXT, "spans": spans}))
    return read_corpus(tmp_path / "a.jsonl")[0]


def test_quoted_spans_are_placed_by_nesting_or_context(tmp_path):
    spans = [
        {"label": "SUP", "text": "視界"},
        {"label": "PRO", "text": "視界の悪化"},
        {"label": "PRO", "text": "咳", "context": "、咳や"},
    ]
    assert quoted(tmp_path, *spans).spans == SPANS


@pytest.mark.parametrize("shape", ["{}", "[\n{}\n]"])
def test_a_language_models_fence(tmp_path, shape):
    (tmp_path / "a.json").write_text("```json\n" + shape.format('{"text": "雪"}') + "\n```\n", encoding="utf-8")
    assert [article.text for article in read_corpus(tmp_path / "a.json")] == ["雪"]


def test_a_quote_that_cannot_be_placed_is_reported(tmp_path, caplog):
    article = quoted(tmp_path, *({"label": "PRO", "text": text} for text in ("咳", "発熱", "植林")))
    assert [span.text for span in article.spans] == ["植林"]
    assert {span["text"] for span in article.extra["unplaced_spans"]} == {"咳", "発熱"}
    assert "line 1: PRO '咳' was not placed: it occurs 2 times" in caplog.text


@given(st.lists(st.text('雪は害。\n #="\t𠮷a', max_size=12), min_size=1, max_size=3), st.data())
def test_conll_round_trip(tmp_path_factory, texts, data):
    articles = []
    for number, text in enumerate(texts):
        letters = [at for at, character in enumerate(text) if not character.isspace()]
        spans = []
        for label in ("PRO", "SUP") if letters else ():
            start, last = sorted(data.draw(st.lists(st.sampled_from(letters), min_size=2, max_size=2)))
            spans.append(Span(label, start, last + 1, text[start : last + 1]))
        articles.append(Article(str(number), text[:2], text, spans=sorted(spans, key=lambda s: (s.start, -s.end))))
    write_articles(articles, path := tmp_path_factory.mktemp("conll") / "a.conll")
    assert read_corpus(path) == articles


def test_conll_has_a_column_for_each_label_only_where_labels_overlap(tmp_path):
    for articles, line in ((ARTICLES, "視界\tB-PRO\tB-SUP"), (ARTICLES[1:], "洪水\tB-PRO")):
        write_articles(articles, tmp_path / "a.conll")
        assert line in (tmp_path / "a.conll").read_text(encoding="utf-8").splitlines()


def test_conll_from_elsewhere(tmp_path):
    (tmp_path / "a.txt").write_text("New 名詞 B-LOC\nYork 名詞 I-LOC\nへ 助詞 O\n\n東京 名詞 I-LOC\n", encoding="utf-8")
    assert [(a.text, [s.text for s in a.spans]) for a in read_corpus(tmp_path / "a.txt")] == [
        ("New Yorkへ", ["New York"]),
        ("東京", ["東京"]),
    ]


@given(
    st.lists(
        st.sampled_from(["# text = 雪", '# id = "', "雪\tB-X", "害 I-X O", "", "-DOCSTART- O", "\t", "O"]), max_size=8
    )
)
def test_any_conll_is_read_or_refused(tmp_path_factory, lines):
    (path := tmp_path_factory.mktemp("fuzz") / "a.conll").write_text("\n".join(lines), encoding="utf-8")
    try:
        assert all(a.text[s.start : s.end] == s.text != "" for a in read_corpus(path) for s in a.spans)
    except InputError as error:
        assert "line" in str(error)


@pytest.fixture
def correct(tmp_path):
    def read_back(edit):
        write_articles(ARTICLES, tmp_path / "a.jsonl")
        write_articles(ARTICLES, tmp_path / "a.csv")
        with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        with (tmp_path / "a.csv").open("w", encoding="cp932", newline="") as file:  # as Excel saves it
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(row | {"id": row["id"].lstrip("0")} for row in edit(rows))
        return read_corpus(tmp_path / "a.jsonl", triples=tmp_path / "a.csv")

    return read_back


def test_corrected_triples_become_gold(correct, tmp_path, caplog):
    assert correct(lambda rows: rows) == ARTICLES and not caplog.text
    added = {"id": "8", "label": "sup_by", "span": "植林"}
    dust, rain = correct(lambda rows: [rows[0] | {"span": "視界の悪化を招く"}, rows[2] | {"label": "SUP"}, added])
    assert [(s.label, s.start, s.text) for s in dust.spans] == [
        ("PRO", 3, "視界の悪化を招く"),
        ("SUP_BY", 15, "植林"),
        ("SUP", 22, "咳"),
    ]
    assert rain.spans == [] and "line 2, 3: cause, effect or polarity differs" in caplog.text
    scored = evaluate(tmp_path / "a.jsonl", predictions=tmp_path / "a.jsonl", triples=tmp_path / "a.csv")
    assert scored.to_dict()["all"]["exact"]["gold"] == 3
    with pytest.raises(InputError, match="--triples"):
        read_corpus(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "7"}, "no article has the id"),
        ({"span": "発熱"}, "not in the article"),
        ({"label": "PRP"}, "no relation"),
    ],
)
def test_a_correction_that_fits_nothing(correct, row, message):
    with pytest.raises(InputError, match=f"line 2.*{message}"):
        correct(lambda rows: [rows[0] | row])
