"""Training passages whose answers are known by construction, put together from labelled training articles.

Labelled text is nearly always about its title, so a tagger never has to check. These passages make it look.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

import yaml

from causal_tagger import Article, Span
from causal_tagger.records import RELATIONS
from causal_tagger.text.sentences import sentence_ends
from causal_tagger.text.titles import bare_title

FRAMES = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
OPPOSITE = {"PRO": "SUP", "SUP": "PRO", "PRO_BY": "SUP_BY", "SUP_BY": "PRO_BY"}

_NOUN_PHRASE = re.compile("[^ぁ-ん（(、\n]+(?:の[^ぁ-ん（(、\n]+)?|[^をがはにで（(、\n]{1,4}[みれけり]")
_ITEM = re.compile("(?!.*(?:[のをがはにで]|低下|減少|不足|欠乏|障害|[うくすつるたい]$))[ぁ-んァ-ー一-鿿]{2,7}")
# Text that speaks of an unnamed subject would be about any title that it was given.
_UNNAMED_SUBJECT = re.compile("本[剤品症製]|この|[\n：:●【◇]")
_CONTRASTS = ["", "", "", "一方、", "なお、", "これに対し、", "また、", "ちなみに、", "\n"]


class Phrase(NamedTuple):
    text: str
    reversed_part: tuple[int, int] | None
    """視界 in 視界の悪化, which takes the opposite polarity."""


def _phrases(article: Article) -> dict[str, list[Phrase]]:
    found = defaultdict(list)
    for span in article.spans or ():
        if 1 < len(span.text) <= 12 and _NOUN_PHRASE.fullmatch(span.text) and article.title not in span.text:
            inner = [s for s in article.spans or () if s != span and span.start <= s.start and s.end <= span.end]
            if not inner:
                found[span.label].append(Phrase(span.text, None))
            elif len(inner) == 1 and inner[0].label == OPPOSITE[span.label]:
                found[span.label].append(Phrase(span.text, (inner[0].start - span.start, inner[0].end - span.start)))
    return found


def _opening(article: Article, sentences: int) -> Article:
    end = sentence_ends(article.text)[:sentences][-1]
    return Article("", article.title, article.text[:end], spans=[s for s in article.spans or () if s.end <= end])


class Maker:
    def __init__(self, articles: Sequence[Article], *, seed: int) -> None:
        """`articles` have gold spans."""
        self._random = Random(seed)
        self._leads = [a for a in articles if a.title and a.text.startswith(bare_title(a.title))]
        self._causal = [a for a in self._leads if a.spans and not _UNNAMED_SUBJECT.search(a.text[:200])]
        self._phrases = [(article, _phrases(article)) for article in self._causal]
        self._rich = {label: [pair for pair in self._phrases if len(pair[1][label]) > 1] for label in RELATIONS}
        items = sorted({span.text for a in articles for span in a.spans or () if _ITEM.fullmatch(span.text)})
        self._items = [items, items, [item for item in items if re.search("[ぁ-ん]", item)]]
        self._by_ending = defaultdict(list)
        for article in self._causal:
            self._by_ending[bare_title(article.title)[-2:]].append(article)

    def make(self, **counts: int) -> Iterator[Article]:
        """So many of each kind: stranger, graft, frame, leaflet, sibling, listing."""
        for kind, wanted in counts.items():
            made = filter(None, (getattr(self, f"_{kind}")() for _ in count()))
            yield from (replace(article, id=f"{kind}-{n}") for n, article in zip(range(wanted), made, strict=False))

    def _other(self, article: Article) -> Article | None:
        """Half the time one with a like title, as 低血圧 is to 高血圧."""
        title = bare_title(article.title)
        alike = self._by_ending[title[-2:]] if self._random.random() < 0.5 else None
        other = self._random.choice(alike or self._causal)
        return None if title in other.text or bare_title(other.title) in article.text else other

    def _stranger(self) -> Article | None:
        """Another article's opening holds nothing about this title."""
        article = self._random.choice(self._leads)
        other = self._other(article)
        return other and Article("", article.title, _opening(other, self._random.randint(1, 3)).text, spans=[])

    def _graft(self) -> Article | None:
        """Two openings, one after the other. Only the title's own holds its spans."""
        article = self._random.choice(self._random.choice([self._leads, self._causal]))
        if not (other := self._other(article)):
            return None
        first, second = (_opening(each, self._random.choice([1, 1, 2])) for each in (article, other))
        lead_in = first.text.rstrip() + self._random.choice(_CONTRASTS)
        if self._random.random() < 0.7:
            return replace(first, text=lead_in + second.text)
        shifted = [replace(s, start=s.start + len(lead_in), end=s.end + len(lead_in)) for s in second.spans or ()]
        return replace(second, text=lead_in + second.text, spans=shifted)

    def _frame(self) -> Article | None:
        return self._fill(self._chosen(FRAMES["sentences"]), "や")

    def _sibling(self) -> Article | None:
        """Two kinds of one thing, whose names differ only in a prefix."""
        own, other = self._random.sample(self._random.choice(FRAMES["prefixes"]), 2)
        made = self._fill(self._chosen(FRAMES["siblings"]).replace("OWN", own).replace("OTHER", other), "や")
        return made and replace(made, title=own + bare_title(made.title))

    def _listing(self) -> Article | None:
        """A heading alone decides what a list is, even where an item is in kana and MeCab cuts it badly."""
        label = self._random.choice(["X", *FRAMES["headings"]])
        heading, spans = self._random.choice(FRAMES["headings"][label]), []
        text = self._random.choice(FRAMES["layouts"]).replace("HEAD", heading).removesuffix("LIST")
        for _ in range(self._random.randint(2, 5)):
            item = self._random.choice(self._random.choice(self._items))
            spans += [Span(label, len(text), len(text) + len(item))] * (label != "X")
            text += item + "、"
        return Article("", self._random.choice(self._causal).title, text[:-1], spans=spans)

    def _chosen(self, frames: list[str]) -> str:
        frame = self._random.choice(frames)
        return re.sub(r"\(([^()]*)\)", lambda choice: self._random.choice(choice[1].split("|")), frame)

    def _leaflet(self) -> Article | None:
        layout, joint = self._random.choice(FRAMES["layouts"]), self._random.choice(["\n", "\n", "\n", "\n\n", "。"])
        labels = self._random.sample(["SUP", *FRAMES["headings"]], self._random.choice([1, 1, 2, 2, 3]))
        sections = (
            layout.replace("HEAD", self._random.choice(FRAMES["headings"][label])).replace("LIST", f"{{{label}*}}")
            for label in labels
        )
        return self._fill(joint.join(sections), "、")

    def _fill(self, frame: str, conjunction: str) -> Article | None:
        labels = re.findall("PRO_BY|SUP_BY|PRO|SUP", frame)
        article, own = self._random.choice(self._rich[labels[0]] if labels else self._phrases)
        if not (other := self._other(article)):
            return None
        first = _opening(article, 1)
        plain = Article("", article.title, "", spans=[])
        start = first if not first.spans and len(first.text) < 90 and self._random.random() < 0.35 else plain
        text, spans = start.text, []
        for number, part in enumerate(re.split("[{}]", frame)):
            if not number % 2 or part in ("T", "O"):
                text += bare_title((article if part == "T" else other).title) if number % 2 else part
                continue
            label = part.rstrip("*")
            source = label if label in RELATIONS else self._random.choice(["PRO", "PRO", "SUP", "PRO_BY"])
            pool = (own[label] if label in RELATIONS else _phrases(other)[source]) or self._any_phrases(source)
            size = self._random.choice([1, 1, 2, 3] if conjunction == "や" else [1, 2, 3, 3, 4]) if "*" in part else 1
            for place, phrase in enumerate(self._random.sample(pool, min(size, len(pool)))):
                text += ("", conjunction, "、", "、")[place]
                if label in RELATIONS:
                    spans.append(Span(label, len(text), len(text) + len(phrase.text)))
                    if inner := phrase.reversed_part:
                        spans.append(Span(OPPOSITE[label], len(text) + inner[0], len(text) + inner[1]))
                text += phrase.text
        return replace(plain, text=text, spans=spans)

    def _any_phrases(self, label: str) -> list[Phrase]:
        return self._random.choice(self._rich[label])[1][label]
