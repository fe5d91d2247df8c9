"""The command line. Each command is a thin file that keeps its heavy imports inside the command."""

import io
import logging
import os
import sys

import typer

from causal_tagger.cli import aggregate, analyze, collect, evaluate, tag, train, vectors
from causal_tagger.errors import InputError, log

app = typer.Typer(
    help="Find what a Japanese Wikipedia title promotes and suppresses, and what promotes and suppresses it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (tag.tag, train.train, evaluate.evaluate, vectors.vectors, aggregate.aggregate, analyze.analyze):
    app.command()(_command)
app.add_typer(collect.app, name="collect")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app()
    except BrokenPipeError:
        # The reader has all it wants. Python would otherwise complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        log.error("Error: %s", f"{error.filename}: {error.strerror}" if named else error)  # type: ignore[union-attr]
        sys.exit(2)
