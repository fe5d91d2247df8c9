"""Rebuild the shipped checkpoint: train teachers, let them label real and made-up abstracts, then distil.

python scripts/build_default.py --real train.jsonl --abstracts abstracts.jsonl.gz --text text.txt.xz

It wants a GPU. Finished steps are kept in the work folder, so it can be stopped and run again.
"""

import argparse
import json
import shutil
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from causal_tagger import Article, read_articles, read_corpus, train, write_articles
from causal_tagger.checkpoint.folder import CONFIG, SPLIT, Checkpoint
from causal_tagger.checkpoint.writing import write_json, write_manifest
from causal_tagger.config import load_config, parse_setting
from causal_tagger.errors import reporting_to_user
from causal_tagger.resources import BUNDLED_VECTORS
from causal_tagger.training.corpora import Corpora, excluding, load_corpora
from causal_tagger.training.synthesis import CAUSAL_CUE, Synthesiser
from causal_tagger.vectors.files import load_vectors

TEACHERS = [
    {"seed": 1, "training.epochs": 6, "training.pretrained_learning_rate": 2.5e-5},
    {"seed": 2, "training.epochs": 6, "training.pretrained_learning_rate": 2e-5},
]
# With forty times the text, the student takes larger steps and needs less dropout.
STUDENT = {
    "model.dropout": 0.2,
    "training.batch_tokens": 36_000,
    "training.learning_rate": 0.005,
    "training.pretrained_learning_rate": 0.002,
    "distillation.labelled_repeat": 2,
}


def unlabelled(corpora: Corpora, abstracts_path: Path, text_path: Path) -> Iterator[Article]:
    """Real abstracts, then made-up ones. Nothing comes from the student's dev or test articles."""
    written, real = (source.parts["train"] for source in corpora.sources)
    abstracts = list(excluding(read_corpus(abstracts_path), corpora.held_out()))
    endings = {
        s[-20:] for part in ("dev", "test") for a in corpora.part(part) for s in a.text.split("。") if len(s) >= 20
    }
    paragraphs = (a.text for a in read_articles(text_path) if endings.isdisjoint(s[-20:] for s in a.text.split("。")))
    causal = [article for article in abstracts if CAUSAL_CUE.search(article.text[:200])]
    seeds = [article for article in written + real if article.spans] + causal
    synthesiser = Synthesiser(seeds, paragraphs, load_vectors(BUNDLED_VECTORS, limit=100_000), seed=0)
    made = {
        "real": ((article.title, article.text) for article in abstracts),
        "topic": synthesiser.topics(),
        "definition": synthesiser.definitions(130_000),
        "graft": synthesiser.grafts(60_000),
        "variation": chain(
            synthesiser.variations(written, 14), synthesiser.variations(real, 30), synthesiser.variations(causal, 10)
        ),
    }
    for kind, pairs in made.items():
        yield from (Article(f"{kind}-{number}", title, text) for number, (title, text) in enumerate(pairs))


def ship(run: Path, target: Path) -> None:
    """Copy a run with bare file names in place of this machine's paths. The target's model card is kept."""
    kept = shutil.ignore_patterns("README.md") if (target / "README.md").exists() else None
    shutil.copytree(run, target, dirs_exist_ok=True, ignore=kept)
    config, split = (json.loads((run / name).read_bytes()) for name in (CONFIG, SPLIT))
    for entry in config["data"]["extra"] + split:
        entry["path"] = Path(entry["path"]).name
    for key in ("teachers", "unlabelled"):
        config["distillation"][key] = [Path(path).name for path in config["distillation"][key]]
    write_json(config, target / CONFIG)
    write_json(split, target / SPLIT, indent=False)
    write_manifest(Checkpoint.open(target))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--real", type=Path, required=True, help="labelled Wikipedia abstracts")
    parser.add_argument("--abstracts", type=Path, required=True, help="unlabelled Wikipedia abstracts")
    parser.add_argument("--text", type=Path, required=True, help="running text, a paragraph a line")
    parser.add_argument("--encoder", default="FacebookAI/xlm-roberta-large", help="the teachers' encoder")
    parser.add_argument("--work", type=Path, default=Path("checkpoints/build"))
    parser.add_argument("--output", type=Path, default=Path("checkpoints/default"))
    parser.add_argument("--limit", type=int, help="for a trial: at most this many unlabelled abstracts")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a setting for every run")
    arguments = parser.parse_args()
    overrides = dict(map(parse_setting, arguments.set))
    real = {"path": str(arguments.real), "repeat": 3}

    teachers = []
    for number, own in enumerate(TEACHERS, 1):
        settings = own | {"model.encoder": arguments.encoder, "data.extra": [real]} | overrides
        teachers.append(
            train("transformer", settings=settings, output=arguments.work / f"teacher-{number}", resume=True)
        )

    pool = arguments.work / "unlabelled.jsonl"
    student: dict[str, Any] = STUDENT | {
        "data.extra": [real | {"dev": 150}],  # held out, so that scores are calibrated on real text too
        "distillation.teachers": list(map(str, teachers)),
        "distillation.unlabelled": [str(pool)],
        **overrides,
    }
    if not pool.exists():
        corpora = load_corpora(load_config("best", student.items()))
        write_articles(islice(unlabelled(corpora, arguments.abstracts, arguments.text), arguments.limit), pool)
    ship(train("best", settings=student, output=arguments.work / "student", resume=True), arguments.output)


if __name__ == "__main__":
    with reporting_to_user():
        main()
