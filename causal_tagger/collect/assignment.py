"""Who gets which articles, and which check question hides among them."""

import secrets
import sqlite3
import time
from dataclasses import dataclass
from itertools import islice

from causal_tagger.collect.project import Project

# An expired set no longer holds its articles, but a slow worker may still finish it and earn a code.
GRACE_SECONDS = 24 * 3600

_random = secrets.SystemRandom()


class Refusal(Exception):
    """`reason` is a key of the page's messages."""

    def __init__(self, status: int, reason: str) -> None:
        self.status, self.reason = status, reason


@dataclass(frozen=True)
class Visitor:
    browser: str
    """Proven by a cookie, so it decides who may read and submit a set."""
    worker: str
    """Merely claimed by the link, so it only narrows what is handed out."""


@dataclass(frozen=True)
class Plan:
    relation: str
    articles: list[int]
    check: int


def latest_set(project: Project, visitor: Visitor, relation: str | None) -> sqlite3.Row | None:
    """What a reload should show: the set in progress, or else the last one that earned a code."""
    return project.db.execute(
        """SELECT * FROM sets WHERE browser = ? AND +worker = ? AND relation = coalesce(?, relation)
           AND (code IS NOT NULL OR deadline > ?) ORDER BY id DESC LIMIT 1""",
        (visitor.browser, visitor.worker, relation, time.time() - GRACE_SECONDS),
    ).fetchone()


def earned_codes(project: Project, visitor: Visitor) -> list[str]:
    rows = project.db.execute(
        "SELECT code FROM sets WHERE browser = ? AND +worker = ? AND code IS NOT NULL ORDER BY id DESC",
        (visitor.browser, visitor.worker),
    )
    return [code for (code,) in rows]


def plan_set(project: Project, visitor: Visitor, relation: str | None) -> Plan:
    """The set that the visitor would get now. Call it inside a transaction, after `expire_sets`."""
    db, settings = project.db, project.settings
    whose = (visitor.browser, visitor.worker)
    history = db.execute("SELECT relation, status FROM sets WHERE browser = ? OR worker = ? ORDER BY id", whose)
    sets = history.fetchall()
    relations = [relation] if relation else settings.relations
    rooms = {name: room for name in relations if (room := _greatest_room(db, name))}
    if not rooms:
        waiting = {name for (name,) in db.execute("SELECT relation FROM sets WHERE status = 'open'")}
        raise Refusal(409, "busy" if waiting.intersection(relations) else "finished")

    if sum(earlier["status"] == "rejected" for earlier in sets) < settings.max_failures:
        seen: dict[str, set[int]] = {name: set() for name in settings.relations}
        for name, article in db.execute(
            "SELECT relation, article FROM sets JOIN answers ON set_id = id WHERE browser = ? OR worker = ?", whose
        ):
            seen[name].add(article)
        # Workers stay with one relation while they can, because the two directions are easily confused.
        last = sets[-1]["relation"] if sets else None
        for name in sorted(rooms, key=lambda name: (name != last, -rooms[name], _random.random())):
            articles = _neediest(db, name, seen[name], settings.set_size - 1)
            if articles and (check := _choose_check(project, name, articles, seen)) is not None:
                return Plan(name, articles, check)
    raise Refusal(409, "exhausted")


def open_set(project: Project, visitor: Visitor, plan: Plan) -> sqlite3.Row:
    db, now = project.db, time.time()
    deadline = now + 60 * project.settings.expire_minutes
    number = db.execute(
        "INSERT INTO sets (token, browser, worker, relation, check_article, started, deadline) VALUES (?,?,?,?,?,?,?)",
        (secrets.token_hex(16), visitor.browser, visitor.worker, plan.relation, plan.check, now, deadline),
    ).lastrowid
    order = [*plan.articles, plan.check]
    _random.shuffle(order)
    db.executemany(
        "INSERT INTO answers (set_id, position, article) VALUES (?, ?, ?)",
        ((number, position, article) for position, article in enumerate(order)),
    )
    # New lots keep the same articles from travelling together, which would leave the check as the odd one out.
    db.executemany(
        "UPDATE needs SET room = room - 1, lot = random() WHERE relation = ? AND article = ?",
        ((plan.relation, article) for article in plan.articles),
    )
    db.execute(
        "UPDATE checks SET uses = uses + 1, lot = random() WHERE relation = ? AND article = ?",
        (plan.relation, plan.check),
    )
    return db.execute("SELECT * FROM sets WHERE id = ?", (number,)).fetchone()


def expire_sets(project: Project) -> None:
    overdue = project.db.execute("SELECT * FROM sets WHERE status = 'open' AND deadline <= ?", (time.time(),))
    for abandoned in (expired := overdue.fetchall()):
        release_articles(project, abandoned)
        project.db.execute("UPDATE sets SET status = 'expired' WHERE id = ?", (abandoned["id"],))
    if expired:
        seat_late_answers(project)


def take_place(db: sqlite3.Connection, relation: str, article: int) -> bool:
    """False for the check question, and where others have filled or hold every place."""
    update = "UPDATE needs SET room = room - 1 WHERE relation = ? AND article = ? AND room > 0"
    return db.execute(update, (relation, article)).rowcount == 1


def seat_late_answers(project: Project) -> None:
    """A late set's answers found their places held. Once those are given up, nobody need be paid to fill them."""
    late = project.db.execute(
        """SELECT relation, article, set_id, position FROM sets CROSS JOIN answers ON set_id = id
           WHERE status = 'accepted' AND submitted > deadline AND NOT counted AND article != check_article"""
    )
    for relation, article, *answer in late.fetchall():
        if take_place(project.db, relation, article):
            project.db.execute("UPDATE answers SET counted = 1 WHERE set_id = ? AND position = ?", answer)


def release_articles(project: Project, held_by: sqlite3.Row) -> None:
    project.db.execute(
        """UPDATE needs SET room = room + 1
           WHERE relation = ? AND article IN (SELECT article FROM answers WHERE set_id = ?)""",
        (held_by["relation"], held_by["id"]),
    )


def _queue(db: sqlite3.Connection, relation: str) -> sqlite3.Cursor:
    return db.execute(
        "SELECT article, room FROM needs WHERE relation = ? AND room > 0 ORDER BY tier, room DESC, lot", (relation,)
    )


def _greatest_room(db: sqlite3.Connection, relation: str) -> int:
    first = _queue(db, relation).fetchone()
    return first["room"] if first else 0


def _neediest(db: sqlite3.Connection, relation: str, seen: set[int], count: int) -> list[int]:
    return list(islice((article for article, _ in _queue(db, relation) if article not in seen), count))


def _choose_check(project: Project, relation: str, articles: list[int], seen: dict[str, set[int]]) -> int | None:
    """The least used check that is new to the worker for this relation.

    A worker may know some articles from another relation. The check is known or new just as a random one of its
    companions is, so that recognising an article says nothing about it.
    """
    familiar = set().union(*seen.values())
    wanted_familiar = _random.choice(articles) in familiar
    new = repeated = None
    for (check,) in project.db.execute("SELECT article FROM checks WHERE relation = ? ORDER BY uses, lot", (relation,)):
        if check in seen[relation]:
            repeated = check if repeated is None and project.settings.repeat_checks else repeated
        elif (check in familiar) == wanted_familiar:
            return check
        elif new is None:
            new = check
    return repeated if new is None else new
