"""JSON, Parquet, plain text, folders, and the exports of annotation tools."""

import bz2
import gzip
import json
import lzma
import random
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from causal_tagger import InputError, read_articles, read_corpus
from causal_tagger.formats.inputs import scan
from causal_tagger.formats.options import ReadOptions

RECORDS = [
    {"id": f"a{i}", "title": "雪", "text": f"雪は{i}件の[事故]を招く。", "note": {"n": [i]}} for i in range(1500)
]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def save(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def votes(article):
    return {(v.worker, v.label): [article.text[m.start : m.end] for m in v.spans] for v in article.annotations}


SHAPES = {
    "lines": LINES.encode(),
    "windows": LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "powershell": LINES.encode("utf-16"),
    "array": json.dumps(RECORDS).encode(),
    "indented array": json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-8-sig"),
    "jq": "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    "other keys": LINES.replace('"text"', '"Abstract"').replace('"title"', '"題名"').encode(),
    "gzip": gzip.compress(LINES.encode()),
    "two bz2 streams": bz2.compress(LINES.encode()[:999]) + bz2.compress(LINES.encode()[999:]),
    "xz": lzma.compress(LINES.encode(), preset=0),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_of_json(tmp_path, shape):
    (tmp_path / "input").write_bytes(SHAPES[shape])
    assert [article.to_record() for article in read_articles(tmp_path / "input")] == RECORDS


def test_a_large_bzip2_file_shows_progress_and_damage(tmp_path):
    rng = random.Random(0)
    texts = [rng.randbytes(500).hex() for _ in range(1000)]
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts).encode()
    content, path = bz2.compress(lines[:999]) + bz2.compress(lines[999:], 1), tmp_path / "input"
    path.write_bytes(content)
    entries = list(scan([path], ReadOptions()))
    assert [entry.read().text for entry in entries] == texts
    assert 0.4 < entries[500].progress < 0.7
    path.write_bytes(content[: len(content) // 2])
    with pytest.raises(InputError, match=r"line \d{3} is the last record that can be read"):
        read_corpus(path)


def test_parquet(tmp_path):
    pq.write_table(pa.Table.from_pylist(RECORDS), tmp_path / "input", row_group_size=400)
    assert [article.to_record() for article in read_articles(tmp_path / "input")] == RECORDS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"text": "a"}\n\n{"text": \n', "line 3: broken JSON"),
        (b'oops\n{"text": "a"}\n', "line 1: broken JSON"),
        (b'{"text": "a"}\n{"words": "a"}\n', 'line 2: "text" is missing'),
        (b'[\n{"text": "a"},\n{"text": 1}]', r'line 3 \(record 2\): "text" must be'),
        (b'[\n{"text": "a"},\n{"text": "b"}', "line 3: broken JSON .the array is never closed"),
        (b'{"text": "\xff\x81"}', "line 1: .*save it as UTF-8"),
        (gzip.compress(LINES.encode())[:-2000], r"line \d+ is the last record that can be read.*cut short"),
        (b'{"text": "' + b"a" * 1_000_001 + b'"}', "line 1: .*over the limit"),
        (b'[{"text": ' + b"[" * 100_000, "too deep"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "not a format that can be read"),
        (b'<?xml version="1.0"?><feed/>', "not a MediaWiki dump"),
    ],
    ids=range(11),
)
def test_mistakes_name_their_place(tmp_path, content, message):
    (tmp_path / "input").write_bytes(content)
    with pytest.raises(InputError, match=f"input.*{message}"):
        read_corpus(tmp_path / "input")


def test_plain_text_by_line_or_by_file(tmp_path):
    (tmp_path / "雪.txt").write_bytes("[1] 雪は, 白い。\r\n\r\n概要\r\n".encode("cp932"))
    assert [(a.id, a.text) for a in read_corpus(tmp_path)] == [("1", "[1] 雪は, 白い。"), ("2", "概要")]
    assert [(a.id, a.text) for a in read_corpus(tmp_path, whole_files=True)] == [("雪", "[1] 雪は, 白い。\r\n\r\n概要")]


def test_a_folder_is_read_in_order_and_numbered_throughout(tmp_path, caplog):
    folder = tmp_path / "in"
    (folder / "sub").mkdir(parents=True)
    for name in ("b.jsonl", "a.jsonl", "sub/c", ".hidden", "_SUCCESS", "README.txt", "photo.png"):
        save(folder / name, {"text": name})
    expected = [("1", "a.jsonl"), ("2", "b.jsonl"), ("3", "sub/c")]
    assert [(a.id, a.text) for a in read_corpus(folder)] == expected
    assert "left out 2 files" in caplog.text
    assert [(a.id, a.text) for a in read_corpus(shutil.make_archive(folder, "gztar", folder))] == expected


def test_a_url_is_only_a_missing_file():
    with pytest.raises(FileNotFoundError):
        read_corpus("s3://bucket/input.jsonl")


def test_doccano_files_are_annotators_and_count_utf16(tmp_path):
    text = "𠮷は発熱を招く。"
    save(tmp_path / "ann.jsonl", {"id": 1, "text": text, "label": [[3, 5, "PRO"]], "Comments": []})
    entity = {"id": 9, "start_offset": 0, "end_offset": 2, "label": "SUP"}
    save(tmp_path / "bob.jsonl", {"id": 1, "text": text, "entities": [entity], "relations": []})
    save(tmp_path / "cy.jsonl", {"id": 1, "data": text, "label": []})
    (article,) = read_corpus(tmp_path)
    marked = {("ann", "PRO"): ["発熱"], ("bob", "SUP"): ["𠮷"]}
    assert votes(article) == {(w, label): [] for w in ("ann", "bob") for label in ("PRO", "SUP")} | marked
    assert read_corpus(tmp_path / "ann.jsonl", doccano_utf16=False)[0].spans[0].text == "熱を"


def test_a_label_that_is_no_span_passes_through(tmp_path):
    record = {"id": "1", "title": "", "text": "雪", "label": ["weather"], "entities": [{"name": "雪"}]}
    assert read_corpus(save(tmp_path / "a.jsonl", record))[0].to_record() == record


def test_label_studio_tasks(tmp_path):
    def work(worker, start, **more):
        value = {"start": start, "end": start + 2, "text": "発熱", "labels": ["PRO"]}
        return {"completed_by": worker, "result": [{"type": "labels", "value": value}, {"type": "relation"}], **more}

    data = {"text": "𠮷は発熱を招く。", "title": "𠮷"}
    done = [work(1, 2), work({"email": "b@example.org"}, 3), work(3, 0, was_cancelled=True)]
    tasks = [
        {"id": 5, "data": data, "annotations": [*done, {"completed_by": 4, "result": []}], "predictions": [work(9, 2)]},
        {"id": 6, "data": data, "annotations": []},
    ]
    first, second = read_corpus(save(tmp_path / "export.json", tasks))
    assert (first.id, first.title, second.annotations) == ("5", "𠮷", None)
    assert votes(first) == {("1", "PRO"): ["発熱"], ("b@example.org", "PRO"): ["発熱"], ("4", "PRO"): []}
    with pytest.raises(InputError, match="annotator 1: span 0-2 quotes '発熱'"):
        read_corpus(save(tmp_path / "export.json", [{"data": data, "completions": [work(1, 0)]}]))


def test_label_studio_minimal_export(tmp_path):
    task = {"id": 5, "text": "雪は事故を招く。", "annotation_id": 1}
    marked = {"annotator": 1, "ner": [{"start": 2, "end": 4, "text": "事故", "labels": ["PRO"]}]}
    (article,) = read_corpus(save(tmp_path / "min.json", [task | marked, task | {"annotator": 2}]))
    assert votes(article) == {("1", "PRO"): ["事故"], ("2", "PRO"): []}
