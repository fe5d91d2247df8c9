import numpy as np
import pandas as pd
import pytest

from causal_tagger.crowd.confidence import MISSING, confidence_levels
from causal_tagger.crowd.confusion import Confusion
from causal_tagger.crowd.tables import fit_table

ACCURACY = np.array([[0.9, 0.85], [0.6, 0.9], [0.8, 0.7], [0.75, 0.75], [0.9, 0.6], [0.65, 0.7], [0.8, 0.8]])
SHARED_SURE = np.tile([0.2, 0.8], (7, 1))  # when wrong, when right
OWN_SURE = np.array([[0.1, 0.9], [0.8, 0.9], [0.1, 0.3], [0.3, 0.7], [0.2, 0.8], [0.7, 0.3], [0.5, 0.5]])
MODELS = [("dawid-skene", np.full((7, 2), 0.5)), ("confidence", SHARED_SURE), ("worker-confidence", OWN_SURE)]


def simulate(sure, tasks=6000):
    rng = np.random.default_rng(1)
    truth = (rng.random(tasks) < 0.35).astype(int)
    task, worker = np.divmod(np.arange(tasks * 7), 7)
    right = (rng.random(len(task)) < ACCURACY[worker, truth[task]]).astype(int)
    confidence = (rng.random(len(task)) < sure[worker, right]).astype(int)
    return pd.DataFrame(
        {"task": task, "worker": worker, "label": truth[task] ^ 1 ^ right, "confidence": confidence}
    ), truth


@pytest.mark.parametrize(("method", "sure"), MODELS)
def test_parameters_are_recovered(method, sure):
    answers, truth = simulate(sure)
    fitted = fit_table(answers, method, prior="shared")
    workers = fitted.workers
    assert workers[["error_rate_0", "error_rate_1"]].to_numpy(float) == pytest.approx(1 - ACCURACY, abs=0.03)
    assert workers["sure_when_wrong"].to_numpy(float) == pytest.approx(sure[:, 0], abs=0.06)
    assert workers["unsure_when_right"].to_numpy(float) == pytest.approx(1 - sure[:, 1], abs=0.04)
    assert fitted.probabilities[1].mean() == pytest.approx(truth.mean(), abs=0.01)


@pytest.mark.parametrize(("method", "sure"), MODELS[1:])
def test_informative_confidence_beats_the_same_prior_without_it(method, sure):
    answers, truth = simulate(sure)
    errors = [
        (fit_table(answers, name, prior="item").tasks["label"] != truth).mean() for name in (method, "dawid-skene")
    ]
    assert errors[0] < 0.75 * errors[1]
    rates = fit_table(answers, method).workers[["error_rate_0", "error_rate_1"]].to_numpy(float)
    assert rates == pytest.approx(1 - ACCURACY, abs=0.04)


@pytest.mark.parametrize("prior", ["shared", "item"])
@pytest.mark.parametrize("method", ["dawid-skene", "confidence", "worker-confidence"])
@pytest.mark.parametrize("seed", range(4))
def test_the_objective_never_falls(method, prior, seed):
    rng = np.random.default_rng(seed)
    answers = pd.DataFrame(rng.integers([40, 12, 2 + seed, 100], size=(200, 4)))
    answers.columns = ["task", "worker", "label", "confidence"]
    known = pd.Series([0, 1], answers["task"].unique()[:2]) if seed % 2 else None
    objective = fit_table(answers, method, prior=prior, known=known, iterations=40, tolerance=-np.inf).objective
    assert len(objective) == 40
    assert np.diff(objective).min() > -1e-9
    assert objective[-1] > objective[0]


def test_a_confusion_is_the_smoothed_share_of_responses():
    item, zero, response = np.arange(4), np.zeros(4, dtype=int), np.array([0, 0, 1, 1])
    truth = np.array([[1.0, 1, 1, 0], [0, 0, 0, 1]])
    confusion = Confusion(item, zero, zero, response, responses=2, start=truth, flat=1, pooled=0)
    expected = [[3 / 5, 3 / 5, 2 / 5, 2 / 5], [1 / 3, 1 / 3, 2 / 3, 2 / 3]]
    assert np.exp(confusion.log_likelihood()) == pytest.approx(np.array(expected))


@pytest.mark.parametrize(
    ("confidence", "levels"),
    [
        ([10, 20, 30, 40], [0, 0, 1, 1]),
        ([10, 20, 50, 50, 50, 90], [0, 0, 1, 1, 1, 1]),
        ([10, 50, 50, 50, 80, 90], [0, 0, 0, 0, 1, 1]),
        ([10, np.nan, 30, 20, 40], [0, MISSING, 1, 0, 1]),
    ],
)
def test_the_median_rule(confidence, levels):
    worker = np.array([0] * len(confidence) + [1, 1, 2, 2])
    found = confidence_levels(worker, np.array([*confidence, 95, 99, 70, 70], dtype=float))
    assert found.tolist() == [*levels, 0, 1, MISSING, MISSING]


def test_two_valued_confidence_is_taken_as_given_and_more_levels_are_quantiles():
    assert confidence_levels(np.array([0, 0, 1, 1]), np.array([1.0, 1, 0, 1])).tolist() == [1, 1, 0, 1]
    assert confidence_levels(np.zeros(6, dtype=int), np.arange(6.0), 3).tolist() == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize(("name", "least"), [("rte", 0.9275), ("bluebird", 0.889)])
def test_dawid_skene_on_real_crowds(shared, name, least):
    folder = shared / "data" / "crowd"
    truth = pd.read_csv(folder / f"{name}-truth.csv", dtype=str).set_index("task")["label"]
    found = fit_table(folder / f"{name}.csv").tasks.set_index("task")["label"]
    assert (found[truth.index] == truth).mean() >= least
