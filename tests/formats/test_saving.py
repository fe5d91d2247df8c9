import os
import pty
import shutil
import subprocess
import sys

import pytest

from causal_tagger import Article, InputError, Span, write_articles

ARTICLE = Article(
    "1", "雪", "雪は\x1b[2J事故を招く。", spans=[Span("PRO", 6, 8)], extra={"url": "https://example.org/1"}
)


@pytest.mark.parametrize("name", ["old.jsonl", "old.csv"])
def test_nothing_never_replaces_something(cli, tmp_path, name):
    (tmp_path / name).write_text("mine")
    (tmp_path / "empty.jsonl.gz").touch()
    assert "left as it was" in cli("tag", "empty.jsonl.gz", "-o", name, cwd=tmp_path, status=2).stderr
    cli("tag", "-o", name, cwd=tmp_path, stdin=subprocess.DEVNULL, status=2)
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize("name", ["old.jsonl", "old.csv"])
def test_the_mode_stays_and_read_only_is_refused(cli, tmp_path, name):
    path = tmp_path / name
    path.touch(0o600)
    cli("tag", "--text", "雪は事故を招く。", "-o", path)
    assert path.stat().st_mode & 0o777 == 0o600 and path.stat().st_size
    path.chmod(0o444)
    assert "read-only" in cli("tag", "--text", "雨は洪水を招く。", "-o", path, status=2).stderr


def test_our_projects_are_never_replaced(cli, tmp_path, tiny_model):
    first, second = (shutil.copy(tiny_model.with_name("collect-v1.db"), tmp_path / name) for name in ("a.db", "b.csv"))
    assert "a collect project" in cli("collect", "export", first, "--format", "sets", "-o", second, status=2).stderr
    with pytest.raises(InputError, match="part of a checkpoint"):
        write_articles([ARTICLE], shutil.copytree(tiny_model, tmp_path / "model") / "config.json")


def test_a_table_keeps_the_inputs_other_columns(tmp_path):
    write_articles([ARTICLE], tmp_path / "a.csv")
    header, row = (tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()
    assert header.endswith(",url") and row.endswith(",https://example.org/1")


def test_csv_on_a_terminal_moves_no_cursor():
    ours, theirs = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "causal_tagger",
        "tag",
        "--format",
        "csv",
        "--title",
        "雪\x1b[2J",
        "--text",
        "雪は事故を招く。",
    ]
    subprocess.run([*command, "--min-score", "0"], stdout=theirs, check=True)
    os.close(theirs)
    shown = os.read(ours, 10_000).decode()
    assert "sentence" in shown and "\x1b" not in shown


def test_a_reader_that_leaves_early_is_no_failure(cli):
    with subprocess.Popen(
        [sys.executable, "-m", "causal_tagger", "aggregate", "starter"], stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
    assert process.returncode == 0
    assert cli("--version").stdout.startswith("causal-tagger 0.")
