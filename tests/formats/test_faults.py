"""Ordinary inputs that were once misread in silence. tests/inputs/faults holds most of them."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
import tarfile

import pytest

from causal_tagger import Article, InputError, Span, aggregate, analyze, read_articles, read_corpus, write_articles
from causal_tagger.corpus.gold import with_gold
from causal_tagger.formats.inputs import scan
from causal_tagger.formats.options import ReadOptions
from causal_tagger.formats.wikitext import linked_text, plain_text
from causal_tagger.vectors.files import load_vectors

SALT = "塩害は作物の枯死を招く。"


@pytest.fixture
def faults(inputs):
    return inputs / "faults"


def gold(path, **options):
    return [span.text for article in read_corpus(path, **options) for span in with_gold(article).spans]


def outcomes(path, **options):
    """Each entry's text, or its error."""
    found = []
    for entry in scan([path], ReadOptions(**options)):
        try:
            found.append(entry.read().text)
        except InputError as error:
            found.append(error)
    return found


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("doccano-corrected.jsonl", {}),
        ("doccano-graphemes.jsonl", {"doccano_graphemes": True}),
        ("doccano-idle-member", {}),
        ("studio-two-versions.json", {}),
        ("studio-own-key.json", {}),
        ("studio-own-key.json", {"text_column": "sentence"}),
    ],
)
def test_a_persons_labels_are_the_gold(faults, name, options):
    assert gold(faults / name, **options) == ["作物の枯死"]


def test_label_studio_hands_back_the_models_spans_under_data(faults, tmp_path):
    (task,) = json.loads((faults / "studio-two-versions.json").read_bytes())
    task["data"]["spans"] = [{"label": "SUP", "start": 0, "end": 2, "score": 0.5}]
    (tmp_path / "a.json").write_text(json.dumps([task]))
    assert gold(tmp_path / "a.json") == ["作物の枯死"]


def test_an_idle_member_is_named(faults, caplog):
    assert [len(article.spans) for article in aggregate(faults / "doccano-idle-member")] == [1]
    assert "marked nothing in any text: admin" in caplog.text


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("doccano-stale-entities.jsonl", '"entities" and "label"'),
        ("doccano-graphemes.jsonl", "--doccano-offsets"),
        ("studio-url.json", "path of an upload"),
        ("studio-hypertext.json", "hypertextlabels"),
        ("formula.xlsx", "row 2.*formula with no saved value"),
        ("open-quote.tsv", "line 2.*--quoting none"),
        ("cut-utf8.txt", "line 1.*--encoding"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(faults, name, message):
    with pytest.raises(InputError, match=message):
        read_corpus(faults / name)


@pytest.mark.parametrize(
    ("name", "options", "titles", "message"),
    [
        ("legend.xlsx", {"title_column": "疾患名"}, ["脚気", "黄砂"], "【凡例】"),
        ("prose.txt", {}, ["", "", ""], ""),
        ("unknown-title.csv", {}, ["", ""], "病名 is, name it with --title-column"),
        ("unknown-title.csv", {"title_column": "病名"}, ["脚気", "黄砂"], ""),
        ("merged.xlsx", {}, ["黄砂", "黄砂"], ""),
        ("open-quote.tsv", {"quoting": "none"}, ["黄砂", "脚気", "凍傷"], ""),
    ],
)
def test_every_row_is_read(faults, caplog, name, options, titles, message):
    articles = read_corpus(faults / name, **options)
    assert [article.title for article in articles][: len(titles)] == titles
    assert message in caplog.text


def test_a_legend_under_the_data_is_reported_and_left_out(faults, caplog):
    assert [article.extra["疾患名"] for article in read_corpus(faults / "legend.xlsx")] == ["脚気", "黄砂"]
    assert "row 6: another table begins" in caplog.text


@pytest.mark.parametrize("name", ["extractor-no-headings.txt", "cirrus-extract.txt", "enterprise.ndjson"])
def test_wikipedia_extracts(faults, caplog, name):
    assert [(article.title, article.text) for article in read_corpus(faults / name)] == [("塩害", SALT)]
    assert ("first paragraph" in caplog.text) == name.startswith("extractor")


def test_every_key_column_and_digit_passes_through(faults, tmp_path):
    assert [article.id for article in read_corpus(faults / "id-keys.jsonl")] == ["A7", "A8", "A9"]
    assert read_corpus(faults / "repeated-column.csv")[0].extra == {"備考": "A", "備考_4": "B", "column_5": "C"}
    articles = read_corpus(faults / "long-number.jsonl")
    assert [(article.id, article.title) for article in articles] == [("1", "黄砂"), ("1", ""), ("3", "")]
    articles[0].spans = [Span("PRO", 3, 5)]
    for name in ("a.jsonl", "a.csv"):
        write_articles(articles, tmp_path / name)
        assert "123456789012345678901234" in (tmp_path / name).read_text(encoding="utf-8")
    (tmp_path / "twice.jsonl").write_text('{"text": "a", "text": "b"}')
    with pytest.raises(InputError, match="'text' is given twice"):
        read_corpus(tmp_path / "twice.jsonl")


def test_templates_keep_their_words_and_numbers_their_value(faults):
    assert [article.text for article in read_articles(faults / "templates.xml", faults / "broken-markup.xml")] == [
        "塩害は塩分による害である。" + SALT,
        "酸性雨は雨の一種である。酸性雨は森林の衰退を招く。",
        "霜害（そうがい）は新芽の枯死を招く。",
        "干害は凶作を招く。",
        "冷害は10–15 °Cの低温で起こり、収量を1/2に減らす。",
        "赤潮は10⁶個、2×10³ mgの藻類によって起こる。",
        "風害は20 m/sの風によって起こる。",
        "腐食は、a<b の場合に漏水を招き、c>d の場合に止まる。",
        "雪害は停電を招く。",
        "雹害は落果を招く。",
    ]


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        ("{{未知の箱|雪}}\n{{別の箱|雨}}'''雪'''は{{Sfn|著者|2001}}{{未知|白い}}。{{未知|著者}}", "雪は白い。"),
        (
            "1{{frac|1|2}}倍、3<ref>注</ref>4、3{{e|-2}}、2<sup>n</sup>、CO<sub>2</sub>",
            "1 1/2倍、3 4、3×10⁻²、2^(n)、CO2",
        ),
    ],
)
def test_noise_goes(wikitext, text):
    assert plain_text(wikitext) == text


def test_wikilinks_keep_their_places():
    text, links = linked_text("'''雪'''は[[電力#停止|停電]]や[[交通事故|事故]]、[[雪崩]]を招く。")
    assert [(text[start:end], target) for start, end, target in links] == [("事故", "交通事故"), ("雪崩", "雪崩")]


def test_a_page_with_a_monstrous_entity_is_skipped(tmp_path):
    pages = (
        f"<page><title>雪</title><ns>0</ns><revision><text>{text}</text></revision></page>"
        for text in ("&amp;#" + "9" * 4400, "雪。")
    )
    (tmp_path / "a.xml").write_text(f"<mediawiki>{''.join(pages)}</mediawiki>", encoding="utf-8")
    error, text = outcomes(tmp_path / "a.xml")
    assert "thousands of digits" in str(error) and text == "雪。"


def test_encodings(faults, tmp_path):
    *good, bad = outcomes(faults / "bad-byte-sjis.csv")
    assert len(good) == 2 and "line 4" in str(bad)
    rows = ["題名,本文", *(f"塩害{n},{SALT}" for n in range(3000))]
    for content in (
        "\r".join(rows).encode("cp932"),
        "\ufeff".encode("utf-16-be") + "\n".join(rows).encode("utf-16-be"),
    ):
        (tmp_path / "a.csv").write_bytes(content)
        assert outcomes(tmp_path / "a.csv") == [SALT] * 3000


def test_tables_of_answers(faults, cli):
    assert "--encoding cp932" in cli("aggregate", faults / "kana-answers.csv", status=2).stderr
    assert list(aggregate(faults / "kana-answers.csv", encoding="cp932")["label"]) == ["ｱﾘ", "ﾅｼ"]
    written = cli("aggregate", faults / "plus-minus.csv").stdout
    assert [row["label"] for row in csv.DictReader(io.StringIO(written))] == ["+", "-"]
    assert aggregate(faults / "mturk.csv").values.tolist() == [["H1", "yes", 1]]
    workers = analyze(faults / "confidence-scales.csv").to_dict()["workers"]
    assert sorted(worker["confidence"] for worker in workers) == pytest.approx([0.825, 0.85])


def test_vectors_with_an_empty_word(faults):
    assert load_vectors(faults / "vectors-empty-word.txt", limit=9).words == ["塩", "害"]


def test_a_flipped_bit_in_an_archive(tmp_path):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as tar:
        member = tarfile.TarInfo("a.txt")
        member.size = len(body := f"{SALT}\n".encode() * 4000)
        tar.addfile(member, io.BytesIO(body))
    packed = bytearray(gzip.compress(content.getvalue(), compresslevel=0))
    packed[100_000] ^= 1
    (tmp_path / "a.tar.gz").write_bytes(packed)
    with pytest.raises(InputError, match="damaged"):
        next(read_articles(tmp_path / "a.tar.gz"))


@pytest.mark.parametrize(("codec", "lines"), [(bz2, 5), (bz2, 4000), (lzma, 5)])
def test_a_damaged_header_among_many_streams(tmp_path, codec, lines):
    chance = random.Random(0)
    streams = [
        codec.compress("".join(f"{chance.randbytes(20).hex()}\n" for _ in range(lines)).encode()) for _ in range(3)
    ]
    (tmp_path / "whole").write_bytes(b"".join(streams))
    assert len(read_corpus(tmp_path / "whole")) == 3 * lines
    (tmp_path / "broken").write_bytes(streams[0] + streams[1] + b"X" + streams[2][1:])
    with pytest.raises(InputError, match="damaged"):
        read_corpus(tmp_path / "broken")


def test_text_stays_text(faults, cli, tmp_path):
    assert "\x1b" not in cli("tag", faults / "escape.jsonl", status=2).stderr
    write_articles([Article("1", "=1+1", SALT, spans=[])], tmp_path / "brat", "brat")
    assert "\t'=1+1" in (tmp_path / "brat/titles.tsv").read_text(encoding="utf-8")
    assert read_corpus(tmp_path / "brat")[0].title == "=1+1"
