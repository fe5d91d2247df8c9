import json

import pytest

from causal_tagger import InputError, evaluate, read_corpus

A = {"id": "a", "text": "喫煙は肺癌を招く。", "spans": [{"label": "PRO", "start": 3, "end": 5}]}
B = A | {"id": "b"}
BARE = {"id": "b", "text": A["text"]}


@pytest.mark.parametrize(
    ("gold", "options", "message"),
    [
        ([A], {}, "--model DIR, --model default or --predictions"),
        ([A], {"predictions": [A], "model": "default"}, "one of --model"),
        ([], {"predictions": [A]}, "no articles"),
        ([A, BARE], {"predictions": [A, B]}, "the corpus: no \"spans\" in article 'b'"),
        ([A, B], {"predictions": [A, BARE]}, "the predictions: no \"spans\" in article 'b'"),
        ([A, B, A], {"predictions": [A, B]}, "records 1 and 3 share the id 'a'"),
        ([A], {"predictions": [A, A]}, "the predictions: records 1 and 2"),
        ([A, B], {"predictions": [A]}, "no record for article 'b'"),
        ([A], {"predictions": [A, B]}, "no gold in the corpus for article 'b'"),
        ([A], {"predictions": [A | {"text": " " + A["text"]}]}, "text differs"),
        ([A], {"predictions": [A | {"spans": [{"label": "pro ", "start": 3, "end": 5}]}]}, "is spelt 'PRO'"),
        ([A], {"predictions": [A], "split": "test"}, "needs --model"),
        ([A], {"predictions": [A], "split": "valid"}, "must be one of"),
        ([A], {"predictions": [A], "min_score": 80}, "between 0 and 1"),
        ([A], {"predictions": [A], "min_score": 0.5}, 'no "score"'),
    ],
)
def test_a_mistake_is_named(gold, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(gold, **options)


def test_predictions_are_matched_by_id_not_by_order(passes):
    predicted = read_corpus(passes["model-a"])
    in_order, backwards = (evaluate(passes["gold"], predictions=p).to_dict() for p in (predicted, predicted[::-1]))
    assert in_order == backwards
    assert 0.8 < in_order["all"]["exact"]["f1"] < 1


def test_gold_comes_from_the_votes_where_there_are_no_spans():
    marks = {"x": (3, 5), "y": (3, 6), "z": (0, 2)}
    votes = [{"worker": w, "label": "PRO", "spans": [{"start": s, "end": e}]} for w, (s, e) in marks.items()]
    assert evaluate([BARE | {"annotations": votes}], predictions=[B]).to_dict()["all"]["exact"]["f1"] == 1


def test_the_command_prints_a_table_or_the_misfits(cli, tmp_path):
    path = tmp_path / "gold.jsonl"
    path.write_text(json.dumps(A | {"spans": [{"label": "PRO", "start": 1, "end": 2}]}), encoding="utf-8")
    table = cli("evaluate", path, "--predictions", path).stdout
    assert "all       1      1.000   1.000  1.000 [1.000, 1.000]" in table
    assert "token boundaries: 1 of 1" in table
    assert json.loads(cli("evaluate", path, "--predictions", path, "--list-misfits").stdout)["text"] == "煙"


def test_a_report_never_overwrites_a_corpus(cli, passes):
    assert ".html" in cli("evaluate", "--predictions", passes["gold"], "--report", passes["gold"], status=2).stderr
