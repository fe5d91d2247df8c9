"""The command line. Each command is a thin file that keeps its heavy imports inside the command."""

import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from causal_tagger.cli import aggregate, analyze, collect, evaluate, graph, serve, tag, train, vectors
from causal_tagger.errors import reporting_to_user


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:  # the reader has all it wants; typer would call that a failure
            sys.stdout = io.StringIO()  # so that nothing is flushed to it at exit


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (tag.tag, train.train, evaluate.evaluate, vectors.vectors, aggregate.aggregate, analyze.analyze):
    app.command()(_command)
app.command()(serve.serve)
app.add_typer(graph.app, name="graph")
app.add_typer(collect.app, name="collect")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"causal-tagger {version('causal-tagger')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Find what a Japanese Wikipedia title promotes and suppresses, and what promotes and suppresses it."""


def main() -> None:
    with reporting_to_user():
        app()
