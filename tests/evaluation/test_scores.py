import json
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from seqeval.metrics import f1_score, precision_score
from seqeval.scheme import IOB2

from causal_tagger import Article, Span, evaluate, read_corpus, write_articles
from causal_tagger.evaluation.mistakes import find_mistakes
from causal_tagger.spans.iob2 import to_iob2
from causal_tagger.spans.matching import outcomes
from causal_tagger.text.tokens import tokenize

TEXT = "喫煙は肺癌と血小板の減少を招く。"


def corpus(*spans_of_each):
    return [Article(str(i), "題", TEXT, spans=list(spans)) for i, spans in enumerate(spans_of_each)]


def disturbed(articles):
    """With spans dropped, repeated, stretched, relabelled and invented."""
    rng = random.Random(0)

    def changed(article):
        for span in article.spans:
            for _ in range(rng.choice([0, 1, 1, 2])):
                start = max(0, span.start - rng.choice([0, 0, 1, 9]))
                label = rng.choice([span.label] * 5 + ["SUP", "OTHER"])
                yield Span(label, start, span.end, article.text[start : span.end])
        if rng.random() < 0.4:
            yield Span("PRO", 0, 2, article.text[:2])

    return [replace(article, spans=list(changed(article))) for article in articles]


def test_figures_worked_out_by_hand():
    gold = corpus([Span("PRO", 3, 5), Span("PRO", 6, 12), Span("SUP", 6, 9)], [], [])
    predicted = corpus([Span("PRO", 3, 5), Span("PRO", 6, 9)], [Span("PRO", 0, 2), Span("PRO", 3, 5)], [])
    figures = evaluate(gold, predictions=predicted).to_dict()
    exact, character = figures["all"]["exact"], figures["all"]["character"]
    assert (exact["precision"], exact["recall"], exact["f1"]) == pytest.approx((1 / 4, 1 / 3, 2 / 7))
    assert (character["correct"], character["predicted"], character["gold"]) == (5, 9, 11)
    assert figures["labels"]["SUP"]["exact"]["f1"] == 0
    assert figures["spurious"] == 0.5
    assert figures["ece"] is None


def test_no_spans_at_all_score_zero():
    assert evaluate(corpus([]), predictions=corpus([])).to_dict()["all"]["token"]["f1"] == 0


def test_agrees_with_the_independent_scorer(shared, passes, cli, tmp_path):
    files = [passes["gold"], tmp_path / "predicted.jsonl"]
    write_articles(disturbed(read_corpus(files[0])), files[1])
    theirs = json.loads(subprocess.check_output([sys.executable, shared / "tools" / "score.py", *files]))
    ours = json.loads(cli("evaluate", files[0], "--predictions", files[1], "--json").stdout)
    assert 0 < theirs.pop("spurious") == round(ours["spurious"], 4)
    assert len(theirs) == 5
    for label, expected in theirs.items():
        row = ours["all"] if label == "all" else ours["labels"][label]
        f1 = {metric: round(row[metric]["f1"], 4) for metric in ("exact", "character")}
        assert f1 | {"gold": row["exact"]["gold"]} == expected


def test_token_scores_are_those_of_seqeval(passes):
    gold = read_corpus(passes["gold"])
    predicted = disturbed(gold)
    figures = evaluate(gold, predictions=predicted).to_dict()
    tags = [
        [to_iob2(tokenize(a.text, a.title), a.spans, label) for a in side for label in figures["labels"]]
        for side in (gold, predicted)
    ]
    assert figures["all"]["token"]["f1"] == pytest.approx(f1_score(*tags, mode="strict", scheme=IOB2))
    assert figures["all"]["token"]["precision"] == pytest.approx(precision_score(*tags, mode="strict", scheme=IOB2))


def test_gold_inside_a_token_is_missed_and_listed():
    result = evaluate(corpus([Span("PRO", 1, 2)]), predictions=corpus([Span("PRO", 0, 2)]))
    pooled = result.to_dict()["all"]
    assert (pooled["exact"]["f1"], pooled["token"]["f1"]) == (0, 1)
    assert [misfit.to_record()["text"] for misfit in result.misfits] == ["煙"]


def test_the_interval_is_that_of_articles_not_of_spans():
    spans = [Span("PRO", i, i + 1) for i in range(10)]
    figures = evaluate(corpus(*[spans] * 100), predictions=corpus(*[spans, []] * 50)).to_dict()
    margin = 1.96 * (0.25 / 100) ** 0.5
    assert figures["all"]["exact"]["intervals"]["recall"] == pytest.approx([0.5 - margin, 0.5 + margin], abs=0.015)


def test_pairing_finds_a_small_steady_lead_that_separate_intervals_hide():
    hit = [Span("PRO", 3, 5)]
    gold, better, worse = (corpus(*[hit] * n, *[[]] * (100 - n)) for n in (100, 58, 50))
    result = evaluate(gold, predictions=better, against=worse)
    figures = result.to_dict()
    lead = figures["difference"]["all"]["exact"]
    assert figures["all"]["exact"]["intervals"]["f1"][0] < figures["against"]["all"]["exact"]["intervals"]["f1"][1]
    assert lead["f1"] == pytest.approx(116 / 158 - 100 / 150)
    assert lead["interval"][0] > 0 and lead["p"] < 0.01
    assert "the predictions is better" in str(result)
    same = evaluate(gold, predictions=worse, against=worse)
    assert same.to_dict()["difference"]["all"]["exact"] == {"f1": 0, "interval": [0, 0], "p": 1}
    assert "within chance" in str(same)


def test_calibration_and_curve_worked_out_by_hand():
    gold = [Span("PRO", 0, 1), Span("PRO", 1, 2), Span("PRO", 8, 9)]
    predicted = [Span("PRO", i, i + 1, score=score) for i, score in enumerate([1.0, 0.3, 0.9, 0.3])]
    figures = evaluate(corpus(gold), predictions=corpus(predicted)).to_dict()
    assert figures["ece"] == pytest.approx((0.45 + 0.2) / 2)
    assert outcomes([gold], [predicted]).curve()[:, :2] == pytest.approx(
        np.array([[1, 1 / 3], [0.5, 1 / 3], [0.5, 2 / 3]])
    )
    assert evaluate(corpus(gold), predictions=corpus(predicted), min_score=0.9).to_dict()["all"]["exact"]["f1"] == 0.4


@pytest.mark.parametrize(
    ("predicted", "kinds"),
    [
        ([("PRO", 6, 12), ("SUP", 6, 9)], []),
        ([("PRO", 7, 12), ("SUP", 6, 9)], ["boundary"]),
        ([("PRO_BY", 6, 12), ("SUP_BY", 6, 9)], ["direction", "direction"]),
        ([("SUP", 6, 12), ("SUP", 6, 9)], ["polarity"]),
        ([("SUP_BY", 6, 12)], ["label", "missed"]),
        ([("PRO", 6, 12), ("SUP", 12, 13)], ["missed", "spurious"]),
    ],
)
def test_errors_by_kind(predicted, kinds):
    mistakes = find_mistakes([Span("PRO", 6, 12), Span("SUP", 6, 9)], [Span(*span) for span in predicted])
    assert [mistake.kind for mistake in mistakes] == kinds


def test_every_wrong_span_stands_in_one_mistake(passes):
    gold = read_corpus(passes["gold"])
    figures = evaluate(gold, predictions=disturbed(gold)).to_dict()
    exact, errors = figures["all"]["exact"], figures["errors"]
    assert all(errors.values())
    assert sum(errors.values()) - errors["spurious"] == exact["gold"] - exact["correct"]
    assert sum(errors.values()) - errors["missed"] == exact["predicted"] - exact["correct"]
