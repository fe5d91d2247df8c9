import json
import logging
import os
import signal
import subprocess
import sys
import time

import pytest

from causal_tagger import InputError, read_corpus, tag_files
from causal_tagger.job import progress, workers
from causal_tagger.job import run as job


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """Many batches, with a bad record in the first."""
    lines = [json.dumps({"title": article.title, "text": article.text}) for article in read_corpus()]
    lines[5] = "{"
    path = tmp_path_factory.mktemp("job") / "in.jsonl"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def expected(source, tiny_model):
    summary = tag_files(source, output=source.with_name("expected.jsonl"), model=tiny_model, workers=1)
    assert (summary.articles, summary.problems) == (4238, 1)
    assert summary.spans > 1000
    return source.with_name("expected.jsonl").read_bytes()


def start(source, model, *arguments):
    command = [sys.executable, "-m", "causal_tagger", "tag", source, "--model", model, "--workers", "2", *arguments]
    # A test run in the background ignores Ctrl-C, and its children would inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)
    finally:
        signal.signal(signal.SIGINT, inherited)


@pytest.fixture
def stopped(source, tiny_model, tmp_path, monkeypatch):
    """The output path of a job that was stopped after its first batch."""

    def first_batch_only(*arguments, **options):
        yield next(workers.tag_entries(*arguments, **options))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(job, "tag_entries", first_batch_only)
        tag_files(source, output=tmp_path / "out.jsonl", model=tiny_model, workers=1)
    return tmp_path / "out.jsonl"


@pytest.mark.parametrize("stop", ["kill", "ctrl-c"])
def test_resume_loses_and_repeats_nothing(cli, source, expected, tiny_model, tmp_path, stop):
    if stop == "ctrl-c" and os.name != "posix":
        pytest.skip("needs process groups")
    output = tmp_path / "out.jsonl"
    process = start(source, tiny_model, "-o", output)
    while not (tmp_path / "out.jsonl.partial" / "progress.json").exists():
        assert process.poll() is None
        time.sleep(0.005)
    if stop == "kill":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT)
    _, messages = process.communicate(timeout=60)  # the pipes close only when the workers have gone too
    assert not output.exists()
    if stop == "ctrl-c":
        assert (process.returncode, b"--resume" in messages, b"Traceback" in messages) == (130, True, False)
    with (tmp_path / "out.jsonl.partial" / "records.unfinished").open("ab") as records:
        records.write(b'{"half a li')
    result = cli("tag", source, "--model", tiny_model, "-o", output, "--workers", 2, "--resume", status=2)
    assert "Resuming after" in result.stderr
    assert output.read_bytes() == expected
    assert list(tmp_path.iterdir()) == [output]


def test_resume_refuses_another_job(stopped, source, inputs, tiny_model):
    with pytest.raises(InputError, match="different options"):
        tag_files(source, output=stopped, model=tiny_model, min_score=0.9, resume=True)
    with pytest.raises(InputError, match="different input"):
        tag_files(inputs / "hard-text.jsonl", output=stopped, model=tiny_model, resume=True)
    stopped.with_name("out.jsonl.partial").joinpath("records.unfinished").write_bytes(b"")
    with pytest.raises(InputError, match="is damaged"):
        tag_files(source, output=stopped, model=tiny_model, resume=True)


def test_without_resume_a_job_starts_afresh(stopped, inputs, tiny_model):
    tag_files(inputs / "tables" / "clean.jsonl", output=stopped, model=tiny_model)
    assert len(read_corpus(stopped)) == 3


def test_two_jobs_cannot_share_an_output(source, tiny_model, tmp_path):
    with job.spooling(tmp_path / "out.jsonl", {}, resume=False), pytest.raises(InputError, match="another job"):
        tag_files(source, output=tmp_path / "out.jsonl", model=tiny_model)


def test_a_reader_that_has_had_enough_ends_the_job_quietly(source, tiny_model):
    process = start(source, tiny_model)
    assert json.loads(process.stdout.readline())["id"] == "1"
    process.stdout.close()
    assert [line.split()[0] for line in process.stderr.read().splitlines()] == [b"Model:", b"Skipped:"]
    assert process.wait() == 0


def test_progress_gives_the_rate_and_time_left(monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    now = 0
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    with progress.showing_progress(True) as show:
        show(1000, 0.25)
        now = 100
        show(3000, 0.5)
    assert caplog.messages == ["3,000 articles, 20 a second, 50%, 0:03:20 left"]
