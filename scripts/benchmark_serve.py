"""Load the service on loopback, and check that it gives what `tag` gives.

python scripts/benchmark_serve.py ABSTRACTS [--clients 32] [--requests 4000]
"""

import argparse
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import islice

import orjson

from causal_tagger import Tagger, read_articles
from causal_tagger.records import Record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("abstracts")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--requests", type=int, default=4000)
    arguments = parser.parse_args()
    articles = islice(read_articles(arguments.abstracts), arguments.requests)
    records = [{"id": article.id, "title": article.title, "text": article.text} for article in articles]
    expected = [article.to_record()["spans"] for article in Tagger.load().tag_many(records)]

    command = [sys.executable, "-m", "causal_tagger", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        assert server.stderr
        (port,) = re.findall(r":(\d+)/", server.stderr.readline())
        own = threading.local()

        def post(batch: list[Record]) -> tuple[float, list[Record]]:
            own.connection = getattr(own, "connection", None) or HTTPConnection("127.0.0.1", int(port), timeout=60)
            started = time.perf_counter()
            own.connection.request("POST", "/tag", orjson.dumps(batch))
            reply = own.connection.getresponse()
            if reply.status != 200:
                raise RuntimeError(reply.read().decode())
            return time.perf_counter() - started, orjson.loads(reply.read())

        try:
            for clients, size in ((1, 1), (arguments.clients, 1), (arguments.clients, 50)):
                started = time.perf_counter()
                with ThreadPoolExecutor(clients) as pool:
                    replies = list(pool.map(post, (records[at : at + size] for at in range(0, len(records), size))))
                seconds, times = time.perf_counter() - started, sorted(1000 * took for took, _ in replies)
                if [record["spans"] for _, tagged in replies for record in tagged] != expected:
                    sys.exit("the service's spans differ from those of tag")
                print(
                    f"{clients:3} clients, {size:3} a request: {len(records) / seconds:6.0f} abstracts/s, "
                    f"median {times[len(times) // 2]:.1f} ms, 95th percentile {times[int(0.95 * len(times))]:.1f} ms"
                )
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
