"""Writing brat standoff: a folder to correct in brat, or the layout of the published corpus."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from causal_tagger.errors import InputError
from causal_tagger.formats.delimited import inert
from causal_tagger.formats.files import PathLike
from causal_tagger.formats.saving import new_folder
from causal_tagger.records import RELATIONS, Article, ordered_labels

TITLES = "titles.tsv"

_FILE_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,79}", re.IGNORECASE | re.ASCII)
_LABEL = re.compile(r"[\w-]{1,80}")
_WITHIN_A_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


def write_brat(articles: Iterable[Article], folder: PathLike) -> None:
    """NAME.txt and NAME.ann for each article's `spans`, with the configuration that brat needs to edit them."""
    labels: set[str] = set()
    with new_folder(folder) as draft:
        for name, article in _named(articles, draft):
            spans = [(span.label, span.start, span.end) for span in article.spans or ()]
            labels.update(label for label, _, _ in spans)
            _write(draft / f"{name}.txt", article.text)
            _write(draft / f"{name}.ann", _standoff(article.text, spans))
        entities = "\n".join(ordered_labels(labels.union(RELATIONS) if labels <= set(RELATIONS) else labels))
        overlap = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
        _write(draft / "annotation.conf", f"[entities]\n{entities}\n[relations]\n{overlap}\n[events]\n[attributes]\n")


def write_published(articles: Iterable[Article], folder: PathLike) -> None:
    """texts/NAME.txt, and annotations/LABEL/NAME/N.ann for each vote. A worker has one number N throughout."""
    numbers: dict[str, int] = {}
    with new_folder(folder) as draft:
        for name, article in _named(articles, draft):
            _write(draft / "texts" / f"{name}.txt", article.text)
            votes: dict[Path, list[tuple[str, int, int]]] = {}
            for vote in article.annotations or ():
                number = numbers.setdefault(vote.worker, len(numbers))
                path = draft / "annotations" / _checked(vote.label) / name / f"{number}.ann"
                votes.setdefault(path, []).extend((vote.label, mark.start, mark.end) for mark in vote.spans)
            for path, spans in votes.items():
                _write(path, _standoff(article.text, spans))


def _named(articles: Iterable[Article], folder: Path) -> Iterator[tuple[str, Article]]:
    """Name each article's files by its id, where that is safe and unused, and list it in titles.tsv."""
    used: set[str] = set()
    with (folder / TITLES).open("w", encoding="utf-8", newline="") as titles:
        table = csv.writer(titles, delimiter="\t")
        table.writerow(["file", "title", "id"])
        for number, article in enumerate(articles, 1):
            usable = _FILE_NAME.fullmatch(article.id) and article.id.lower() not in used
            name = article.id if usable else f"article.{number}"
            used.add(name.lower())
            table.writerow(map(inert, [name, article.title, article.id]))
            yield name, article


def _checked(label: str) -> str:
    if not _LABEL.fullmatch(label):
        raise InputError(f"brat cannot hold the label {label!r}; use only letters, digits, _ and -")
    return label


def _standoff(text: str, spans: list[tuple[str, int, int]]) -> str:
    """A standoff line cannot quote a line break, so a span that crosses one is written as fragments."""
    lines = []
    for number, (label, start, end) in enumerate(spans, 1):
        if fragments := list(_WITHIN_A_LINE.finditer(text, start, end)):
            offsets = ";".join(f"{fragment.start()} {fragment.end()}" for fragment in fragments)
            lines.append(f"T{number}\t{_checked(label)} {offsets}\t{' '.join(fragment[0] for fragment in fragments)}\n")
    return "".join(lines)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
