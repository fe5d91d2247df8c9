"""The lead section of a page's wikitext as clean text.

Most of a lead is an infobox to be thrown away, so one pass over the brackets does far less work than a full parser.
"""

import html
import re
from dataclasses import dataclass, field

from causal_tagger.errors import InputError

MAX_NESTING = 100

_REDIRECT = re.compile(r"\s*[#＃](redirect|転送|リダイレクト)", re.IGNORECASE)
_COMMENT = r"<!--(?s:.*?)(?:-->|\Z)"
_COMMENT_OR_HEADING = re.compile(rf"{_COMMENT}|(\n==[^\n]+==)")
_HIDDEN_TAGS = (
    "ref|references|gallery|imagemap|timeline|table|score|graph|mapframe|templatestyles|syntaxhighlight|includeonly"
)
_HIDDEN = re.compile(rf"{_COMMENT}|<({_HIDDEN_TAGS})\b[^<>]*(?:/>|>(?:[^<]++|<(?!/?\1\b))*+</\1\s*>)", re.IGNORECASE)
_LITERAL = re.compile(r"<(nowiki|math|chem|ce|pre)\b[^<>]*(?<!/)>((?:[^<]++|<(?!/?\1\b))*+)</\1\s*>", re.IGNORECASE)
_MARKUP_AS_ENTITIES = {ord(character): f"&#{ord(character)};" for character in "{}[]|<>'=_*"}
_BRACKETS = re.compile(r"(\{\{|\}\}|\[\[|\]\](?!\](?!\]))|\n[ :]{0,4}\{\||\n ?\|\}(?!\})|\|)")
_CLOSERS = {"{{": "}}", "[[": "]]", "{|": "|}"}

_FILE_OR_CATEGORY = re.compile(r"\s*(file|image|category|ファイル|画像|カテゴリ)\s*:", re.IGNORECASE)
_OTHER_LANGUAGE = re.compile(r"([a-z]{2,3}(-[a-z-]+)?|simple):")
_NAMED_ARGUMENT = re.compile(r"\s*([\w-]+(?: [\w-]+)*)\s*=(.*)", re.DOTALL)
# Templates that show one of their arguments, or all of them. The rest are boxes, notices and citations.
_SHOWS_FIRST = re.compile(
    r"lang-.+|ipa.*|en|de|fr|es|it|nl|pt|ru|la|el|ar|ko|zh|仮リンク|ill2?|illm|日本語版にない記事リンク|ruby|ルビ|.+範囲"
    r"|nowrap|nobr|small|smaller|big|larger|sub|sup|em|strong|b|i|u|math|mvar|abbr|unicode|snamei?|学名"
    r"|jis2004フォント|補助漢字フォント|cp932フォント|拡張漢字|linktext|visible anchor|vanc|val|和暦|簡体字|繁体字"
)
_SHOWS_LAST = {"lang", "langx", "rtl-lang", "transl", "transliteration", "llang", "color", "fontsize", "font color"}
_SHOWS_ALL = {"chem", "chem2", "化学式"}
_SYMBOLS = {"!": "|", "=": "=", "ndash": "–", "mdash": "—", "nbsp": " ", "・": "・"}

_TIDYING = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^:+ *''.*", ""),  # a note on what the page is about
        (r"^[|!].*", ""),  # rows of a table that a template opened
        (r"\[(?:https?:)?//[^\s\[\]]++ *+([^\[\]\n]*+)\]", r"\1"),
        (r"(?i:<br\b[^<>]*>)", " "),
        (r"'{2,}|</?[a-zA-Z][a-zA-Z0-9]*(?:[\s/][^<>]*)?>|__[A-Z目次非表示強制]+__|^[*#:;]+|^-{4,}", ""),
        # What dropped templates leave of a parenthesis.
        (r"(?<=[（(])[ 、，,;；:：]+|(?<![ 、，,;；:：])[ 、，,;；:：]++(?=[）)])", ""),
        (r"（）| \(\)", ""),
    )
]


@dataclass(slots=True)
class _Bracket:
    opener: str
    arguments: list[list[str]] = field(default_factory=lambda: [[]])

    def shown(self) -> str:
        if self.opener == "{|":
            return "\n"
        arguments = ["".join(pieces) for pieces in self.arguments]
        return _template(*arguments) if self.opener == "{{" else _link(*arguments)


def is_redirect(wikitext: str) -> bool:
    return bool(_REDIRECT.match(wikitext))


def lead_section(wikitext: str) -> str:
    wikitext = f"\n{wikitext}"
    return wikitext[: next((match.start() for match in _COMMENT_OR_HEADING.finditer(wikitext) if match[1]), None)]


def plain_text(wikitext: str) -> str:
    text = _LITERAL.sub(lambda match: match[2].translate(_MARKUP_AS_ENTITIES), _HIDDEN.sub("", wikitext))
    text = _without_brackets(f"\n{text}")
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    return "\n".join(filter(None, map(str.strip, html.unescape(text).split("\n"))))


def _without_brackets(text: str) -> str:
    """Replace each template, link and table, innermost first, by what a reader of the page would see."""
    stack = [_Bracket("")]

    def close(shown: str) -> None:
        stack.pop()
        stack[-1].arguments[-1].append(shown)

    for i, piece in enumerate(_BRACKETS.split(text)):
        mark = piece[-2:] if i % 2 else ""
        if mark == "|" and len(stack) > 1:
            stack[-1].arguments.append([])
        elif mark in _CLOSERS:
            stack.append(_Bracket(mark))
            if len(stack) > MAX_NESTING:
                raise InputError(f"wikitext is nested over the limit of {MAX_NESTING} levels")
        elif mark and any(_CLOSERS.get(bracket.opener) == mark for bracket in stack):
            while _CLOSERS[stack[-1].opener] != mark:
                close("".join(stack[-1].arguments[-1]))
            close(stack[-1].shown())
        elif mark in ("", "|"):
            stack[-1].arguments[-1].append(piece)
    while len(stack) > 1:  # never closed: the prose that follows is in the last argument
        close("".join(stack[-1].arguments[-1]))
    return "".join(stack[0].arguments[0])


def _link(target: str, *label: str) -> str:
    if _FILE_OR_CATEGORY.match(target) or (not label and _OTHER_LANGUAGE.match(target)):
        return ""
    return "|".join(label) or target.strip().removeprefix(":")


def _template(name: str, *arguments: str) -> str:
    name = name.strip().lower().replace("_", " ")
    if name.startswith("formatnum:"):
        return name.partition(":")[2]
    is_reading = name.startswith("読み仮名")
    if not (is_reading or name == "convert" or name in _SHOWS_LAST | _SHOWS_ALL or _SHOWS_FIRST.fullmatch(name)):
        return _SYMBOLS.get(name, "")
    matches = [_NAMED_ARGUMENT.fullmatch(argument) for argument in arguments]
    named = {match[1]: match[2].strip() for match in matches if match}
    words = [argument.strip() for argument, match in zip(arguments, matches, strict=True) if not match]
    words += [named[key] for key in sorted(named) if key.isdigit()]
    if not words:
        return ""
    if is_reading:
        return f"{words[0]}（{'、'.join(filter(None, words[1:]))}）"
    if name == "convert":
        return " ".join(words[:2])
    if name in _SHOWS_ALL:
        return "".join(words)
    return words[-1] if name in _SHOWS_LAST else named.get("label") or words[0]
