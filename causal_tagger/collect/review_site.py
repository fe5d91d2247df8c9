"""The HTTP side of a review. Handlers never await inside a transaction, so one connection serves them all."""

import secrets
import time
from typing import Annotated, Literal

from fastapi import FastAPI, Path, Request
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, Field, StrictInt
from starlette.requests import HTTPConnection

from causal_tagger.collect.assignment import Refusal
from causal_tagger.collect.limits import size_refusal
from causal_tagger.collect.review import Review
from causal_tagger.collect.site import PAGES, refuse
from causal_tagger.errors import log
from causal_tagger.records import Record, Span
from causal_tagger.render.colours import colour
from causal_tagger.web.guard import Guard, comes_from_elsewhere
from causal_tagger.web.hosting import add_page, is_loopback, run

# For this long, an article that one person has open is not the next for another.
_HOLD_SECONDS = 600

Number = Annotated[int, Path(ge=0, lt=2**62)]
Status = Literal["new", "edited", "confirmed", "skipped"]


class _Span(BaseModel):
    label: str
    start: StrictInt
    end: StrictInt
    score: float | None = Field(None, ge=0, le=1)


class _Save(BaseModel):
    spans: list[_Span]
    status: Status
    version: StrictInt


def create_app(review: Review, *, host: str = "127.0.0.1", key: str | None = None) -> FastAPI:
    """With a `key`, only those who have it in their link can read or change anything."""

    def refusal(connection: HTTPConnection) -> JSONResponse | None:
        if comes_from_elsewhere(connection, host):
            return JSONResponse({"reason": "link"}, 403)
        given = connection.query_params.get("key", "").encode()
        if key and connection.url.path.startswith("/api") and not secrets.compare_digest(given, key.encode()):
            return JSONResponse({"reason": "link"}, 403)
        return size_refusal(connection)

    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, refusal=refusal)
    app.add_exception_handler(Refusal, refuse)
    holds: dict[str, tuple[int, float]] = {}

    def view(request: Request, number: int | None) -> Record:
        if number is not None:
            holds[request.query_params.get("tab", "")[:40]] = number, time.monotonic()
        return {
            "labels": [[label, colour(label, review.labels)] for label in review.labels],
            "counts": review.counts(),
            "article": None if number is None else review.show(number),
        }

    @app.get("/api/next")
    async def next_article(request: Request, tab: str = "") -> Response:
        for stale in [
            name for name, (_, since) in holds.items() if name == tab or time.monotonic() - since > _HOLD_SECONDS
        ]:
            del holds[stale]
        return JSONResponse(view(request, review.next({number for number, _ in holds.values()})))

    @app.get("/api/articles")
    async def find(q: str = "", status: Status | None = None) -> Response:
        return JSONResponse(review.find(q, status))

    @app.get("/api/articles/{number}")
    async def article(request: Request, number: Number) -> Response:
        return JSONResponse(view(request, number))

    @app.put("/api/articles/{number}")
    async def save(request: Request, number: Number, saved: _Save) -> Response:
        spans = [Span(span.label, span.start, span.end, score=span.score) for span in saved.spans]
        review.save(number, spans, saved.status, saved.version)
        return JSONResponse(view(request, number))

    add_page(app, PAGES, "review")
    return app


def serve(review: Review, host: str, port: int) -> None:
    key = None if is_loopback(host) else secrets.token_urlsafe(16)

    def announce(link: str) -> None:
        log.info("Open %s%s\nEvery change is saved at once. Ctrl+C stops.", link, f"?key={key}" if key else "")

    run(create_app(review, host=host, key=key), host, port, announce)
