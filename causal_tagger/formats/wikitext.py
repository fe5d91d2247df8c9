"""The lead section of a page's wikitext as clean text.

Most of a lead is an infobox to be thrown away, so one pass over the brackets does far less work than a full parser.
"""

import html
import re
from dataclasses import dataclass, field
from typing import Any

from causal_tagger.errors import InputError
from causal_tagger.formats import templates
from causal_tagger.formats.templates import CLOSE, GAP, OPEN, SUBSCRIPTS, SUPERSCRIPTS

MAX_NESTING = 100

_REDIRECT = re.compile(r"\s*[#＃](redirect|転送|リダイレクト)", re.IGNORECASE)
_COMMENT = r"<!--(?s:.*?)(?:-->|\Z)"
_COMMENT_OR_HEADING = re.compile(rf"{_COMMENT}|(\n==[^\n]+==|\n=[^\n]+=[ \t]*(?=\n|\Z))")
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
_NAMED_LINE = re.compile(r"\A\s*[\w -]+=[^\n]*(?=\n)")
_TAGS = (
    "a|abbr|b|bdi|big|blockquote|center|cite|code|dd|del|div|dl|dt|em|font|h[1-6]|hr|i|ins|kbd|li|mark|noinclude|nowiki|ol"
    "|onlyinclude|p|poem|q|r[bpt]|ref|ruby|s|samp|section|small|span|strike|strong|su[bp]|t[dhrt]|table|time|u|ul|var|wbr"
)
_MARKS = re.compile("[\x01-\x05\U000f0000-\U000ffffd]")
# A link's words stand between a private character, which numbers its target, and this one.
_FIRST_TARGET, _LINK_END = 0xF0000, "\x04"
_MOST_LINKS = 60_000

Link = tuple[int, int, str]
"""Its start and end in the text, and its target."""

_TIDYING: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^:+ *''.*", ""),  # a note on what the page is about
        (r"^[|!].*", ""),  # rows of a table that a template opened
        (r"\[(?:https?:)?//[^\s\[\]]++ *+([^\[\]\n]*+)\]", r"\1"),
        (r"(?i:<sup>([\d+\-−]+)</sup>)", lambda match: match[1].translate(SUPERSCRIPTS)),
        (r"(?i:(?<=\d)<sup>([^<>]*)</sup>)", r"^(\1)"),
        (r"(?i:(?<=\d)<sub>(\d+)</sub>)", lambda match: match[1].translate(SUBSCRIPTS)),
        (rf"(?<=\d){GAP}+(?=\d)", " "),
        (GAP, ""),
        (r"(?i:<br\b[^<>]*>)", " "),
        (rf"(?i:</?(?:{_TAGS})(?:\s+[a-z-]+\s*=[^<>]*|\s*/?)>)", ""),
        (r"'{2,}|__[A-Z目次非表示強制]+__|^[*#:;]+|^-{4,}", ""),
        # What dropped templates leave of a parenthesis.
        (r"(?<=[（(])[ 、，,;；:：]+|(?<![ 、，,;；:：])[ 、，,;；:：]++(?=[）)])", ""),
        (r"（）| \(\)", ""),
    )
]


@dataclass(slots=True)
class _Bracket:
    opener: str
    arguments: list[list[str]] = field(default_factory=lambda: [[]])

    def shown(self, targets: list[str] | None) -> str:
        if self.opener == "{|":
            return "\n"
        arguments = ["".join(pieces) for pieces in self.arguments]
        return templates.shown(*arguments) if self.opener == "{{" else _link(targets, *arguments)

    def unclosed(self) -> str:
        """The prose that follows is in the last argument, after whatever that argument's own line holds."""
        last = "".join(self.arguments[-1])
        return _NAMED_LINE.sub("", last) if len(self.arguments) > 1 else last


def is_redirect(wikitext: str) -> bool:
    return bool(_REDIRECT.match(wikitext))


def redirect_target(wikitext: str) -> str | None:
    """None for a redirect to a section, which is about something narrower than its page."""
    match = re.search(r"\[\[([^\[\]|]+)", wikitext[:1000])
    return match[1].strip().replace("_", " ") if match and "#" not in match[1] else None


def lead_section(wikitext: str) -> str:
    wikitext = f"\n{wikitext}"
    return wikitext[: next((match.start() for match in _COMMENT_OR_HEADING.finditer(wikitext) if match[1]), None)]


def plain_text(wikitext: str) -> str:
    return _stripped(wikitext, None)


def linked_text(wikitext: str) -> tuple[str, list[Link]]:
    """The same text, and its wikilinks."""
    targets: list[str] = []
    marked, links, opened = _stripped(wikitext, targets), [], []
    for before, mark in enumerate(_MARKS.finditer(marked)):
        if mark[0] != _LINK_END:
            opened.append((mark.start() - before, ord(mark[0]) - _FIRST_TARGET))
        elif opened:
            start, number = opened.pop()
            links += [(start, mark.start() - before, target) for target in targets[max(number, 0) : number + 1]]
    return _MARKS.sub("", marked), links


def _stripped(wikitext: str, targets: list[str] | None) -> str:
    text = _HIDDEN.sub(lambda match: GAP if match[1] else "", _MARKS.sub("", wikitext))
    text = _LITERAL.sub(lambda match: match[2].translate(_MARKUP_AS_ENTITIES), text)
    text = "\n".join(map(_with_inline_words, _without_brackets(f"\n{text}", targets).split("\n")))
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    try:
        return "\n".join(filter(None, map(str.strip, html.unescape(text).split("\n"))))
    except ValueError:
        raise InputError("a character reference (&#…) has thousands of digits") from None


def _with_inline_words(line: str) -> str:
    """An unknown template keeps its words within a sentence. Alone on a line, or before the headword, it is a box."""
    if OPEN not in line:
        return line.replace(CLOSE, "").lstrip(GAP)
    depth = 0
    pieces = re.split(f"([{OPEN}{CLOSE}])", line)
    parts: list[tuple[bool, str]] = []
    for piece in pieces:
        if piece == OPEN and not depth:
            parts.append((True, ""))
        depth = max(0, depth + (piece == OPEN) - (piece == CLOSE))
        if piece not in (OPEN, CLOSE):
            parts.append((False, piece) if not depth else (True, parts.pop()[1] + piece))
    prose = [i for i, (is_template, text) in enumerate(parts) if not is_template and text.strip(f" {GAP}")]
    if not prose:
        return ""
    first = prose[0] if parts[prose[0]][1].lstrip(f" {GAP}").startswith("'''") else 0
    ends_sentence = parts[prose[-1]][1].rstrip(f" {GAP}").endswith("。")
    kept = (
        text
        for i, (_, text) in enumerate(parts)
        if i >= first and (i <= prose[-1] or not ends_sentence or "。" in text)
    )
    return "".join(kept).lstrip(GAP)


def _without_brackets(text: str, targets: list[str] | None) -> str:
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
                close(stack[-1].unclosed())
            close(stack[-1].shown(targets))
        elif mark in ("", "|"):
            stack[-1].arguments[-1].append(piece)
    while len(stack) > 1:
        close(stack[-1].unclosed())
    return "".join(stack[0].arguments[0])


def _link(targets: list[str] | None, target: str, *label: str) -> str:
    if _FILE_OR_CATEGORY.match(target) or (not label and _OTHER_LANGUAGE.match(target)):
        return ""
    words = "|".join(label) or target.strip().removeprefix(":")
    # A link to a section is about something narrower than its page.
    if targets is None or "#" in target or not words.strip() or len(targets) >= _MOST_LINKS:
        return words
    targets.append(html.unescape(_MARKS.sub("", target)[:300]).strip().replace("_", " "))
    return f"{chr(_FIRST_TARGET + len(targets) - 1)}{words}{_LINK_END}"
