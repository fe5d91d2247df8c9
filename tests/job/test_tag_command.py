import csv
import json
import multiprocessing
import os
import subprocess
import sys

import pytest

from causal_tagger import Tagger, read_corpus, tag_files

TITLE, TEXT = "壊血病", "壊血病は、ビタミンCの欠乏により生じる病気で、歯肉からの出血や貧血を引き起こす。"


@pytest.fixture
def tag(cli, tiny_model):
    return lambda *arguments, **options: cli("tag", "--model", tiny_model, *arguments, **options)


def records(text):
    return [json.loads(line) for line in text.split("\n") if line]


def test_one_abstract_given_or_piped(tag, tiny_model):
    spans = [span.to_record() for span in Tagger.load(tiny_model).tag(TEXT, TITLE)]
    assert spans
    result = tag("--title", TITLE, "--text", TEXT)
    assert records(result.stdout) == [{"id": "1", "title": TITLE, "text": TEXT, "spans": spans}]
    assert str(tiny_model) in result.stderr
    assert tag("--title", TITLE, input=f"{TEXT}\n").stdout == result.stdout
    assert records(tag(input=TEXT).stdout)[0]["spans"] == spans
    assert records(tag("--text", TEXT, "--min-score", 1).stdout)[0]["spans"] == []


def test_small_input_imports_nothing_heavy(tiny_model):
    command = [sys.executable, "-X", "importtime", "-m", "causal_tagger", "tag", "--model", tiny_model, "--text", TEXT]
    report = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "pyarrow", "lxml", "jinja2", "rich", "loky", "pandas", "openpyxl"}


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_coloured_spans(tiny_model):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "causal_tagger", "tag", "--model", tiny_model, "--text", TEXT]
    subprocess.run(command, stdout=terminal, check=True, env=os.environ | {"NO_COLOR": ""})
    shown = os.read(screen, 10_000).decode()
    assert "\x1b[" in shown
    assert '"spans"' not in shown


def test_hard_text_keeps_its_order_and_offsets(tag, inputs):
    given, tagged = read_corpus(inputs / "hard-text.jsonl"), records(tag(inputs / "hard-text.jsonl").stdout)
    assert [(r["id"], r["text"]) for r in tagged] == [(a.id, a.text) for a in given]
    quotes = [(r["text"][s["start"] : s["end"]], s["text"]) for r in tagged for s in r["spans"]]
    assert quotes
    assert all(found == quoted for found, quoted in quotes)


def test_formats_hold_the_same_spans(tag, inputs, tmp_path):
    source = inputs / "tables" / "excel-shift-jis.csv"
    for name in ("a.jsonl.gz", "a.csv", "a.brat"):
        tag(source, "-o", tmp_path / name)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.brat", "a.csv", "a.jsonl.gz"]
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        expected = {(row["title"], row["label"], row["span"]) for row in csv.DictReader(file)}
    assert expected
    for name in ("a.jsonl.gz", "a.brat"):
        assert {(a.title, s.label, s.text) for a in read_corpus(tmp_path / name) for s in a.spans} == expected


def test_bad_records_are_reported_and_the_rest_is_tagged(tag, tmp_path):
    good = json.dumps({"text": TEXT}).encode()
    too_deep = b'{"text": "a", "x": ' + b"[" * 300 + b"]" * 300 + b"}"
    (tmp_path / "in.jsonl").write_bytes(b"\n".join([good, b'{"text": ', b'{"text": "\xff"}', too_deep, good]))
    result = tag(tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl", status=2)
    assert [article.id for article in read_corpus(tmp_path / "out.jsonl")] == ["1", "5"]
    assert all(f"in.jsonl, line {number}: " in result.stderr for number in (2, 3, 4))


def test_an_unreadable_input_leaves_the_old_output(tag, tmp_path):
    (tmp_path / "in.csv").write_text("a,b\n1,2\n", encoding="utf-8")
    (tmp_path / "out.jsonl").write_text("old", encoding="utf-8")
    assert "no header row" in tag(tmp_path / "in.csv", "-o", tmp_path / "out.jsonl", status=2).stderr
    assert (tmp_path / "out.jsonl").read_text(encoding="utf-8") == "old"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in/a.jsonl", "-o", "in/../in/a.jsonl"], "is also an input"),
        (["in", "-o", "in/a.jsonl"], "is also an input"),
        (["-o", "in/a.jsonl"], "is also an input"),
        (["in", "missing.csv"], "missing.csv: No such file"),
        (["in", "--resume"], "--resume needs"),
        (["in", "--format", "brat"], "name one with -o"),
        (["in", "--title", "雪"], "--title is for one abstract"),
        (["in", "--text", "雪"], "not both"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(tag, tmp_path, arguments, message):
    (tmp_path / "in").mkdir()
    (source := tmp_path / "in" / "a.jsonl").write_bytes(b'{"text": "a"}')
    with source.open("rb") as stdin:
        result = tag(*arguments, cwd=tmp_path, stdin=stdin, status=2)
    assert message in result.stderr
    assert (result.stdout, source.read_bytes()) == ("", b'{"text": "a"}')


def test_tag_files_in_a_pools_worker(tmp_path, tiny_model):
    (tmp_path / "a.txt").write_text("雪は事故を招く。\n" * 1200, encoding="utf-8")
    options = {"output": tmp_path / "a.jsonl", "model": tiny_model, "workers": 2}
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(tag_files, [tmp_path / "a.txt"], options).articles == 1200
