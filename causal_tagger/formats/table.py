"""Rows of CSV, TSV and xlsx files as people save them, and CSV that is safe to open in a spreadsheet."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import IO, NamedTuple

from causal_tagger.errors import InputError, log
from causal_tagger.formats.files import PathLike, Source, bounded_lines, check_decoded, reading
from causal_tagger.records import MAX_CHARACTERS

Columns = Mapping[str, Sequence[str]]
"""For each column wanted, the headers that it may have. The first wins where a table has several of them."""
Line = tuple[int, list[str] | InputError]

# Captions and notes may stand above the header.
HEADER_ROWS = 30
ZIP_SIGNATURE = b"PK\x03\x04"
_DELIMITERS = ",\t;|"
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    """Under the names that the caller gave. An optional column that the table lacks is absent."""
    others: dict[str, str]
    """The remaining columns, under their headers."""


def read_rows(path: PathLike, columns: Columns, *, optional: Collection[str] = ()) -> Iterator[Row]:
    """Stream a table's rows, with the wanted cells stripped. Empty rows are left out.

    Headers match whatever their case, width, spacing and order:
    `read_rows(path, {"task": ["task", "item"], "note": ["note"]}, optional=["note"])`.
    """
    with reading(path) as source:
        is_workbook = source.head.startswith(ZIP_SIGNATURE)
        rows = (
            workbook_rows(source, columns, optional)
            if is_workbook
            else delimited_rows(source.place, *source.text(), columns, optional)
        )
        for row in map(checked, rows):
            yield Row(row.line, {name: cell.strip() for name, cell in row.cells.items()}, row.others)


def checked(row: Row | InputError) -> Row:
    if isinstance(row, InputError):
        raise row
    return row


def write_rows(output: IO[bytes], header: Sequence[str], rows: Iterable[Iterable[object]], *, bom: bool = True) -> None:
    """Write CSV in which no cell is a live formula. Without the byte-order mark, Excel reads it as Shift_JIS."""
    output.write(codecs.BOM_UTF8 if bom else b"")
    writer = csv.writer(codecs.getwriter("utf-8")(output))
    writer.writerows(map(_inert, row) for row in chain([header], rows))


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


@lru_cache(maxsize=256)
def _key(header: str) -> str:
    return re.sub(r"[\s_\-.\ufeff]", "", unicodedata.normalize("NFKC", header).casefold())


def match_columns(headers: Sequence[str], columns: Columns) -> dict[str, int]:
    """The position of each wanted column that is among the headers."""
    keys = [_key(header) for header in headers]
    positions = {}
    for name, aliases in columns.items():
        wanted = [_key(alias) for alias in aliases]
        found = [i for i, key in enumerate(keys) if key == wanted[0]]
        found = found or [i for i, key in enumerate(keys) if key in wanted]
        if len(found) > 1:
            rivals = " and ".join(f'"{headers[i]}"' for i in found)
            raise InputError(f"{rivals} could each be the {name} column; name the one to use, or rename the other")
        if found:
            positions[name] = found[0]
    return positions


def _header(lines: Iterable[Line], columns: Columns, optional: Collection[str]) -> tuple[int, list[str]]:
    """The line and cells of the first row that names most of the columns, or (0, []) if none names all it must."""
    wanted = {name: set(map(_key, aliases)) for name, aliases in columns.items()}
    best: tuple[int, list[str]] = (0, [])
    most = 0
    for number, cells in islice(lines, HEADER_ROWS):
        if isinstance(cells, list):
            keys = set(map(_key, cells))
            named = {name for name in columns if keys & wanted[name]}
            if len(named) > most and named.issuperset(columns.keys() - optional):
                best, most = (number, cells), len(named)
    return best


def _split(text: Iterable[str], delimiter: str, spaced: bool) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_CHARACTERS))
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader)
            check_decoded("".join(cells))
            yield number, cells
        except StopIteration:
            return
        except InputError as error:
            yield number, error
        except csv.Error as error:
            extent = f" by line {reader.line_num}" if reader.line_num > number else ""
            yield number, InputError(f'{error}{extent}; close each quoted cell, and write a " inside one as ""')


def delimited_header(head: str, columns: Columns, optional: Collection[str]) -> tuple[list[str], str]:
    """The header's cells (none if there is no header) and the separator that splits it best."""
    headers = {
        mark: _header(_split(io.StringIO(head, newline=""), mark, True), columns, optional) for mark in _DELIMITERS
    }
    delimiter = max(headers, key=lambda mark: len(headers[mark][1]))
    return headers[delimiter][1], delimiter


def delimited_rows(
    place: str, head: str, text: IO[str], columns: Columns, optional: Collection[str]
) -> Iterator[Row | InputError]:
    """A bad row is yielded as its error, so that the caller can go on."""
    header, delimiter = delimited_header(head, columns, optional)
    if not header:
        raise _no_header(place, head.strip().partition("\n")[0].strip(), columns, optional)
    spaced = len(header) > 1 and bool(re.search(f'{re.escape(delimiter)} +"?{re.escape(header[1])}', head))
    yield from _rows(f"{place}, line", _split(bounded_lines(text), delimiter, spaced), columns, optional)


def workbook_rows(source: Source, columns: Columns, optional: Collection[str]) -> Iterator[Row | InputError]:
    """The rows of every visible sheet that has the header."""
    from causal_tagger.formats.workbook import sheets

    passed_over, first_rows, found = [], [], False
    for name, lines in sheets(source):
        top = list(islice(lines, HEADER_ROWS))
        if _header(top, columns, optional)[0]:
            found = True
            yield from _rows(f'{source.place}, sheet "{name}", row', chain(top, lines), columns, optional)
        elif filled := [", ".join(cells) for _, cells in top if any(cells)]:
            passed_over.append(name)
            first_rows.append(filled[0])
    if not found:
        raise _no_header(source.place, "".join(first_rows[:1]), columns, optional)
    if passed_over:
        log.warning("%s: left out the sheets that lack the header: %s", source.place, ", ".join(passed_over))


def _no_header(place: str, first_row: str, columns: Columns, optional: Collection[str]) -> InputError:
    needed = " and ".join(f"{name} ({', '.join(columns[name])})" for name in columns if name not in optional)
    return InputError(f"{place}: no header row has a column for {needed}; the table begins {first_row[:60]!r}")


def _rows(place: str, lines: Iterator[Line], columns: Columns, optional: Collection[str]) -> Iterator[Row | InputError]:
    top = list(islice(lines, HEADER_ROWS))
    header_line, header = _header(top, columns, optional)
    try:
        positions = match_columns(header, columns)
    except InputError as error:
        raise InputError(f"{place} {header_line}: {error}") from None
    if not positions:
        raise InputError(f"{place} 1: the header is not readable; check its quotation marks")
    others = {name.strip(): i for i, name in enumerate(header) if name.strip() and i not in positions.values()}
    width, needed = len(header), max((i + 1 for name, i in positions.items() if name not in optional), default=0)
    for number, cells in chain(top, lines):
        if number <= header_line or cells == header:
            continue
        if isinstance(cells, InputError):
            yield InputError(f"{place} {number}: {cells}")
        elif not "".join(cells).strip():
            continue
        elif len(cells) < needed or (len(cells) > width and "".join(cells[width:]).strip()):
            remedy = "quote any cell that holds the separator or a line break"
            yield InputError(f"{place} {number}: {len(cells)} cells under a header of {width}; {remedy}")
        else:
            cells += [""] * (width - len(cells))
            wanted = {name: cells[i] for name, i in positions.items()}
            yield Row(number, wanted, {name: cells[i] for name, i in others.items()})
