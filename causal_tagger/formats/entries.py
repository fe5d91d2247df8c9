"""What every reader yields: records that have been found, but whose parsing can be left to another process."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from causal_tagger.errors import InputError
from causal_tagger.records import Article, report_unplaced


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
        if article and callable(self.content):
            report_unplaced(article, self.place)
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
