"""Titles in the form that they are compared in."""

import re
import unicodedata
from functools import lru_cache

_SUFFIX = re.compile(r"(?<=\S)[\s_]{0,3}\([^()]*\)$")


def bare_title(title: str) -> str:
    """The normalised title less its disambiguation suffix: 摩擦 (経済学) gives 摩擦."""
    title = unicodedata.normalize("NFKC", title).strip()
    return _SUFFIX.sub("", title) if title.endswith(")") else title


@lru_cache(maxsize=4096)
def title_key(title: str) -> str:
    """Equal for titles that differ only in suffix, width, case or spacing."""
    return "".join(bare_title(title).lower().replace("_", " ").split())
