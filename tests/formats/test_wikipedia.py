import json
from xml.sax.saxutils import escape

import pytest

from causal_tagger import InputError, read_articles, read_corpus
from causal_tagger.formats.wikitext import lead_section, plain_text


def page(number, title, text, more="<ns>0</ns>"):
    revision = f"<revision><id>99</id><text>{escape(text)}</text></revision>"
    return f"<page><title>{title}</title>{more}<id>{number}</id>{revision}</page>\n"


DUMP = (
    '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n'
    '<siteinfo><namespaces><namespace key="0"/><namespace key="1">ノート</namespace></namespaces></siteinfo>\n'
    + page(1, "雪", "'''雪'''は[[事故]]を招く。\n== 歴史 ==\n古い。")
    + page(2, "ゆき", "#転送 [[雪]]", '<ns>0</ns><redirect title="雪"/>')
    + page(3, "ノート:雪", "議論。", "<ns>1</ns>")
    + page(4, "ノート:雨", "議論。", "")
    + page(5, "あめ", "#redirect [[雨]]", "")
    + page(6, "Re:雨", "雨は降る。", "")
    + page(7, "空", "")
    + "</mediawiki>"
)


def brief(articles):
    return [(article.id, article.title, article.text) for article in articles]


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        ("{{Infobox\n|a={{lang|en|x}}\n|b=[[c|d]]\n|}}\n'''雪'''は[[氷|氷晶]]と[[水]]。", "雪は氷晶と水。"),
        ("{{仮リンク|融雪|en|Snowmelt}}と{{仮リンク|甲|en|A|label=乙}}", "融雪と乙"),
        ("雪（{{lang-en-short|snow}}、{{Lang|fr|''neige''}}、{{lang|en|2=a=b}}）", "雪（snow、neige、a=b）"),
        ("{{読み仮名|'''雪'''|ゆき|{{lang-en|snow}}}}は{{要出典範囲|date=2020|白い}}", "雪（ゆき、snow）は白い"),
        ("[[ファイル:a.jpg|thumb|[[雪]]の[[原]]]]雪[[Category:気象]][[en:Snow]][[:en:Ice|氷]]", "雪氷"),
        ('雪<ref name="a/b" />は<ref>{{Cite|<b>x</b>}}</ref>白い{{Sfn|a|2000}}。', "雪は白い。"),
        ("<!--\n== 見出しではない ==\n-->雪。\n\n氷。\n==歴史== <!-- x -->\n古い。", "雪。\n氷。"),
        ("{|\n|a||{{x|y}}\n|}\n__NOTOC__\n* 雪（{{audio|a.ogg}}）&amp;[https://example.org 氷]", "雪&氷"),
        ("<nowiki>[[雪]]</nowiki>は1 < 2、H<sub>2</sub>O", "[[雪]]は1 < 2、H2O"),
        ("{{閉じない|a=[[雪は白い。", "a=雪は白い。"),
    ],
)
def test_leads_become_clean_text(wikitext, text):
    assert plain_text(lead_section(wikitext)) == text


def test_deep_nesting_is_refused():
    with pytest.raises(InputError, match="nested over the limit"):
        plain_text("{{a|" * 1000)


def test_dump_keeps_only_articles(tmp_path):
    (tmp_path / "dump").write_text(DUMP, encoding="utf-8")
    expected = [("1", "雪", "雪は事故を招く。"), ("6", "Re:雨", "雨は降る。"), ("7", "空", "")]
    assert brief(read_corpus(tmp_path / "dump")) == expected


def test_a_cut_dump_gives_its_whole_pages_and_then_fails(tmp_path):
    (tmp_path / "dump").write_text(DUMP[: DUMP.index("雨は降る")], encoding="utf-8")
    articles = read_articles(tmp_path / "dump")
    assert next(articles).title == "雪"
    with pytest.raises(InputError, match="line 10: the file is cut short"):
        next(articles)


def test_cirrus_extractor_and_hugging_face_records(tmp_path):
    site = "https://ja.wikipedia.org/wiki"
    records = [
        {"index": {"_type": "_doc", "_id": "1"}},
        {"namespace": 0, "title": "雪", "opening_text": "冒頭。", "text": "冒頭。 続き。", "category": ["気象"]},
        {"index": {"_id": 2}},
        {"namespace": 0, "title": "雨", "opening_text": None, "text": "全文。"},
        {"index": {"_id": "3"}},
        {"namespace": 14, "title": "気象", "text": "分類。"},
        {
            "id": "4",
            "revid": "9",
            "url": f"{site}?curid=4",
            "title": "A&amp;B",
            "text": "一&lt;二。\n三。\n概要.\n四。",
        },
        {"id": "5", "revid": "9", "url": f"{site}?curid=5", "title": "転送", "text": ""},
        {"id": "6", "url": f"{site}/x", "title": "霧", "text": "一。\n\n二。\n\n概要 \n三。"},
        {"id": "7", "url": f"{site}/x", "title": "霜", "text": "一。\n\n概要\n二。", "spans": []},
    ]
    (tmp_path / "a.json").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    assert brief(read_corpus(tmp_path / "a.json")) == [
        ("1", "雪", "冒頭。"),
        ("2", "雨", "全文。"),
        ("4", "A&B", "一<二。\n三。"),
        ("6", "霧", "一。\n\n二。"),
        ("7", "霜", "一。\n\n概要\n二。"),
    ]


def test_extractor_doc_blocks(tmp_path):
    block = '<doc id="1" url="u" title="雪">\n雪\n\n雪は<a href="x">白い</a>。\n歴史.\n古い。\n</doc>\n'
    (tmp_path / "wiki_00").write_text(block + block[:-7], encoding="utf-8")
    articles = read_articles(tmp_path)
    assert brief([next(articles)]) == [("1", "雪", "雪は白い。")]
    with pytest.raises(InputError, match="line 8: this <doc> is never closed"):
        next(articles)


def test_real_samples(shared):
    samples = shared / "data" / "wikipedia" / "samples"
    articles = read_corpus(samples / "jawiki-pages-articles.xml.bz2")
    assert len(articles) == 204
    assert not [a.title for a in articles if any(mark in a.text for mark in ("{{", "[[", "<ref", "'''", "colspan"))]
    assert not any("<a " in article.text for article in read_corpus(samples / "wikiextractor-json"))
    with pytest.raises(InputError, match="cut short"):
        read_corpus(samples / "jawiki-cut-short.xml.bz2")
