"""Read a project back: the corpus, the sets and their codes, and how far collection has come."""

import time
import unicodedata
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby

from causal_tagger.collect.project import Project, unpack_marks
from causal_tagger.crowd.overlap import pairwise_agreement
from causal_tagger.errors import InputError
from causal_tagger.records import Annotation, Article, Record
from causal_tagger.render.table import aligned

SET_COLUMNS = ("code", "status", "score", "relation", "worker", "platform_id", "started", "seconds")


def collected_articles(project: Project, *, rejected: bool = False) -> Iterator[Article]:
    """The articles that have accepted annotations, in input order, or else those with rejected ones."""
    # Opening the cursor first pins one snapshot for both queries, while the server goes on writing.
    rows = project.db.execute(
        """SELECT article, worker, relation, marks FROM answers JOIN sets ON id = set_id
            WHERE status = ? AND article != check_article ORDER BY article, set_id""",
        ("rejected" if rejected else "accepted",),
    )
    names = _pseudonyms(project)
    extra = {"status": "rejected"} if rejected else {}
    for number, answers in groupby(rows, key=lambda row: row["article"]):
        article = project.article(number)
        article.annotations = [
            Annotation(names[worker], relation, unpack_marks(marks), extra) for _, worker, relation, marks in answers
        ]
        yield article


def set_records(project: Project) -> Iterator[Record]:
    """Every set that was handed out, with what its owner needs in order to pay for it."""
    rows, names, now = project.db.execute("SELECT * FROM sets ORDER BY id"), _pseudonyms(project), time.time()
    for row in rows:
        yield {
            "code": row["code"],
            "status": "expired" if row["status"] == "open" and row["deadline"] <= now else row["status"],
            "score": row["score"] and round(row["score"], 4),
            "relation": row["relation"],
            "worker": names[row["worker"]],
            "platform_id": row["worker"],
            "started": datetime.fromtimestamp(row["started"], UTC).isoformat(timespec="seconds"),
            "seconds": row["submitted"] and round(row["submitted"] - row["started"]),
        }


def sets_with_code(project: Project, code: str) -> list[Record]:
    """Workers retype codes, in full-width letters at times, so case and width do not matter."""

    def key(typed: str) -> str:
        return unicodedata.normalize("NFKC", typed).strip().upper()

    found = [record for record in set_records(project) if record["code"] and key(record["code"]) == key(code)]
    if not found:
        raise InputError(f"no set was given the code {code!r}. List them with: collect export --format sets")
    return found


def progress(project: Project) -> Record:
    with project.db:
        project.db.execute("BEGIN")
        articles, sets = list(collected_articles(project)), list(set_records(project))
        (total,) = project.db.execute("SELECT count(DISTINCT article) FROM needs").fetchone()
    target, relations = project.settings.annotations, {}
    for relation in project.settings.relations:
        counts = [sum(vote.label == relation for vote in article.annotations or ()) for article in articles]
        statuses = [record["status"] for record in sets if record["relation"] == relation]
        tally = {status: statuses.count(status) for status in ("accepted", "rejected", "open", "expired")}
        scored = tally["accepted"] + tally["rejected"]
        relations[relation] = {
            "annotations": sum(counts),
            "wanted": total * target,
            "complete_articles": sum(count >= target for count in counts),
            "sets": tally,
            "pass_rate": tally["accepted"] / scored if scored else None,
            "agreement": pairwise_agreement(articles, relation),
        }
    return {"articles": total, "workers": len({record["worker"] for record in sets}), "relations": relations}


def progress_table(figures: Record) -> str:
    rows = [
        {
            "relation": relation,
            "annotations": f"{of['annotations']}/{of['wanted']}",
            "complete": f"{of['complete_articles']}/{figures['articles']}",
            **of["sets"],
            "pass rate": None if of["pass_rate"] is None else f"{of['pass_rate']:.0%}",
            "agreement": None if of["agreement"] is None else f"{of['agreement']:.3f}",
        }
        for relation, of in figures["relations"].items()
    ]
    return f"{table(rows)}\nWorkers: {figures['workers']}"


def table(rows: list[Record]) -> str:
    lines = [list(rows[0]), *(["-" if cell is None else str(cell) for cell in row.values()] for row in rows)]
    return "\n".join(aligned(lines))


def _pseudonyms(project: Project) -> dict[str, str]:
    """w1, w2, ... in order of arrival. A corpus gets published, and platform ids are personal data."""
    workers = project.db.execute("SELECT worker FROM sets GROUP BY worker ORDER BY min(id)")
    return {worker: f"w{number}" for number, (worker,) in enumerate(workers, 1)}
