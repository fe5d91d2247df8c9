"""Tying an argument to the article that it is about."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from causal_tagger.graph.statements import ALIAS, REDIRECT, TITLE, UNQUALIFIED, Statement
from causal_tagger.graph.store import name_key

# Less of the thing, which turns a relation round. The first kind can also end a compound: 水不足.
_LESS = "欠乏症?|不足|低下|減少|欠損|欠如|枯渇|防止|予防|削減|抑制|阻害|除去"
_LESS_AFTER_NO = (
    "喪失|消失|破壊|減退|軽減|解消|低減|緩和|中止|中断|禁止|停止|廃止|制限|障害|不全|回避|排除|根絶|撲滅|抑止"
    "|縮小|衰退|下落|死滅|不在|治療|駆除|遮断"
)
# More of the thing, or its presence, which leaves a relation as it is.
_MORE = (
    "発生|発症|発現|出現|増加|増大|上昇|過剰|[過多大]?[剰量]?摂取|使用|投与|服用|蓄積|曝露|暴露|産生|生成|分泌"
    "|促進|拡大|進行|形成|流行|普及|感染|亢進|導入|吸入|増殖"
    "|内服|併用|設置|頻発|継続|合成|放出|散布|台頭|強化"
)
_DEGREE = "(?:[^の]{1,4}な|著しい|[過極重]度の)?"
_TAIL = re.compile(
    rf"(?:(?:の{_DEGREE}|[がを])?(?P<less>{_LESS})|(?:の{_DEGREE}|[がを])(?P<gone>{_LESS_AFTER_NO})"
    rf"|(?:の{_DEGREE}|[がを])(?:{_MORE}))$"
)
_ONLY_A_CHANGE = re.compile(f"(?:{_LESS}|{_LESS_AFTER_NO}|{_MORE})")
# Where a modifier ends: 急性の|心筋梗塞, 激しい|頭痛, 慢性|腎不全. Not inside other compounds: 低血圧 is not 血圧.
_AFTER_MODIFIER = re.compile(
    r"(?:(?<=.)[のな]|(?<=[一-鿿ぁ-ん])[いるた])(?=[^ぁ-ん]|[ぁ-ん]{2})|(?<=[^ぁ-ん])(?:性|型|的|大規模)(?=[^ぁ-ん]{2})"
    r"|(?:重症|軽症|先天|強度|改正|[低高]用量|血中|第[一二三]次)(?=[^ぁ-ん]{2})|(?<=..)(?:薬|酵素|甘味料)(?=[ァ-ヴ]{3})"
)
_NEGATING = re.compile("(?:以外の|ない|[非無抗][^の]*[性型的])$")
_QUALIFIER = re.compile(r"[(（]([^()（）]+)[)）]$")
_PARENTHESIS = re.compile(r"[(（][^()（）]*[)）]")
_LONGEST_PHRASE = 80
_LONGEST_TAIL = 16
_MOST_REDIRECTS = 3


class Argument(NamedTuple):
    name: str
    """An article's title, or else the words themselves."""
    how: str | None
    """What linked it: title, redirect, alias, wikilink, qualifier or head. None if nothing did."""
    sign: int = 1
    """-1 where the phrase speaks of less of it."""
    score: float = 0.0


class Linker:
    def __init__(self, names: Iterable[tuple[str, int, str]]) -> None:
        """`names` come in order of key. Most keys have one meaning, which is kept without a list."""
        self._meanings: dict[str, tuple[int, str] | list[tuple[int, str]]] = {}
        for key, rank, title in names:
            if (known := self._meanings.setdefault(key, (rank, title))) != (rank, title):
                self._meanings[key] = [*(known if isinstance(known, list) else [known]), (rank, title)]

    def arguments(self, statement: Statement, subject: str, context: str) -> list[Argument]:
        """What the phrase is about: mostly one thing, but 鉄や亜鉛の欠乏 may be two. `context` may settle a title."""
        phrase = statement.phrase

        def link(start: int, end: int, latest_head: int = len(phrase)) -> Argument | None:
            heads = (at for at in _head_starts(phrase, start, end) if at <= latest_head)
            found = self._whole_or_head(phrase, heads, end, statement.links, context)
            if not found or found.name == subject:
                return None
            # A link or a redirect may lead from 鉄の欠乏 to 鉄, which is still less of it.
            tail = _TAIL.search(phrase, max(start + 1, end - _LONGEST_TAIL), end)
            is_less = (
                tail
                and (tail["less"] or tail["gone"])
                and name_key(phrase[: tail.start()]).endswith(name_key(found.name))
            )
            return found._replace(sign=-1) if is_less else found

        def about(start: int, end: int, sign: int) -> Argument:
            """Peels 増加 and 減少 off the end until what is left is linked, or is the thing itself."""
            while not (found := link(start, end)):
                tail = _TAIL.search(phrase, max(start + 1, end - _LONGEST_TAIL), end)
                if not tail or name_key(phrase[start : tail.start()]) == name_key(subject):
                    return Argument(phrase[start:end], None, sign)
                end, sign = tail.start(), -sign if tail["less"] or tail["gone"] else sign
            return found._replace(sign=sign * found.sign)

        parts = statement.reversed_parts
        if not parts or link(0, len(phrase), latest_head=parts[-1][0]):  # 意識障害 has an article of its own
            return [about(0, len(phrase), 1)._replace(score=statement.score)]
        return [about(start, end, -1)._replace(score=max(score, statement.score)) for start, end, score in parts]

    def _whole_or_head(
        self, phrase: str, heads: Iterable[int], end: int, links: Sequence[tuple[int, int, str]], context: str
    ) -> Argument | None:
        for dropped, at in enumerate(heads):
            words = phrase[at:end]
            if dropped and _ONLY_A_CHANGE.fullmatch(words):
                break
            for link_start, link_end, target in links:
                if (link_start, link_end) == (at, end):
                    return Argument(self._followed(target), "wikilink")
            key = name_key(_PARENTHESIS.sub("", words) if "(" in words or "（" in words else words)
            if meanings := self._meanings.get(key):
                found = self._settled(meanings if isinstance(meanings, list) else [meanings], words, context)
                return found._replace(how="head") if found and dropped else found
        return None

    def _settled(self, meanings: list[tuple[int, str]], words: str, context: str) -> Argument | None:
        """A name that several articles have is linked only where the text names one's qualifier."""
        qualified = [title for rank, title in meanings if rank == UNQUALIFIED]
        if qualified:
            named = [title for title in qualified if (own := _QUALIFIER.search(title)) and own[1] in context]
            return Argument(named[0], "qualifier") if len(named) == 1 else None
        best = min(rank for rank, _ in meanings)
        titles = {title if rank == TITLE else self._followed(title) for rank, title in meanings if rank == best}
        if len(titles) > 1:
            titles &= {words}
        return Argument(titles.pop(), {TITLE: "title", REDIRECT: "redirect", ALIAS: "alias"}[best]) if titles else None

    def _followed(self, title: str) -> str:
        """The article that a link or a redirect leads to. MediaWiki ignores the case of the first letter."""
        for _ in range(_MOST_REDIRECTS):
            known = self._meanings.get(name_key(title), [])
            meanings = known if isinstance(known, list) else [known]
            if own := [name for rank, name in meanings if rank == TITLE]:
                return next((name for name in own if name[1:] == title[1:]), own[0])
            if not (targets := [name for rank, name in meanings if rank == REDIRECT]):
                break
            title = targets[0]
        return title


def _head_starts(phrase: str, start: int, end: int) -> Iterator[int]:
    """The whole, and then what is left as each modifier is dropped."""
    yield start
    for modifier in _AFTER_MODIFIER.finditer(phrase, max(start, end - _LONGEST_PHRASE), end):
        if _NEGATING.search(phrase, max(start, modifier.end() - 12), modifier.end()):
            return
        yield modifier.end()
