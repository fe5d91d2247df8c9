"""Time every command and public function on small, usual and ten times usual input, with peak memory. Linux only.

python scripts/benchmark_scaling.py [WORD]    # only the jobs whose names hold WORD
"""

import sys
from contextlib import chdir
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from measuring import measure

from causal_tagger import Annotation, Article, read_corpus, write_articles
from causal_tagger.corpus.gold import with_gold
from causal_tagger.formats.brat import write_published
from causal_tagger.records import RELATIONS

SIZES = (10, 1_000, 10_000)
COMMANDS = [
    "--help",
    "tag in.jsonl -o out.jsonl",
    "tag in.jsonl -o out.csv",
    "tag in.jsonl -o out.html",
    "train --corpus in.jsonl --set split.train=all --set training.epochs=1 -o run",
    "evaluate in.jsonl --model default --split all",
    "evaluate in.jsonl --predictions gold.jsonl --report out.html",
    "vectors in.jsonl -o out.bin",
    "aggregate in.jsonl -o out.jsonl",
    "aggregate in.jsonl --method sequence -o out.jsonl",
    "aggregate answers.csv -o out.csv",
    "analyze in.jsonl --report out.html",
    "analyze answers.csv",
    "collect init in.jsonl --checks checks.jsonl",
    "collect status",
]
FUNCTIONS = {
    "read_corpus": "c.read_corpus('in.jsonl')",
    "read_corpus, brat with 40 files an article": "c.read_corpus('brat')",
    "write_articles": "c.write_articles(c.read_articles('in.jsonl'), 'out.jsonl')",
    "Tagger.tag_many": "sum(1 for _ in c.Tagger.load().tag_many(c.read_articles('in.jsonl')))",
    "Tagger.tag, one at a time": "t = c.Tagger.load(); [t.tag(a.text, a.title) for a in c.read_articles('in.jsonl')]",
    "Tagger.tag, one long text": "c.Tagger.load().tag(''.join(a.text[:100] for a in c.read_articles('in.jsonl')))",
}


def ten_votes(article: Article) -> Article:
    votes = {label: [v.spans for v in article.annotations or () if v.label == label] for label in RELATIONS}
    ten = [Annotation(str(n), label, marks[n % len(marks)]) for label, marks in votes.items() for n in range(10)]
    return replace(article, annotations=ten)


def write_inputs(starter: list[Article], size: int) -> None:
    """`size` distinct articles, and a hundred answers for each."""
    numbered = enumerate(islice(cycle(starter), size))
    articles = [replace(a, id=str(n), title=f"{a.title}{n}", text=f"{a.text}{n}") for n, a in numbered]
    write_articles(articles, "in.jsonl")
    write_articles(map(with_gold, articles), "gold.jsonl")
    write_articles(starter[-200:], "checks.jsonl")
    write_published([ten_votes(article) for article in articles], "brat")
    chance = Random(0)
    answers = (
        f"{task},{worker},{(task + (chance.random() < 0.3)) % 2}\n"
        for task in range(size * 10)
        for worker in chance.sample(range(200), 10)
    )
    Path("answers.csv").write_text("task,worker,label\n" + "".join(answers), encoding="utf-8")


def main() -> None:
    jobs = {f"`{command}`": ["-m", "causal_tagger", *command.split()] for command in COMMANDS}
    jobs |= {name: ["-c", f"import causal_tagger as c; {code}"] for name, code in FUNCTIONS.items()}
    cells: dict[str, list[str]] = {name: [] for name in jobs if "".join(sys.argv[1:]) in name}
    starter = read_corpus()
    for size in SIZES:
        with TemporaryDirectory() as scratch, chdir(scratch):
            write_inputs(starter, size)
            for name, row in cells.items():
                # The first read of so many files may time the disk, as the page cache has let them go.
                cost = measure(*jobs[name], cores=2, repeats=3 if "brat" in name else 1)
                row.append(f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB")
    print("| Job |", " | ".join(f"{size:,} articles" for size in SIZES), "|\n|" + " --- |" * (len(SIZES) + 1))
    for name, row in cells.items():
        print("|", " | ".join([name, *row]), "|")


if __name__ == "__main__":
    main()
