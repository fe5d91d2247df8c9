"""Our wikitext stripper beside mwparserfromhell, on the leads of a dump.

pip install mwparserfromhell
python scripts/benchmark_wikitext.py DUMP.xml.bz2
"""

import re
import sys
import time

import mwparserfromhell
from lxml import etree

from causal_tagger.formats.files import reading
from causal_tagger.formats.wikitext import is_redirect, lead_section, plain_text

FAULTS = {
    "markup left": re.compile(r"\{\{|\}\}|\[\[|\]\]|thumb\||\d+px|'''|<ref"),
    "a parenthesis emptied": re.compile(r"[（(][、，,;:：\s]*[）)]|[、:：]\s*[）)]"),
}

with reading(sys.argv[1]) as source:
    pages = [page for page in etree.parse(source).iterfind("{*}page") if page.findtext("{*}ns") == "0"]
leads = [lead_section(text) for page in pages if not is_redirect(text := page.findtext(".//{*}text", ""))]
for name, strip in {
    "ours": plain_text,
    "mwparserfromhell": lambda lead: mwparserfromhell.parse(lead).strip_code(),
}.items():
    started = time.process_time()
    texts = list(map(strip, leads))
    rate = len(leads) / (time.process_time() - started)
    faults = ", ".join(
        f"{fault} in {sum(bool(pattern.search(text)) for text in texts)}" for fault, pattern in FAULTS.items()
    )
    print(f"{name:17} {len(leads)} leads, {rate:6,.0f} a second; {faults}")
