"""Text as people paste it: with citation marks, lines wrapped in mid-sentence, headings and bulleted lists."""

import re

from causal_tagger.text.cleaning import CleanText, replace_stretches

_CITATION = re.compile(
    r"\[(?:(?:注釈?|脚注|註|出典|※|\*|note) ?)?\d{1,3}(?:[,\-–] ?\d{1,3})*\]"
    r"|\[(?:要[^\[\]\n]{1,8}|[^\[\]\n]{1,8}\?|編集)\]"
)
_BREAK = re.compile(r"(?<![ \n]) *\n[ \n]*")
_BULLET = re.compile(r"[・•●○◦‣*\-] ?|\(?\d{1,2}[.)](?!\d) ?")
_HEADING = re.compile(r"[【\[<〈《■□◆◇▼▶#※]|[^、。:()]{1,12}:")
_CLOSED = "。.!?"
_PROSE = re.compile("(?<!又)(?<!また)(?<!しく)は|[がを]")
_LEADS_ON = re.compile("(?:[、,(「『]|[^ぁ-ん][のやとにでへも]|[てりし])$")
_FOLLOWS_ON = re.compile(
    "[、。,)」』ーぁぃぅぇぉっゃゅょんァィゥェォッャュョン]|[をがはのにでともや](?![ぁ-ん])|によ|であ|とな|す[るれ]|され|し[たて]"
)
# Lines narrower than this are headings or items, unless they read as part of a sentence.
_NARROWEST_WRAP = 15


def mend(clean: CleanText) -> CleanText:
    if "[" in clean.text:
        clean = replace_stretches(clean, [(*match.span(), "") for match in _CITATION.finditer(clean.text)])
    return replace_stretches(clean, _line_ends(clean.text)) if "\n" in clean.text else clean


def _line_ends(text: str) -> list[tuple[int, int, str]]:
    """What each line break stands for: nothing, a space, 、 between items, : before them, or a full stop."""
    breaks = [match.span() for match in _BREAK.finditer(text) if match.start()]
    starts, ends = [0, *(end for _, end in breaks)], [*(start for start, _ in breaks), len(text)]
    lines = [text[start:end].lstrip() for start, end in zip(starts, ends, strict=True)]
    edits, continued = [], False
    for (start, end), line, following in zip(breaks, lines, lines[1:], strict=False):
        bullet, was_continued, continued = _BULLET.match(following), continued, False
        if line[-1] in _CLOSED or not following:
            continue
        if line[-1] in ":】":
            edits.append((start, end + (bullet.end() if bullet else 0), ""))
        elif bullet:
            edits.append((start, end + bullet.end(), "、" if _BULLET.match(line) else ":"))
        elif text.count("\n", start, end) == 1 and _is_wrapped(line, following, was_continued):
            continued = True
            edits.append((start, end, " " if (line[-1] + following[0]).isascii() else ""))
        else:
            edits.append((start, end, "。"))
    return edits


def _is_wrapped(line: str, following: str, continued: bool) -> bool:
    if line.count("(") > line.count(")") or _FOLLOWS_ON.match(following):
        return True
    if _HEADING.match(following):
        return False
    if _LEADS_ON.search(line) or "。" in line:
        return True
    goes_on = "。" in following or _PROSE.search(following) or abs(len(following) - len(line)) <= 2
    is_prose = continued or len(line) >= _NARROWEST_WRAP or _PROSE.search(line)
    return bool(goes_on and is_prose and line[-1] != ")")
