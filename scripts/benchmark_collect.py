"""Simulated workers fill an annotation project on loopback, all at once.

Prints the latency that they saw as JSON, and fails unless every article ends exactly at its target with every
acknowledged submission on record. With --kills, the server is killed outright and restarted in mid-run.
"""

import argparse
import http.client
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from causal_tagger.collect.preparation import create_project
from causal_tagger.collect.project import open_project
from causal_tagger.collect.results import collected_articles, set_records
from causal_tagger.collect.settings import make_settings
from causal_tagger.corpus.gold import with_gold
from causal_tagger.formats import read_corpus
from causal_tagger.records import Article

CARELESS_SHARE = 0.1


class Server:
    def __init__(self, project: Path, workers: int) -> None:
        self.command = [sys.executable, "-m", "causal_tagger", "collect", "serve", str(project)]
        # At this pace, an hour's rejected sets come from one address within seconds.
        self.command += ["--workers-per-address", str(100 * workers)]
        self.port = 0
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen([*self.command, "--port", str(self.port)], stderr=subprocess.PIPE, text=True)
        assert self.process.stderr
        greeting = self.process.stderr.readline()
        match = re.search(r":(\d+)/", greeting)
        assert match, greeting
        self.port = int(match[1])

    def kill(self) -> None:
        self.process.kill()
        self.process.communicate()


class Worker:
    def __init__(self, number: int, port: int, gold: dict[str, Article], options: argparse.Namespace) -> None:
        self.name, self.gold, self.options = f"simulated-{number}", gold, options
        self.random = random.Random(number)
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
        self.headers: dict[str, str] = {}
        self.latencies: list[float] = []
        self.codes: list[str] = []
        self.votes: list[tuple[str, str, tuple[tuple[int, int], ...]]] = []
        self.deadline = time.monotonic() + options.time_limit

    def call(self, method: str, path: str, body: Any = None) -> tuple[int, bytes]:
        payload = None if body is None else json.dumps(body).encode()
        while time.monotonic() < self.deadline:
            started = time.perf_counter()
            try:
                self.connection.request(method, f"{path}?worker={self.name}", payload, self.headers)
                response = self.connection.getresponse()
                content = response.read()
            except (OSError, http.client.HTTPException):
                if not self.options.kills:
                    raise
                self.connection.close()
                time.sleep(0.2)
                continue
            self.latencies.append(time.perf_counter() - started)
            if cookie := response.getheader("set-cookie"):
                self.headers["cookie"] = cookie.partition(";")[0]
            assert response.status in (200, 409), (response.status, content)
            return response.status, content
        raise TimeoutError("the project was not filled within --time-limit")

    def pause(self) -> None:
        time.sleep(self.random.uniform(0, 2 * self.options.pause))

    def work(self) -> None:
        self.pause()
        self.call("GET", "/")
        while True:
            status, content = self.call("POST", "/api/sets")
            reply = json.loads(content)
            if status == 200:
                self.pause()
                self.submit(reply)
                self.pause()
            elif reply["reason"] == "busy":
                time.sleep(1)
            else:
                return

    def submit(self, assigned: dict[str, Any]) -> None:
        careless, relation, answers = self.random.random() < CARELESS_SHARE, assigned["relation"], []
        for shown in assigned["articles"]:
            right = self.gold[shown["text"]].spans or []
            spans = () if careless else tuple((span.start, span.end) for span in right if span.label == relation)
            answers.append([{"start": start, "end": end, "confidence": 1} for start, end in spans])
            if not careless:
                self.votes.append((shown["text"], relation, spans))
        _, content = self.call("POST", f"/api/sets/{assigned['token']}", {"answers": answers})
        self.codes.append(json.loads(content)["code"])


def verify(path: Path, workers: list[Worker], abstracts: list[Article]) -> Counter[str]:
    with open_project(path) as project:
        assert project.db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        sets, articles, settings = list(set_records(project)), list(collected_articles(project)), project.settings
    acknowledged = Counter((worker.name, code) for worker in workers for code in worker.codes)
    assert Counter((record["platform_id"], record["code"]) for record in sets) == acknowledged, "a set was lost"
    texts = {article.text for article in abstracts}
    sent = Counter(vote for worker in workers for vote in worker.votes if vote[0] in texts)
    votes = [(article.text, vote) for article in articles for vote in article.annotations or ()]
    stored = Counter((text, vote.label, tuple((mark.start, mark.end) for mark in vote.spans)) for text, vote in votes)
    assert stored == sent, "the stored answers differ from those sent"
    assert len({(text, vote.label, vote.worker) for text, vote in votes}) == len(votes), "an article was seen twice"
    target = {(text, relation): settings.annotations for text in texts for relation in settings.relations}
    assert Counter((text, vote.label) for text, vote in votes) == target, "an article is off its target"
    return Counter(record["status"] for record in sets)


def run(options: argparse.Namespace, path: Path) -> dict[str, Any]:
    corpus = [with_gold(article) for article in read_corpus()]
    checks, pool = corpus[:1000], islice(cycle(corpus[1000:]), options.articles)
    abstracts = [replace(article, text=f"{article.text}{number}") for number, article in enumerate(pool)]
    create_project(path, abstracts, checks, make_settings(max_failures=1000, repeat_checks=True))
    gold = {article.text: article for article in abstracts + checks}

    server = Server(path, options.workers)
    try:
        Worker(-1, server.port, gold, options).call("GET", "/")  # waits until the server answers
        workers = [Worker(number, server.port, gold, options) for number in range(options.workers)]
        started, killed_after = time.perf_counter(), []
        with ThreadPoolExecutor(len(workers)) as threads:
            running = [threads.submit(worker.work) for worker in workers]
            least_sets = options.articles * 40 // 9
            for kill in range(1, options.kills + 1):
                due = least_sets * kill // (options.kills + 1)
                while (done := sum(len(w.codes) for w in workers)) < due and not all(job.done() for job in running):
                    time.sleep(0.005)
                server.kill()
                killed_after.append(done)
                server.start()
            for job in running:
                job.result()
        seconds = time.perf_counter() - started
    finally:
        server.kill()

    latencies = 1000 * np.concatenate([worker.latencies for worker in workers])
    return {
        "workers": len(workers),
        "articles": len(abstracts),
        "sets": verify(path, workers, abstracts),
        "killed_after_sets": killed_after,
        "seconds": round(seconds, 1),
        "requests": len(latencies),
        "latency_ms": {f"p{rank}": round(float(np.percentile(latencies, rank)), 1) for rank in (50, 95, 99)},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=100)
    parser.add_argument("--articles", type=int, default=1000)
    parser.add_argument("--pause", type=float, default=0.5, help="mean seconds between one worker's requests, up to 2")
    parser.add_argument("--kills", type=int, default=0)
    parser.add_argument("--time-limit", type=float, default=600, help="seconds")
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(run(parser.parse_args(), Path(folder) / "collect.db")))


if __name__ == "__main__":
    main()
