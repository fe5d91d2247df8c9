"""`causal-tagger aggregate`"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from causal_tagger import crowd
from causal_tagger.cli.reading import Reading, with_reading_options
from causal_tagger.crowd.methods import Method, Prior
from causal_tagger.errors import InputError, log

Labels = Annotated[str | None, Option(metavar="A,B,...", help="Tables: the labels, as they should be spelt.")]


@with_reading_options(answers=True)
def aggregate(
    source: Annotated[str, Argument(metavar="INPUT", help="A span corpus, or a table task,worker,label[,confidence].")],
    method: Annotated[
        Method | None,
        Option(help="By default agreement for spans and dawid-skene for tables. For a noisy crowd's spans: sequence."),
    ] = None,
    min_workers: Annotated[
        int | None, Option(metavar="N", help="For agreement. By default 2, or 1 where only one worker was asked.")
    ] = None,
    output: Annotated[str, Option("--output", "-o", metavar="OUT", help="The format follows the extension.")] = "-",
    prior: Annotated[
        Prior | None,
        Option(help="One learnt prior, or each item's vote shares (the default for confidence on tables)."),
    ] = None,
    confidence_levels: Annotated[
        int | None, Option(metavar="N", help="Grade confidence into N levels, rather than by each median.")
    ] = None,
    overlap: Annotated[
        bool | None, Option("--overlap/--no-overlap", help="Spans: may labels overlap? By default, as in the votes.")
    ] = None,
    known: Annotated[str | None, Option(metavar="FILE", help="Tables: true labels to pin, as task,label.")] = None,
    labels: Labels = None,
    workers_out: Annotated[
        str | None, Option(metavar="FILE", help="Tables: also write each worker's error rates and confidence.")
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Turn workers' votes into agreed spans or labels, each with its probability."""
    from causal_tagger.crowd.sources import is_table, refuse_options
    from causal_tagger.formats.inputs import on_disk
    from causal_tagger.formats.options import ReadOptions
    from causal_tagger.formats.saving import check_output

    for path in filter(None, (output, workers_out)):
        check_output(path, [source, *on_disk(source), *filter(None, (known, reading.get("triples")))])
    if workers_out and Path(workers_out).resolve() == Path(output).resolve():
        raise InputError(f"{output} is named twice, and would be overwritten; write to another file")
    options: dict = {
        "min_workers": min_workers,
        "prior": prior,
        "confidence_levels": confidence_levels,
        "overlap": overlap,
        "known": known,
        "labels": split_labels(labels),
        **reading,
    }
    if is_table(source, ReadOptions.of(reading)):
        from causal_tagger.crowd.tables import fit_table, write_table

        fitted = fit_table(source, method, **options)
        if workers_out:
            write_table(fitted.workers, workers_out)
        write_table(fitted.tasks, output)
        log.info("%s: %s tasks.", method or Method.DAWID_SKENE, f"{len(fitted.answers.tasks):,}")
        return
    from causal_tagger.formats.outputs import output_format, write_articles
    from causal_tagger.render.terminal import article_text

    refuse_options(source, "a span corpus; `analyze` rates its workers", workers_out=workers_out)
    output_format(output)
    articles = crowd.aggregate(source, method, **options)
    if output == "-" and sys.stdout.isatty():
        print(*map(article_text, articles), sep="\n")
    else:
        write_articles(articles, output)
    spans = sum(len(article.spans or ()) for article in articles)
    log.info("%s: %s spans in %s articles.", method or Method.AGREEMENT, f"{spans:,}", f"{len(articles):,}")


def split_labels(labels: str | None) -> list[str] | None:
    return [label.strip() for label in labels.split(",")] if labels else None
