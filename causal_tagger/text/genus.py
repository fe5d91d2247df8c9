"""What kind of thing an article is about. 病気 or 法律 decides the direction of a relation."""

from causal_tagger.text.cleaning import normalise
from causal_tagger.text.titles import bare_title
from causal_tagger.text.tokens import NOUNS, TITLE, Tokens, parse

_EMPTY_NOUNS = {
    TITLE,
    "一種",
    "一つ",
    "ひとつ",
    "総称",
    "通称",
    "俗称",
    "名称",
    "呼称",
    "種",
    "つ",
    "一",
    "1",
    "用語",
    "言葉",
}


def title_head(title: str) -> str:
    """The title's last word: 法 in 大気汚染防止法."""
    words, _ = parse(normalise(bare_title(title)[-20:]).text)
    return words[-1].strip().lower() if words else ""


def genus(tokens: Tokens) -> str:
    """The last full noun of the first sentence: 感染症 in Xは感染症の一種である."""
    end = tokens.sentence_starts[1] if len(tokens.sentence_starts) > 1 else len(tokens.words)
    nouns = (tokens.words[i] for i in reversed(range(end)) if tokens.pos[i] in NOUNS)
    return next((noun for noun in nouns if noun not in _EMPTY_NOUNS), "")
