"""The one tokenizer behind word vectors, training, evaluation and tagging."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, compress

import fugashi
import ipadic
import numpy as np

from causal_tagger.arrays import Indices
from causal_tagger.config import Text
from causal_tagger.records import Article
from causal_tagger.text.aliases import name_keys
from causal_tagger.text.cleaning import normalise, without_parentheses
from causal_tagger.text.pasted import mend
from causal_tagger.text.sentences import sentence_ends
from causal_tagger.text.subject import defined_term, opening_topic
from causal_tagger.text.titles import title_key

TITLE = "__TITLE__"
# IPADIC's context ids: part of speech and inflection, with an id of its own for each particle.
POS_COUNT = 1316
COMMON_NOUN = 1285
NOUNS = range(1283, 1306)
# MeCab is quadratic on long unbroken runs and crashes on very long input, so longer sentences are cut.
MAX_SENTENCE = 1000

PAPER_RULES = Text()
AS_WRITTEN = Text(mask_title=False, remove_parentheses=False)

_ACADEMIC_PUNCTUATION = {",": "、", ".": "。"}
_POS_IDS = {str(number): number for number in range(POS_COUNT)}  # twice as fast as int()
_per_thread = threading.local()


@dataclass(slots=True)
class Tokens:
    """An article's tokens, with their offsets in the text as it was given."""

    words: list[str]
    """Normalised and lower-cased, with the title masked."""
    surfaces: list[str]
    """Normalised only."""
    pos: list[int]
    starts: Indices
    ends: Indices
    sentence_starts: list[int]
    """The index of each sentence's first token."""
    title: str
    """The title that was masked: the given one, or else the guessed one. It is "" where there is none."""

    def sentences(self) -> list[tuple[int, int]]:
        return list(zip(self.sentence_starts, [*self.sentence_starts[1:], len(self.words)], strict=False))


def parse(text: str) -> tuple[list[str], list[str]]:
    """Each token with the spaces before it, and its part of speech. One output string is far faster than nodes."""
    try:
        mecab = _per_thread.mecab
    except AttributeError:  # a MeCab tagger shared among threads corrupts its results
        node = r'"%M\t%phl\t"'
        mecab = _per_thread.mecab = fugashi.GenericTagger(f'{ipadic.MECAB_ARGS} -F {node} -U {node} -E ""')
    fields = mecab.parse(text).split("\t")
    return (fields[::2], fields[1::2]) if len(fields) > 1 else ([], [])


def tokenize_article(article: Article, rules: Text = PAPER_RULES) -> Tokens:
    return tokenize(article.text, article.title, rules, aliases=article.aliases)


def tokenize(text: str, title: str = "", rules: Text = PAPER_RULES, *, aliases: Sequence[str] = ()) -> Tokens:
    clean = normalise(text)
    if rules.mend_pasted:
        clean = mend(clean)
    if rules.mask_title:
        title = title.strip() or (defined_term if rules.guess_subject == "definition" else opening_topic)(text)
    other_names = name_keys(title, aliases, clean.text) if title and rules.mask_title and rules.mask_aliases else []
    if rules.remove_parentheses:
        clean = without_parentheses(clean)
    surfaces: list[str] = []
    pos: list[int] = []
    token_ends: list[int] = []
    sentence_starts: list[int] = []
    start = 0
    for end in sentence_ends(clean.text):
        for cut in range(start, end, MAX_SENTENCE):
            spaced, ids = parse(clean.text[cut : min(end, cut + MAX_SENTENCE)])
            if spaced:
                sentence_starts.append(len(surfaces))
                token_ends += list(accumulate(map(len, spaced), initial=cut))[1:]
                surfaces += map(str.lstrip, spaced)
                pos += map(_POS_IDS.__getitem__, ids)
        start = end
    last = np.array(token_ends, dtype=np.int64) - 1
    first = last + 1 - np.fromiter(map(len, surfaces), np.int64, len(surfaces))
    words = "\t".join(surfaces).lower().split("\t") if surfaces else []
    if "," in clean.text or "." in clean.text:
        _read_academic_punctuation(words, pos)
    tokens = Tokens(words, surfaces, pos, clean.starts[first], clean.ends[last], sentence_starts, title)
    if rules.mask_title:
        _mask(tokens, _occurrences(tokens, other_names))
    return tokens


def _read_academic_punctuation(words: list[str], pos: list[int]) -> None:
    for i, word in enumerate(words):
        if (
            word in _ACADEMIC_PUNCTUATION
            and i
            and not (words[i - 1].isascii() and "".join(words[i + 1 : i + 2]).isascii())
        ):
            words[i] = _ACADEMIC_PUNCTUATION[word]
            pos[i] = int(parse(words[i])[1][0])


def _occurrences(tokens: Tokens, aliases: list[str]) -> list[tuple[int, int]]:
    """Runs of whole tokens, within one sentence, that spell the title or an alias. The longer name goes first."""
    title, joined = title_key(tokens.title), "".join(tokens.surfaces).lower()
    keys = sorted((key for key in (title, *aliases) if key and key in joined), key=len, reverse=True)
    if not keys:
        return []
    token_at = {offset: i for i, offset in enumerate(accumulate(map(len, tokens.words), initial=0))}
    sentence_starts = set(tokens.sentence_starts)
    runs: list[tuple[int, int]] = []
    taken: set[int] = set()
    for key in keys:
        found = joined.find(key)
        while found >= 0:
            first, end = token_at.get(found), token_at.get(found + len(key))
            if (
                first is not None
                and end is not None
                and sentence_starts.isdisjoint(range(first + 1, end))
                and taken.isdisjoint(range(first, end))
                and (key == title or _is_name(key, tokens.pos[first:end]))
            ):
                runs.append((first, end))
                taken.update(range(first, end))
                found += len(key) - 1
            found = joined.find(key, found + 1)
    return runs


def _is_name(key: str, pos: list[int]) -> bool:
    """A short reading may also spell a particle or a verb: から, ひと, いき."""
    return len(key) > 3 or not "ぁ" <= key[0] <= "ん" or all(part in NOUNS for part in pos)


def _mask(tokens: Tokens, runs: list[tuple[int, int]]) -> None:
    keep = None
    for first, end in runs:
        tokens.words[first], tokens.pos[first] = TITLE, COMMON_NOUN
        if end - first > 1:
            tokens.surfaces[first] = "".join(tokens.surfaces[first:end])
            tokens.ends[first] = tokens.ends[end - 1]
            keep = np.ones(len(tokens.words), dtype=bool) if keep is None else keep
            keep[first + 1 : end] = False
    if keep is not None:
        flags = keep.tolist()
        tokens.words, tokens.surfaces = list(compress(tokens.words, flags)), list(compress(tokens.surfaces, flags))
        tokens.pos = list(compress(tokens.pos, flags))
        tokens.starts, tokens.ends = tokens.starts[keep], tokens.ends[keep]
        tokens.sentence_starts = (keep.cumsum()[tokens.sentence_starts] - 1).tolist()
