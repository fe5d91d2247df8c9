import logging
import shutil

import pytest

from causal_tagger import Article, InputError, Span, read_corpus, write_articles
from causal_tagger.crowd.agreement import agreed_spans
from causal_tagger.formats.brat import write_published

AGREED = {
    "光化学スモッグ": {("PRO", "目の痛み"), ("PRO", "視界の悪化"), ("SUP", "視界"), ("PRO_BY", "排気ガス")},
    "𠮷野熱": {("PRO", "発熱"), ("SUP_BY", "安静")},
}


def agreed(articles):
    return {article.title: {(span.label, span.text) for span in agreed_spans(article)} for article in articles}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())
    return folder


@pytest.fixture
def corpus(inputs, tmp_path):
    for file in (inputs / "brat").rglob("*.*"):
        write(tmp_path / "corpus", {file.relative_to(inputs / "brat"): file.read_bytes().decode()})
    return tmp_path / "corpus"


def test_published_layout(corpus, caplog):
    caplog.set_level(logging.INFO)
    articles = read_corpus(corpus)
    assert agreed(articles) == AGREED
    assert [len(article.annotations) for article in articles] == [9, 6]
    assert "0 titles from titles.tsv, 2 from the text's headword" in caplog.text


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar"])
def test_archives_of_any_name(corpus, tmp_path, kind):
    archive = shutil.make_archive(tmp_path / "a", kind, tmp_path, "corpus")
    assert read_corpus(shutil.move(archive, tmp_path / "download")) == read_corpus(corpus)


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
def test_a_cut_archive_is_refused(corpus, tmp_path, kind):
    archive = tmp_path / shutil.make_archive(tmp_path / "a", kind, tmp_path, "corpus")
    archive.write_bytes(archive.read_bytes()[: archive.stat().st_size // 1024 * 512])
    with pytest.raises(InputError, match="cut short"):
        read_corpus(archive)


def test_a_number_is_a_person_only_if_the_user_says_so(corpus):
    def workers(**options):
        return {vote.worker for article in read_corpus(corpus, **options) for vote in article.annotations}

    assert len(workers()) == 15
    assert workers(same_workers=True) == {"0", "1", "2"}


@pytest.mark.parametrize(
    "titles", ["0001\tスモッグ\n", "\ufeffID\tタイトル\r\n1\tスモッグ\r\n", "title\tfile\nスモッグ\t0001.txt\n"]
)
def test_titles_come_from_the_table_where_it_has_them(corpus, titles):
    write(corpus, {"titles.tsv": titles})
    assert [(a.id, a.title) for a in read_corpus(corpus)] == [("0001", "スモッグ"), ("0002", "𠮷野熱")]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"annotations/PRO/0001/2.ann": "\nT1\tPRO 30 32\t痛み\n"}, r"2\.ann, line 2: span 30-32 quotes '痛み'"),
        ({"annotations/PRO/0001/2.ann": "T1\tPRO 38\t痛み\n"}, r"2\.ann, line 1: expected"),
        ({"annotations/PRO/0001/2.ann": "T1\tSUP 38 40\t痛み\n"}, "a SUP span lies in the folder of PRO"),
        ({"annotations/PRO/0003/0.ann": ""}, r"texts/0003\.txt, is missing"),
        ({"titles.tsv": "0001 スモッグ\n"}, r"titles\.tsv, line 1"),
    ],
)
def test_mistakes_name_their_place(corpus, files, message):
    with pytest.raises(InputError, match=message):
        read_corpus(write(corpus, files))


def test_one_way_of_counting_is_chosen_for_a_whole_file(tmp_path):
    write(tmp_path, {"a.txt": "\ufeff𠮷ああ熱", "a.ann": "T1\tX 3 4\tあ\nT2\tX 5 6\t熱\nR1\tR Arg1:T1 Arg2:T2\n"})
    assert [(span.start, span.end) for span in read_corpus(tmp_path)[0].spans] == [(1, 2), (3, 4)]


def test_a_folder_for_each_annotator(tmp_path):
    texts = {"ann/1.txt": "雪は事故を招く。", "bob/1.txt": "雪は事故を招く。", "bob/2.txt": "雨は降る。"}
    first, second = read_corpus(write(tmp_path, texts | {"ann/1.ann": "T1\tPRO 2 4\t事故\n", "bob/1.ann": ""}))
    assert [(vote.worker, vote.label, len(vote.spans)) for vote in first.annotations] == [
        ("ann", "PRO", 1),
        ("bob", "PRO", 0),
    ]
    assert (first.spans, second.spans, second.annotations) == (None, None, None)


def test_written_folders_read_back(tmp_path):
    text = "𠮷は血小板の\r\n減少を招く。"
    spans = [Span("SUP", 2, 5, text[2:5]), Span("PRO", 2, 10, text[2:10])]
    articles = [Article(name, '題\t"名"', text, spans=spans) for name in ("a", "A", "../up", "CON", "a")]
    articles.append(Article("empty", "空", "何もない。", spans=[]))
    write_articles(articles, tmp_path / "out", "brat")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    read = read_corpus(tmp_path / "out")
    assert sorted((a.id, a.title, a.text, a.spans) for a in read) == sorted(
        (a.id, a.title, a.text, a.spans) for a in articles
    )
    with pytest.raises(InputError, match="new or empty folder"):
        write_articles(articles, tmp_path / "out", "brat")


def test_published_layout_round_trip(corpus, tmp_path):
    articles = read_corpus(corpus, same_workers=True)
    write_published(articles, tmp_path / "again")
    assert read_corpus(tmp_path / "again", same_workers=True) == articles
