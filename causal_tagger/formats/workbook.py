"""The cells of an xlsx workbook, as text."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from causal_tagger.formats.files import Source, damaged

NumberedCells = Iterator[tuple[int, list[str]]]


def sheets(source: Source) -> Iterator[tuple[str, NumberedCells]]:
    """The name and numbered rows of each visible sheet."""
    with _as_input_error(source.place), warnings.catch_warnings(action="ignore"):  # they concern styles
        workbook = openpyxl.load_workbook(source.random_access(), read_only=True, data_only=True)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, _rows(sheet, source.place)


@contextmanager
def _as_input_error(place: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl lets through whatever its zip and XML libraries raise
        raise damaged(place, error) from None


def _rows(sheet: Any, place: str) -> NumberedCells:
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut the sheet short
    width = 0
    with _as_input_error(place):
        for number, values in enumerate(sheet.values, 1):
            width = max(width, len(values))
            yield number, [*map(_text, values), *[""] * (width - len(values))]


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits that Excel shows
    return "" if value is None else unescape(str(value))
