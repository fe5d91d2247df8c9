"""Parsing and tagging batches of entries, in this process or in a pool of them, always in input order."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from causal_tagger.errors import InputError
from causal_tagger.formats.entries import Entry
from causal_tagger.formats.jsonl import json_line
from causal_tagger.records import Article

if TYPE_CHECKING:
    from causal_tagger.inference.tagger import Tagger

BATCH_ENTRIES = 256
BATCH_CHARACTERS = 60_000
# A worker has one batch in hand and the next waiting. Starting it takes about as long as tagging them.
BATCHES_A_WORKER = 2
# Batches, for each worker, that may wait behind a slow one. It bounds the memory.
MAX_WAITING = 16

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class TaggerChoice(NamedTuple):
    folder: Path
    device: str
    min_score: float | None
    finish: Callable[[Article], Any] = json_line
    """What becomes of each tagged article. It must pickle."""
    keep_spans: bool = False
    """An article that has spans already is not tagged again."""


@dataclass(slots=True)
class Tagged:
    """A finished batch."""

    entries: int
    progress: float | None
    results: list[Any] = field(default_factory=list)
    spans: int = 0
    problems: list[str] = field(default_factory=list)
    obstacles: list[tuple[str, str]] = field(default_factory=list)
    """The place of each article that the tagger could make nothing of, and why."""


def tag_entries(
    entries: Iterable[Entry], model: TaggerChoice, workers: int | None, *, pooled: bool
) -> Generator[Tagged, None, None]:
    """If `pooled`, use up to `workers` processes, by default one a core. A small input never starts any."""
    batches = _batches(entries)
    ahead = list(islice(batches, 2 * BATCHES_A_WORKER))
    if pooled and workers != 1 and len(ahead) == 2 * BATCHES_A_WORKER and not _is_daemon():
        from loky import cpu_count  # unlike os.cpu_count, it heeds affinity and a container's quota

        workers = workers or cpu_count()
        ahead += islice(batches, max(0, workers * BATCHES_A_WORKER - len(ahead)))
        workers = min(workers, len(ahead) // BATCHES_A_WORKER)
        if workers > 1:
            yield from _shared_out(chain(ahead, batches), model, workers - 1)
            return
    load = cache(_load)
    for batch in chain(ahead, batches):
        yield _tag(batch, model, load)


def _is_daemon() -> bool:
    """A worker of multiprocessing.Pool may start no process of its own."""
    from multiprocessing import current_process

    return current_process().daemon


def _batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    batch, size = [], 0
    for entry in entries:
        batch.append(entry)
        size += entry.size
        if len(batch) == BATCH_ENTRIES or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _load(model: TaggerChoice) -> "Tagger":
    from causal_tagger.inference.tagger import Tagger

    return Tagger.load(model.folder, device=model.device, threads=1)


def _tag(batch: list[Entry], model: TaggerChoice, load: Callable[[TaggerChoice], "Tagger"]) -> Tagged:
    tagged = Tagged(len(batch), batch[-1].progress)
    places, articles = [], []
    for entry in batch:
        try:
            if article := entry.read():
                places.append(entry.place)
                articles.append(article)
        except InputError as error:
            tagged.problems.append(str(error))
    wanted = [article for article in articles if article.spans is None or not model.keep_spans]
    found = load(model).tag_and_explain(wanted, min_score=model.min_score) if wanted else iter(())
    for place, article in zip(places, articles, strict=True):
        obstacle = None
        if article.spans is None or not model.keep_spans:
            article, obstacle = next(found)
        elif least := model.min_score:
            article = replace(
                article, spans=[span for span in article.spans if span.score is None or span.score >= least]
            )
        if obstacle:
            tagged.obstacles.append((place, obstacle))
        try:
            tagged.results.append(model.finish(article))
            tagged.spans += len(article.spans or ())
        except InputError as error:
            tagged.problems.append(f"{place}: {error}")
    return tagged


def _shared_out(batches: Iterator[list[Entry]], model: TaggerChoice, others: int) -> Iterator[Tagged]:
    """This process reads, keeps the other workers supplied, and tags a batch itself whenever they have enough."""
    from concurrent.futures import Future

    load = cache(_load)
    pending: deque[Future[Tagged]] = deque()
    with _pool(others) as pool:
        try:
            for number, batch in enumerate(batches):
                # A longer queue outlasts the slow reading of a dump, but would leave a short job all to the others.
                queue_length = others * BATCHES_A_WORKER * (2 if number >= others * MAX_WAITING else 1)
                if sum(not future.done() for future in pending) < queue_length:
                    pending.append(pool.submit(_tag_in_worker, batch, model))
                else:
                    pending.append(Future())
                    pending[-1].set_result(_tag(batch, model, load))
                while pending and (pending[0].done() or len(pending) > others * MAX_WAITING):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


@contextmanager
def _pool(workers: int) -> Iterator[Any]:
    from multiprocessing import Pipe

    # loky starts fresh processes on every system, and a script that calls it needs no __main__ guard.
    from loky import BrokenProcessPool, ProcessPoolExecutor

    lifeline, our_end = Pipe(duplex=False)
    usual_interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)  # a worker stands idle until the pool's thread gets its turn to take the result
    try:
        with (
            our_end,
            ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(lifeline,), env=_ONE_THREAD) as pool,
        ):
            yield pool
    except BrokenProcessPool:
        raise InputError("a worker was killed, perhaps for lack of memory; add --resume and fewer --workers") from None
    finally:
        sys.setswitchinterval(usual_interval)


def _start_worker(lifeline: Any) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def exit_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


_load_once = cache(_load)


def _tag_in_worker(batch: list[Entry], model: TaggerChoice) -> Tagged:
    return _tag(batch, model, _load_once)
