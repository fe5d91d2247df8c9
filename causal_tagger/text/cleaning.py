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
    pairs = parentheses(clean.text)
    if not pairs:
        return clean
    edges = [0, *(edge for pair in pairs for edge in pair), len(clean.text)]
    kept = [slice(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return CleanText(
        "".join([clean.text[part] for part in kept]),
        np.concatenate([clean.starts[part] for part in kept]),
        np.concatenate([clean.ends[part] for part in kept]),
    )
