"""Time tagging and training beside spaCy and Flair, as whole processes in one run. Linux only.

python -m venv peers && peers/bin/pip install "spacy[ja]" flair gensim
python scripts/benchmark.py ABSTRACTS --peers peers/bin/python [--dump DUMP.xml.bz2] [--gold GOLD.jsonl...]
"""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import Cost, measure

from causal_tagger import Article, Tagger, evaluate, read_articles, read_corpus, write_articles
from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.config_files import load_config
from causal_tagger.inference.torch_engine import torch_engine
from causal_tagger.records import RELATIONS
from causal_tagger.resources import BUNDLED_VECTORS
from causal_tagger.spans.iob2 import to_iob2
from causal_tagger.text.tokens import tokenize
from causal_tagger.training.corpora import load_corpora
from causal_tagger.vectors.files import load_vectors, save_vectors

WIKIPEDIA_ARTICLES = 1_400_000
DUMP_REPEATS = 60
PARTS = ["tagging", "cores", "dump", "fast-path", "accurate", "training"]
COMMAND = ("-m", "causal_tagger")
API = "import sys, causal_tagger as c; print(sum(len(a.spans) for a in c.Tagger.load().tag_many(c.read_articles(sys.argv[1]))))"  # noqa: E501
LOOP = "import sys, causal_tagger as c; t = c.Tagger.load(); [t.tag(a.text, a.title) for a in c.read_articles(sys.argv[1])]"  # noqa: E501


class Benchmark:
    def __init__(self, folder: Path, peers: str) -> None:
        self.folder, self.peers = folder, peers
        save_vectors(load_vectors(BUNDLED_VECTORS, limit=100_000), folder / "vectors.bin")
        self.peer("spacy_build")

    def peer(self, task: str, *arguments: object, cores: int = 1) -> Cost:
        script = Path(__file__).with_name("benchmark_peers.py")
        return measure(script, task, self.folder, *arguments, python=self.peers, cores=cores)

    def tag(self, *paths: object, cores: int = 1, repeats: int = 1) -> Cost:
        return measure(*COMMAND, "tag", *paths, "-o", self.folder / "out.jsonl", cores=cores, repeats=repeats)

    def tagging(self, name: str, articles: list[Article], *, flair: bool = False) -> None:
        path, characters = self.folder / f"{name}.jsonl", sum(len(article.text) for article in articles)
        write_articles((Article(a.id, a.title, a.text) for a in articles), path)
        print(f"\n{name}: {len(articles):,} abstracts, {characters:,} characters, one core")
        costs = {
            "command": self.tag(path, repeats=3),
            "Python": measure("-c", API, path, cores=1),
            "spaCy": self.peer("spacy_tag", path.name),
        }
        if flair:
            costs["loop"] = measure("-c", LOOP, path, cores=1)
            tokens = (tokenize(article.text, article.title) for article in articles)
            lines = (json.dumps(own.words[start:end]) + "\n" for own in tokens for start, end in own.sentences())
            (self.folder / "words.jsonl").write_text("".join(lines), encoding="utf-8")
            cost = self.peer("flair_tag", "words.jsonl")
            costs["Flair"] = cost._replace(seconds=float(cost.output.split()[-1]))
        for system, cost in costs.items():
            ratio = cost.seconds / costs["command"].seconds
            print(f"  {system:8}{cost} {characters / cost.seconds:9,.0f} characters/s {ratio:6.1f}x the command's time")

    def cores(self, name: str, paths: list[Path]) -> None:
        one, two = (self.tag(*paths, cores=cores, repeats=3) for cores in (1, 2))
        articles = sum(1 for _ in read_articles(*paths))
        print(f"\n{name}: {articles:,} articles\n  1 core  {one}\n  2 cores {two}  {one.seconds / two.seconds:.2f}x")
        minutes = two.seconds / articles * WIKIPEDIA_ARTICLES / 60
        print(f"  extrapolated to {WIKIPEDIA_ARTICLES:,} articles on 2 cores: {minutes:.0f} minutes")

    def training(self, epochs: int) -> None:
        corpora = load_corpora(load_config("paper"))
        (self.folder / "columns").mkdir()
        for part in ("train", "dev", "test"):
            with (self.folder / "columns" / f"{part}.txt").open("w", encoding="utf-8") as output:
                for article in corpora.part(part):
                    tokens = tokenize(article.text, article.title)
                    tags = (to_iob2(tokens, article.spans or (), label) for label in RELATIONS)
                    rows = ["\t".join(row) for row in zip(tokens.words, *tags, strict=True)]
                    output.writelines("\n".join(rows[start:end]) + "\n\n" for start, end in tokens.sentences())
        settings = ("--set", f"training.epochs={epochs}", "--set", "training.device=cpu")
        ours = measure(*COMMAND, "train", *settings, "-o", self.folder / "run", cores=2)
        theirs = self.peer("flair_train", epochs, cores=2)
        print(f"\nThe paper's recipe, {epochs} epochs, 2 cores\n  command {ours}\n  Flair   {theirs}")


def fast_path_cost(gold: list[Path]) -> None:
    checkpoint = Checkpoint.open()
    plain = Tagger(checkpoint, torch_engine(checkpoint, device="cpu"), screen=False)
    for corpus in (*gold, None):
        fast, slow = (evaluate(corpus, model=t).to_dict()["all"]["exact"]["f1"] for t in (Tagger.load(), plain))
        print(f"F1 on {corpus or 'the starter test split'}: fast path {fast:.4f}, torch with no screen {slow:.4f}")


def accurate(articles: list[Article], gold: list[Path]) -> None:
    """In this process, on all its cores, once loaded."""
    screened = Tagger.load("accurate")
    plain = Tagger(screened.checkpoint, screened.finder.engine, screen=False)
    for name, tagger in (("with its screen", screened), ("reading every passage", plain)):
        started = time.perf_counter()
        rate = sum(len(article.text) for article in tagger.tag_many(articles)) / (time.perf_counter() - started)
        scores = (evaluate(corpus, model=tagger).to_dict()["all"]["exact"]["f1"] for corpus in gold)
        print(f"accurate, {name}: {rate:,.0f} characters/s", *(f"F1 {f1:.4f}" for f1 in scores))


def sample(articles: list[Article], size: int) -> list[Article]:
    return articles[:: max(1, len(articles) // size)][:size]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("abstracts", type=Path)
    parser.add_argument("--peers", required=True, help="a Python that has spaCy and Flair")
    parser.add_argument("--dump", type=Path, help=f"a small XML dump, which is read {DUMP_REPEATS} times")
    parser.add_argument("--gold", type=Path, nargs="+", default=[], help="to measure what speed costs in F1")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    abstracts, wanted = read_corpus(arguments.abstracts), arguments.only
    with TemporaryDirectory() as scratch:
        benchmark = Benchmark(Path(scratch), arguments.peers)
        if "tagging" in wanted:
            benchmark.tagging("one", read_corpus()[:1])
            benchmark.tagging("thousand", sample(abstracts, 1000), flair=True)
            benchmark.tagging("all", abstracts)
            benchmark.tagging("starter", read_corpus())
        if "cores" in wanted:
            benchmark.cores("abstracts", [arguments.abstracts])
            print(f"  x 10    {benchmark.tag(*[arguments.abstracts] * 10, cores=2)}")
        if "dump" in wanted and arguments.dump:
            benchmark.cores("dump", [arguments.dump] * DUMP_REPEATS)
        if "fast-path" in wanted:
            fast_path_cost(arguments.gold)
        if "accurate" in wanted:
            accurate(sample(abstracts, 300), arguments.gold)
        if "training" in wanted:
            benchmark.training(epochs=3)


if __name__ == "__main__":
    main()
