"""The lead of an article in Wikipedia's ready-made texts: CirrusSearch, WikiExtractor and Hugging Face's."""

import html
import re
from collections.abc import Iterator
from functools import partial

from causal_tagger.errors import InputError, log
from causal_tagger.formats.entries import Entry, failure
from causal_tagger.formats.files import Source, bounded_lines, check_decoded
from causal_tagger.formats.options import ReadOptions
from causal_tagger.records import MAX_CHARACTERS, Article, Record

_EXTRACT_KEYS = {"id", "revid", "url", "title", "text"}
_WIKIPEDIA_URL = re.compile(
    r"(?:https?://[\w.-]+\.wikipedia\.org/wiki)?(\?curid=)|https?://[\w.-]+\.wikipedia\.org/wiki/"
)
_DOC = re.compile(r'<doc id="([^"]*)"(?: revid="[^"]*")? url="([^"]*)" title="(.*?)"(?: [\w-]+="[^"]*")*>\s*')
_LINK = re.compile(r'<a href="[^"<>]*">|</a>')
_EXTRACTOR_BODY = re.compile(r'(?s)<doc id=[^\n]*\n(.+?)(?:</doc>|\Z)|\?curid=[^{}]{0,300}?"text": ?"(.+?)(?:"[,}]|\Z)')
_AFTER_TITLE = re.compile(r"\A[^\n。]*\n\n")
# A heading gains a full stop. Versions that drop the headings leave a blank line.
_EXTRACTOR_SECTION = re.compile(r"\n(?:[^\n。]{1,60}\.|Section::::.*|)[ \t]*(?:\n|$)")
# A heading is a short line, with no full stop, after a blank one.
_STRIPPED_SECTION = re.compile(r"\n\n[^\n。]{1,40}(?<![.．、：:])(?:\n|$)")


def lacks_headings(source: Source, options: ReadOptions) -> bool:
    """Whether this is the output of a WikiExtractor that marks no sections, so that a lead's end cannot be told."""
    head = source.opening.replace("\\n", "\n").replace("\r\n", "\n")
    bodies = [match[1] or match[2] for match in _EXTRACTOR_BODY.finditer(head)]
    bodies = [_AFTER_TITLE.sub("", body, count=1).strip() for body in bodies]
    if options.text_column or any(map(_EXTRACTOR_SECTION.search, bodies)) or not any("\n" in body for body in bodies):
        return False
    log.warning(
        "%s marks no sections, so only each first paragraph is read; --text-column text reads all", source.place
    )
    return True


def lead_record(record: Record, *, first_paragraph: bool = False) -> Record | None:
    """A whole Wikipedia page cut to its lead, None for one that is no article, and any other record unchanged."""
    text, url = record.get("text"), record.get("url")
    if "namespace" in record and ("page_id" in record or "opening_text" in record) and "spans" not in record:
        lead = {"id": record.get("page_id"), "title": record.get("title"), "text": record.get("opening_text") or text}
        return lead if record["namespace"] == 0 else None
    if {"name", "identifier", "abstract"} <= record.keys() and "text" not in record:  # Wikimedia Enterprise
        return {"text" if key == "abstract" else key: value for key, value in record.items()}
    link = _WIKIPEDIA_URL.match(url) if isinstance(url, str) and record.keys() <= _EXTRACT_KEYS else None
    if not link or not isinstance(text, str):
        return record
    if not link[1]:
        return record | {"text": _STRIPPED_SECTION.split(text.strip(), maxsplit=1)[0].strip()}
    title = html.unescape(str(record.get("title") or ""))
    body = _LINK.sub("", html.unescape(text)).strip()
    first_line, _, rest = body.partition("\n")
    body = rest.strip() if first_line.strip() == title else body
    lead_text = (body.partition("\n") if first_paragraph else _EXTRACTOR_SECTION.split(body, maxsplit=1))[0].strip()
    return record | {"title": title, "text": lead_text} if lead_text else None  # a redirect leaves an empty body


def doc_entries(source: Source, options: ReadOptions) -> Iterator[Entry]:
    """WikiExtractor's <doc> blocks."""
    name, text = source.place, source.text()
    cut = None if options.text_column else lacks_headings(source, options)
    opening, place, size = None, name, 0
    body: list[str] = []
    for number, line in enumerate(bounded_lines(text), 1):
        if match := _DOC.fullmatch(line):
            if opening:
                yield _unclosed(place)
            opening, place, body, size = match, f"{name}, line {number}", [], 0
        elif not opening:
            if line.strip():
                yield failure(InputError(f'{name}, line {number}: text outside <doc id="" url="" title="">; remove it'))
        elif line.strip() == "</doc>":
            yield Entry(place, partial(_doc_article, opening[1], opening[2], opening[3], "\n".join(body), cut), size)
            opening = None
        elif size <= MAX_CHARACTERS:
            body.append(line.rstrip())
            size += len(line)
    if opening:
        yield _unclosed(place)


def _unclosed(place: str) -> Entry:
    return failure(InputError(f"{place}: this <doc> is never closed, so the file was cut short; extract it again"))


def _doc_article(page_id: str, url: str, title: str, body: str, first_paragraph: bool | None) -> Article | None:
    """With `first_paragraph` None, the page is not cut at all."""
    check_decoded(page_id + url + title + body)
    if first_paragraph is None:
        whole = _LINK.sub("", html.unescape(_AFTER_TITLE.sub("", body, count=1))).strip()
        return Article(page_id, html.unescape(title), whole, extra={"url": url})
    record = lead_record(
        {"id": page_id, "url": "?curid=", "title": title, "text": body}, first_paragraph=first_paragraph
    )
    return Article.from_record(record | {"url": url}) if record else None
