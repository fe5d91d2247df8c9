"""Normalisation and removal of parentheses, keeping each character's place in the original."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from causal_tagger.arrays import Indices

# A longer "pair" is more likely an unclosed opener meeting a stray closer.
MAX_PARENTHESIS = 400

# MeCab drops the text after a NUL and fails on surrogates; tabs separate the fields of its output.
_BLANKS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u1680\u200b\u2028\u2029\ufeff\ud800-\udfff]")
# Characters that NFKC may join to the one before them: combining marks, kana voicing marks, Hangul jamo.
_JOINING = "\u0300-\u036f\u1160-\u11ff\u3099\u309a\uff9e\uff9f"
_HAS_JOINING = re.compile(f"[{_JOINING}]")
_CLUSTER = re.compile(f".[{_JOINING}]{{0,30}}", re.DOTALL)
_PARENTHESIS = re.compile(r"[()]")


@dataclass(slots=True)
class CleanText:
    """`text[i]` came from `original[starts[i]:ends[i]]`."""

    text: str
    starts: Indices
    ends: Indices


def normalise(original: str) -> CleanText:
    """NFKC, with control characters as spaces."""
    blanked = _BLANKS.sub(" ", original)
    if not _HAS_JOINING.search(blanked):
        text = unicodedata.normalize("NFKC", blanked)
        if len(text) == len(original):
            starts = np.arange(len(text))
            return CleanText(text, starts, starts + 1)
    clusters = _CLUSTER.findall(blanked)
    pieces = [unicodedata.normalize("NFKC", cluster) for cluster in clusters]
    widths, repeats = np.array([len(cluster) for cluster in clusters]), [len(piece) for piece in pieces]
    ends = widths.cumsum()
    return CleanText("".join(pieces), np.repeat(ends - widths, repeats), np.repeat(ends, repeats))


def parentheses(text: str) -> list[tuple[int, int]]:
    """The outermost matched pairs in normalised text. An unmatched parenthesis is ordinary text."""
    openers: list[int] = []
    pairs: list[tuple[int, int]] = []
    for match in _PARENTHESIS.finditer(text):
        if match[0] == "(":
            openers.append(match.start())
        elif openers and match.end() - (start := openers.pop()) <= MAX_PARENTHESIS:
            while pairs and pairs[-1][0] > start:
                pairs.pop()
            pairs.append((start, match.end()))
    return pairs


def without_parentheses(clean: CleanText) -> CleanText:
    return replace_stretches(clean, [(start, end, "") for start, end in parentheses(clean.text)])


def replace_stretches(clean: CleanText, edits: list[tuple[int, int, str]]) -> CleanText:
    """Each (start, end, text), in order. The new text, which is no longer, stands where the stretch began."""
    if not edits:
        return clean
    keep = np.ones(len(clean.text), dtype=bool)
    pieces, done = [], 0
    for start, end, text in edits:
        pieces += [clean.text[done:start], text]
        keep[start + len(text) : end], done = False, end
    return CleanText("".join([*pieces, clean.text[done:]]), clean.starts[keep], clean.ends[keep])
