"""The whole tagging job: any inputs to any output, on all cores, skipping bad records, resumable."""

import hashlib
import os
import sys
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from causal_tagger.checkpoint.folder import Checkpoint
from causal_tagger.errors import InputError, log
from causal_tagger.formats.entries import Entry
from causal_tagger.formats.files import COMPRESSIONS, STANDARD_STREAM, PathLike, is_stream
from causal_tagger.formats.inputs import Input, on_disk, scan
from causal_tagger.formats.jsonl import decode
from causal_tagger.formats.options import ReadOptions
from causal_tagger.formats.outputs import output_format, write_articles
from causal_tagger.formats.saving import check_output, replacing, unless_nothing, writing
from causal_tagger.job.progress import showing_progress
from causal_tagger.job.resume import Spool, Summary, spooling
from causal_tagger.job.workers import Tagged, TaggerChoice, tag_entries
from causal_tagger.records import Article
from causal_tagger.resources import DEFAULT, SHIPPED_MODELS

_MOST_NAMED = 3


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
    options = ReadOptions.of(read_options)
    on_screen = output == STANDARD_STREAM and sys.stdout.isatty()
    chosen = output_format(output, format)
    files = [file for path in inputs for file in on_disk(path)]
    _check_request(inputs, [*files, *filter(None, [options.triples])], output, workers, resume)
    if on_screen and chosen == "parquet":
        raise InputError("Parquet is not text; name a file with -o")
    checkpoint = open_announced(model)

    def run(summary: Summary) -> Generator[Tagged, None, None]:
        entries = islice(scan(inputs, options), summary.entries, None)
        choice = TaggerChoice(checkpoint.folder, device, min_score)
        return tagged_batches(
            entries, checkpoint, choice, summary, workers=workers, progress=progress and not on_screen
        )

    if is_stream(output):
        summary = Summary()
        with closing(run(summary)) as batches:
            lines = (line for batch in batches for line in batch.results)
            if on_screen and format is None:
                _show(decoded(lines), checkpoint.labels)
            else:
                _write(lines, output, chosen)
        return summary
    job = {"input": input_fingerprint(inputs, files), "model": checkpoint.digest, "options": repr((options, min_score))}
    with spooling(Path(output).resolve(), job, resume=resume) as spool, closing(run(spool.summary)) as batches:
        for batch in batches:
            spool.records.writelines(batch.results)
            spool.save()
        # Where nothing could be read, an empty file would only pass for a result.
        if spool.summary.articles or not spool.summary.problems:
            unless_nothing(range(spool.summary.articles), output)
            _finish(spool, output, chosen)
        return spool.summary


def open_announced(model: PathLike) -> Checkpoint:
    checkpoint = Checkpoint.open(model)
    log.info("Model: %s%s", checkpoint.folder, " (shipped)" * (model in SHIPPED_MODELS))
    return checkpoint


def tagged_batches(
    entries: Iterable[Entry],
    checkpoint: Checkpoint,
    choice: TaggerChoice,
    summary: Summary,
    *,
    workers: int | None,
    progress: bool,
) -> Generator[Tagged, None, None]:
    """Tag on all cores, counting into `summary` and reporting what could not be read or understood."""
    pooled = not checkpoint.is_transformer and choice.device != "cuda"
    batches, obstacles = tag_entries(entries, choice, workers, pooled=pooled), Counter[str]()
    with closing(batches), showing_progress(progress) as show:
        for batch in batches:
            _count(batch, summary)
            for place, obstacle in batch.obstacles:
                obstacles[obstacle] += 1
                if obstacles[obstacle] <= _MOST_NAMED:
                    log.warning("%s: %s", place, obstacle)
            show(summary.articles, batch.progress)
            yield batch
    for obstacle, count in obstacles.items():
        if count > _MOST_NAMED:
            log.warning("In all, %s articles have %s", f"{count:,}", obstacle)


def _check_request(
    inputs: Sequence[Input], files: list[str], output: PathLike, workers: int | None, resume: bool
) -> None:
    if workers is not None and workers < 1:
        raise InputError(f"workers must be at least 1, not {workers}")
    streams = [path for path in inputs if not isinstance(path, Article) and is_stream(path)]
    if resume and (streams or is_stream(output)):
        raise InputError("--resume needs input files and -o OUT: a pipe cannot be read or written twice")
    check_output(output, [*files, *streams])


def input_fingerprint(inputs: Sequence[Input], files: list[str]) -> str:
    given = [path for path in inputs if isinstance(path, Article)]
    states = [(file.name, (status := file.stat()).st_size, status.st_mtime_ns) for file in map(Path, files)]
    return hashlib.sha256(ascii((given, states)).encode()).hexdigest()


def _count(batch: Tagged, summary: Summary) -> None:
    for problem in batch.problems:
        log.warning("Skipped: %s", problem)
    summary.entries += batch.entries
    summary.articles += len(batch.results)
    summary.spans += batch.spans
    summary.problems += len(batch.problems)


def decoded(lines: Iterable[bytes]) -> Iterator[Article]:
    return (Article.from_record(decode(line.decode())) for line in lines)


def _show(articles: Iterable[Article], labels: Sequence[str]) -> None:
    from causal_tagger.render.terminal import article_text

    for i, article in enumerate(articles):
        sys.stdout.write("\n" * bool(i) + article_text(article, labels, coloured=not os.environ.get("NO_COLOR")))


def _write(lines: Iterable[bytes], output: PathLike, format: str) -> None:
    if format == "jsonl":
        with writing(output) as stream:
            stream.writelines(lines)
    else:
        write_articles(decoded(lines), output, format)


def _finish(spool: Spool, output: PathLike, format: str) -> None:
    spool.save(now=True)  # if the conversion is stopped, no tagging is lost
    if format == "jsonl" and Path(output).suffix.lower() not in COMPRESSIONS:
        spool.records.close()
        with replacing(output) as draft:
            Path(spool.records.name).replace(draft)
    else:
        spool.records.seek(0)
        _write(spool.records, output, format)
