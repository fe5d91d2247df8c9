"""MediaWiki XML dumps. Pages are found here; their wikitext is left for the workers."""

from collections.abc import Iterator
from functools import partial
from urllib.parse import quote

from lxml import etree

from causal_tagger.errors import InputError
from causal_tagger.formats.entries import Entry
from causal_tagger.formats.files import HEAD_BYTES, Source, damaged
from causal_tagger.formats.wikitext import is_redirect, lead_section, linked_text, plain_text, redirect_target
from causal_tagger.records import Article


def dump_entries(source: Source, *, links: bool = False) -> Iterator[Entry]:
    """With `links`, a page has its URL and wikilinks, and a redirect is an empty article that names its target."""
    namespaces, site = set(), None
    for element in _elements(source):
        if etree.QName(element).localname == "base":
            site = (element.text or "").rpartition("/")[0]
            continue
        if etree.QName(element).localname == "namespace":
            namespaces.add(element.text)
            continue
        title, namespace = element.findtext("{*}title", ""), element.findtext("{*}ns")
        # The oldest dumps have neither <ns> nor <redirect>.
        is_article = (
            namespace.strip() == "0" if namespace else ":" not in title or title.split(":")[0] not in namespaces
        )
        if is_article:
            place, revisions = f"{source.place}, line {element.sourceline}", element.findall("{*}revision")
            wikitext = revisions[-1].findtext("{*}text", "") if revisions else ""
            page_id = element.findtext("{*}id", "")
            if element.find("{*}redirect") is None and not is_redirect(wikitext):
                lead = lead_section(wikitext)
                parse = partial(_linked_article, site) if links else _article
                yield Entry(place, partial(parse, page_id, title, lead), len(lead))
            elif links and (target := redirect_target(wikitext)):
                yield Entry(place, Article(page_id, title, "", extra={"redirect": target}))
        element.clear()
        while element.getprevious() is not None:
            del element.getparent()[0]


def _elements(source: Source) -> Iterator[etree._Element]:
    parser = etree.XMLPullParser(tag=("{*}page", "{*}namespace", "{*}base"), resolve_entities=False)
    try:
        while block := source.read1(HEAD_BYTES):
            parser.feed(block)
            yield from (element for _, element in parser.read_events())
        root = parser.close()
    except etree.XMLSyntaxError as error:
        # The parser also ends the page that was cut. A whole one has something after it.
        yield from (element for _, element in parser.read_events() if element.tail or element.getnext() is not None)
        raise damaged(f"{source.place}, line {error.lineno}", error) from None
    if not str(root.tag).endswith("mediawiki"):
        raise InputError(f"{source.place}: this XML is not a MediaWiki dump; give a pages-articles file")


def _article(page_id: str, title: str, lead: str) -> Article:
    return Article(page_id, title, plain_text(lead))


def _linked_article(site: str | None, page_id: str, title: str, lead: str) -> Article:
    text, links = linked_text(lead)
    url = {"url": f"{site}/{quote(title.replace(' ', '_'))}"} if site else {}
    return Article(page_id, title, text, extra={"links": links, **url})
