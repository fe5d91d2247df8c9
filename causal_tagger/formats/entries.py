"""What every reader yields: records that have been found, but whose parsing can be left to another process."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from causal_tagger.errors import InputError
from causal_tagger.formats.table import Columns
from causal_tagger.records import Article

COLUMNS: Columns = {
    "text": ["text", "abstract", "body", "content", "summary", "description", "lead",
             "本文", "概要", "概要文", "要約", "要旨", "抄録", "説明", "説明文", "内容", "テキスト", "文章"],
    "title": ["title", "name", "headword", "term", "article title", "page title",
              "タイトル", "題名", "記事名", "表題", "見出し", "見出し語", "項目名", "用語", "名称", "名前"],
    "id": ["id", "article id", "page id", "doc id", "identifier", "記事ID", "番号"],
}  # fmt: skip


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    text_column: str | None = None
    title_column: str | None = None
    id_column: str | None = None
    whole_files: bool = False
    """A plain-text file is one article, rather than one a line."""
    title: str | None = None
    """The title of a plain-text file, which is then one article."""
    same_workers: bool = False
    """In the published brat layout, N.ann is the same person everywhere."""
    doccano_utf16: bool = True
    """doccano's offsets count UTF-16 units, rather than code points."""

    def named_columns(self) -> Columns:
        named = {"text": self.text_column, "title": self.title_column, "id": self.id_column}
        return {name: [header] for name, header in named.items() if header}

    def columns(self) -> Columns:
        named = self.named_columns()
        taken = {header.casefold() for (header,) in named.values()}
        usual = {name: [alias for alias in aliases if alias not in taken] for name, aliases in COLUMNS.items()}
        return {**usual, **named}

    def optional_columns(self) -> set[str]:
        return {"title", "id"} - self.named_columns().keys()


@dataclass(slots=True)
class Entry:
    place: str
    content: Article | InputError | Callable[[], Article | None]
    """An error names its own place. A function must pickle, and gives None for a page that is no article."""
    size: int = 0
    """Roughly the characters that it holds, by which the work is shared out."""
    progress: float | None = None
    """The share of the input that has been read."""
    is_ballot: bool = False
    """It holds one annotator's work, to be merged with the others' on the same text."""
    number: int = 0
    """Its position among all the records, which is the id of one that has none."""

    def read(self) -> Article | None:
        if isinstance(self.content, InputError):
            raise self.content
        try:
            article = self.content() if callable(self.content) else self.content
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from None
        if article and not article.id and self.number:
            article.id = str(self.number)
        return article


def failure(error: InputError) -> Entry:
    return Entry("", error)


def in_turn(parts: Iterable[tuple[int, Iterable[Entry]]]) -> Iterator[Entry]:
    """Chain parts of the given sizes, turning the progress through each into progress through them all."""
    parts = list(parts)
    total, done = sum(size for size, _ in parts), 0
    for size, entries in parts:
        for entry in entries:
            entry.progress = (done + size * (entry.progress or 0)) / total if total else None
            yield entry
        done += size
