import io
import random

import numpy as np
import pandas as pd
import pytest

from causal_tagger import InputError, aggregate
from causal_tagger.crowd.tables import fit_table

METHODS = ["majority", "dawid-skene", "confidence", "worker-confidence"]
CLEAN = """task,worker,label,confidence
t1,ann,猫,90
t1,bob,猫,60
t1,cy,犬,55
t2,ann,犬,80
t2,bob,犬,70
t2,cy,犬,95
t3,ann,鳥,70
t3,bob,鳥,85
t3,cy,猫,50
"""


def frame(text=CLEAN):
    return pd.read_csv(io.StringIO(text))


@pytest.fixture
def save(tmp_path):
    def write(text, name="answers.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize("method", METHODS)
def test_frames_in_and_out(method):
    result = aggregate(frame(), method)
    assert list(result) == ["task", "label", "probability"]
    assert result["label"].tolist() == ["猫", "犬", "鳥"]
    assert fit_table(frame(), method).probabilities.sum(axis=1).tolist() == pytest.approx([1, 1, 1])


def test_majority_gives_vote_shares_and_worker_rates():
    fitted = fit_table(frame(), "majority", known=pd.Series({"t1": "猫", "t3": "鳥"}))
    assert aggregate(frame(), "majority")["probability"].tolist() == pytest.approx([2 / 3, 1, 2 / 3])
    cy = fitted.workers.set_index("worker").loc["cy"]
    assert (cy["answers"], cy["error_rate_猫"], cy["error_rate_犬"]) == (3, 1, 0)
    assert cy["overconfidence"] == pytest.approx(2 / 3 - 1 / 3)
    assert (cy["sure_when_wrong"], cy["unsure_when_right"]) == (0.5, 0)


def test_pinned_answers_expose_a_majority_that_lies():
    rows = [(t, w, (t % 2) ^ (w != "honest")) for t in range(40) for w in ("honest", "liar", "fibber")]
    answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    truth = np.arange(40) % 2
    assert (aggregate(answers)["label"] != truth).all()
    pinned = aggregate(answers, known=pd.Series(truth[:30]))
    assert (pinned["label"] == truth).all()
    assert (pinned["probability"][:30] == 1).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "change",
    [
        lambda f: pd.concat([f, f]),
        lambda f: pd.concat([f.assign(label="魚"), f]),
        lambda f: f[f["worker"] == "ann"],
        lambda f: f.assign(confidence=70),
        lambda f: f.assign(confidence=f["confidence"].where(f["worker"] != "bob")),
        lambda f: f.assign(label=pd.Categorical(f["label"], ["魚", "猫", "犬", "鳥"])),
        lambda f: pd.concat([f, pd.DataFrame({"task": ["t4"], "worker": ["ann"], "label": [None]})]),
    ],
    ids=["repeated", "revised", "lone", "constant", "missing", "unused", "unanswered"],
)
def test_awkward_tables_give_sensible_results(method, change):
    fitted = fit_table(change(frame()), method)
    assert fitted.tasks["label"].tolist() == ["猫", "犬", "鳥"]
    assert fitted.tasks["probability"].between(0.5, 1).all()
    assert fitted.workers["accuracy"].between(0, 1).all()


def test_a_repeated_answer_counts_once():
    twice = pd.concat([frame(), frame()[2:3], frame()[2:3]])
    assert aggregate(twice, "majority").equals(aggregate(frame(), "majority"))


def test_a_pinned_label_that_nobody_used():
    result = aggregate(frame(), known=pd.Series({"t3": "魚"}))
    assert result["label"].tolist() == ["猫", "犬", "魚"]
    assert result["probability"].notna().all()


@pytest.mark.parametrize("method", METHODS)
def test_a_label_used_once_does_not_win_its_task(method):
    answers = pd.DataFrame(
        [(task, worker, "ny"[task % 2], 50 + task) for task in range(8) for worker in "abcde"], columns=list(frame())
    )
    answers.loc[0, "label"] = "typo"
    assert aggregate(answers, method)["label"].tolist() == list("ny" * 4)


def test_one_label_only():
    assert aggregate(frame().assign(label="猫"))["probability"].tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("text", "name", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "a.CSV", "cp932"),
        (CLEAN.replace(",", "\t"), "a.txt", "utf-16"),
        (
            "Survey\n\n" + CLEAN.replace(",", ";").replace("0\n", "0,0%\n").replace("worker", "Worker ID"),
            "a.csv",
            "utf-8",
        ),
    ],
)
def test_tables_as_people_save_them(save, text, name, encoding):
    assert aggregate(save(text, name, encoding), "confidence").values.tolist() == (
        aggregate(frame(), "confidence").values.tolist()
    )


def test_spellings_are_settled_by_the_list_of_labels(save):
    path = save("task,worker,label\n1,a,Yes\n1,b,yes\n1,c,no\n")
    with pytest.raises(InputError, match=r'line 2: "Yes" and "yes" may be one label'):
        aggregate(path)
    assert aggregate(path, "majority", labels=["maybe", "yes", "no"]).values.tolist() == [["1", "yes", 2 / 3]]
    with pytest.raises(InputError, match='line 4: "no" is not one of --labels'):
        aggregate(path, labels=["yes"])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN.replace("55", "high"), {}, "line 4: confidence 'high' is not a number"),
        (CLEAN.replace("t2,bob", "t2,"), {}, "line 6: the worker is empty"),
        (CLEAN.replace("worker", "who"), {}, "no header row"),
        ("task,worker,label\n", {}, "holds no answers"),
        ("task,worker,label\n1,a,x\n", {"method": "confidence"}, "has no confidence"),
        (CLEAN, {"method": "sequence"}, "is for spans"),
        (CLEAN, {"method": "vote"}, "there is no method"),
        (CLEAN, {"min_workers": 2}, "--min-workers has no effect on dawid-skene"),
        (CLEAN, {"known": pd.Series({"x": "猫"})}, "has none of the tasks"),
        (CLEAN, {"known": pd.Series(["猫", "犬"], ["t1", "t1"])}, "has two labels"),
    ],
)
def test_mistakes_are_named(save, text, options, message):
    with pytest.raises(InputError, match=message):
        aggregate(save(text), **options)


def test_free_text_is_refused_before_memory_runs_out():
    with pytest.raises(InputError, match="not free text"):
        aggregate(pd.DataFrame({"task": range(10_001), "worker": "a", "label": range(10_001)}))


def test_damaged_tables_give_a_result_or_an_input_error(save):
    rng, results = random.Random(0), 0
    for _ in range(120):
        text = list(CLEAN)
        for _ in range(3):
            text[rng.randrange(len(text))] = rng.choice(["", ",", "\n", '"', " ", "1e999", "-", "nan", "\0"])
        try:
            result = aggregate(save("".join(text)), rng.choice(METHODS))
        except InputError:
            continue
        results += 1
        assert result["probability"].between(0, 1).all()
    assert results


def test_the_command(cli, save, tmp_path):
    path = save(CLEAN.replace("cy", "=cy()"))
    printed = cli("aggregate", path, "--method", "majority", "--workers-out", tmp_path / "workers.csv").stdout
    assert printed.splitlines() == ["task,label,probability", "t1,猫,0.666667", "t2,犬,1.0", "t3,鳥,0.666667"]
    assert pd.read_csv(tmp_path / "workers.csv")["worker"].tolist() == ["ann", "bob", "'=cy()"]
    frame().to_parquet(tmp_path / "a.parquet")
    cli("aggregate", tmp_path / "a.parquet", "-o", tmp_path / "labels.jsonl")
    assert pd.read_json(tmp_path / "labels.jsonl", lines=True)["label"].tolist() == ["猫", "犬", "鳥"]
    assert "is also an input" in cli("aggregate", path, "-o", path, status=2).stderr
