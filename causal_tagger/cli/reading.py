"""The reading options, which every command that reads articles or answers shares."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Literal

from typer import Option

Command = Callable[..., None]
Reading = dict[str, Any]
"""Those that were given, as keywords for the readers."""

_DOCCANO: dict[str | None, Reading] = {
    None: {},
    "utf16": {"doccano_utf16": True},
    "code-points": {"doccano_utf16": False},
    "graphemes": {"doccano_graphemes": True},
}


def _named(help: str, metavar: str = "NAME") -> Any:
    return Annotated[str | None, Option(metavar=metavar, help=help)]


_ARTICLES = {
    "encoding": _named("The inputs' encoding, such as cp932. By default it is told from their bytes."),
    "input_format": Annotated[
        Literal["text", "table", "json", "conll"] | None, Option(help="By default it is told from the content.")
    ],
    "quoting": Annotated[Literal["csv", "none"] | None, Option(help='Whether " quotes a cell of a table, or is text.')],
    "text_column": _named("The column or key that holds the text."),
    "title_column": _named("The one that holds the title."),
    "id_column": _named("The one that holds the id."),
    "whole_files": Annotated[
        bool | None, Option("--whole-files", help="Plain text has an article a file, not a line.")
    ],
    "triples": _named("Triples that tag wrote and you corrected. They become the articles' spans.", "FILE"),
    "same_workers": Annotated[
        bool | None, Option("--same-workers", help="brat: a file's number is one person throughout.")
    ],
    "doccano_offsets": Annotated[
        Literal["utf16", "code-points", "graphemes"] | None, Option(help="What they count. By default utf16.")
    ],
}
_ANSWERS = {
    f"{name}_column": _named(f"Tables of answers: the column of the {name}.")
    for name in ("task", "worker", "label", "confidence")
}


def with_reading_options(*, answers: bool = False) -> Callable[[Command], Command]:
    """Turns a command's `reading` parameter into those options."""
    options = _ARTICLES | (_ANSWERS if answers else {})

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(**arguments: Any) -> None:
            given = {name: value for name in options if (value := arguments.pop(name)) is not None}
            offsets = _DOCCANO[given.pop("doccano_offsets", None)]
            command(**arguments, reading=given | offsets)

        own = [each for each in inspect.signature(command).parameters.values() if each.name != "reading"]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in options.items()
        ]
        wrapper.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        wrapper.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
        return wrapper

    return decorate
