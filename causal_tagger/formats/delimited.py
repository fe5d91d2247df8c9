"""The cells of CSV and TSV as people save them, and CSV that is safe to open in a spreadsheet."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import IO

from causal_tagger.errors import InputError
from causal_tagger.formats.files import check_decoded
from causal_tagger.records import MAX_CHARACTERS

Line = tuple[int, list[str] | InputError]

DELIMITERS = ",\t;|"
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
# A spreadsheet leaves these alone, though they begin as formulas do.
_HARMLESS = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?|[+\-＋－]+|\+/-")
_NAME_OR_NUMBER = re.compile(r"[^\s。、ぁ-ん]{0,40}")


def split_lines(text: Iterable[str], delimiter: str, *, spaced: bool, quoting: str | None) -> Iterator[Line]:
    """A bad line is yielded as its error, so that the caller can go on."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_CHARACTERS))
    quotes = csv.QUOTE_NONE if quoting == "none" else csv.QUOTE_MINIMAL
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=spaced, strict=True, quoting=quotes)  # type: ignore[arg-type]
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader)
            check_decoded("".join(cells))
            if reader.line_num > number and not quoting and _swallows_rows(cells, delimiter):
                raise InputError(
                    f"a quoted cell runs to line {reader.line_num}, over what look like other rows; "
                    'add --quoting none if " is text here, or --quoting csv if it is one cell'
                )
            yield number, cells
        except StopIteration:
            return
        except InputError as error:
            yield number, error
        except csv.Error as error:
            extent = f" by line {reader.line_num}" if reader.line_num > number else ""
            remedy = 'close each quoted cell, and write a " inside one as "", or add --quoting none'
            yield number, InputError(f"{error}{extent}; {remedy}")


def _swallows_rows(cells: list[str], delimiter: str) -> bool:
    """Whether the lines would each be a whole row if the quotation marks were text."""
    lines = delimiter.join(cells).splitlines()
    rows = [line.split(delimiter) for line in lines if line.strip()]
    is_table = len(cells) > 1 and len(rows) > 1 and all(len(row) == len(cells) for row in rows)
    # Prose has commas, but seldom a name before each line's.
    return is_table and (delimiter == "\t" or all(any(map(_NAME_OR_NUMBER.fullmatch, row)) for row in rows[1:]))


def write_rows(
    output: IO[bytes],
    header: Sequence[str],
    rows: Iterable[Iterable[object]],
    *,
    bom: bool = True,
    delimiter: str = ",",
) -> None:
    """No cell is a live formula. Without the byte-order mark, Excel reads the file as Shift_JIS."""
    output.write(codecs.BOM_UTF8 if bom else b"")
    writer = csv.writer(codecs.getwriter("utf-8")(output), delimiter=delimiter)
    writer.writerows(map(inert, row) for row in chain([header], rows))


def inert(cell: object) -> object:
    is_live = isinstance(cell, str) and _FORMULA.match(cell.lstrip("'")) and not _HARMLESS.fullmatch(cell)
    return f"'{cell}" if is_live else cell


def as_written(cell: str) -> str:
    """The text that `inert` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell.lstrip("'")) else cell
