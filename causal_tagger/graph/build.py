"""Building a graph: gather each article's statements, then link and merge them.

Linking needs every title, so it comes last. The gathering, which may tag for hours, is saved as it goes in
GRAPH.partial/, and the same command takes it up again.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from causal_tagger.errors import InputError, log
from causal_tagger.formats.files import PathLike, is_stream
from causal_tagger.formats.inputs import Input, on_disk, scan
from causal_tagger.formats.options import ReadOptions
from causal_tagger.formats.saving import GRAPH, check_output, replacing
from causal_tagger.graph.merging import link_and_merge
from causal_tagger.graph.statements import Contribution, contribution
from causal_tagger.graph.store import SCHEMA
from causal_tagger.job.resume import SAVE_SECONDS, Summary, work_folder
from causal_tagger.job.run import input_fingerprint, open_announced, tagged_batches
from causal_tagger.job.workers import TaggerChoice
from causal_tagger.resources import DEFAULT, STARTER

_STAGING = """
CREATE TABLE IF NOT EXISTS staging.statements (title TEXT, first_sentence INTEGER, packed BLOB);
CREATE TABLE IF NOT EXISTS staging.names (key TEXT, rank INTEGER, title TEXT);
CREATE TABLE IF NOT EXISTS staging.progress (job TEXT, summary TEXT);
"""
_CACHE_KB = 200_000


@dataclass(frozen=True)
class Built:
    articles: int
    problems: int
    """Bad records, each logged and skipped."""
    statements: int
    linked: int
    """The statements whose argument is tied to an article."""
    nodes: int
    edges: int


def build_graph(
    *inputs: Input,
    output: PathLike,
    model: PathLike | None = None,
    min_score: float | None = None,
    workers: int | None = None,
    device: str = "auto",
    progress: bool = True,
    **read_options: Any,
) -> Built:
    """From tagged records, or anything that `tag` reads. Records keep their own spans unless a `model` is named."""
    inputs, options = inputs or (STARTER,), replace(ReadOptions.of(read_options), links=True)
    files = [file for path in inputs for file in on_disk(path)]
    if is_stream(output) or Path(output).is_dir():
        raise InputError(f"{output}: a graph is a file; name one with -o")
    check_output(output, files, own_kind=GRAPH)
    checkpoint = open_announced(model or DEFAULT)
    choice = TaggerChoice(checkpoint.folder, device, min_score, contribution, keep_spans=model is None)
    is_piped = any(isinstance(path, str | Path) and is_stream(path) for path in inputs)
    job = repr(
        (
            input_fingerprint(inputs, files),
            checkpoint.digest,
            options,
            min_score,
            model is None,
            is_piped and time.time(),
        )
    )

    with work_folder(Path(output).resolve()) as folder:
        with closing(_opened(folder, job)) as db:
            saved = db.execute("SELECT summary FROM progress").fetchone()
            summary = Summary(**orjson.loads(saved[0])) if saved else Summary()
            if saved:
                log.info("Going on after %s articles", f"{summary.articles:,}")
            entries = islice(scan(inputs, options), summary.entries, None)
            with closing(
                tagged_batches(entries, checkpoint, choice, summary, workers=workers, progress=progress)
            ) as batches:
                _gather(db, (batch.results for batch in batches), job, summary)
            (articles,) = db.execute("SELECT count(*) FROM articles").fetchone()
            built = Built(articles, summary.problems, *link_and_merge(db))
        if built.edges:
            with replacing(output, own_kind=GRAPH) as draft:
                (folder / "graph.db").replace(draft)
        for name in ("graph.db", "staging.db"):
            (folder / name).unlink(missing_ok=True)
    if not built.edges:
        raise InputError(f"no relation was found in {built.articles:,} articles, so {output} was not written")
    return built


def _opened(folder: Path, job: str) -> sqlite3.Connection:
    """What an earlier sitting of this very job gathered is kept."""
    staging, graph = folder / "staging.db", folder / "graph.db"
    for is_last_try in (False, True):
        db = sqlite3.connect(graph)
        db.execute("ATTACH ? AS staging", (str(staging),))
        db.executescript(f"PRAGMA cache_size = -{_CACHE_KB}; PRAGMA threads = 2; {SCHEMA} {_STAGING}")
        is_ours = db.execute("SELECT job FROM progress").fetchall() == [(job,)]
        if is_last_try or (is_ours and db.execute("SELECT count(*) FROM articles").fetchone()[0]):
            break
        db.close()
        staging.unlink()
        graph.unlink()
    return db


def _gather(db: sqlite3.Connection, batches: Iterator[list[Contribution]], job: str, summary: Summary) -> None:
    def save() -> None:
        db.execute("DELETE FROM progress")
        db.execute("INSERT INTO progress VALUES (?, ?)", (job, orjson.dumps(asdict(summary)).decode()))
        db.commit()

    article, sentence = (
        db.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()[0] for table in ("articles", "sentences")
    )
    saved_at = time.monotonic()
    for batch in batches:
        articles, sentences, statements = [], [], []
        for each in (each for each in batch if each.title):
            article += 1
            articles.append((article, each.given_id, each.title, each.url))
            if each.statements:
                statements.append(
                    (each.title, sentence + 1, orjson.dumps((each.sentences, list(map(tuple, each.statements)))))
                )
            sentences += [(number, article, text) for number, text in enumerate(each.sentences, sentence + 1)]
            sentence += len(each.sentences)
        db.executemany("INSERT INTO articles VALUES (?, ?, ?, ?)", articles)
        db.executemany("INSERT INTO sentences VALUES (?, ?, ?)", sentences)
        db.executemany("INSERT INTO statements VALUES (?, ?, ?)", statements)
        db.executemany("INSERT INTO staging.names VALUES (?, ?, ?)", (name for each in batch for name in each.names))
        if time.monotonic() - saved_at >= SAVE_SECONDS:
            save()
            saved_at = time.monotonic()
    save()
