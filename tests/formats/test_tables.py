import csv
import gzip
import io

import openpyxl
import pytest

from causal_tagger import InputError, read_corpus
from causal_tagger.formats.delimited import write_rows
from causal_tagger.formats.options import ReadOptions
from causal_tagger.formats.table import Table

SAVED_AS = [
    "excel-shift-jis.csv", "excel-unicode.txt", "excel-utf8.csv", "plain.csv", "semicolons-and-caption.csv",
    "workbook.xlsx",
]  # fmt: skip


def read_rows(path, columns, optional=()):
    return Table(columns, optional, ReadOptions()).read(path)


@pytest.fixture
def table(tmp_path):
    def write(content, encoding="utf-8", name="table.csv"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_way_of_saving_gives_the_same_articles(inputs, tmp_path, name):
    clean = read_corpus(inputs / "tables" / "clean.jsonl")
    assert read_corpus(inputs / "tables" / name) == clean
    (tmp_path / "nameless").write_bytes(gzip.compress((inputs / "tables" / name).read_bytes()))
    assert read_corpus(tmp_path / "nameless") == clean


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "euc_jp", "utf-16"])
@pytest.mark.parametrize("repeats", [1, 5000])
def test_encodings_short_and_long(table, encoding, repeats):
    articles = read_corpus(table("title,text\n" + "蜂窩織炎,橋梁床版の疲労\n" * repeats, encoding))
    assert [(a.title, a.text) for a in articles] == [("蜂窩織炎", "橋梁床版の疲労")] * repeats


def test_other_columns_pass_through_and_can_be_named(table):
    path = table("No,text,語,解説,spans\n7,メモ,雪,雪は白い。,x\n")
    (article,) = read_corpus(path, text_column="解説", title_column="語", id_column="no")
    assert article.to_record() == {
        "id": "7", "title": "雪", "text": "雪は白い。", "original_text": "メモ", "original_spans": "x",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("語,解説\n雪,白い\n", "no header row has a column for text"),
        ("題名,概要,本文\n雪,白い,冷たい\n", 'line 1: "概要" and "本文" could each be the text column'),
        ("title,text\n雪,白い\n雨,降る,止む\n", "line 3: 3 cells under a header of 2"),
        ("title,text\n雪\n", "line 2: 1 cells"),
        ('title,text\n雪,"白い\n雨,降る\n', "line 2: unexpected end of data by line 3"),
    ],
)
def test_doubtful_tables_are_refused_with_the_cause(table, content, message):
    with pytest.raises(InputError, match=message):
        read_corpus(table(content))


def test_rows_have_their_lines_and_optional_columns(table):
    path = table('集計\n\nWorker ID; Item\n"a\nb"; 1\n;\nWorker ID; Item\nc; 2\n')
    columns = {"task": ["task", "item"], "worker": ["worker", "worker_id"], "note": ["note"]}
    assert [(row.line, row.cells) for row in read_rows(path, columns, optional=["note"])] == [
        (4, {"task": "1", "worker": "a\nb"}),
        (8, {"task": "2", "worker": "c"}),
    ]


def test_every_visible_sheet_with_a_header_is_read(tmp_path, caplog):
    workbook = openpyxl.Workbook()
    workbook.active.append(["表紙"])
    for name, title in (("a", 1984), ("hidden", "秘"), ("b", 2.0)):
        sheet = workbook.create_sheet(name)
        sheet.append([None, "本文", "題名"])
        sheet.append([None, "文。", title])
    workbook["hidden"].sheet_state = "hidden"
    workbook.save(tmp_path / "book.xlsx")
    assert [article.title for article in read_corpus(tmp_path / "book.xlsx")] == ["1984", "2"]
    assert "left out the sheets that lack the header: Sheet" in caplog.text


def test_written_cells_are_never_formulas():
    output = io.BytesIO()
    write_rows(output, ["=a"], [["=1+1"], [" @x"], ["-1+2"], ["＝1"], ["-1"], [-0.5], ["a=b"]])
    assert output.getvalue().startswith(b"\xef\xbb\xbf")
    cells = [cell for (cell,) in csv.reader(io.StringIO(output.getvalue().decode("utf-8-sig")))]
    assert cells == ["'=a", "'=1+1", "' @x", "'-1+2", "'＝1", "-1", "-0.5", "a=b"]
