"""Build a graph from generated statements, and time its questions. Linux only.

python scripts/benchmark_graph.py [--statements 5000000]

Arguments follow Zipf's law, so a few terms are hubs. A few articles state a thousand times more than the others.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import orjson
from measuring import measure

from causal_tagger import Graph
from causal_tagger.records import RELATIONS, Record

_KANJI = "".join(map(chr, range(0x5000, 0x5100)))
_FORMS = ["{}"] * 5 + ["急性の{}", "{}の低下", "{}現象", "{}と{}"]
_SPANS = 5


def title(number: int) -> str:
    return "".join(_KANJI[number >> shift & 255] for shift in (0, 8, 16)) + "症"


def records(statements: int) -> Iterator[Record]:
    random, articles = Random(0), statements // _SPANS
    weights = list(accumulate(1 / rank for rank in range(1, articles + 1)))
    number = 0
    while statements > 0:
        count = min(statements, _SPANS * (1000 if number < 5 else 1))
        text, spans = f"{title(number)}は病気の一種である。", []
        for other in random.choices(range(articles), cum_weights=weights, k=count):
            phrase = random.choice(_FORMS).format(title(other), title(random.randrange(articles)))
            place = {"start": len(text), "end": len(text) + len(phrase)}
            spans.append({"label": random.choice(RELATIONS), **place, "score": round(random.uniform(0.35, 1), 3)})
            text += f"{phrase}との間に関係があることが知られている。"
        yield {"id": str(number), "title": title(number), "text": text, "spans": spans}
        number, statements = number + 1, statements - count


def report(name: str, questions: list[Callable[[], list]]) -> None:
    times, answered = [], 0
    for question in questions:
        started = time.perf_counter()
        answered += bool(question())
        times.append(1000 * (time.perf_counter() - started))
    print(f"{name:24} median {median(times):6.1f} ms  worst {max(times):6.1f} ms  {answered}/{len(times)} answered")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--statements", type=int, default=5_000_000)
    statements = parser.parse_args().statements
    with TemporaryDirectory() as scratch:
        tagged, built = Path(scratch, "tagged.jsonl"), Path(scratch, "graph.db")
        with tagged.open("wb") as lines:
            lines.writelines(orjson.dumps(record) + b"\n" for record in records(statements))
        cost = measure("-m", "causal_tagger", "graph", "build", tagged, "-o", built, cores=2)
        print(f"{statements:,} statements {cost}, a file of {built.stat().st_size / 1e6:,.0f} MB")
        hubs, others = [title(n) for n in range(5)], [title(n) for n in Random(1).sample(range(statements // 10), 20)]
        with Graph(built) as graph:
            for name, terms in (("hubs", hubs), ("others", others)):
                report(f"causes of {name}", [partial(graph.causes, term) for term in terms])
            for name, starts, goals in (
                ("hubs", hubs, hubs),
                ("a hub and others", hubs, others),
                ("others", others, others),
            ):
                report(f"path: {name}", [partial(graph.path, a, b) for a in starts[:5] for b in goals if a != b])
        print("graph causes, as a command", measure("-m", "causal_tagger", "graph", "causes", built, hubs[0], cores=1))


if __name__ == "__main__":
    main()
