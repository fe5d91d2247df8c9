"""The cells of an xlsx workbook, as text."""

import warnings
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import chain
from typing import IO, Any

import openpyxl
from lxml import etree
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape

from causal_tagger.errors import log
from causal_tagger.formats.files import Source, damaged
from causal_tagger.formats.table import Uncomputed

NumberedCells = Iterator[tuple[int, list[str]]]


def sheets(source: Source) -> Iterator[tuple[str, NumberedCells]]:
    """The name and numbered rows of each visible sheet."""
    with _as_input_error(source.place), warnings.catch_warnings(action="ignore"):  # they concern styles
        workbook = openpyxl.load_workbook(source.random_access(), read_only=True, data_only=True)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, _rows(sheet, source.place)
        else:
            log.warning("%s: left out the hidden sheet %s", source.place, sheet.title)


@contextmanager
def _as_input_error(place: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl lets through whatever its zip and XML libraries raise
        raise damaged(place, error) from None


def _rows(sheet: Any, place: str) -> NumberedCells:
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut the sheet short
    width, above = 0, [""]
    with _as_input_error(place):
        merged, formulas = _unsaid(sheet)
        for number, values in enumerate(sheet.values, 1):
            width = max(width, len(values))
            cells = [*map(_text, values), *[""] * (width - len(values))]
            for column, (tops, bottoms) in merged.items():
                if (at := bisect_left(tops, number)) and number <= bottoms[at - 1] and column < len(above):
                    cells[column] = above[column]
            for column, formula in formulas.get(number, ()):
                cells[column] = Uncomputed(f"={formula}")
            above = cells[:]
            yield number, cells


def _unsaid(sheet: Any) -> tuple[dict[int, tuple[list[int], list[int]]], dict[int, list[tuple[int, str]]]]:
    """What a streamed sheet shows as empty: merged rows by column, and formulas with no saved value by row."""
    ranges, formulas = [], defaultdict(list)
    with sheet._get_source() as xml:
        for _, element in etree.iterparse(xml, tag=("{*}row", "{*}mergeCell"), resolve_entities=False):
            if reference := element.get("ref"):
                ranges.append(range_boundaries(reference))
            for formula in element.iterfind("{*}c/{*}f"):
                cell = formula.getparent()
                if not cell.findtext("{*}v") and cell.get("t") != "str":
                    row, column = coordinate_to_tuple(cell.get("r"))
                    formulas[row].append((column - 1, formula.text or ""))
            element.clear()
    merged: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for column, top, _, bottom in sorted(ranges):
        merged[column - 1][0].append(top)
        merged[column - 1][1].append(bottom)
    return merged, formulas


def write_workbook(output: IO[bytes], header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in chain([header], rows):
        cells = [WriteOnlyCell(sheet, value) for value in row]
        for cell in (cell for cell in cells if isinstance(cell.value, str)):
            cell.data_type = "s"  # never a formula
        sheet.append(cells)
    workbook.save(output)


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits that Excel shows
    return "" if value is None else unescape(str(value))
