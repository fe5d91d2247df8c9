import json

import pandas as pd
import pytest

from causal_tagger import InputError, analyze

TRUTH = pd.DataFrame({"task": range(4), "label": list("yyyn")})
SAID = {"a": ("yyyn", 70), "b": ("yyyy", 80), "c": ("ynny", 100)}
ANSWERS = pd.DataFrame(
    [(task, worker, label, sure) for worker, (labels, sure) in SAID.items() for task, label in enumerate(labels)],
    columns=["task", "worker", "label", "confidence"],
)


def test_confidence_against_accuracy():
    figures = analyze(ANSWERS, truth=TRUTH, group_sizes=[3]).to_dict()
    assert [(w["worker"], w["accuracy"]) for w in figures["workers"]] == [("c", 0.25), ("b", 0.75), ("a", 1)]
    assert [w["overconfidence"] for w in figures["workers"]] == pytest.approx([0.75, 0.05, -0.3])
    # Accuracy falls by 0.025 for each point of confidence, exactly.
    assert figures["confidence"] == pytest.approx({"mean": 250 / 3, "sd": (1400 / 9) ** 0.5, "correlation": -1})


def test_groups_stay_within_a_cohort_and_ties_earn_half():
    first = ANSWERS[ANSWERS["worker"] != "b"].drop(columns="confidence")
    second = first.assign(task=first["task"] + 4, worker=first["worker"].str.upper())
    truth = pd.concat([TRUTH, TRUTH.assign(task=TRUTH["task"] + 4)])
    groups = analyze(pd.concat([first, second]), truth=truth, group_sizes=[1, 2, 3]).to_dict()["group_sizes"]
    # Alone, a and c average (1 + 0.25) / 2. Together they agree on one task and tie on three.
    assert [(group["size"], group["accuracy"]["majority"]) for group in groups] == [
        (1, 0.625),
        (2, 0.625),
        (None, 0.625),
    ]
    assert list(groups[0]["accuracy"]) == ["majority", "dawid-skene", "item prior only"]


def test_only_tasks_with_a_truth_are_scored():
    figures = analyze(ANSWERS, truth=TRUTH[:3], group_sizes=[3]).to_dict()
    assert figures["group_sizes"][0]["accuracy"]["majority"] == 1
    assert figures["workers"][0]["accuracy"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    "answers", [ANSWERS, ANSWERS[:4], ANSWERS.assign(confidence=1), ANSWERS.assign(confidence=None)]
)
def test_without_the_truth_nothing_is_nan(answers):
    result = analyze(answers)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["group_sizes"] == []
    assert "estimate" in str(result)


def test_group_sizes_need_the_truth():
    with pytest.raises(InputError, match="needs --truth"):
        analyze(ANSWERS, group_sizes=[2])


def test_the_command_writes_both_plots(cli, tmp_path):
    ANSWERS.to_csv(tmp_path / "answers.csv", index=False)
    TRUTH.to_csv(tmp_path / "truth.csv", index=False)
    printed = cli("analyze", "answers.csv", "--truth", "truth.csv", "--report", "r.html", cwd=tmp_path).stdout
    assert "item prior only" in printed
    assert (tmp_path / "r.html").read_text(encoding="utf-8").count('<img class="plot"') == 2
