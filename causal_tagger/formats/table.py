"""Rows of CSV, TSV and xlsx files. Every row and column is read, passed through, or reported with its place."""

import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from causal_tagger.errors import InputError, log
from causal_tagger.formats.columns import Columns, candidates, column_key, match_columns
from causal_tagger.formats.delimited import DELIMITERS, Line, as_written, split_lines
from causal_tagger.formats.files import PathLike, Source, bounded_lines, reading
from causal_tagger.formats.options import ReadOptions

# Captions and notes may stand above the header.
HEADER_ROWS = 30
ZIP_SIGNATURE = b"PK\x03\x04"
_LONGEST_HEADER = 100


class Uncomputed(str):
    """A workbook's formula that was saved without its value."""


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    """Under the names that the caller gave. An optional column that the table lacks is absent."""
    others: dict[str, str]
    """The remaining columns, under their headers."""


@dataclass(frozen=True)
class Table:
    """What is wanted of a table. Headers match whatever their case, width, spacing and order."""

    columns: Columns
    optional: Collection[str]
    options: ReadOptions

    def read(self, path: PathLike) -> Iterator[Row]:
        """For a table of names and labels, whose cells are stripped. A bad row raises."""
        with reading(path, self.options.encoding) as source:
            for row in map(checked, self.rows(source)):
                yield row._replace(cells={name: as_written(cell).strip() for name, cell in row.cells.items()})

    def rows(self, source: Source) -> Iterator[Row | InputError]:
        """A bad row is yielded as its error, so that the caller can go on."""
        if source.head.startswith(ZIP_SIGNATURE):
            yield from self._workbook_rows(source)
            return
        header, delimiter = self._delimited_header(source.opening)
        if not header:
            raise self._no_header(source.place, source.opening.strip().partition("\n")[0].strip())
        spaced = len(header) > 1 and bool(
            re.search(f'{re.escape(delimiter)} +"?{re.escape(header[1])}', source.opening)
        )
        lines = split_lines(bounded_lines(source.text()), delimiter, spaced=spaced, quoting=self.options.quoting)
        yield from self._rows(f"{source.place}, line", lines)

    def fits(self, source: Source) -> bool:
        """For a file whose name does not say. Prose may hold a line like a header, but no row like it follows."""
        header, delimiter = self._delimited_header(source.opening)
        if len(header) < 2 or any("。" in cell for cell in header):
            return False
        lines = (cells for _, cells in self._split(source.opening, delimiter) if cells)
        next(cells for cells in lines if cells == header)
        following = list(islice(lines, 5))
        return not following or any(isinstance(cells, InputError) or len(cells) > 1 for cells in following)

    def _split(self, head: str, delimiter: str) -> Iterator[Line]:
        return split_lines(io.StringIO(head, newline=""), delimiter, spaced=True, quoting=self.options.quoting)

    def _delimited_header(self, head: str) -> tuple[list[str], str]:
        """The header's cells (none if there is no header) and the separator that splits it best."""
        headers = {mark: self._header(self._split(head, mark))[1] for mark in DELIMITERS}
        delimiter = max(headers, key=lambda mark: len(headers[mark]))
        return headers[delimiter], delimiter

    def _is_header(self, cells: Sequence[str]) -> bool:
        short = [cell for cell in cells if len(cell) <= _LONGEST_HEADER]
        return all(candidates(short, aliases) for name, aliases in self.columns.items() if name not in self.optional)

    def _header(self, lines: Iterable[Line]) -> tuple[int, list[str]]:
        """The first row that names the columns needed, or (0, []). One cell alone may be a caption above another."""
        found = [
            (n, cells) for n, cells in islice(lines, HEADER_ROWS) if isinstance(cells, list) and self._is_header(cells)
        ]
        return next((line for line in found if _filled(line[1]) > 1), found[0] if found else (0, []))

    def _workbook_rows(self, source: Source) -> Iterator[Row | InputError]:
        """The rows of every visible sheet that has the header."""
        from causal_tagger.formats.workbook import sheets

        passed_over, first_rows, found = [], [], False
        for name, lines in sheets(source):
            top = list(islice(lines, HEADER_ROWS))
            if self._header(top)[0]:
                found = True
                yield from self._rows(f'{source.place}, sheet "{name}", row', chain(top, lines))
            elif filled := [", ".join(cells) for _, cells in top if any(cells)]:
                passed_over.append(name)
                first_rows.append(filled[0])
        if not found:
            raise self._no_header(source.place, "".join(first_rows[:1]))
        if passed_over:
            log.warning("%s: left out the sheets that lack the header: %s", source.place, ", ".join(passed_over))

    def _no_header(self, place: str, first_row: str) -> InputError:
        if "\ufffd" in first_row:
            return InputError(
                f"{place}, line 1: some bytes are not text; save the file as UTF-8, or give its --encoding"
            )
        needed = [name for name in self.columns if name not in self.optional]
        listed = " and ".join(f"{name} ({', '.join(self.columns[name])})" for name in needed)
        options = ", ".join(f"--{name}-column" for name in needed if hasattr(self.options, f"{name}_column"))
        remedy = f"; name others with {options}" if options else ""
        return InputError(
            f"{place}: no header row has a column for {listed}; the table begins {first_row[:60]!r}{remedy}"
        )

    def _rows(self, place: str, lines: Iterator[Line]) -> Iterator[Row | InputError]:
        top = list(islice(lines, HEADER_ROWS))
        header_line, header = self._header(top)
        if not header:
            raise InputError(f"{place} 1: the header is not readable; check its quotation marks and --encoding")
        if above := [n for n, cells in top if n < header_line and (isinstance(cells, InputError) or _filled(cells))]:
            log.info("%s %s: passed over what stands above the header", place, ", ".join(map(str, above)))
        layout, after_gap = _Layout(self, header, f"{place} {header_line}"), False
        for number, cells in (line for line in chain(top, lines) if line[0] > header_line):
            if isinstance(cells, InputError):
                yield InputError(f"{place} {number}: {cells}")
            elif not _filled(cells):
                after_gap = True
            elif cells == header:
                continue
            elif (
                after_gap and _filled(cells) == 1 and not any("".join(cells[i : i + 1]).strip() for i in layout.needed)
            ):
                log.warning("%s %d: passed over the note %.40r", place, number, "".join(cells).strip())
            elif after_gap and _filled(cells) > 1 and self._is_header(cells):
                if sorted(map(column_key, cells)) != sorted(map(column_key, header)):
                    log.warning("%s %d: another table begins, with other columns; it is left out", place, number)
                    return
                header, layout = cells, _Layout(self, cells, f"{place} {number}")
            else:
                after_gap = False
                yield layout.row(number, cells, place)


class _Layout:
    """Where a header puts each column."""

    def __init__(self, table: Table, header: list[str], place: str) -> None:
        try:
            self._positions = match_columns(header, table.columns)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        self.needed = [i for name, i in self._positions.items() if name not in table.optional]
        self._header = header
        self._others: dict[str, int] = {}
        for i, name in enumerate(map(str.strip, header)):
            if i not in self._positions.values():
                self._others[name if name and name not in self._others else f"{name or 'column'}_{i + 1}"] = i

    def row(self, number: int, cells: list[str], place: str) -> Row | InputError:
        width = len(self._header)
        if len(cells) <= max(self.needed, default=-1) or _filled(cells[width:]):
            remedy = "give each column a header, and quote any cell that holds the separator or a line break"
            return InputError(f"{place} {number}: {len(cells)} cells under a header of {width}; {remedy}")
        cells += [""] * (width - len(cells))
        wanted = {name: cells[i] for name, i in self._positions.items()}
        for name in (name for name, cell in wanted.items() if isinstance(cell, Uncomputed)):
            return InputError(f"{place} {number}: the {name} is a formula with no saved value; save it again in Excel")
        others = {name: str(cells[i]) for name, i in self._others.items() if cells[i] or self._header[i].strip()}
        return Row(number, wanted, others)


def checked(row: Row | InputError) -> Row:
    if isinstance(row, InputError):
        raise row
    return row


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())
