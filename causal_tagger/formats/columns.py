"""Matching a table's headers, or a record's keys, to the columns that are wanted."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from causal_tagger.errors import InputError

Columns = Mapping[str, Sequence[str]]
"""For each column wanted, the headers that it may have. The first wins where a table has several of them."""


@lru_cache(maxsize=1024)
def column_key(header: str) -> str:
    return re.sub(r"[\s_\-.\ufeff]", "", unicodedata.normalize("NFKC", header).casefold())


def candidates(headers: Sequence[str], aliases: Sequence[str]) -> list[int]:
    keys, wanted = list(map(column_key, headers)), list(map(column_key, aliases))
    return [i for i, key in enumerate(keys) if key in wanted[:1]] or [i for i, key in enumerate(keys) if key in wanted]


def match_columns(headers: Sequence[str], columns: Columns) -> dict[str, int]:
    """The position of each wanted column that is among the headers."""
    positions = {}
    for name, aliases in columns.items():
        found = candidates(headers, aliases)
        found = [i for i in found if len(found) > 1 and headers[i] == aliases[0]] or found
        if len(found) > 1:
            rivals = " and ".join(f'"{headers[i]}"' for i in found)
            raise InputError(f"{rivals} could each be the {name} column; name one with --{name}-column, or rename one")
        if found:
            positions[name] = found[0]
    return positions
