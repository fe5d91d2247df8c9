"""Placing spans that are given by their text alone, as a language model returns them."""

import re
from collections import Counter
from typing import Any

from causal_tagger.errors import InputError

MAX_QUOTES = 2_000
_MOST_OCCURRENCES = 100

_Entry = dict[str, Any]


def is_only_quoted(entry: object) -> bool:
    return (
        isinstance(entry, dict)
        and entry.get("start") is entry.get("end") is None
        and isinstance(entry.get("text"), str)
    )


def place_quotes(text: str, entries: list[Any]) -> tuple[list[Any], list[_Entry]]:
    """The entries that have offsets now, and those that cannot be given any, each with the reason under "why".

    A phrase that occurs several times is placed by its "context", by being listed as often as it occurs, or by
    standing inside just one other span, as 視界 does in 視界の悪化.
    """
    placed = [entry for entry in entries if not is_only_quoted(entry)]
    quotes = [entry for entry in entries if is_only_quoted(entry)]
    if len(quotes) > MAX_QUOTES:
        raise InputError(
            f"{len(quotes):,} spans with no offsets is over the limit of {MAX_QUOTES:,}; split the article"
        )
    listed = Counter(map(_key, quotes))
    unplaced = []
    for key, quote in sorted({_key(quote): quote for quote in quotes}.items(), key=lambda item: -len(item[0][1])):
        label, phrase, context = key
        starts = find_all(text, phrase, context)
        if _MOST_OCCURRENCES >= len(starts) > listed[key] == 1:
            outer = [span for span in placed if _is_outer(span, label, phrase)]
            starts = [at for at in starts if any(s["start"] <= at <= s["end"] - len(phrase) for s in outer)] or starts
        if 0 < len(starts) <= listed[key]:
            placed += [quote | {"start": start, "end": start + len(phrase), "text": phrase} for start in starts]
        else:
            why = f'it occurs {len(starts)} times; add its "context" or "start" and "end"'
            unplaced.append(quote | {"why": why if starts else "the text does not hold it; quote it exactly"})
    if all(isinstance(span, dict) and type(span.get("start")) is int for span in placed):
        placed.sort(key=lambda span: span["start"])
    return placed, unplaced


def find_all(text: str, phrase: str, context: str = "") -> list[int]:
    """Where the phrase starts, within `context` if the text holds that."""
    stretches = (
        [match.span() for match in re.finditer(re.escape(context), text)] if context and phrase in context else []
    )
    pattern = re.compile(re.escape(phrase))
    return [m.start() for stretch in stretches or [(0, len(text))] for m in pattern.finditer(text, *stretch) if phrase]


def _key(quote: _Entry) -> tuple[str, str, str]:
    return str(quote.get("label")), quote["text"].strip(), str(quote.get("context") or quote.get("sentence") or "")


def _is_outer(span: Any, label: str, phrase: str) -> bool:
    """A reversal nests under the opposite polarity and the same direction."""
    if not (isinstance(span, dict) and type(span.get("start")) is type(span.get("end")) is int):
        return False
    other = str(span.get("label"))
    return (
        {label[:3], other[:3]} == {"PRO", "SUP"}
        and label[3:] == other[3:]
        and span["end"] - span["start"] > len(phrase)
    )
