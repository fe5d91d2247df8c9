"""Span exports of doccano and Label Studio."""

import re
from typing import Any

from causal_tagger.errors import InputError, log
from causal_tagger.formats.ballots import LISTED, VERSIONED, ballot
from causal_tagger.formats.columns import candidates
from causal_tagger.formats.offsets import Quote, grapheme_ruler, locate, measured, ruler
from causal_tagger.formats.options import ReadOptions
from causal_tagger.records import TAGGED_BY, Annotation, Article, Mark, Record

_DOCCANO_KEYS = ("entities", "label", "labels", "annotations")
_UTF16, _UNITS = "UTF-16 units", "--doccano-offsets utf16|code-points|graphemes"
_UPLOAD = re.compile(r"(?:/data/|/tasks/|upload/|(?:https?|s3|gs|azure-blob)://)\S+\s*")


def is_export(record: object) -> bool:
    """Both tools hand back as metadata whatever was imported, our own `spans` included."""
    if not isinstance(record, dict):
        return False
    keys = _doccano_keys(record)
    is_doccano = bool(keys) and ("spans" not in record or "Comments" in record or any(record[key] for key in keys))
    return ("spans" not in record and _is_task(record)) or _is_minimal_task(record) or is_doccano


def article_fields(record: Record, options: ReadOptions) -> Record:
    """The part of an exported record that holds the text and the user's own columns. Old labels are superseded."""
    if _is_task(record):
        fields = {"id": record.get("id")} | record["data"]
        texts = [key for key, value in record["data"].items() if isinstance(value, str)]
        if len(texts) == 1 and not options.text_column and not candidates(texts, options.columns["text"]):
            fields["text"] = fields.pop(texts[0])
    else:
        own = (*_DOCCANO_KEYS, "relations", "Comments", "annotator", "annotation_id", *_minimal_keys(record))
        fields = {key: value for key, value in record.items() if key not in own}
    if "text" not in fields and isinstance(fields.get("data"), str):
        fields["text"] = fields.pop("data")
    return {key: value for key, value in fields.items() if key not in ("spans", "annotations", TAGGED_BY)}


def add_votes(article: Article, record: Record, file_worker: str, options: ReadOptions) -> Article:
    """doccano names no annotator in the record; it writes a file for each."""
    if _UPLOAD.fullmatch(article.text) and (_is_task(record) or _is_minimal_task(record)):
        raise InputError(
            f"the task's text is the path of an upload ({article.text:.60}), not the text itself; "
            "put that file's content in its place"
        )
    try:
        if _is_task(record):
            article.annotations = _task_votes(article.text, record)
        elif _is_minimal_task(record):
            values = [value for key in _minimal_keys(record) for value in record[key]]
            worker = record.get("annotator")
            article.annotations = [] if worker in (None, "") else _studio_ballot(article.text, worker, values)
            for vote in article.annotations:
                vote.extra[VERSIONED] = True
        else:
            article.annotations = _doccano_votes(article, record, file_worker, options)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"an annotation is not as doccano or Label Studio write it ({error!r}); export it again"
        ) from None
    article.annotations = article.annotations or None
    return article


def _is_task(record: Record) -> bool:
    return isinstance(record.get("data"), dict) and "text" not in record


def _is_minimal_task(record: Record) -> bool:
    return "annotation_id" in record and "annotator" in record


def _minimal_keys(record: Record) -> list[str]:
    """JSON-MIN keeps the spans under whatever name the project gave its control."""
    lists = {key: value for key, value in record.items() if isinstance(value, list) and value}
    return [
        key
        for key, value in lists.items()
        if isinstance(value[0], dict) and "start" in value[0] and _label_key(value[0])
    ]


def _label_key(value: Record) -> str | None:
    """labels, or hypertextlabels and the like for other kinds of text."""
    return next((key for key in value if key.endswith("labels")), None)


def _task_votes(text: str, task: Record) -> list[Annotation]:
    """Of an annotator's versions, the latest counts."""
    latest = {}
    works = enumerate(task.get("annotations") or task.get("completions") or (), 1)
    for number, work in sorted(works, key=lambda pair: (str(pair[1].get("updated_at") or ""), pair[1].get("id") or 0)):
        if not (work.get("was_cancelled") or work.get("skipped")):
            values = [result["value"] for result in work["result"] if _label_key(result.get("value", {}))]
            latest[_name(work.get("completed_by") or f"annotation-{number}")] = values
    return [vote for worker, values in latest.items() for vote in _studio_ballot(text, worker, values)]


def _name(worker: Any) -> str:
    return str(worker.get("email") or worker["id"] if isinstance(worker, dict) else worker)


def _studio_ballot(text: str, worker: Any, values: list[Record]) -> list[Annotation]:
    name = _name(worker)
    for value in values:
        if "labels" not in value or not isinstance(value.get("start"), int):
            raise InputError(
                f"annotator {name} marked {_label_key(value)}, whose offsets are not those of plain text; "
                "label it in a project with a <Text> tag and <Labels>"
            )
    quotes = [Quote(f"annotator {name}", [(value["start"], value["end"])], value.get("text")) for value in values]
    located = zip(values, locate(text, quotes), strict=True)
    return ballot(name, [(str(label), mark) for value, (mark,) in located for label in value["labels"]])


def _doccano_keys(record: Record) -> list[str]:
    lists = {key: spans for key in _DOCCANO_KEYS if isinstance(spans := record.get(key), list)}
    may_be_empty = _DOCCANO_KEYS if "annotation_approver" in record else _DOCCANO_KEYS[:-1]
    return [key for key, spans in lists.items() if (_is_doccano_span(spans[0]) if spans else key in may_be_empty)]


def _is_doccano_span(span: object) -> bool:
    return (isinstance(span, list) and len(span) == 3) or (isinstance(span, dict) and "start_offset" in span)


def _doccano_votes(article: Article, record: Record, file_worker: str, options: ReadOptions) -> list[Annotation]:
    versions = {key: sorted(_doccano_span(span, file_worker) for span in record[key]) for key in _doccano_keys(record)}
    spans, *others = versions.values()
    if any(other != spans for other in others):
        keys = " and ".join(f'"{key}"' for key in versions)
        raise InputError(f"{keys} hold different spans; remove the key that is left from an earlier export")
    marks: dict[str, list[tuple[str, Mark]]] = {}
    found = _doccano_marks(article, [(start, end) for start, end, _, _ in spans], file_worker, options)
    for (_, _, label, worker), mark in zip(spans, found, strict=True):
        marks.setdefault(worker, []).append((label, mark))
    return [vote for worker, own in marks.items() for vote in ballot(worker, own)] or [Annotation(file_worker, LISTED)]


def _doccano_span(span: Any, file_worker: str) -> tuple[int, int, str, str]:
    if isinstance(span, list) and len(span) == 3:
        return span[0], span[1], str(span[2]), file_worker
    return span["start_offset"], span["end_offset"], str(span["label"]), str(span.get("user", file_worker))


def _doccano_marks(article: Article, offsets: list[tuple[int, int]], file: str, options: ReadOptions) -> list[Mark]:
    """No quoted text can confirm how they were counted."""
    text, graphemes = article.text, measured(offsets, grapheme_ruler(article.text))
    units = "graphemes" if options.doccano_graphemes else "code points" if options.doccano_utf16 is False else _UTF16
    found = graphemes if options.doccano_graphemes else measured(offsets, ruler(text, utf16=units == _UTF16))
    if found is None:
        places = ", ".join(f"{start}-{end}" for start, end in offsets)
        raise InputError(f"a span ({places:.60}) is empty or does not fit its text, counted in {units}; see {_UNITS}")
    if units == _UTF16 and options.doccano_utf16 is None and graphemes != found:
        if graphemes and _fits_words(text, graphemes) and not _fits_words(text, found):
            raise InputError(f"the offsets cut words as UTF-16 units, but not as graphemes; say which with {_UNITS}")
        log.warning("%s, record %s: doccano's offsets were taken as UTF-16 units; see %s", file, article.id, _UNITS)
    return found


def _fits_words(text: str, marks: list[Mark]) -> bool:
    from causal_tagger.text.tokens import AS_WRITTEN, tokenize

    tokens = tokenize(text, rules=AS_WRITTEN)
    return all(mark.start in tokens.starts and mark.end in tokens.ends for mark in marks)
