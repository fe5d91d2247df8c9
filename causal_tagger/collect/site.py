"""The HTTP side. The browser sees titles and texts in a random order and, once it has submitted, its own code.

Handlers are coroutines that never await inside a transaction, so one connection serves them all in turn.
"""

import re
import secrets
import socket
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, StrictInt, ValidationError
from starlette.requests import ClientDisconnect

from causal_tagger.collect.assignment import Refusal, Visitor, expire_sets, latest_set, open_set, plan_set
from causal_tagger.collect.limits import COOKIE, Allowance, Guard, address_of, browser_of
from causal_tagger.collect.project import Project
from causal_tagger.collect.submission import articles_of, owned_set, score_set
from causal_tagger.errors import InputError, log
from causal_tagger.records import Mark
from causal_tagger.text.subject import defined_term

_PAGE = Path(__file__).with_name("page")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
# Starting with a letter or digit, a name cannot act as a formula in the owner's spreadsheet.
_WORKER_NAME = re.compile(r"[^\W_][\w.@+ -]{0,99}")
_COOKIE_SECONDS = 365 * 24 * 3600


class _Span(BaseModel):
    start: StrictInt
    end: StrictInt
    confidence: Literal[0, 1]


class _Submission(BaseModel):
    answers: list[list[_Span]]


def create_app(project: Project, workers_per_address: int) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, workers_per_address=workers_per_address)
    files = {path.name: (path.read_bytes(), _MEDIA_TYPES[path.suffix]) for path in _PAGE.glob("[a-z]*")}
    # A passing set gives its token back, so this only slows down hoarding sets and fishing for check questions.
    unpassed_sets = Allowance(workers_per_address, 3600)

    @app.exception_handler(Refusal)
    async def refuse(_: Request, refusal: Refusal) -> Response:
        return JSONResponse({"reason": refusal.reason}, refusal.status)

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
        return JSONResponse(_view(project, owned_set(project, browser, token)))

    @app.api_route("/{name:path}", methods=["GET", "HEAD"])
    async def page(request: Request) -> Response:
        name = request.path_params["name"] or "index.html"
        if name not in files:
            raise Refusal(404, "unknown")
        content, media_type = files[name]
        response = Response(content, media_type=media_type)
        if name == "index.html" and not browser_of(request):
            secure = request.url.scheme == "https"
            response.set_cookie(COOKIE, secrets.token_hex(16), _COOKIE_SECONDS, httponly=True, secure=secure)
        return response

    return app


def serve(project: Project, host: str, port: int, workers_per_address: int) -> None:
    ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host} port {port}: {error.strerror}. Try another --port") from None
    # Accepted connections inherit this. Without it, each response waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    link = f"http://{f'[{host}]' if ipv6 else host}:{listener.getsockname()[1]}/"
    log.info("Workers open %s\nFor one relation, add ?relation=%s. Ctrl+C stops.", link, project.settings.relations[0])
    app = create_app(project, workers_per_address)
    # Of uvicorn's two HTTP parsers, h11 is the one that limits the size of headers.
    config = uvicorn.Config(app, http="h11", log_level="warning", server_header=False, timeout_graceful_shutdown=5)
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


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
    return {"relation": relation, "instructions": project.settings.instructions[relation].model_dump()}


def _view(project: Project, assigned: sqlite3.Row) -> dict[str, Any]:
    """All that a browser ever learns of a set: no ids, no other fields of the records, no score."""
    if code := assigned["code"]:
        return {"token": assigned["token"], "code": code, "redirect": project.settings.return_address(code)}
    articles = map(project.article, articles_of(project, assigned))
    shown = [{"title": article.title or defined_term(article.text), "text": article.text} for article in articles]
    return {"token": assigned["token"], "articles": shown} | _task(project, assigned["relation"])
