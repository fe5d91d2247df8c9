"""The subject of a text: its title or, for want of one, the term that it opens by defining."""

import re

from causal_tagger.records import Article

_OPENING = 400
_TERM = r"[^\n。、，,（(「」『』]{1,40}?"
_HEADWORD = re.compile(rf"\s*[「『]?({_TERM})[」』]?\s*(?:[（(]|と?は[、，,\s]|とは)")
_TOPIC = re.compile(r"\s*([^\n。、，,（(ぁ-ん]{1,40}?)は")

_PARENTHESIS = r"[（(](?:[^（()）]|[（(][^（()）]*[)）])*[)）]"
_CITATIONS = r"(?:\[\d+\])*"
_DEFINED = re.compile(
    rf"[「『]?(?P<term>{_TERM})[」』]? ?{_CITATIONS}(?P<gloss>{_PARENTHESIS})?{_CITATIONS} ?"
    rf"(?:、?(?:または|あるいは|もしくは){_TERM} ?(?:{_PARENTHESIS})? ?)?"
    r"(?P<particle>とは|(?<!また)(?<!るい)(?<!しく)は(?![ぁ-ん])|(?<![ぁ-ん])は)(?P<rest>[^。．]*)"
)
_WITH_READING = re.compile(rf"[「『]?({_TERM})[」』]? ?[（(][ぁ-ゖー ・]{{2,}}[、,)）]")
# A clause or an adverbial, which no term is: 本研究で, 雨が降ると, 日本において
_NOT_A_TERM = re.compile(
    r"[^ぁ-ん](?:で|に|と|へ|から|まで|より|として|にお[いけ]て|によって|について|[るた]の)$|[^ぁ-ん][をは]"
    r"|(?:する|した|れる|れた)[^ぁ-ん]"
    r"|^(?:[こそあど](?:れら?|の.*|こ|ちら)|[本当同](?:研究|稿|論文|書|章|節|項|記事|報告|調査|剤|品|製品|社|法|症|疾患|発明|薬|院|校|市)"
    r"|私|私たち|我々|われわれ|僕|彼|彼女|彼ら|筆者ら?|著者ら?|今[回日年後]|[昨明]日|昨年|近年|最近|現在|当時|以前|以下|従来|通常|多く|実|まず|かつて)$"
)
# An aspect of some subject that the text does not name: 主な原因は…
_AN_ASPECT = re.compile(
    r"(?:主な|主要な|主たる|最大の|初期の?)?"
    r"(?:原因|要因|病因|誘因|理由|目的|結果|影響|被害|効果|効能|副作用|合併症|症状|特徴|利点|欠点|経過|予後|診断|対策"
    r"|(?:治療|予防)法?|[初前中後末]期|当初|最初|一部|大半)"
)
_NARRATED = re.compile(r"(?<!であっ)(?<!だっ)(?:た|[んい]だ|ください)$")
_KANA = re.compile("[ぁ-ヿｦ-ﾟ]")
_KANJI = re.compile("[㐀-鿿]+")
_LETTER = re.compile(r"[^\W\d_]")
# A Japanese term or list may lack kana, but a longer run of kanji is Chinese.
_LONGEST_TERM = 12


def subject_of(article: Article) -> str:
    """The subject that tagging used, or would use. It is "" where there is none."""
    return article.title.strip() or defined_term(article.text)


def defined_term(text: str) -> str:
    """The term that the text opens by defining or by saying something general of; "" where it reports an event."""
    opening = " ".join(text.lstrip()[:_OPENING].split())
    if (read := _WITH_READING.match(opening)) and not re.search("[^ぁ-ん]は", read[1]):
        return read[1].strip()
    match = _DEFINED.match(opening)
    if not match or _NOT_A_TERM.search(term := match["term"].strip()):
        return ""
    if match["gloss"] or match["particle"] == "とは":
        return term
    return "" if _AN_ASPECT.fullmatch(term) or _NARRATED.search(match["rest"].rstrip()) else term


def opening_topic(text: str) -> str:
    """The looser guess that checkpoints of format 1 were trained with."""
    opening = text.lstrip()[:_OPENING]
    match = _TOPIC.match(opening) or _HEADWORD.match(opening)
    return match[1].strip() if match else ""


def is_japanese(text: str) -> bool:
    """Text with no letters at all passes."""
    if _KANA.search(text):
        return True
    if not (terms := _KANJI.findall(text)):
        return not _LETTER.search(text)
    kanji = "".join(terms)
    is_common = len(kanji.encode("cp932", "ignore")) >= 1.8 * len(kanji)
    return is_common and max(map(len, terms)) <= _LONGEST_TERM and 5 * len(kanji) > len(_LETTER.findall(text))
