"""Span exports of doccano and Label Studio."""

from typing import Any

from causal_tagger.errors import InputError, log
from causal_tagger.formats.ballots import ballot
from causal_tagger.formats.offsets import Quote, locate, measured, ruler
from causal_tagger.records import Annotation, Article, Mark, Record

_DOCCANO_KEYS = ("entities", "label", "labels", "annotations")


def is_export(record: object) -> bool:
    if not isinstance(record, dict) or "spans" in record:
        return False
    return _is_task(record) or _is_minimal_task(record) or _doccano_key(record) is not None


def article_fields(record: Record) -> Record:
    """The part of an exported record that holds the text and the user's own columns."""
    if _is_task(record):
        fields = {"id": record.get("id")} | record["data"]
    else:
        own = (*_DOCCANO_KEYS, "relations", "Comments", "annotator", "annotation_id", *_minimal_keys(record))
        fields = {key: value for key, value in record.items() if key not in own}
    if "text" not in fields and isinstance(fields.get("data"), str):
        fields["text"] = fields.pop("data")
    return fields


def add_votes(article: Article, record: Record, file_worker: str, doccano_utf16: bool) -> Article:
    """doccano names no annotator in the record; it writes a file for each."""
    try:
        if _is_task(record):
            article.annotations = _task_votes(article.text, record)
        elif _is_minimal_task(record):
            values = [value for key in _minimal_keys(record) for value in record[key]]
            worker = record.get("annotator")
            article.annotations = [] if worker in (None, "") else _studio_ballot(article.text, worker, values)
        else:
            article.annotations = _doccano_votes(article, record, file_worker, doccano_utf16)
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
        key for key, value in lists.items() if isinstance(value[0], dict) and {"start", "labels"} <= value[0].keys()
    ]


def _task_votes(text: str, task: Record) -> list[Annotation]:
    votes = []
    for number, work in enumerate(task.get("annotations") or task.get("completions") or (), 1):
        if not (work.get("was_cancelled") or work.get("skipped")):
            values = [result["value"] for result in work["result"] if "labels" in result.get("value", ())]
            votes += _studio_ballot(text, work.get("completed_by") or f"annotation-{number}", values)
    return votes


def _studio_ballot(text: str, worker: Any, values: list[Record]) -> list[Annotation]:
    name = str(worker.get("email") or worker["id"] if isinstance(worker, dict) else worker)
    quotes = [Quote(f"annotator {name}", [(value["start"], value["end"])], value.get("text")) for value in values]
    located = zip(values, locate(text, quotes), strict=True)
    return ballot(name, [(str(label), mark) for value, (mark,) in located for label in value["labels"]])


def _doccano_key(record: Record) -> str | None:
    for key in _DOCCANO_KEYS:
        spans = record.get(key)
        if isinstance(spans, list) and (_is_doccano_span(spans[0]) if spans else key != "annotations"):
            return key
    return "annotations" if record.get("annotations") == [] and "annotation_approver" in record else None


def _is_doccano_span(span: object) -> bool:
    return (isinstance(span, list) and len(span) == 3) or (isinstance(span, dict) and "start_offset" in span)


def _doccano_votes(article: Article, record: Record, file_worker: str, utf16: bool) -> list[Annotation]:
    points = ruler(article.text, utf16=utf16)
    marks: dict[str, list[tuple[str, Mark]]] = {}
    moved = False
    for span in record[_doccano_key(record) or ""]:
        if isinstance(span, list) and len(span) == 3:
            span = dict(zip(("start_offset", "end_offset", "label"), span, strict=True))
        start, end = span["start_offset"], span["end_offset"]
        found = measured([(start, end)], points)
        if not found:
            units = "UTF-16 units" if utf16 else "code points"
            raise InputError(f"span {start}-{end} is empty or does not fit its text, counted in {units}")
        moved |= found[0].end != end
        marks.setdefault(str(span.get("user", file_worker)), []).append((str(span["label"]), found[0]))
    if moved:  # no quoted text can confirm it
        log.warning("%s, record %s: doccano's offsets were taken as UTF-16 units", file_worker, article.id)
    return [vote for worker, own in (marks or {file_worker: []}).items() for vote in ballot(worker, own)]
