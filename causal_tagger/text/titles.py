"""Titles: their bare form, and the headword that stands in for a missing one."""

import re
import unicodedata

_SUFFIX = re.compile(r"(?<=\S)[\s_]{0,3}\([^()]*\)$")
_HEADWORD = re.compile(r"\s*[「『]?([^\n。、，,（(「」『』]{1,40}?)[」』]?\s*(?:[（(]|と?は[、，,\s]|とは)")
_TOPIC = re.compile(r"\s*([^\n。、，,（(ぁ-ん]{1,40}?)は")


def bare_title(title: str) -> str:
    """The normalised title less its disambiguation suffix: 摩擦 (経済学) gives 摩擦."""
    return _SUFFIX.sub("", unicodedata.normalize("NFKC", title).strip())


def title_key(title: str) -> str:
    """Equal for titles that differ only in suffix, width, case or spacing."""
    return "".join(bare_title(title).lower().replace("_", " ").split())


def headword(text: str) -> str:
    """The term that an abstract opens by defining, or "" when it does not open that way."""
    match = _TOPIC.match(text) or _HEADWORD.match(text)
    return match[1].strip() if match else ""
