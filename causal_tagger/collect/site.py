"""The HTTP side. The browser sees titles and texts in a random order and, once it has submitted, its own code.

Handlers are coroutines that never await inside a transaction, so one connection serves them all in turn.
"""

import re
import secrets
import sqlite3
import time
from pathlib import Path
from typing import Any, Literal

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, StrictInt, ValidationError
from starlette.requests import ClientDisconnect

from causal_tagger.collect.assignment import Refusal, Visitor, earned_codes, expire_sets, latest_set, open_set, plan_set
from causal_tagger.collect.limits import COOKIE, Allowance, CrowdLimits, address_of, browser_of
from causal_tagger.collect.project import Project
from causal_tagger.collect.settings import bundled_instructions
from causal_tagger.collect.submission import articles_of, owned_set, score_set, stored_answers
from causal_tagger.errors import log
from causal_tagger.records import Mark
from causal_tagger.text.subject import subject_of
from causal_tagger.web.guard import Guard
from causal_tagger.web.hosting import add_page, run

PAGES = Path(__file__).with_name("page")
# Starting with a letter or digit, a name cannot act as a formula in the owner's spreadsheet.
_WORKER_NAME = re.compile(r"[^\W_][\w.@+ :|/#=~,()!$*-]{0,99}")
_COOKIE_SECONDS = 365 * 24 * 3600


class _Span(BaseModel):
    start: StrictInt
    end: StrictInt
    confidence: Literal[0, 1]


class _Submission(BaseModel):
    answers: list[list[_Span]]


async def refuse(_: Request, refusal: Any) -> Response:
    return JSONResponse({"reason": refusal.reason}, refusal.status)


def create_app(project: Project, workers_per_address: int) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, refusal=CrowdLimits(workers_per_address))
    # A passing set gives its token back, so this only slows down hoarding sets and fishing for check questions.
    unpassed_sets = Allowance(workers_per_address, 3600)

    app.add_exception_handler(Refusal, refuse)

    @app.get("/api/sets/current")
    async def current(request: Request) -> Response:
        assigned = latest_set(project, *_read_link(project, request))
        return JSONResponse(_view(project, assigned) if assigned else None)

    @app.get("/api/offer")
    async def offer(request: Request) -> Response:
        """Reading the instructions reserves nothing."""
        with project.writing():
            expire_sets(project)
            plan = plan_set(project, *_read_link(project, request))
        return JSONResponse(_task(project, plan.relation))

    @app.post("/api/sets")
    async def start(request: Request) -> Response:
        visitor, relation = _read_link(project, request)
        with project.writing():
            assigned = latest_set(project, visitor, relation)
            if assigned is None or assigned["code"]:
                expire_sets(project)
                plan = plan_set(project, visitor, relation)
                if not unpassed_sets.spend(address_of(request)):
                    raise Refusal(429, "throttled")
                assigned = open_set(project, visitor, plan)
        return JSONResponse(_view(project, assigned))

    @app.post("/api/sets/{token}")
    async def submit(request: Request) -> Response:
        browser, token = _require_browser(request), request.path_params["token"]
        answers = await _read_answers(request)
        with project.writing():
            assigned = owned_set(project, browser, token)
            if not assigned["code"] and score_set(project, assigned, answers):
                unpassed_sets.refund(address_of(request))
        # A set is scored once, or a worker could try answers against the check. So a later edit is not taken.
        dropped = {"edit_dropped": True} if assigned["code"] and stored_answers(project, assigned) != answers else {}
        return JSONResponse(_view(project, owned_set(project, browser, token)) | dropped)

    @app.get("/api/codes")
    async def codes(request: Request) -> Response:
        return JSONResponse(earned_codes(project, _read_link(project, request)[0]))

    add_page(app, PAGES, "crowd", _give_cookie)
    return app


def serve(project: Project, host: str, port: int, workers_per_address: int) -> None:
    def announce(link: str) -> None:
        log.info(
            "Workers open %s\nFor one relation, add ?relation=%s. Ctrl+C stops.", link, project.settings.relations[0]
        )

    run(create_app(project, workers_per_address), host, port, announce)


def _give_cookie(request: Request, response: Response) -> None:
    if not browser_of(request):
        secure = request.url.scheme == "https"
        response.set_cookie(COOKIE, secrets.token_hex(16), _COOKIE_SECONDS, httponly=True, secure=secure)


def _require_browser(request: Request) -> str:
    if browser := browser_of(request):
        return browser
    raise Refusal(401, "cookies")


def _read_link(project: Project, request: Request) -> tuple[Visitor, str | None]:
    """The page passes on the query of the link that it was opened with."""
    browser, query = _require_browser(request), request.query_params
    worker = query.get("worker") or query.get("PROLIFIC_PID") or f"anonymous-{browser[:12]}"
    relation = query.get("relation") or None
    if not _WORKER_NAME.fullmatch(worker) or relation not in (None, *project.settings.relations):
        raise Refusal(400, "link")
    return Visitor(browser, worker), relation


async def _read_answers(request: Request) -> list[list[Mark]]:
    try:
        submission = _Submission.model_validate_json(await request.body())
    except (ValidationError, ClientDisconnect):
        raise Refusal(422, "invalid") from None
    return [[Mark(span.start, span.end, span.confidence) for span in spans] for spans in submission.answers]


def _task(project: Project, relation: str) -> dict[str, Any]:
    instructions = project.settings.instructions[relation]
    return {
        "relation": relation,
        "instructions": instructions.model_dump() | {"bundled": instructions in bundled_instructions()},
        "minutes": project.settings.expire_minutes,
    }


def _view(project: Project, assigned: sqlite3.Row) -> dict[str, Any]:
    """All that a browser ever learns of a set: no ids, no other fields of the records, no score."""
    if code := assigned["code"]:
        return {"token": assigned["token"], "code": code, "redirect": project.settings.return_address(code)}
    articles = map(project.article, articles_of(project, assigned))
    shown = [{"title": subject_of(article), "text": article.text} for article in articles]
    seconds = round(assigned["deadline"] - time.time())
    return {"token": assigned["token"], "articles": shown, "seconds_left": seconds} | _task(
        project, assigned["relation"]
    )
