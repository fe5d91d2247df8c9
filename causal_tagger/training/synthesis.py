"""Made-up abstracts for a teacher to label.

Real abstracts that state causes are scarce, and a student learns only where the teacher is asked. These are stitched
together from real sentences, so they need not be true or even sensible: the teacher says what each one claims.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from random import Random

import numpy as np

from causal_tagger.arrays import Floats
from causal_tagger.records import Article
from causal_tagger.text.subject import genus
from causal_tagger.text.titles import bare_title
from causal_tagger.text.tokens import NOUNS, TITLE, Tokens, tokenize
from causal_tagger.vectors.files import Vectors

CAUSAL_CUE = re.compile(
    "によ[りっる]|原因|要因|起因|引き起|起こ|もたら|招[いくき]|生じ|発生|目的|ため[にの、]|ことで|きっかけ|契機|影響|効果|作用"
    "|防[ぐぎ止]|予防|抑[制え止]|阻[止害]|促[進すし]|規制|禁止|制限|対策|治療|保護|改善|解消|破壊|被害|障害|低下|減少|増加|向上"
    "|高め|させる|可能に|つなが|繋が|伴[うい]"
)
_PLAIN_ENDING = re.compile("(?:[うくぐすつぬぶむる]|た|ない)。$")
_GENERAL_ENDINGS = ["こと。", "ことである。", "ことをいう。", "ことを指す。", "もの。", "ものの総称である。"]
_NEIGHBOURS = 30
_SWAPPABLE_NOUNS = (1283, 1285, 1287)  # verbal, common, adjectival
_VERBS = range(560, 860)

Word = tuple[str, int]
"""A surface, or the title mask, and its part of speech."""
Sentence = list[Word]


@dataclass
class Seed:
    title: str
    sentences: list[Sentence]
    ending: str
    """How its definition ends: 感染症の一種である。"""


def _sentences(tokens: Tokens) -> list[Sentence]:
    surfaces = [
        TITLE if word == TITLE else surface for word, surface in zip(tokens.words, tokens.surfaces, strict=True)
    ]
    return [list(zip(surfaces[start:end], tokens.pos[start:end], strict=True)) for start, end in tokens.sentences()]


def _spell(sentences: Iterable[Sentence], title: str = "") -> str:
    return "".join(title if surface == TITLE else surface for sentence in sentences for surface, _ in sentence)


def _seed(article: Article) -> Seed:
    tokens = tokenize(article.text, article.title)
    sentences, noun = _sentences(tokens), genus(tokens)
    first = sentences[0] if sentences else []
    start = max((i for i, (surface, _) in enumerate(first) if surface == noun), default=len(first))
    while 0 < start < len(first) and first[start - 1][1] in NOUNS:
        start -= 1
    title = bare_title(tokens.title)
    return Seed(title, sentences, _spell([first[start:]], title))


def _topic(sentence: Sentence) -> tuple[str, Sentence]:
    """The nouns before an opening は, if any, and the rest of the sentence."""
    words = [surface for surface, _ in sentence]
    if "は" not in words[:9]:
        return "", sentence
    particle = words.index("は")
    end = start = particle - (words[particle - 1 : particle] == ["と"])
    while start and sentence[start - 1][1] in NOUNS:
        start -= 1
    return _spell([sentence[start:end]]), sentence[particle + 1 + (words[particle + 1 : particle + 2] == ["、"]) :]


class Synthesiser:
    def __init__(self, abstracts: Sequence[Article], paragraphs: Iterable[str], vectors: Vectors, *, seed: int) -> None:
        """`abstracts` lend titles and definitions, and the running text of `paragraphs` lends sentences."""
        self._random = Random(seed)
        self._rows = {word: row for row, word in enumerate(vectors.words)}
        centred = vectors.matrix - vectors.matrix.mean(axis=0)
        self._unit = centred / np.linalg.norm(centred, axis=1, keepdims=True)
        self._seeds = [made for made in map(_seed, abstracts) if made.title and made.sentences]
        self._seed_meanings = np.stack([self._meaning(seed.sentences) for seed in self._seeds])
        self._paragraphs = [
            _sentences(tokenize(text, mask_title=False)) for text in paragraphs if CAUSAL_CUE.search(text)
        ]
        running = [sentence for paragraph in self._paragraphs for sentence in paragraph]
        self._causal = [s for s in running if 8 <= len(s) <= 70 and CAUSAL_CUE.search(_spell([s]))]
        every = [*self._causal, *(sentence for seed in self._seeds for sentence in seed.sentences)]
        self._similar = self._similar_words({word for sentence in every for word in sentence})
        self._compounds: dict[str, list[Sentence]] = defaultdict(list)
        for sentence in every:
            for is_noun, run in groupby(sentence, lambda word: word[1] in NOUNS and word[0] != TITLE):
                if is_noun:
                    compound = list(run)
                    self._compounds[compound[-1][0]].append(compound)

    def topics(self) -> Iterator[tuple[str, str]]:
        """Running text, titled by a sentence's topic. Like the other generators, it yields titles and texts."""
        for paragraph in self._paragraphs:
            for number, sentence in enumerate(paragraph):
                title, text = _topic(sentence)[0], _spell(paragraph[number : number + 2])
                if len(title) > 1 and not title[0].isdigit() and len(text) < 250 and CAUSAL_CUE.search(text):
                    yield title, text

    def definitions(self, count: int) -> Iterator[tuple[str, str]]:
        """A sentence made into the relative clause of a definition, where real abstracts keep most relations."""
        own = [(seed, sentence) for seed in self._seeds for sentence in seed.sentences[1:]]
        for _ in range(count * 20):
            seed, sentence = self._random.choice(own) if self._random.random() < 0.3 else self._borrowed()
            clause = _spell([self._vary(_topic(sentence)[1], self._random.choice([0, 0.15]))], seed.title)
            if _PLAIN_ENDING.search(clause) and not clause.endswith(("である。", "であった。")) and len(clause) > 8:
                general = not seed.ending or self._random.random() < 0.25
                ending = self._random.choice(_GENERAL_ENDINGS) if general else seed.ending
                yield seed.title, seed.title + self._random.choice(["とは、", "は、", "とは"]) + clause[:-1] + ending
                if not (count := count - 1):
                    return

    def grafts(self, count: int) -> Iterator[tuple[str, str]]:
        """An abstract's first sentence, and then a sentence on a like subject from elsewhere."""
        for _ in range(count):
            seed, sentence = self._borrowed()
            predicate = _topic(sentence)[1]
            opening = self._random.choice([[], [], [(TITLE, 0), ("は", 0)], [(TITLE, 0), ("により", 0)], None])
            grafted = sentence if opening is None else [*opening, *predicate]
            nouns = [i for i, (_, pos) in enumerate(grafted) if pos in _SWAPPABLE_NOUNS]
            if opening is None and nouns:
                at = self._random.choice(nouns)
                grafted = [*grafted[:at], (TITLE, 0), *grafted[at + 1 :]]
            yield seed.title, _spell([self._vary(seed.sentences[0], 0.15), grafted], seed.title)

    def variations(self, abstracts: Iterable[Article], copies: int) -> Iterator[tuple[str, str]]:
        """Abstracts with words swapped for similar ones, and some sentences left out."""
        for seed in map(_seed, abstracts):
            for _ in range(copies if seed.title else 0):
                rate = self._random.uniform(0.15, 0.6)
                title = _spell(self._vary(words, rate) for words in _sentences(tokenize(seed.title, mask_title=False)))
                kept = seed.sentences[:1] + [
                    sentence for sentence in seed.sentences[1:8] if self._random.random() < 0.7
                ]
                yield title, _spell((self._vary(sentence, rate) for sentence in kept), title)

    def _borrowed(self) -> tuple[Seed, Sentence]:
        """A causal sentence, and a seed on a like subject. Of two sentences, the one nearer to the seeds is taken."""
        options = [(s, self._seed_meanings @ self._meaning([s])) for s in self._random.choices(self._causal, k=2)]
        sentence, likeness = max(options, key=lambda option: option[1].max())
        nearest = np.argpartition(-likeness, min(_NEIGHBOURS, len(likeness) - 1))[:_NEIGHBOURS]
        return self._seeds[self._random.choice(sorted(nearest))], sentence

    def _vary(self, sentence: Sentence, rate: float) -> Sentence:
        varied: Sentence = []
        for word in sentence:
            similar = self._similar.get(word)
            if not similar or self._random.random() >= rate:
                varied.append(word)
                continue
            swapped = self._random.choice(similar)
            compounds = self._compounds.get(swapped[0]) if self._random.random() < 0.3 else None
            opens_phrase = not varied or varied[-1][1] not in NOUNS
            varied += self._random.choice(compounds) if compounds and opens_phrase else [swapped]
        return varied

    def _meaning(self, sentences: Iterable[Sentence]) -> Floats:
        nouns = (surface for sentence in sentences for surface, pos in sentence if pos in _SWAPPABLE_NOUNS)
        total = self._unit[[self._rows[noun] for noun in nouns if noun in self._rows]].sum(axis=0)
        return total / max(float(np.linalg.norm(total)), 1e-6)

    def _similar_words(self, words: set[Word]) -> dict[Word, list[Word]]:
        """Neighbours with the same part of speech and inflection, so that a swap stays grammatical."""
        by_pos = defaultdict(list)
        for surface, pos in sorted(words):
            if surface in self._rows and (pos in _SWAPPABLE_NOUNS or (pos in _VERBS and not surface[0] < "一")):
                by_pos[pos].append(surface)
        similar = {}
        for pos, surfaces in by_pos.items():
            unit = self._unit[[self._rows[surface] for surface in surfaces]]
            for surface, vector in zip(surfaces, unit, strict=True):
                nearest = np.argsort(-(unit @ vector))[1 : _NEIGHBOURS + 1]
                similar[surface, pos] = [(surfaces[i], pos) for i in nearest]
        return similar
