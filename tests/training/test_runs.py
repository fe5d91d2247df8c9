import csv
import json
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from causal_tagger import Article, InputError, Span, Tagger, evaluate, read_corpus, train, write_articles
from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.config_files import parse_setting
from causal_tagger.training.folders import owning


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "corpus.jsonl"
    write_articles(read_corpus()[:60], path)
    return path


@pytest.fixture(scope="module")
def run(corpus, tiny_settings):
    def run(output, settings=(), **options):
        merged = dict(map(parse_setting, tiny_settings)) | dict(settings)
        return train(**{"corpus": corpus} | options, settings=merged, output=output)

    return run


@pytest.fixture(scope="module")
def finished(run, tmp_path_factory):
    return run(tmp_path_factory.mktemp("finished") / "run")


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


def epochs(folder):
    return [row["epoch"] for row in csv.DictReader((folder / "metrics.csv").read_text().splitlines())]


def test_a_run_holds_a_bilstm_for_each_relation_and_nothing_pickled(finished):
    assert {path.suffix for path in finished.iterdir()} == {".json", ".safetensors", ".onnx", ".csv", ".md"}
    assert sum(name.endswith("forwards.0.weight_hh_l0") for name in Checkpoint.open(finished).weights()) == 4
    assert evaluate(model=finished).to_dict()["articles"] == 6


def test_words_that_training_never_saw_keep_their_vectors(finished):
    checkpoint = Checkpoint.open(finished)
    words = checkpoint.vocabulary.words[checkpoint.vocabulary.tuned :]
    fixed = checkpoint.weights()["tagger.fixed"]
    likeness = fixed @ fixed[words.index("京都")] / np.linalg.norm(fixed, axis=1)
    assert "京都" not in "".join(article.text for article in checkpoint.split.articles("train"))
    assert {"大阪", "奈良", "伏見"} & {words[i] for i in np.argsort(-likeness)[:4]}


def test_the_seed_decides_the_result_even_across_a_resume(run, finished, tmp_path, stop_after_first_epoch):
    with stop_after_first_epoch():
        run(tmp_path / "a")
    with pytest.raises(InputError, match="--resume"):
        run(tmp_path / "a")
    with pytest.raises(InputError, match="seed is 0"):
        run(tmp_path / "a", {"seed": 1}, resume=True)
    with pytest.raises(InputError, match="has not finished"):
        Tagger.load(tmp_path / "a")
    train(output=tmp_path / "a", resume=True)
    assert weights(tmp_path / "a") == weights(finished) != weights(run(tmp_path / "b", {"seed": 1}))
    assert epochs(tmp_path / "a") == ["0", "1"]


def test_resume_after_a_kill(cli, corpus, tiny_settings, tmp_path):
    sets = [
        part for setting in [*tiny_settings, "training.epochs=8", "training.patience=9"] for part in ("--set", setting)
    ]
    command = [sys.executable, "-m", "causal_tagger", "train", "--corpus", str(corpus), *sets]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while process.poll() is None and not (tmp_path / "checkpoints/paper/unfinished/state.ckpt").exists():
            time.sleep(0.01)
        process.kill()
    result = cli("train", "--resume", cwd=tmp_path)
    assert "Resuming after epoch" in result.stderr and "tag --model checkpoints/paper" in result.stderr
    assert "exact F1" in result.stdout
    assert epochs(tmp_path / "checkpoints/paper") == list("01234567")


def test_ctrl_c_says_how_to_go_on_and_a_folder_has_one_owner(run, corpus, tiny_settings, tmp_path):
    sets = [f"--set={setting}" for setting in [*tiny_settings, "training.epochs=999", "training.patience=null"]]
    command = [sys.executable, "-m", "causal_tagger", "train", "--corpus", str(corpus), *sets, "-o", "run"]
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits SIG_IGN
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=heeding) as process:
        try:
            next(line for line in process.stderr if line.startswith("Epoch 1/"))
            with pytest.raises(InputError, match="another process is training"):
                run(tmp_path / "run", resume=True)
        finally:
            process.send_signal(signal.SIGINT)
        assert "causal-tagger train -o run --resume" in process.stderr.read()
    assert process.returncode == 130


def test_two_runs_with_no_folder_named_get_one_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own = partial(owning, None, "paper", resume=False, overwrite=False)
    with own() as first, own() as second:
        assert first != second


def test_resuming_within_an_epoch_and_on_changed_labels(run, tmp_path, stop_after_first_epoch):
    articles = read_corpus()[:60]
    write_articles(articles, tmp_path / "a.jsonl")
    parts = partial(
        run, settings={"training.saves_per_epoch": 2, "training.batch_tokens": 200}, corpus=tmp_path / "a.jsonl"
    )
    whole = parts(tmp_path / "whole")
    with stop_after_first_epoch():
        parts(tmp_path / "run")
    shutil.copytree(tmp_path / "run", tmp_path / "copy")
    assert weights(parts(tmp_path / "run", resume=True)) == weights(whole) and epochs(whole) == ["0", "1"]
    for vote in (vote for article in articles for vote in article.annotations):
        vote.label = {"PRO": "SUP", "SUP": "PRO"}.get(vote.label, vote.label)
    write_articles(articles, tmp_path / "a.jsonl")
    with pytest.raises(InputError, match="labels have changed"):
        parts(tmp_path / "copy", resume=True)


def test_tensorboard(run, tmp_path):
    events = EventAccumulator(str(run(tmp_path, {"training.logger": "tensorboard"}) / "tensorboard")).Reload()
    assert len(events.Scalars("dev_f1")) == 2


def test_a_finished_run_is_never_overwritten_unasked(run, tmp_path, monkeypatch, stop_after_first_epoch):
    monkeypatch.chdir(tmp_path)
    first, second = run(None), run(None)
    assert (first.as_posix(), second.as_posix()) == ("checkpoints/paper", "checkpoints/paper-2")
    with pytest.raises(InputError, match="finished run"):
        run(first)
    with pytest.raises(InputError, match="neither empty"):
        run(tmp_path)
    with stop_after_first_epoch():
        run(first, {"seed": 1}, overwrite=True)
    assert weights(first) == weights(second)
    assert weights(train(output=first, resume=True)) != weights(second)


def test_a_corpus_must_be_a_file_named_by_its_option(run, corpus, tmp_path):
    with pytest.raises(InputError, match="rather than a pipe"):
        run(tmp_path / "run", corpus="-")
    with pytest.raises(InputError, match="--corpus"):
        train(corpus)


def test_early_stopping(run, tmp_path):
    frozen = {"training.learning_rate": 1e-12, "training.pretrained_learning_rate": 1e-12}
    assert epochs(run(tmp_path, frozen | {"training.epochs": 9, "training.patience": 2})) == ["0", "1", "2"]


def test_other_labels_on_text_with_no_titles(run, tmp_path):
    def sentence(n):
        place, person = ["東京", "京都", "大阪"][n % 3], ["田中", "鈴木"][n % 2]
        return Article(
            str(n), "", f"{person}は（{place}）に{n}回来た。", spans=[Span("人名", 0, 2), Span("地名", 4, 6)]
        )

    write_articles(map(sentence, range(50)), tmp_path / "names.jsonl")
    settings = {"training.epochs": 6, "training.batch_tokens": 50, "training.learning_rate": 0.02}
    folder = run(tmp_path / "run", settings, config="entities", corpus=tmp_path / "names.jsonl")
    tagged = Tagger.load(folder).tag("鈴木は（京都）に2度来た。")
    assert [(span.label, span.text) for span in tagged] == [("人名", "鈴木"), ("地名", "京都")]


def test_a_student_learns_from_unlabelled_text(run, corpus, tmp_path):
    labelled = Checkpoint.open().split.articles("test")[:20]
    write_articles(labelled, tmp_path / "labelled.jsonl")
    write_articles([replace(a, annotations=None) for a in read_corpus()[:400]], tmp_path / "unlabelled.jsonl")
    options = {"config": "entities", "corpus": tmp_path / "labelled.jsonl"}
    settings = {"model.hidden_size": 32, "training.epochs": 3, "training.learning_rate": 0.01}
    taught = {"distillation.teachers": "default", "distillation.unlabelled": str(tmp_path / "unlabelled.jsonl")}
    alone, student = run(tmp_path / "a", settings, **options), run(tmp_path / "b", settings | taught, **options)
    gold = read_corpus()[-100:]
    without, with_teacher = (evaluate(gold, model=model).to_dict()["all"]["exact"]["f1"] for model in (alone, student))
    assert with_teacher > without + 0.1
    known = Checkpoint.open(student).split
    assert Counter(known.part_of(article) for article in read_corpus()[:400])["train"] > 390
    with pytest.raises(InputError, match=r"trained on .* test articles"):
        run(tmp_path / "c", taught)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "雪', "line 2"),
        (json.dumps({"text": "雪", "spans": [{"label": "PRO", "start": 0, "end": 5}]}), "line 2.*outside its text"),
    ],
)
def test_a_broken_corpus_names_its_line_and_leaves_nothing_behind(run, tmp_path, line, message):
    (tmp_path / "bad.jsonl").write_text(f'{{"text": "a", "spans": []}}\n{line}\n', encoding="utf-8")
    with pytest.raises(InputError, match=f"bad.jsonl.*{message}"):
        run(tmp_path / "run", corpus=tmp_path / "bad.jsonl")
    assert not (tmp_path / "run").exists()
