import csv
import json
import shutil
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from causal_tagger.collect.preparation import create_project
from causal_tagger.collect.project import open_project
from causal_tagger.collect.results import progress
from causal_tagger.collect.settings import make_settings
from causal_tagger.errors import InputError
from causal_tagger.formats import read_corpus
from causal_tagger.records import Article, Span

CHECK = Article("c", "霜", "霜は晴れて風の弱い夜に降り、農作物の被害を招く。", spans=[Span("PRO", 14, 17)])
INSTRUCTIONS = """
PLACE:
  question: {ja: 地名は？, en: Which places}
  explanation: {ja: 地名を選びます。, en: Mark the places.}
"""


def test_the_demo_works_and_is_never_overwritten(cli, tmp_path):
    cli("collect", "init", cwd=tmp_path)
    before = (tmp_path / "collect.db").read_bytes()
    assert "already exists" in cli("collect", "init", cwd=tmp_path, status=2).stderr
    overwrite = cli("collect", "export", "-o", "collect.db", "--format", "sets", cwd=tmp_path, status=2)
    assert "is also an input" in overwrite.stderr
    assert (tmp_path / "collect.db").read_bytes() == before
    assert "SUP_BY          0/360" in cli("collect", "status", cwd=tmp_path).stdout


def test_a_stranded_write_ahead_log_is_left_alone(tmp_path):
    (tmp_path / "p.db-wal").write_bytes(b"work")
    with pytest.raises(InputError, match="already exists"):
        create_project(tmp_path / "p.db", [Article("1", "", "本文")], [CHECK], make_settings(["PRO"]))


def test_blank_repeated_and_check_texts_are_left_out(tmp_path, caplog):
    texts = ["本文", " \n", "本文", CHECK.text, "長" * 20_001, "別の本文"]
    create_project(
        tmp_path / "p.db",
        [Article("1", "題", text) for text in texts] + [Article("2", "", "これは題がない。")],
        [CHECK],
        make_settings(["PRO"]),
    )
    with open_project(tmp_path / "p.db") as project:
        assert progress(project)["articles"] == 2
    assert "Left out 2 of the abstracts: same text" in caplog.text and "--title-column" in caplog.text


@pytest.mark.parametrize("spans", [None, [], [Span("SUP", 0, 1)], [Span("PRO", 0, 10)]])
def test_a_check_that_marking_nothing_or_everything_would_pass_is_no_check(tmp_path, spans):
    check = Article("c", "霜", CHECK.text, spans=spans)
    with pytest.raises(InputError, match="no usable check question for PRO"):
        create_project(tmp_path / "p.db", [Article("1", "", "本文")], [check], make_settings(["PRO"]))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pass_code": "A"}, "both --pass-code and --fail-code"),
        ({"pass_code": "A", "fail_code": "A "}, "must differ"),
        ({"redirect": "prolific"}, "Prolific fixes its codes"),
        ({"redirect": "javascript:{code}"}, "http"),
        ({"set_size": 1}, "--set-size"),
        ({"threshold": float("nan")}, "--threshold"),
        ({"relations": ["CAUSE"]}, "no instructions for the relation 'CAUSE'"),
    ],
)
def test_unworkable_settings_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        make_settings(**options)


def test_an_instructions_file_brings_its_own_labels(tmp_path):
    path = tmp_path / "own.yaml"
    path.write_text(INSTRUCTIONS, encoding="utf-8-sig")
    assert make_settings(instructions=path).relations == ["PLACE"]
    assert make_settings(["PRO", "PLACE"], path).instructions["PLACE"].question.ja == "地名は？"
    path.write_text(INSTRUCTIONS.replace(", en: Which places", ""), encoding="utf-8")
    assert make_settings(instructions=path).instructions["PLACE"].question.en == "地名は？"
    path.write_text(INSTRUCTIONS.replace("question", "query"), encoding="utf-8")
    with pytest.raises(InputError, match=r"own\.yaml: PLACE\.question: Field required"):
        make_settings(instructions=path)


def test_status_codes_and_exports(make_site, cli, export, tmp_path):
    site = make_site(articles=3, annotations=2)
    codes = []
    for name, end in (("alice", 4), ("careless", 30), ("bob", 2)):
        worker = site.worker(worker=name)
        codes.append(worker.submit(worker.start(), [{"start": 0, "end": end, "confidence": 0}]).json()["code"])
        if name == "alice":
            assert "no complete articles" in cli("collect", "export", site.path, "--complete", status=2).stderr

    figures = json.loads(cli("collect", "status", site.path, "--json").stdout)["relations"]["PRO"]
    assert (figures["annotations"], figures["complete_articles"]) == (6, 3)
    assert figures["pass_rate"] == pytest.approx(2 / 3)
    assert figures["agreement"] == pytest.approx(2 * 2 / (4 + 2))

    assert "rejected" in cli("collect", "status", site.path, "--code", f" {codes[1].lower()}").stdout
    assert "no set was given" in cli("collect", "status", site.path, "--code", "MADEUP", status=2).stderr
    sets = csv.DictReader(cli("collect", "export", site.path, "--format", "sets").stdout.splitlines())
    assert [(row["code"], row["status"], row["platform_id"]) for row in sets] == list(
        zip(codes, ["accepted", "rejected", "accepted"], ["alice", "careless", "bob"], strict=True)
    )

    records = export(site.path, "--complete")
    assert [(record["id"], record["source"]) for record in records] == [(f"a{n}", "private") for n in range(3)]
    assert records[0]["annotations"] == [
        {"worker": worker, "label": "PRO", "spans": [{"start": 0, "end": end, "confidence": 0}]}
        for worker, end in (("w1", 4), ("w3", 2))
    ]
    cli("collect", "export", site.path, "--format", "brat", "-o", tmp_path / "brat")
    assert (tmp_path / "brat" / "titles.tsv").is_file()
    assert [
        (article.title, [[(mark.start, mark.end) for mark in vote.spans] for vote in article.annotations])
        for article in read_corpus(tmp_path / "brat")
    ] == [(f"記事{n}", [[(0, 4)], [(0, 2)]]) for n in range(3)]


def test_a_port_in_use_is_explained(make_site, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("collect", "serve", make_site().path, "--port", taken.getsockname()[1], status=2, timeout=60)
    assert "another --port" in result.stderr


@pytest.mark.parametrize("content", [None, b"", b'{"text": "not a database"}\n' * 50])
def test_other_files_are_refused_and_left_unchanged(tmp_path, content):
    path = tmp_path / "other"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match="project"), open_project(path):
        pass
    assert [file.read_bytes() for file in tmp_path.iterdir()] == ([] if content is None else [content])


@pytest.fixture
def version_1(tmp_path):
    """Made by the first release, with an accepted, a rejected and an abandoned set. Never regenerate it."""
    return Path(shutil.copy(Path(__file__).parents[1] / "fixtures" / "collect-v1.db", tmp_path))


def test_a_version_1_project_opens_whole_and_carries_on(version_1, cli, export, serve):
    assert export(version_1) == [
        {
            "id": "1",
            "title": "𠮷野熱",
            "text": "𠮷野熱は\n発熱を起こす。",
            "source": "made up",
            "annotations": [{"worker": "w1", "label": "PRO", "spans": [{"start": 5, "end": 7, "confidence": 0}]}],
        }
    ]
    assert export(version_1, "--rejected")[0]["annotations"] == [
        {"worker": "w2", "label": "PRO", "spans": [], "status": "rejected"}
    ]
    assert json.loads(cli("collect", "status", version_1, "--code", "PAY", "--json").stdout)[0]["platform_id"] == "good"
    with httpx.Client(base_url=serve(version_1), trust_env=False) as client:
        client.get("/")
        assigned = client.post("/api/sets").json()
        assert assigned["instructions"]["examples"]
        answers = [[{"start": 14, "end": 17, "confidence": 1}] * (a["title"] == "霜") for a in assigned["articles"]]
        assert client.post(f"/api/sets/{assigned['token']}", json={"answers": answers}).json()["code"] == "PAY"
    figures = json.loads(cli("collect", "status", version_1, "--json").stdout)["relations"]["PRO"]
    assert figures["sets"] == {"accepted": 2, "rejected": 1, "open": 0, "expired": 1}
    assert figures["annotations"] == figures["wanted"] == 2


def test_a_newer_format_is_refused(version_1, cli):
    with closing(sqlite3.connect(version_1)) as db:
        db.execute("PRAGMA user_version = 3")
    assert "format version 3, and this release reads up to 2" in cli("collect", "status", version_1, status=2).stderr
