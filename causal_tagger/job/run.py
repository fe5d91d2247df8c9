"""The whole tagging job: any inputs to any output, on all cores, skipping bad records, resumable."""

import hashlib
import os
import sys
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.errors import InputError, log
from causal_tagger.formats.entries import ReadOptions
from causal_tagger.formats.files import COMPRESSIONS, STANDARD_STREAM, PathLike, check_not_input, is_stream, writing
from causal_tagger.formats.inputs import Input, on_disk, scan
from causal_tagger.formats.outputs import output_format, write_articles
from causal_tagger.job.progress import showing_progress
from causal_tagger.job.resume import Spool, Summary, spooling
from causal_tagger.job.workers import Tagged, TaggerChoice, tag_entries
from causal_tagger.records import Article
from causal_tagger.resources import DEFAULT


def tag_files(
    *inputs: Input,
    output: PathLike = STANDARD_STREAM,
    format: str | None = None,
    model: PathLike = DEFAULT,
    min_score: float | None = None,
    workers: int | None = None,
    device: str = "auto",
    resume: bool = False,
    progress: bool = True,
    **read_options: Any,
) -> Summary:
    """Tag files, folders and archives into `output`, as `causal-tagger tag` does. Other options are `read_articles`'s.

    Bad records are logged and skipped: check `problems` in the result.
    """
    options = ReadOptions(**read_options)
    on_screen = output == STANDARD_STREAM and sys.stdout.isatty()
    chosen = output_format(output, format)
    files = [file for path in inputs for file in on_disk(path)]
    _check_request(inputs, files, output, workers, resume)
    if on_screen and chosen == "parquet":
        raise InputError("Parquet is not text; name a file with -o")
    checkpoint = Checkpoint.open(model)
    log.info("Model: %s%s", checkpoint.folder, " (the shipped one)" * (model == DEFAULT))

    def run(summary: Summary) -> Generator[Tagged, None, None]:
        entries = islice(scan(inputs, options), summary.entries, None)
        pooled = not checkpoint.is_transformer and device != "cuda"
        batches = tag_entries(entries, TaggerChoice(str(checkpoint.folder), device, min_score), workers, pooled=pooled)
        with closing(batches), showing_progress(progress and not on_screen) as show:
            for batch in batches:
                _count(batch, summary)
                show(summary.articles, batch.progress)
                yield batch

    if is_stream(output):
        summary = Summary()
        with closing(run(summary)) as batches:
            lines = (line for batch in batches for line in batch.lines)
            if on_screen and format is None:
                _show(_decoded(lines), checkpoint.labels)
            else:
                _write(lines, output, chosen)
        return summary
    job = {"input": _fingerprint(inputs, files), "model": checkpoint.digest, "options": repr((options, min_score))}
    with spooling(Path(output).resolve(), job, resume=resume) as spool, closing(run(spool.summary)) as batches:
        for batch in batches:
            spool.records.writelines(batch.lines)
            spool.save()
        # Where nothing could be read, an empty file would only pass for a result, or take the place of one.
        if spool.summary.articles or not spool.summary.problems:
            _finish(spool, output, chosen)
        return spool.summary


def _check_request(
    inputs: Sequence[Input], files: list[Path], output: PathLike, workers: int | None, resume: bool
) -> None:
    if workers is not None and workers < 1:
        raise InputError(f"workers must be at least 1, not {workers}")
    streams = [path for path in inputs if not isinstance(path, Article) and is_stream(path)]
    if resume and (streams or is_stream(output)):
        raise InputError("--resume needs input files and -o OUT: a pipe cannot be read or written twice")
    check_not_input(output, [*files, *streams])


def _fingerprint(inputs: Sequence[Input], files: list[Path]) -> str:
    given = [path for path in inputs if isinstance(path, Article)]
    states = [(file.name, (status := file.stat()).st_size, status.st_mtime_ns) for file in files]
    return hashlib.sha256(ascii((given, states)).encode()).hexdigest()


def _count(batch: Tagged, summary: Summary) -> None:
    for problem in batch.problems:
        log.warning("Skipped: %s", problem)
    summary.entries += batch.entries
    summary.articles += len(batch.lines)
    summary.spans += batch.spans
    summary.problems += len(batch.problems)


def _decoded(lines: Iterable[bytes]) -> Iterator[Article]:
    return (Article.from_record(orjson.loads(line)) for line in lines)


def _show(articles: Iterable[Article], labels: Sequence[str]) -> None:
    from causal_tagger.render.terminal import article_text

    for i, article in enumerate(articles):
        sys.stdout.write("\n" * bool(i) + article_text(article, labels, coloured=not os.environ.get("NO_COLOR")))


def _write(lines: Iterable[bytes], output: PathLike, format: str) -> None:
    if format == "jsonl":
        with writing(output) as stream:
            stream.writelines(lines)
    else:
        write_articles(_decoded(lines), output, format)


def _finish(spool: Spool, output: PathLike, format: str) -> None:
    spool.save(now=True)  # if the conversion is stopped, no tagging is lost
    if format == "jsonl" and Path(output).suffix.lower() not in COMPRESSIONS:
        spool.records.close()
        Path(spool.records.name).replace(Path(output).resolve())
    else:
        spool.records.seek(0)
        _write(spool.records, output, format)
