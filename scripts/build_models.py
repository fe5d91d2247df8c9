"""Rebuild a shipped checkpoint. The accurate tagger's adapter teaches the default one, which is then its scout.

python scripts/build_models.py default --data DIR
python scripts/build_models.py accurate --data DIR

They take hours on two CPU cores. They share finished steps in the work folder, and can be stopped and run again.
"""

import argparse
import io
import subprocess
import tarfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from accuracy import SETS
from made_up import Maker
from shipping import average_with, ship
from student_pool import by_doubt, like_leads, mistaken, openings, taught_shards, under_many_subjects

from causal_tagger import Article, Tagger, read_articles, read_corpus, train, write_articles
from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.checkpoint.writing import write_manifest
from causal_tagger.config_files import load_config
from causal_tagger.corpus.split import apart_from
from causal_tagger.errors import reporting_to_user
from causal_tagger.training.corpora import Corpora, load_corpora
from causal_tagger.training.tuning import DevSet

ROOT = Path(__file__).resolve().parents[1]
# The default tagger goes on from the weights of version 0.1.0.
FIRST_RELEASE = "f2a6843"
# The runs' own dev articles allow higher cutoffs, which lose spans in real leads.
SCREEN = {"screen": 0.02}
SCOUT = {"screen": 0.1, "blend": 0.3}
STUDENT = {
    "name": "default",
    "model.dropout": 0.25,
    "training.batch_tokens": 3000,
    "training.learning_rate": 0.0015,
    "training.pretrained_learning_rate": 0.001,
    "training.saves_per_epoch": 4,
}
DISTILLING = {
    "seed": 1,
    "parent.new_words": 0,
    "model.screen": 0.15,
    "training.epochs": 5,
    "training.learning_rate": 0.002,
}
BESIDE_THE_TEACHER = {
    "train-subjects.jsonl.xz": {"repeat": 0.6, "dev_weight": 1},
    "leads.jsonl": {"repeat": 0.6},
    "more-made-up.jsonl": {"repeat": 0.2},
}
TAUGHT = {"abstracts": 3_000, "topics": 4_000, "paragraphs": 19_000}


def kept(path: Path, articles: Iterable[Article]) -> str:
    if not path.exists():
        write_articles(articles, path)
    return str(path)


def labelled(data: Path, work: Path) -> list[dict[str, Any]]:
    """The corpora beside the starter one. Those with `dev` give the articles that calibrate both taggers."""
    leads = read_corpus(data / "wikipedia/train-leads.jsonl.xz")
    # The first release was distilled on these abstracts, so none of them may calibrate its successor.
    distilled = {article.title for article in read_articles(data / "wikipedia/abstracts.jsonl.gz")}
    medical = (a for a in read_articles(data / "public/train.jsonl.xz") if a.extra["source"] == "aidrd/nando")
    return [
        {"path": str(data / "wikipedia/train.jsonl"), "repeat": 3},
        {"path": kept(work / "leads.jsonl", (a for a in leads if a.title in distilled)), "empty": 0.5},
        {
            "path": kept(work / "new-leads.jsonl", (a for a in leads if a.title not in distilled)),
            "empty": 0.5,
            "dev": 400,
        },
        {"path": str(data / "wikipedia/train-subjects.jsonl.xz"), "empty": 0.5, "dev": 300},
        {"path": str(data / "written/leads.jsonl.xz"), "dev": 150},
        {"path": str(data / "written/contrasts.jsonl.xz")},
        {"path": kept(work / "medical.jsonl", medical), "repeat": 2},
    ]


def reweighted(corpora: list[dict[str, Any]], weights: Mapping[str, Mapping[str, float]]) -> list[dict[str, Any]]:
    return [{**corpus, **weights.get(Path(corpus["path"]).name, {})} for corpus in corpora]


def split(corpora: list[dict[str, Any]]) -> Corpora:
    return load_corpora(load_config("adapter", [("data.extra", corpora)]))


def made_up(corpora: list[dict[str, Any]], seed: int, **counts: int) -> Iterator[Article]:
    yield from Maker(split(corpora).part("train"), seed=seed).make(**counts)


def build_adapter(data: Path, work: Path) -> Path:
    """One pass over all the labels."""
    corpora = labelled(data, work)
    made = made_up(corpora, 0, stranger=500, graft=700, frame=1300, leaflet=600)
    extra = [*corpora, {"path": kept(work / "made-up.jsonl", made)}]
    settings = {"data.extra": extra, "training.epochs": 1, "training.precision": "int8", "training.device": "cpu"}
    return train("adapter", settings=settings, output=work / "adapter", resume=True)


def ship_accurate(folder: Path, target: Path) -> None:
    """The shipped default tagger is its scout, so this is to be run again whenever that one changes."""
    run = Checkpoint.open(folder)
    ship(run, target, model=SCOUT)
    tune(target, DevSet(load_corpora(run.config), [Checkpoint.open()]))


def tune(folder: Path, dev: DevSet) -> None:
    shipped = Checkpoint.open(folder)
    write_manifest(dev.tuned(replace(shipped, screen=shipped.config.model.screen), device="auto"))


def first_release(work: Path) -> Path:
    folder = work / FIRST_RELEASE / "checkpoints/default"
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", FIRST_RELEASE, "checkpoints/default"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            tar.extractall(work / FIRST_RELEASE, filter="data")
    return folder


def learnt_by_first_release(data: Path, work: Path) -> Iterator[Article]:
    """Its format did not record these."""
    articles = read_articles(data / "wikipedia/abstracts.jsonl.gz", data / "wikipedia/train.jsonl")
    return apart_from(articles, Checkpoint.open(first_release(work)).split.articles("test"))


def student_settings(data: Path, work: Path) -> dict[str, Any]:
    corpora = reweighted(labelled(data, work), {"medical.jsonl": {"repeat": 4}})
    made = made_up(corpora, 1, stranger=5000, graft=9000, frame=12_000, leaflet=5000)
    return STUDENT | {"data.extra": [*corpora, {"path": kept(work / "more-made-up.jsonl", made), "repeat": 0.34}]}


def build_draft(data: Path, work: Path) -> Path:
    """The student before it meets its teacher. What it is unsure of is what the teacher will be asked."""
    settings = student_settings(data, work) | {"training.epochs": 3, "model.screen_by": "passage"}
    return train("best", from_model=first_release(work), settings=settings, output=work / "draft", resume=True)


def pool(kind: str, data: Path, work: Path) -> Iterator[Article]:
    draft, parent = Tagger.load(build_draft(data, work)), Tagger.load(first_release(work))
    held_out = [*split(labelled(data, work)).held_out(), *read_articles(*(data / f"{name}.jsonl" for name in SETS))]
    if kind == "abstracts":
        articles = openings(read_articles(data / "wikipedia/abstracts.jsonl.gz"))
    else:
        paragraphs = read_articles(data / "wikipedia/paragraphs.jsonl.xz")
        articles = like_leads(paragraphs) if kind == "topics" else under_many_subjects(paragraphs, seed=0)
    # The first release is a fair judge only of text that is about its title.
    yield from by_doubt(draft, parent, apart_from(articles, held_out), disagreement=0.5 * (kind == "abstracts"))


def taught(kind: str, data: Path, work: Path) -> list[str]:
    articles = kept(work / f"{kind}.jsonl", pool(kind, data, work))
    return taught_shards(build_adapter(data, work), articles, TAUGHT[kind], work / "taught")


def corrections(data: Path, work: Path) -> Iterator[Article]:
    counts = {"stranger": 15_000, "graft": 6000, "frame": 12_000, "sibling": 5000, "listing": 5000}
    yield from mistaken(Tagger.load(build_draft(data, work)), made_up(labelled(data, work), 2, **counts))


def build_default(data: Path, work: Path) -> Path:
    shards = [path for kind in TAUGHT for path in taught(kind, data, work)]
    extra = reweighted(student_settings(data, work)["data.extra"], BESIDE_THE_TEACHER)
    extra.append({"path": kept(work / "corrections.jsonl", corrections(data, work)), "repeat": 0.6})
    settings = STUDENT | DISTILLING | {"data.extra": extra, "distillation.unlabelled": shards}
    return train("best", from_model=build_draft(data, work), settings=settings, output=work / "default", resume=True)


def ship_default(data: Path, work: Path, target: Path) -> None:
    run = Checkpoint.open(build_default(data, work))
    ship(run, target, also_learnt=learnt_by_first_release(data, work), model=SCREEN)
    average_with(Checkpoint.open(build_draft(data, work)), Checkpoint.open(target))
    tune(target, DevSet(load_corpora(run.config), [Checkpoint.open(build_adapter(data, work))]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", choices=["accurate", "default"])
    parser.add_argument("--data", type=Path, required=True, help="holds wikipedia/, written/ and public/")
    parser.add_argument("--work", type=Path, default=Path("checkpoints/build"))
    parser.add_argument("--output", type=Path, default=Path("checkpoints"), help="gets a folder named for the model")
    arguments = parser.parse_args()
    data, work = arguments.data.resolve(), arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    if arguments.model == "accurate":
        ship_accurate(build_adapter(data, work), arguments.output / "accurate")
    else:
        ship_default(data, work, arguments.output / "default")


if __name__ == "__main__":
    with reporting_to_user():
        main()
