"""The command line. Each command is a thin file that keeps its heavy imports inside the command."""

import typer

from causal_tagger.cli import aggregate, analyze, collect, evaluate, tag, train, vectors
from causal_tagger.errors import reporting_to_user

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
    with reporting_to_user():
        app()
