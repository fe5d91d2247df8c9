import csv

import pyarrow.parquet as pq
import pytest

from causal_tagger import Article, InputError, Span, read_corpus, write_articles

TEXT = "雪は白い。寒気で生じ、=事故を招く。塩で溶ける。"
SPANS = [Span("PRO_BY", 5, 7, "寒気", 0.5), Span("PRO", 11, 14, "=事故", 0.75), Span("SUP_BY", 18, 19, "塩", 1.0)]
ARTICLES = [Article("1", "<i>雪", TEXT, spans=SPANS), Article("2", "雨", "雨。", spans=[], extra={"note": [1]})]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.jsonl.gz", "A.JSONL.XZ"])
def test_records_read_back(tmp_path, name):
    write_articles(ARTICLES, tmp_path / name)
    assert read_corpus(tmp_path / name) == ARTICLES


def test_a_row_for_each_span(tmp_path):
    write_articles(ARTICLES, tmp_path / "a.parquet")
    write_articles(ARTICLES, tmp_path / "a.csv")
    rows = pq.read_table(tmp_path / "a.parquet").to_pylist()
    assert [(row["cause"], row["polarity"], row["effect"], row["sentence"]) for row in rows] == [
        ("寒気", "promote", "<i>雪", "寒気で生じ、=事故を招く。"),
        ("<i>雪", "promote", "=事故", "寒気で生じ、=事故を招く。"),
        ("塩", "suppress", "<i>雪", "塩で溶ける。"),
    ]
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.DictReader(file)) == [
            {key: "'=事故" if value == "=事故" else str("" if value is None else value) for key, value in row.items()}
            for row in rows
        ]


def test_the_headword_stands_in_and_other_labels_have_no_direction(tmp_path):
    write_articles([Article("1", "", TEXT, spans=[SPANS[1], Span("地名", 0, 1)])], tmp_path / "a.parquet")
    assert pq.read_table(tmp_path / "a.parquet")["cause"].to_pylist() == ["雪", None]


def test_no_spans_still_give_the_columns(tmp_path):
    write_articles([], tmp_path / "a.parquet")
    assert "cause" in pq.read_table(tmp_path / "a.parquet").column_names


def test_html_keeps_text_as_text(tmp_path):
    write_articles(ARTICLES, tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "&lt;i&gt;雪" in page
    assert page.count("<mark") == 3


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a.jsonl").write_text("old", encoding="utf-8")
    with pytest.raises(InputError, match="record 3 cannot be written"):
        write_articles([*ARTICLES, Article("3", "", "\ud800")], tmp_path / "a.jsonl")
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == ["old"]


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(InputError, match='"xlsx" is not an output format'):
        write_articles(ARTICLES, tmp_path / "a.xlsx")
