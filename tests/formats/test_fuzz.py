"""Damaged files give articles that can be written, or an InputError that names the file. Never anything else."""

import gzip
import io
import json
import os
import random
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from causal_tagger import InputError, read_corpus
from causal_tagger.formats.wikitext import lead_section, plain_text
from causal_tagger.records import Article

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "120"))
TEXT = "𠮷は発熱を招く。"
STUDIO_SPAN = {"start": 2, "end": 4, "text": "発熱", "labels": ["PRO"]}
RECORDS = {
    "studio": {
        "data": {"text": TEXT},
        "annotations": [{"completed_by": 1, "result": [{"type": "labels", "value": STUDIO_SPAN}]}],
    },
    "studio-min": {"id": 1, "text": TEXT, "annotator": 1, "annotation_id": 1, "label": [STUDIO_SPAN]},
    "doccano": {"id": 1, "text": TEXT, "label": [[3, 5, "PRO"]]},
    "entities": {"text": TEXT, "entities": [{"start_offset": 3, "end_offset": 5, "label": "PRO", "user": 1}]},
    "cirrus": {"namespace": 0, "page_id": 1, "title": "𠮷", "opening_text": TEXT, "text": TEXT},
    "extractor": {"id": "1", "url": "?curid=1", "title": "𠮷", "text": TEXT},
    "ours": {
        "text": TEXT,
        "spans": [{"label": "PRO", "start": 2, "end": 4}],
        "annotations": [{"worker": 1, "label": "PRO", "spans": [{"start": 2, "end": 4}]}],
    },
}
KINDS = [
    "array", "dump", "doc", "gzip", "parquet", "zip", "tar", "gztar", "clean.jsonl", "plain.csv", "excel-unicode.txt",
    "excel-shift-jis.csv", "workbook.xlsx",
]  # fmt: skip


def sample(kind, inputs, folder):
    if kind in ("zip", "tar", "gztar"):
        return (folder / shutil.make_archive(folder / "brat", kind, inputs / "brat")).read_bytes()
    if kind == "parquet":
        pq.write_table(pa.table({"title": ["𠮷"] * 3, "text": [TEXT] * 3}), buffer := io.BytesIO())
        return buffer.getvalue()
    page = f"<page><title>𠮷</title><ns>0</ns><id>1</id><revision><text>[[{TEXT}]]</text></revision></page>"
    made = {
        "array": json.dumps([RECORDS["ours"]] * 2, indent=1).encode(),
        "dump": f"<mediawiki>{page * 2}</mediawiki>".encode(),
        "doc": f'<doc id="1" url="u" title="𠮷">\n𠮷\n\n{TEXT}\n</doc>\n'.encode() * 2,
        "gzip": gzip.compress((inputs / "hard-text.jsonl").read_bytes(), mtime=0),
    }
    return made.get(kind) or (inputs / "tables" / kind).read_bytes()


def damage(content, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content) + 1)
        patch = rng.choice([rng.randbytes(1), rng.randbytes(1), b'"', b"\n", b"\r", b"\0", b"[", b"9", b""])
        content = content[:at] + patch + content[at + rng.choice([0, 1, 1, 1, 1, 9, len(content)]) :]
    return content


def mistype(value, rng):
    if rng.random() < 0.08:
        return rng.choice([None, True, -1, 2.5, 10**6, "", "x", [], [1, 2, 3], {}, {"a": 1}])
    if isinstance(value, dict):
        return {key: mistype(item, rng) for key, item in value.items() if rng.random() > 0.04}
    return [mistype(item, rng) for item in value] if isinstance(value, list) else value


def is_refused(path):
    try:
        articles = read_corpus(path)
    except InputError as error:
        assert path.name in str(error)
        return True
    for article in articles:
        assert Article.from_record(article.to_record()).text.encode() == article.text.encode()
    return False


@pytest.mark.parametrize("kind", KINDS)
def test_damaged_bytes(inputs, tmp_path, kind):
    content, rng, path = sample(kind, inputs, tmp_path), random.Random(0), tmp_path / "input"
    path.write_bytes(content)
    assert read_corpus(path)
    refused = 0
    for _ in range(ROUNDS):
        path.write_bytes(damage(content, rng))
        refused += is_refused(path)
    assert refused


@pytest.mark.parametrize("kind", RECORDS)
def test_values_of_the_wrong_type(tmp_path, kind):
    rng, path, refused = random.Random(0), tmp_path / "input.jsonl", 0
    for _ in range(ROUNDS):
        path.write_text(f"{json.dumps(RECORDS[kind])}\n{json.dumps(mistype(RECORDS[kind], rng))}", encoding="utf-8")
        refused += is_refused(path)
    assert 0 < refused < ROUNDS


@pytest.mark.parametrize("name", ["a.ann", "a.txt", "titles.tsv"])
def test_damaged_brat_files(tmp_path, name):
    files = {"a.txt": TEXT, "a.ann": "T1\tPRO 2 3;3 4\t発 熱\n", "titles.tsv": "a\t𠮷\n"}
    for file, content in files.items():
        (tmp_path / file).write_bytes(content.encode())
    rng, refused = random.Random(0), 0
    for _ in range(ROUNDS):
        (tmp_path / name).write_bytes(damage(files[name].encode(), rng))
        refused += is_refused(tmp_path)
    assert 0 < refused < ROUNDS


def test_the_first_sentence_survives_any_wikitext_after_it():
    pieces = "{{ }} [[ ]] | \n{| \n|} <ref> </ref> <!-- --> '' = \n== lang 読み仮名 <nowiki> 雪 : （ ）".split(" ")  # noqa: SIM905
    rng = random.Random(0)
    for _ in range(ROUNDS * 10):
        assert plain_text(lead_section("雪は白い。" + "".join(rng.choices(pieces, k=20)))).startswith("雪は白い。")
