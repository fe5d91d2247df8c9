"""Accuracy and speed of aggregation, beside crowd-kit where that is installed.

Usage: python scripts/benchmark_aggregation.py [DATA] [--only spans|simulated|tables|speed|corpus]

DATA is a folder with ner.jsonl, rte.csv, bluebird.csv and science.csv, each beside its NAME-truth file.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from causal_tagger import Annotation, Article, Mark, aggregate, analyze, read_corpus
from causal_tagger.crowd.tables import fit_table
from causal_tagger.formats.brat import write_published
from causal_tagger.records import RELATIONS
from causal_tagger.text.tokens import AS_WRITTEN, tokenize

SPAN_METHODS = ("agreement", "majority", "dawid-skene", "sequence")
Places = set[tuple[str, str, int, int]]


def places(articles: Iterable[Article]) -> Places:
    return {(article.id, span.label, span.start, span.end) for article in articles for span in article.spans or ()}


def f1(gold: set, found: set) -> str:
    return f"{2 * len(gold & found) / (len(gold) + len(found)):.3f}"


def characters(spans: Places) -> set[tuple[str, str, int]]:
    return {(key, label, offset) for key, label, start, end in spans for offset in range(start, end)}


def seconds(job: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    job(*arguments, **options)
    return time.perf_counter() - start


def spans(data: Path) -> None:
    articles = read_corpus(data / "ner.jsonl")
    records = map(json.loads, (data / "ner-truth.jsonl").read_text(encoding="utf-8").splitlines())
    gold = {(record["id"], s["label"], s["start"], s["end"]) for record in records for s in record["spans"]}
    print("ner: exact F1 on val, test and all")
    for method in SPAN_METHODS:
        found = places(aggregate(articles, method))
        parts = [[{s for s in side if s[0].startswith(part)} for side in (gold, found)] for part in ("val", "test", "")]
        print(f"  {method:12}", *(f1(*sides) for sides in parts))


def noisy_crowd(articles: list[Article], asked: int, *, named: bool = True) -> list[Article]:
    """60 simulated workers who miss spans, misplace their ends by up to 3 tokens, mistake labels and mark at random."""
    rng = random.Random(7)
    crowd = [(rng.uniform(0.2, 0.9), rng.uniform(0.1, 0.6), rng.random()) for _ in range(60)]
    voted = []
    for article in articles:
        tokens = tokenize(article.text, rules=AS_WRITTEN)
        edges = sorted({*tokens.starts.tolist(), len(article.text)})
        truth = [(span.label, np.searchsorted(edges, [span.start, span.end])) for span in article.spans or ()]
        votes = []
        for label in RELATIONS:
            for worker in rng.sample(range(len(crowd)), asked):
                recall, shaky, careless = crowd[worker]
                chosen = [
                    [edge + (rng.random() < shaky) * rng.choice([-3, -2, -1, 1, 2, 3]) for edge in ends]
                    for true_label, ends in truth
                    if rng.random() < (recall if true_label == label else 0.06 * careless)
                ]
                if rng.random() < careless:
                    chosen.append([first := rng.randrange(len(edges)), first + rng.randint(1, 8)])
                marks = [Mark(edges[first], edges[end]) for first, end in chosen if 0 <= first < end < len(edges)]
                votes.append(Annotation(str(worker) if named else f"{article.id}/{label}/{worker}", label, marks))
        voted.append(replace(article, annotations=votes, spans=None))
    return voted


def simulated() -> None:
    articles = aggregate("starter")[-1000:]
    gold = places(articles)
    print("simulated crowds on 1,000 starter articles: exact F1 (character F1) of", ", ".join(SPAN_METHODS))
    for asked, named in ((3, True), (5, True), (10, True), (10, False)):
        voted = noisy_crowd(articles, asked, named=named)
        found = [places(aggregate(voted, method)) for method in SPAN_METHODS]
        scores = [f"{f1(gold, side)} ({f1(characters(gold), characters(side))})" for side in found]
        print(f"  {asked:2} {'named' if named else 'anonymous':9}", *scores)
    start = time.perf_counter()
    found_in_starter = places(aggregate("starter", "sequence"))
    print(f"starter: sequence takes {time.perf_counter() - start:.1f} s", end="; ")
    print("exact F1 against agreement", f1(places(aggregate("starter")), found_in_starter))


def crowd_kit(answers: pd.DataFrame) -> pd.Series:
    from crowdkit.aggregation import DawidSkene

    return DawidSkene(n_iter=100, tol=-np.inf).fit_predict(answers[["task", "worker", "label"]])


def tables(data: Path) -> None:
    for name in ("rte", "bluebird", "science"):
        answers = pd.read_csv(data / f"{name}.csv")
        truth = pd.read_csv(data / f"{name}-truth.csv", index_col="task")["label"]
        found = {
            method: aggregate(answers, method).set_index("task")["label"] for method in ("majority", "dawid-skene")
        }
        if find_spec("crowdkit"):
            found["crowd-kit"] = crowd_kit(answers)
        print(name, *(f"{method} {(labels[truth.index] == truth).mean():.4f}" for method, labels in found.items()))


def speed() -> None:
    rng = np.random.default_rng(0)
    task, worker = np.repeat(np.arange(100_000), 10), rng.integers(100, size=1_000_000) * 10 + np.arange(1_000_000) % 10
    is_wrong = rng.random(len(task)) > rng.uniform(0.55, 0.95, 1000)[worker]
    answers = pd.DataFrame({"task": task, "worker": worker, "label": rng.integers(2, size=100_000)[task] ^ is_wrong})
    ours = seconds(lambda: fit_table(answers, iterations=100, tolerance=-np.inf).tasks)
    print(f"a million answers: {ours:.2f} s for 100 iterations, {seconds(aggregate, answers):.2f} s to convergence")
    if find_spec("crowdkit"):
        crowd_kit(answers[:100])  # its imports are not timed
        theirs = seconds(crowd_kit, answers)
        print(f"crowd-kit: {theirs:.1f} s for 100 iterations, {theirs / ours:.0f} times as long")


def corpus() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "corpus")
        write_published(noisy_crowd(aggregate("starter")[:1494], 10), folder)
        print(f"1,494 articles of 40 brat files: read and analysed in {seconds(analyze, folder):.1f} s", end="; ")
        print(f"read and aggregated by sequence in {seconds(aggregate, folder, 'sequence'):.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--only", choices=["spans", "tables", "simulated", "speed", "corpus"])
    arguments = parser.parse_args()
    if arguments.only in ("spans", "tables") and not arguments.data:
        parser.error(f"--only {arguments.only} needs DATA")
    for on_data in (spans, tables):
        if arguments.data and arguments.only in (None, on_data.__name__):
            on_data(arguments.data)
    for part in (simulated, speed, corpus):
        if arguments.only in (None, part.__name__):
            part()
