"""Time the tagging job by worker count and input size, and the reading of dumps and brat. Linux only.

python scripts/benchmark_job.py ABSTRACTS.jsonl.gz DUMP.xml.bz2 [--model DIR]
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from causal_tagger import Annotation, read_corpus
from causal_tagger.formats.brat import write_published
from causal_tagger.records import RELATIONS

READ = "import sys, causal_tagger; sum(1 for _ in causal_tagger.read_articles(*sys.argv[1:]))"
DUMP_REPEATS = 20


def measure(name: str, *arguments: object) -> float:
    """Print the time of a whole Python process, and the peak memory of the largest process under it."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit(f"{name} failed")
    print(
        f"{name:44} {seconds:7.1f} s {usage.ru_utime + usage.ru_stime:7.1f} s of CPU {usage.ru_maxrss / 1024:6.0f} MB",
        flush=True,
    )
    return seconds


def write_published_size(folder: Path) -> None:
    """1,494 starter articles with ten votes on each relation: the size of the published corpus."""
    articles = []
    for article in read_corpus()[:1494]:
        votes = {label: [v.spans for v in article.annotations or () if v.label == label] for label in RELATIONS}
        ten = [Annotation(str(n), label, marks[n % len(marks)]) for label, marks in votes.items() for n in range(10)]
        articles.append(replace(article, annotations=ten))
    write_published(articles, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("abstracts")
    parser.add_argument("dump")
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        tag = ["-m", "causal_tagger", "tag", "--model", arguments.model, "-o", Path(scratch, "out.jsonl"), "--workers"]
        inputs = {"abstracts": [arguments.abstracts], f"dump x {DUMP_REPEATS}": [arguments.dump] * DUMP_REPEATS}
        for name, paths in inputs.items():
            one, two = (measure(f"tag {name}, {workers} workers", *tag, workers, *paths) for workers in (1, 2))
            print(f"  {one / two:.2f}x from the second core")
        measure("tag abstracts x 10, 2 workers", *tag, 2, *[arguments.abstracts] * 10)
        for name, paths in inputs.items():
            measure(f"read {name}", "-c", READ, *paths)
        write_published_size(brat := Path(scratch, "brat"))
        measure("read brat, 1,494 articles x 40 files", "-c", READ, brat)
        measure("read the same from a tar.gz", "-c", READ, shutil.make_archive(str(brat), "gztar", brat))


if __name__ == "__main__":
    main()
