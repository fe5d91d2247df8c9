"""Other names of a title, as normalised text introduces them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from causal_tagger.text.titles import title_key

# Aliases are introduced at the start. Further on, とも呼ばれる is about something else.
_OPENING = 400
_LONGEST_NAME = 40
_TO_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_TO_HIRAGANA = {katakana: hiragana for hiragana, katakana in _TO_KATAKANA.items()}

_GLOSSED = re.compile(r"[「『]?([^(。、「『]{1,60}?)[」』]? ?\(((?:[^()]|\([^()]*\))*)\)")
_ABBREVIATION = re.compile(
    r" ?\((?:[^()]*[:;、,] ?)?(?:([A-Z][A-Za-z0-9-]*[A-Z0-9])"
    r"|(?:以下|略称|通称|別名)[、:は ]?「?([^()」、]+?)」?(?:という。?)?)\)"
)
_OR = re.compile("または|あるいは|もしくは")
_EITHER = re.compile(r"([^。、]{1,40}?)、?(?:または|あるいは|もしくは)([^。、]{2,40}?)と?は、")
_SEPARATOR = re.compile(r"[、,;/()]|または|あるいは|もしくは")
_AND = re.compile("や(?<=[^ぁ-ん]や)(?=[^ぁ-ん])|」「")
_LEAD_IN = re.compile(
    r"^(?:.*:)?(?:[^は]{1,12}[でにく]は)?"
    r"(?:(?:以下|別名|別称|略称|通称|旧称|俗称)は?|略して|単に|俗に|一般的?に|また)* ?[「『]?"
    r"|[」』]?(?:(?<=[^ぁ-ん])とも.*|など)?$"
)
_NOT_A_NAME = re.compile(
    r"\d(?:年|月|世紀|歳|%)|^[\d\W]+$|[^ぁ-ん][をがにでは](?![ぁ-ん])|(?:する|した|れる|れた|ある|参照)|。"
)
_ALSO_CALLED = re.compile(r"とも(?:呼[ばぶび]|[い言][うい]|称|表記|書[くかき])|と略[すさ称記]")
_ENDS_CLAUSE = re.compile(r"[ぁ-ん]*(?:[。、\n]|$)")
_NAMED = re.compile(r"[。、]\s*(?:別名|別称|略称|通称|旧称|俗称)[は:、 ]*([^。]{2,60}?)(?:である|で、|。)")
_TOPIC_MARK = re.compile("[」』]? ?と?は、?")
_OTHER_TOPIC = re.compile(r"[^でにくたいし]は")
_INNER_PARENTHESIS = re.compile(r"\([^()]*\)")


def name_keys(title: str, given: Sequence[str], text: str) -> list[str]:
    """The keys of the title's aliases, given or introduced in `text`, each in both kana scripts."""
    key = title_key(title)
    keys = {key, *map(title_key, given), *map(title_key, _introduced(key, text[:_OPENING].lstrip()))}
    spelt = {name.translate(table) for name in keys if len(name) > 1 for table in (_TO_KATAKANA, _TO_HIRAGANA)}
    return sorted((keys | spelt) - {key, ""})


def introduced_aliases(title: str, text: str) -> list[str]:
    """From text as it was given."""
    return list(_introduced(title_key(title), unicodedata.normalize("NFKC", text[:_OPENING]).lstrip()))


def _introduced(key: str, text: str) -> Iterator[str]:
    opens_with_title = title_key(text[: 2 * len(key) + 2].lstrip("「『")).startswith(key)
    if glossed := _GLOSSED.match(text):
        names = [glossed[1], *_names(glossed[2])]
        if key in map(title_key, names):
            opens_with_title = True
            yield from names
    if _OR.search(text, 0, 200) and (either := _EITHER.match(_INNER_PARENTHESIS.sub("", text[:200]))):
        names = [name.strip() for name in either.groups()]
        if key in map(title_key, names):
            opens_with_title = True
            yield from names
    if (at := text.lower().find(key)) >= 0 and (short := _ABBREVIATION.match(text, at + len(key))):
        yield short[1] or short[2]
    if _ALSO_CALLED.search(text) or (opens_with_title and _NAMED.search(text)):
        plain = _INNER_PARENTHESIS.sub("", text)
        yield from _also_called(key, plain, opens_with_title)
        if opens_with_title and (named := _NAMED.search(plain)) and plain.count("。", 0, named.start()) < 2:
            yield from _names(named[1])


def _also_called(key: str, text: str, opens_with_title: bool) -> Iterator[str]:
    for sentence in map(str.strip, text.split("。")):
        at = sentence.lower().find(key, 0, len(key) + 1)
        own = _TOPIC_MARK.match(sentence, at + len(key)) if at >= 0 and sentence[:at] in ("", "「", "『") else None
        rest = sentence[own.end() :] if own else sentence
        cue = _ALSO_CALLED.search(rest)
        if _OTHER_TOPIC.search(rest, 0, cue.start() if cue else len(rest)) and not own:
            opens_with_title = False  # the text has turned to something else
        if not cue or _OTHER_TOPIC.search(rest, 0, cue.start()):
            continue
        *clauses, last = rest[: cue.start()].split("、")
        names = _names(last)
        while names and clauses and not "ぁ" <= clauses[-1][-1:] <= "ん" and (more := _names(clauses.pop())):
            names += more
        # Before a noun, the names are that noun's, unless it defines the title.
        is_predicate = _ENDS_CLAUSE.match(rest, cue.end())
        if (own and (is_predicate or not clauses)) or (opens_with_title and is_predicate):
            yield from names


def _names(listing: str) -> list[str]:
    parts = (part for item in _SEPARATOR.split(listing) for part in _AND.split(item))
    names = (_LEAD_IN.sub("", part.strip()) for part in parts if len(part) <= 2 * _LONGEST_NAME)
    return [name for name in names if 1 < len(name) <= _LONGEST_NAME and not _NOT_A_NAME.search(name)]
