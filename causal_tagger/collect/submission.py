"""Score a finished set, once, and issue its code."""

import secrets
import sqlite3
import time
from itertools import pairwise

from causal_tagger.collect.assignment import GRACE_SECONDS, Refusal, release_articles, seat_late_answers, take_place
from causal_tagger.collect.project import Project, pack_marks, unpack_marks
from causal_tagger.crowd.overlap import character_f
from causal_tagger.records import Mark

# No look-alikes, and no E, with which a spreadsheet could read a code as a number.
_CODE_LETTERS = "ACDFGHJKLMNPQRTUVWXY34679"


def owned_set(project: Project, browser: str, token: str) -> sqlite3.Row:
    found = project.db.execute("SELECT * FROM sets WHERE token = ? AND browser = ?", (token, browser)).fetchone()
    if found is None:
        raise Refusal(404, "unknown")
    return found


def articles_of(project: Project, assigned: sqlite3.Row) -> list[int]:
    rows = project.db.execute("SELECT article FROM answers WHERE set_id = ? ORDER BY position", (assigned["id"],))
    return [article for (article,) in rows]


def stored_answers(project: Project, assigned: sqlite3.Row) -> list[list[Mark]]:
    rows = project.db.execute("SELECT marks FROM answers WHERE set_id = ? ORDER BY position", (assigned["id"],))
    return [unpack_marks(marks) for (marks,) in rows]


def score_set(project: Project, assigned: sqlite3.Row, answers: list[list[Mark]]) -> bool:
    """Store the answers, given in the order shown, and say whether they pass. Call it inside a transaction."""
    db, settings, relation, now = project.db, project.settings, assigned["relation"], time.time()
    if now > assigned["deadline"] + GRACE_SECONDS:
        raise Refusal(410, "expired")
    articles = articles_of(project, assigned)
    if len(answers) != len(articles) or not all(
        _fits(marks, project.article(article).text) for marks, article in zip(answers, articles, strict=True)
    ):
        raise Refusal(422, "invalid")

    check = assigned["check_article"]
    (right,) = db.execute("SELECT marks FROM checks WHERE relation = ? AND article = ?", (relation, check)).fetchone()
    score = character_f(answers[articles.index(check)], unpack_marks(right))
    passed = score > settings.threshold

    if assigned["status"] == "open":
        release_articles(project, assigned)
    for position, (article, marks) in enumerate(zip(articles, answers, strict=True)):
        counted = passed and take_place(db, relation, article)
        db.execute(
            "UPDATE answers SET marks = ?, counted = ? WHERE set_id = ? AND position = ?",
            (pack_marks(marks), counted, assigned["id"], position),
        )
    code = (settings.pass_code if passed else settings.fail_code) or _new_code()
    db.execute(
        "UPDATE sets SET status = ?, submitted = ?, score = ?, code = ? WHERE id = ?",
        ("accepted" if passed else "rejected", now, score, code, assigned["id"]),
    )
    if not passed:
        seat_late_answers(project)
    return passed


def _fits(marks: list[Mark], text: str) -> bool:
    inside = all(0 <= mark.start < mark.end <= len(text) for mark in marks)
    return inside and all(left.end <= right.start for left, right in pairwise(marks))


def _new_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(12))
