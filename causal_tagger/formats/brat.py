"""Reading brat standoff: the layout of the published corpus, and ordinary folders of .txt and .ann files."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from causal_tagger.errors import InputError, log
from causal_tagger.formats.ballots import ballot
from causal_tagger.formats.brat_writer import TITLES, write_published
from causal_tagger.formats.delimited import as_written
from causal_tagger.formats.entries import Entry, failure
from causal_tagger.formats.files import MAX_RECORD, Source, damage_reported
from causal_tagger.formats.folders import File
from causal_tagger.formats.offsets import Quote, locate
from causal_tagger.formats.options import COLUMNS, ReadOptions
from causal_tagger.formats.table import Table, checked
from causal_tagger.records import RELATIONS, Annotation, Article, Mark
from causal_tagger.text.subject import defined_term

__all__ = ["brat_entries", "write_published"]

_PUBLISHED = re.compile(r"(?P<root>(?:.*/)?)annotations/(?P<label>[^/]+)/(?P<id>[^/]+)/(?P<number>[^/]+)\.ann")
_TEXT_BOUND = re.compile(r"T\S*\s+(\S+) +([0-9]{1,9} [0-9]{1,9}(?:;[0-9]{1,9} [0-9]{1,9})*)[\t ](.*)", re.DOTALL)
_OTHER_LINE = re.compile(r"[REAMN#*]\S*\t")
_LINE_END = re.compile(r"\r?\n|\r(?=[TREAMN#*]\S*\t|\Z)")  # brat leaves stray CRs inside quoted text
_TITLE_COLUMNS = {
    "file": ["file", "file name", "ファイル", "ファイル名"],
    "title": COLUMNS["title"],
    "id": COLUMNS["id"],
}
_TITLE_LINE = re.compile(r"(?P<file>[^\t]+)\t(?P<title>[^\t\udc80-\udcff]*+)\s*")
_BOM = "\ufeff"


def brat_entries(place: str, files: list[File], options: ReadOptions) -> Iterator[Entry]:
    texts = {file.name.removesuffix(".txt"): file for file in files if file.name.endswith(".txt")}
    published: dict[str, list[tuple[str, str, File]]] = defaultdict(list)
    beside: dict[str, File] = {}
    for file in files:
        if not file.name.endswith(".ann"):
            continue
        match = _PUBLISHED.fullmatch(file.name)
        if match and (key := f"{match['root']}texts/{match['id']}") in texts:
            published[key].append((match["label"], match["number"], file))
        elif (key := file.name.removesuffix(".ann")) in texts:
            beside[key] = file
        else:
            missing = f"texts/{match['id']}.txt" if match else f"{PurePosixPath(key).name}.txt"
            yield failure(InputError(f"{file.place}: its text, {missing}, is missing; add it or remove this file"))
    # A text that nobody has annotated yet is an article too, if it lies among the others.
    folders = {key.rpartition("/")[0] for key in [*published, *beside]}
    keys = [key for key in texts if key.rpartition("/")[0] in folders and (key in beside or not is_notice(texts[key]))]
    titles, sources = _titles(files, options), Counter[bool]()
    for count, key in enumerate(keys, 1):
        is_ballot = key in beside or not published
        try:
            text = _decoded(texts[key], options)
            article = _article(texts[key], text.removeprefix(_BOM), *_listing(titles, key))
            sources[bool(article.title)] += 1
            article.title = article.title or defined_term(article.text)
            if key in published:
                article.annotations = _votes(article, published[key], text.startswith(_BOM), options)
            elif key in beside:
                marks = _marks(beside[key], article.text, text.startswith(_BOM), options)
                worker = key.rpartition("/")[0] or Path(place).resolve().name
                article.annotations = ballot(worker, _rejoined(marks, article.text))
            yield Entry(texts[key].place, article, len(text), count / len(keys), is_ballot=is_ballot)
        except InputError as error:
            yield Entry(texts[key].place, error, is_ballot=is_ballot)
    log.info("%s: %d titles from %s, %d from the text's headword", place, sources[True], TITLES, sources[False])


def is_notice(file: File) -> bool:
    return file.name.rpartition("/")[2].lower().startswith(("readme", "license", "licence", "copying"))


def _article(file: File, text: str, article_id: str, title: str) -> Article:
    try:
        return Article(article_id, title, text)
    except InputError as error:
        raise InputError(f"{file.place}: {error}") from None


def _decoded(file: File, options: ReadOptions) -> str:
    if file.size > MAX_RECORD:
        raise InputError(f"{file.place}: over the limit of {MAX_RECORD:,} bytes for a brat file; split it")
    with file.open() as stream:
        content = stream.read()
    try:
        return content.decode(options.encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{file.place}, line {line}: brat files are UTF-8, and this is not; save it so, or give its --encoding"
        ) from None


def _votes(article: Article, files: list[tuple[str, str, File]], bom: bool, options: ReadOptions) -> list[Annotation]:
    votes = []
    for label, number, file in files:
        marks = _marks(file, article.text, bom, options)
        for other in {name for name, _ in marks if name != label and name in RELATIONS}:
            raise InputError(f"{file.place}: a {other} span lies in the folder of {label}; move or relabel it")
        worker = number if options.same_workers else f"{article.id}/{label}/{number}"
        votes.append(Annotation(worker, label, [mark for _, fragments in marks for mark in fragments]))
    return votes


def _marks(file: File, text: str, bom: bool, options: ReadOptions) -> list[tuple[str, list[Mark]]]:
    """The label and fragments of each text-bound annotation. Relations, events and notes are passed over."""
    labels, quotes = [], []
    for number, line in enumerate(_LINE_END.split(_decoded(file, options).removeprefix(_BOM)), 1):
        if match := _TEXT_BOUND.fullmatch(line.lstrip()):
            fragments = [(int(start), int(end)) for start, end in map(str.split, match[2].split(";"))]
            labels.append(match[1])
            quotes.append(Quote(f"{file.place}, line {number}", fragments, match[3]))
        elif line.strip() and not _OTHER_LINE.match(line):
            raise InputError(f"{file.place}, line {number}: expected T1<tab>LABEL START END<tab>TEXT, not {line!r:.40}")
    return list(zip(labels, locate(text, quotes, bom=bom), strict=True)) if quotes else []


def _rejoined(spans: list[tuple[str, list[Mark]]], text: str) -> Iterator[tuple[str, Mark]]:
    """Each fragment is a mark, except that brat cuts a selection at every line break."""
    for label, (mark, *fragments) in spans:
        for fragment in fragments:
            gap = text[mark.end : fragment.start]
            if gap.isspace() and gap.strip(" \t\u3000"):
                mark = Mark(mark.start, fragment.end)
            else:
                yield label, mark
                mark = fragment
        yield label, mark


def _titles(files: list[File], options: ReadOptions) -> dict[tuple[str, str], tuple[str, str]]:
    """The id and title for each folder and file name that a titles.tsv lists."""
    titles = {}
    for file in files:
        folder, _, name = file.name.rpartition("/")
        for cells in _title_rows(file, options) if name == TITLES else ():
            key = cells.get("file", cells.get("id", "")).strip().removesuffix(".txt")
            titles[folder, key] = (cells.get("id", "") if "file" in cells else "", cells["title"].strip())
    return titles


def _title_rows(file: File, options: ReadOptions) -> Iterator[dict[str, str]]:
    with file.open() as stream, damage_reported(file.place):
        source = Source(stream, file.place, options.encoding)
        for table in (Table(_TITLE_COLUMNS, optional, options) for optional in (["id"], ["file"])):
            if table.fits(source):
                yield from ({k: as_written(v) for k, v in checked(row).cells.items()} for row in table.rows(source))
                return
        for number, line in enumerate(source.text(), 1):
            if match := _TITLE_LINE.fullmatch(line):
                yield match.groupdict()
            elif line.strip():
                raise InputError(f"{file.place}, line {number}: expected NAME<tab>TITLE in UTF-8, not {line!r:.40}")


def _listing(titles: dict[tuple[str, str], tuple[str, str]], key: str) -> tuple[str, str]:
    """A text's id and title in the nearest titles.tsv. A spreadsheet may have turned 0008 into 8."""
    *folders, stem = key.split("/")
    for depth in range(len(folders), -1, -1):
        for name in ("/".join([*folders[depth:], stem]), stem, stem.lstrip("0")):
            if listed := titles.get(("/".join(folders[:depth]), name)):
                return listed[0] or stem, listed[1]
    return stem, ""
