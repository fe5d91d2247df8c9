"""Rebuild a shipped checkpoint from the labelled data.

python scripts/build_models.py accurate --data DIR

Finished steps are kept in the work folder, so it can be stopped and run again.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from made_up import Maker

from causal_tagger import Article, read_articles, read_corpus, train, write_articles
from causal_tagger.config_files import load_config
from causal_tagger.errors import reporting_to_user
from causal_tagger.training.corpora import load_corpora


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


def made_up(corpora: list[dict[str, Any]], seed: int, **counts: int) -> Iterable[Article]:
    articles = load_corpora(load_config("adapter", [("data.extra", corpora)])).part("train")
    yield from Maker(articles, seed=seed).make(**counts)


def build_accurate(data: Path, work: Path) -> Path:
    corpora = labelled(data, work)
    made = kept(work / "made-up.jsonl", made_up(corpora, 0, stranger=500, graft=700, frame=1300, leaflet=600))
    settings = {"name": "accurate", "data.extra": [*corpora, {"path": made}], "training.epochs": 1}
    return train("adapter", settings=settings, output=work / "accurate", resume=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", choices=["accurate"])
    parser.add_argument("--data", type=Path, required=True, help="holds wikipedia/, written/ and public/")
    parser.add_argument("--work", type=Path, default=Path("checkpoints/build"))
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    build_accurate(arguments.data.resolve(), arguments.work.resolve())


if __name__ == "__main__":
    with reporting_to_user():
        main()
