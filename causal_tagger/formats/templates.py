"""What a reader of a page would see of an inline template. An unknown one keeps its words; known noise goes."""

import re
from collections.abc import Callable

# Around the words of an unknown template. Whether it stands in a sentence is known only once its line is.
OPEN, CLOSE = "\x01", "\x02"
# Where something was dropped, so that the digits on either side do not become one number.
GAP = "\x03"
SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

_NAMED_ARGUMENT = re.compile(r"\s*([\w-]+(?: [\w-]+)*)\s*=(.*)", re.DOTALL)
_JAPANESE = re.compile("[ぁ-ヿ㐀-鿿]")
_NUMERIC = re.compile(r"[\d.,+\-−]+")
_CODE = re.compile(r"[a-z]{2,3}(-\w+)?|#\w+|[\d.]+(px|em|%)|")
_NOISE = re.compile(
    r"(sfn|harv|efn|ref|cit[ae]|r$|rp$|note|#|infobox|coord|ウィキ座標|audio|listen|flagicon|anchors?$"
    r"|default ?sort|デフォルトソート|displaytitle|otheruses|other ?people|redirect|see|main|for$|hatnote|pathnav"
    r"|portal|wik[it]|commons|isbn|issn|doi|pmid|legend|clear|-$|en icon|基礎情報|要(?!.*範囲)|出典(?!範囲)|脚注"
    r"|注釈?$|混同|複数の問題|独自研究$|未検証|リンク切れ|いつ$|誰2?$|どこ$|疑問点$|信頼性要検証$|簡易区別"
    r"|記事名の制約|特殊文字|読み疑問点|和暦換算|fact|cn$|when|who$|.*(?:stub|スタブ))"
)
_SHOWS_FIRST = re.compile(
    r"lang-.+|ipa.*|en|de|fr|es|it|nl|pt|ru|la|el|ar|ko|zh|仮リンク|ill2?|illm|日本語版にない記事リンク|ruby|ルビ|.+範囲"
    r"|nowrap|nobr|small|smaller|big|larger|em|strong|b|i|u|math|mvar|abbr|unicode|snamei?|学名"
    r"|jis2004フォント|補助漢字フォント|cp932フォント|拡張漢字|visible anchor|vanc|簡体字|繁体字"
)
_SHOWS_LAST = {"lang", "langx", "rtl-lang", "transl", "transliteration", "llang", "color", "fontsize", "font color"}
_SHOWS_ALL = {"chem", "chem2", "化学式", "linktext"}
_DATE = re.compile(r"[生没]年月日.*|死亡年月日.*|(birth|death|start|end) date.*|年月日|dts")
_SYMBOLS = {"!": "|", "=": "=", "ndash": "–", "mdash": "—", "nbsp": " ", "・": "・", "pi": "π", "snd": " – "}
_RANGES = {"-": "–", "–": "–", "to": "–", "to(-)": "–", "and": "と", "or": "または", "x": "×", "by": "×", "+/-": "±"}
_UNITS = {"C": "°C", "F": "°F", "km2": "km²", "m2": "m²", "m3": "m³"}

Named = dict[str, str]


def shown(name: str, *arguments: str) -> str:
    written, name = name.strip(), name.strip().lower().replace("_", " ")
    if name.startswith("formatnum:"):
        return name.partition(":")[2]
    if name in _SYMBOLS or _NOISE.match(name):
        return _SYMBOLS.get(name, GAP)
    matches = [_NAMED_ARGUMENT.fullmatch(argument) for argument in arguments]
    named = {match[1]: match[2].strip() for match in matches if match}
    words = [argument.strip() for argument, match in zip(arguments, matches, strict=True) if not match]
    words += [named[key] for key in sorted(named) if key.isdigit()]
    if texts := [value for key, value in named.items() if re.fullmatch(r"text\d*|本文", key)]:
        return "".join(texts) if _SHOWS_FIRST.fullmatch(name) else f"{OPEN}{''.join(texts)}{CLOSE}"
    if not any(words):
        # Its name is all that there is to show: {{JPN}}.
        return f"{OPEN}{written}{CLOSE}" if not arguments and re.fullmatch("[A-Z]{2,4}", written) else GAP
    if name in _NUMBERS:
        return _NUMBERS[name](words, named)
    if name.startswith(("読み仮名", "nihongo")):
        return _glossed(words)
    if _DATE.fullmatch(name):
        return "".join(f"{word}{unit}" for word, unit in zip(words[-3:], "年月日", strict=False) if word)
    if name in _SHOWS_ALL:
        return "".join(words)
    if name in _SHOWS_LAST or _SHOWS_FIRST.fullmatch(name):
        return words[-1] if name in _SHOWS_LAST else named.get("label") or words[0]
    return GAP if any("\n" in word for word in words) else f"{OPEN}{_unknown(words)}{CLOSE}"


def _glossed(words: list[str]) -> str:
    first, *others = filter(None, words)
    return f"{first}（{'、'.join(others)}）" if others else first


def _unknown(words: list[str]) -> str:
    """Japanese comes first, as the other arguments are mostly languages, colours and targets."""
    words = [word for word in words if word]
    if any(map(_NUMERIC.fullmatch, words)):
        return " ".join(words)
    return _glossed([w for w in words if _JAPANESE.search(w)] or [w for w in words if not _CODE.fullmatch(w)] or words)


def _convert(words: list[str], _: Named) -> str:
    amount, rest = words[0], words[1:]
    while len(rest) > 1 and rest[0] in _RANGES:
        amount, rest = amount + _RANGES[rest[0]] + rest[1], rest[2:]
    further = f" {rest[1]} {rest[2]}" if len(rest) > 2 and _NUMERIC.fullmatch(rest[1]) else ""  # 5 ft 6 in
    return f"{amount} {_UNITS.get(rest[0], rest[0])}{further}" if rest else amount


def _value(words: list[str], named: Named) -> str:
    error = "".join(words[1:]) if len(words) > 2 or words[-1].startswith("(") else "".join(f"±{w}" for w in words[1:])
    power = f"×10{named['e'].translate(SUPERSCRIPTS)}" if named.get("e") else ""
    unit, per = named.get("u") or named.get("ul"), named.get("up") or named.get("upl")
    return f"{words[0]}{error}{power}" + (f" {unit}" if unit else "") + (f"/{per}" if per else "")


def _fraction(words: list[str], _: Named) -> str:
    return GAP + (f"1/{words[0]}" if len(words) == 1 else " ".join([*words[:-2], "/".join(words[-2:])]))


_NUMBERS: dict[str, Callable[[list[str], Named], str]] = {
    **dict.fromkeys(("convert", "cvt"), _convert),
    **dict.fromkeys(("frac", "sfrac", "fraction", "分数"), _fraction),
    "val": _value,
    "e": lambda words, _: f"×10<sup>{words[0]}</sup>",
    "10^": lambda words, _: f"10<sup>{words[0]}</sup>",
    "sup": lambda words, _: f"<sup>{words[0]}</sup>",
    "sub": lambda words, _: f"<sub>{words[0]}</sub>",
    "和暦": lambda words, _: words[0] + "年" * words[0].isdigit(),
}
