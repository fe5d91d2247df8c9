"""The shipped weights keep their figures. `accurate` is checked only as far as it can be without its encoder."""

import pytest
from accuracy import kept_by_a_stranger, plain_mistakes

from causal_tagger import InputError, Tagger, evaluate, read_articles, read_corpus
from causal_tagger.checkpoint.borrowed import FOLDER_VARIABLE
from causal_tagger.checkpoint.folder import Checkpoint


@pytest.fixture(scope="module")
def tagger():
    return Tagger.load()


def f1(figures):
    return figures["all"]["exact"]["f1"]


def test_f1_on_the_starter_test_split(tagger):
    figures = evaluate(model=tagger).to_dict()
    assert figures["held_out"] and f1(figures) >= 0.75


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("wikipedia/dev", 0.57),
        ("wikipedia/dev-subjects", 0.49),
        ("written/dev-contrasts", 0.87),
        ("public/dev-medical", 0.70),
    ],
)
def test_f1_on_the_dev_sets(tagger, shared, name, least):
    assert f1(evaluate(shared / f"data/{name}.jsonl", model=tagger).to_dict()) >= least


def test_calibration_and_noise(tagger, shared):
    dev, general = (
        evaluate(shared / f"data/wikipedia/{n}.jsonl", model=tagger).to_dict() for n in ("dev", "dev-general")
    )
    assert dev["ece"] <= 0.05
    assert general["spurious"] <= 0.06


def test_plain_mistakes(tagger):
    assert sum(plain_mistakes(tagger).values()) >= 24


def test_another_subjects_effect_is_not_the_titles(tagger):
    text = "緑茶は茶の一種である。一方、喫煙は肺癌を引き起こす。"
    assert tagger.tag(text, "緑茶") == []
    assert [(span.label, span.text) for span in tagger.tag(text, "喫煙")] == [("PRO", "肺癌")]


def test_a_stranger_gets_few_of_the_titles_spans(tagger, shared):
    tagged = tagger.tag_many(read_articles(shared / "data/written/dev-contrasts.jsonl"))
    assert kept_by_a_stranger(tagger, tagged) <= 0.1


@pytest.mark.parametrize("path", ["abstracts.jsonl.gz", "train-subjects.jsonl.xz"])
def test_outside_text_that_it_learnt_from_counts_as_seen(tagger, shared, path):
    parts = [tagger.checkpoint.split.part_of(a) for a in read_corpus(shared / "data/wikipedia" / path)[::100]]
    assert parts.count("train") > 0.8 * len(parts)


@pytest.mark.parametrize(("name", "megabytes"), [("default", 25), ("accurate", 12)])
def test_small_and_free_of_the_paths_of_the_machine_that_made_it(name, megabytes):
    files = list(Checkpoint.open(name).folder.iterdir())
    assert sum(path.stat().st_size for path in files) <= megabytes * 1e6
    recorded = [path for path in files if path.suffix in (".json", ".md") and path.name != "vocabulary.json"]
    assert [path.name for path in recorded if any(mark in path.read_text("utf-8") for mark in (': "/', ':"/'))] == []


def test_accurate_is_whole_and_refuses_another_encoder(tagger, tmp_path, monkeypatch):
    accurate = Checkpoint.open("accurate")
    assert all(accurate.read(name) for name in accurate.checksums) and accurate.labels == tagger.labels
    assert accurate.split.articles("test") == tagger.checkpoint.split.articles("test")
    (tmp_path / "model.safetensors").write_bytes(b"other weights")
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(InputError, match="not the file of FacebookAI/xlm-roberta-large"):
        Tagger.load("accurate")
