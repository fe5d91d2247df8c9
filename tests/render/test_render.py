import re

import lxml.html
from hypothesis import given
from hypothesis import strategies as st

from causal_tagger import Annotation, Article, Mark, Span
from causal_tagger.render import html, terminal
from causal_tagger.render.colours import colour
from causal_tagger.render.page import tagged_page
from causal_tagger.render.segments import LANES, segments

TEXT = "血小板の減少を呈する"
NESTED = [Span("SUP", 0, 3, score=0.5), Span("PRO", 0, 6, score=0.75)]
edges = st.lists(st.integers(0, len(TEXT)), min_size=2, max_size=2, unique=True).map(sorted)


@given(st.lists(edges, max_size=LANES))
def test_each_span_covers_exactly_its_own_text(offsets):
    spans = [Span(str(i), start, end) for i, (start, end) in enumerate(offsets)]
    cut = list(segments(TEXT, spans))
    assert "".join(segment.text for segment in cut) == TEXT
    for span in spans:
        assert "".join(s.text for s in cut if span in s.lanes.values()) == TEXT[span.start : span.end]
        assert len({lane for s in cut for lane, drawn in s.lanes.items() if drawn == span}) == 1


def test_a_deep_pile_of_spans_keeps_every_label_and_stays_small():
    page = html.spans_html("あ" * 2000, [Span("PRO", i, 2000 - i) for i in range(1000)])
    assert page.count("ct-label") == 1000
    assert page.count("<mark") <= 2 * 2000 * LANES


def test_terminal_shows_nested_spans():
    assert terminal.article_text(Article("1", "題", TEXT, spans=NESTED), coloured=False).splitlines() == [
        "題",
        "[[血小板]SUP の減少]PRO を呈する",
        "  SUP  0.50  血小板",
        "  PRO  0.75  血小板の減少",
    ]


def test_terminal_obeys_nothing_in_the_text():
    hostile = "\x1b]0;x\x07\x9b2J\r\u202e"
    shown = terminal.article_text(Article("1", hostile, hostile, spans=[Span(hostile, 0, 4)]))
    assert "\x1b[38;5;" in shown
    assert not re.search("[\x1b\x07\x9b\r\u202e]", re.sub("\x1b\\[[0-9;]+m", "", shown))


def test_html_marks_and_labels_nested_spans():
    block = lxml.html.fromstring(str(html.spans_html(TEXT, NESTED)))
    marked = [(mark.get("style"), "".join(mark.xpath(".//text()[parent::mark]"))) for mark in block.iter("mark")]
    assert "".join(text for style, text in marked if colour("PRO") in style) == "血小板の減少"
    assert "".join(text for style, text in marked if colour("SUP") in style) == "血小板"
    assert [label.get("data-label") for label in block.find_class("ct-label")] == ["SUP 0.50", "PRO 0.75"]


def test_markup_stays_text():
    hostile = '"><script>alert(1)</script>'
    spans = [Span(hostile, 1, 5)]
    article = Article("1", hostile, hostile, [Annotation("w", hostile, [Mark(1, 5)])], spans)
    page = b"".join(tagged_page(lambda: [article])).decode() + str(html.votes_html(article))
    for source in (page, html.notebook_html(hostile, hostile, spans)):
        tree = lxml.html.document_fromstring(source)
        assert not any("alert" in script.text for script in tree.xpath("//script"))
        assert tree.find(".//h3").text_content().startswith(hostile)


def test_more_votes_are_darker_and_a_worker_counts_once():
    votes = [
        Annotation("a", "PRO", [Mark(0, 6), Mark(0, 3)]),
        Annotation("b", "PRO", [Mark(0, 3)]),
        Annotation("c", "PRO"),
        Annotation("d", "PRO"),
    ]
    block = lxml.html.fromstring(str(html.votes_html(Article("1", "", TEXT, votes))))
    assert block.text_content() == TEXT
    assert [(mark.text, mark.get("title"), mark.get("style")[-4:]) for mark in block.iter("mark")] == [
        ("血小板", "PRO 2/4: a, b", "0.50"),
        ("の減少", "PRO 1/4: a", "0.25"),
    ]


def test_labels_get_their_own_colours():
    labels = [f"種類{i}" for i in range(200)] + ["PRO"]
    assert len({colour(label, labels) for label in labels}) == len(labels)
    assert colour("SUP", ["SUP"]) == colour("SUP") != colour("PRO")
