"""causal-tagger tag"""

import sys
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from causal_tagger.cli.reading import Reading, with_reading_options
from causal_tagger.errors import InputError, log
from causal_tagger.records import Article


@with_reading_options()
def tag(
    inputs: Annotated[
        list[str] | None,
        Argument(metavar="INPUT", help="Files, folders or archives; standard input if there are none, or for -."),
    ] = None,
    title: Annotated[str | None, Option(help="The title of one abstract, given by --text or as plain text.")] = None,
    text: Annotated[str | None, Option(help="One abstract to tag.")] = None,
    model: Annotated[
        str, Option(metavar="M", help="default, accurate, a checkpoint folder, or OWNER/NAME on the hub.")
    ] = "default",
    output: Annotated[str, Option("--output", "-o", metavar="OUT", help="Where to write; - is standard output.")] = "-",
    format: Annotated[
        Literal["jsonl", "json", "csv", "parquet", "brat", "html", "conll"] | None,
        Option(help="By default it follows OUT's extension. A terminal gets coloured spans, a pipe JSON Lines."),
    ] = None,
    min_score: Annotated[
        float | None, Option(min=0, max=1, metavar="P", help="Keep spans that score this; by default the model's own.")
    ] = None,
    workers: Annotated[int | None, Option(min=1, metavar="N", help="Cores to use; by default all.")] = None,
    device: Annotated[Literal["auto", "cpu", "cuda"], Option(help="Where to run the model.")] = "auto",
    resume: Annotated[bool, Option("--resume", help="Go on from where this job was stopped.")] = False,
    *,
    reading: Reading,
) -> None:
    """Find the causal spans in one abstract, a spreadsheet or a whole Wikipedia dump."""
    from causal_tagger.job.run import tag_files

    if text is not None and inputs:
        raise InputError("give either --text or input files, not both")
    if text is None and not inputs and sys.stdin.isatty():
        raise InputError("nothing to tag; give a file, pipe some text in, or use --title and --text")
    try:
        summary = tag_files(
            *([Article("", title or "", text)] if text is not None else inputs or ["-"]),
            output=output,
            format=format,
            model=model,
            min_score=min_score,
            workers=workers,
            device=device,
            resume=resume,
            title=title,
            **reading,
        )
    except KeyboardInterrupt:
        log.error("Stopped.%s", " Add --resume to the same command to go on." * (output != "-" and bool(inputs)))
        raise Exit(130) from None
    if summary.problems or summary.articles != 1 or output != "-":
        skipped = f"; skipped {summary.problems:,} bad records or files" if summary.problems else ""
        articles = "1 article" if summary.articles == 1 else f"{summary.articles:,} articles"
        log.info("Tagged %s, found %s spans%s", articles, f"{summary.spans:,}", skipped)
    if summary.problems:
        raise Exit(2)
