"""Write a project's corpus, or its table of sets."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from causal_tagger.collect.database import is_review
from causal_tagger.collect.project import Project, open_project
from causal_tagger.collect.results import SET_COLUMNS, collected_articles, set_records
from causal_tagger.collect.review import open_review
from causal_tagger.errors import InputError, log
from causal_tagger.formats.brat_writer import write_published
from causal_tagger.formats.delimited import write_rows
from causal_tagger.formats.files import format_suffix
from causal_tagger.formats.outputs import write_articles
from causal_tagger.formats.saving import check_output, unless_nothing, writing
from causal_tagger.records import Article

_FORMATS = ("jsonl", "json", "brat", "sets")


def export_project(
    path: Path, output: str, format: str | None = None, *, complete: bool = False, rejected: bool = False
) -> None:
    if is_review(path):
        if rejected or format == "sets":
            raise InputError(f"{path} is a review, which has no sets and rejects nothing")
        _export_review(path, output, format)
        return
    chosen = format or format_suffix(output).removeprefix(".") or "jsonl"
    if chosen not in _FORMATS:
        raise InputError(f'"{chosen}" is not an export format. Name a .jsonl file, or add --format brat or sets')
    if complete + rejected + (chosen == "sets") > 1:
        raise InputError("choose one of --complete, --rejected and --format sets")
    with open_project(path) as project:
        check_output(output, [path])
        if chosen == "sets":
            _write_sets(project, output)
        elif chosen == "brat":
            write_published(_articles(project, complete, rejected), output)
        else:
            write_articles(_articles(project, complete, rejected), output, chosen)


def _export_review(path: Path, output: str, format: str | None) -> None:
    check_output(output, [path])
    with open_review(path) as review:
        counts = review.counts()
        if not counts["confirmed"]:
            raise InputError("no article has been confirmed yet, so there is no gold to export")
        write_articles(review.confirmed(), output, format)
    log.info("Exported %d confirmed articles.", counts["confirmed"])
    if counts["edited"]:
        log.warning("Left out %d that were edited but not confirmed.", counts["edited"])


def _write_sets(project: Project, output: str) -> None:
    suffix = format_suffix(output)
    if suffix not in ("", ".csv", ".tsv", ".txt", ".xlsx"):
        raise InputError(f"{output}: the sets are a table; name a .csv, .tsv or .xlsx file")
    rows = unless_nothing((record.values() for record in set_records(project)), output, "sets")
    with writing(output) as stream:
        if suffix == ".xlsx":
            from causal_tagger.formats.workbook import write_workbook

            write_workbook(stream, SET_COLUMNS, rows)
        else:
            write_rows(stream, SET_COLUMNS, rows, bom=output != "-", delimiter="\t" if suffix == ".tsv" else ",")


def _articles(project: Project, complete: bool, rejected: bool) -> Iterator[Article]:
    wanted = Counter(dict.fromkeys(project.settings.relations, project.settings.annotations))
    count = unfinished = 0
    for article in collected_articles(project, rejected=rejected):
        finished = Counter(vote.label for vote in article.annotations or ()) >= wanted
        if finished or not complete:
            count, unfinished = count + 1, unfinished + (not finished)
            yield article
    if not count:  # so that an earlier export is not replaced by an empty one
        kind = "complete articles" if complete else "rejected annotations" if rejected else "accepted annotations"
        raise InputError(f"there are no {kind} to export yet. See: causal-tagger collect status")
    log.info("Exported %d articles.", count)
    if unfinished and not rejected:
        log.warning("%d of them still lack annotations; --complete leaves those out.", unfinished)
