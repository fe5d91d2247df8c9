"""The HTTP interface."""

from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, HTTPConnection

from causal_tagger.errors import InputError
from causal_tagger.formats.jsonl import decode, json_line
from causal_tagger.graph import queries
from causal_tagger.graph.paths import MAX_HOPS
from causal_tagger.graph.queries import Graph, UnknownTerm
from causal_tagger.inference.tagger import Tagger
from causal_tagger.records import as_articles
from causal_tagger.render.colours import colour
from causal_tagger.serve import schemas
from causal_tagger.web.guard import Guard, comes_from_elsewhere
from causal_tagger.web.hosting import add_page

MAX_BODY_BYTES = 8_000_000
MAX_RECORDS = 2_000
MAX_RESULTS = 1_000
MAX_WAITING = 256
# A short request is answered sooner than a thread could be handed it.
_INLINE_BYTES = 4_000

Term = Annotated[str, Query(min_length=1, max_length=500)]
Limit = Annotated[int, Query(ge=1, le=MAX_RESULTS)]


def create_app(tagger: Tagger, graph: Graph | None = None, *, host: str = "127.0.0.1") -> FastAPI:
    def refusal(connection: HTTPConnection) -> JSONResponse | None:
        if comes_from_elsewhere(connection, host):
            return JSONResponse(
                {"error": "this service answers only its own page, and programs that call it by its address"}, 403
            )
        return None

    # Swagger's page would come from a CDN.
    problems: Any = {"4XX": {"model": schemas.Problem}}
    app = FastAPI(
        title="causal-tagger", version=version("causal-tagger"), docs_url=None, redoc_url=None, responses=problems
    )
    app.add_middleware(Guard, refusal=refusal)
    for kind in (InputError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    is_slow = tagger.checkpoint.is_transformer
    threads = CapacityLimiter(1 if is_slow else 2)

    @app.get("/health")
    async def health() -> dict[str, Any]:
        labels = {label: colour(label, tagger.labels) for label in tagger.labels}
        return {"status": "ok", "model": tagger.checkpoint.config.name, "labels": labels, "graph": graph is not None}

    @app.post(
        "/tag",
        response_model=schemas.TaggedRecord | list[schemas.TaggedRecord],
        openapi_extra={"requestBody": schemas.TAG_BODY},
    )
    async def tag(request: Request, min_score: Annotated[float | None, Query(ge=0, le=1)] = None) -> Response:
        """A record gives that record with `spans`, and a list of records a list."""
        if threads.statistics().tasks_waiting >= MAX_WAITING:
            raise HTTPException(
                429, f"{MAX_WAITING} requests are waiting already; try again later", {"retry-after": "5"}
            )
        body = await _body(request)
        if len(body) <= _INLINE_BYTES and not is_slow:
            tagged = _tagged(tagger, body, min_score)
        else:
            tagged = await to_thread.run_sync(_tagged, tagger, body, min_score, limiter=threads)
        return Response(tagged, media_type="application/json")

    app.include_router(_questions(graph))
    add_page(app, Path(__file__).with_name("page"), "explore")
    return app


def _questions(graph: Graph | None) -> APIRouter:
    router = APIRouter(prefix="/graph")

    def opened() -> Graph:
        if graph is None:
            raise HTTPException(404, "there is no graph; start the service with --graph")
        return graph

    @router.get("/search")
    def search(term: Term) -> list[str]:
        """The names of nodes that are like the term."""
        return opened().search(term)

    @router.get("/causes")
    def causes(term: Term, limit: Limit = 100) -> list[queries.Edge]:
        return opened().causes(term, limit=limit)

    @router.get("/effects")
    def effects(term: Term, limit: Limit = 100) -> list[queries.Edge]:
        return opened().effects(term, limit=limit)

    @router.get("/path")
    def path(
        cause: Term, effect: Term, hops: Annotated[int, Query(ge=1, le=MAX_HOPS)] = 3, limit: Limit = 10
    ) -> list[queries.Path]:
        return opened().path(cause, effect, hops=hops, limit=limit)

    return router


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"the request is over the limit of {MAX_BODY_BYTES:,} bytes; split it")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for block in request.stream():
            body += block
            if len(body) > MAX_BODY_BYTES:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(400, "the request was cut short") from None
    return bytes(body)


def _tagged(tagger: Tagger, body: bytes, min_score: float | None) -> bytes:
    try:
        given = decode(body.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("the body is not UTF-8") from None
    records = given if isinstance(given, list) else [given]
    if len(records) > MAX_RECORDS:
        raise HTTPException(413, f"{len(records):,} records is over the limit of {MAX_RECORDS:,} a request; split them")
    if not all(isinstance(record, dict) for record in records):
        raise InputError('send a record, as in {"title": "…", "text": "…"}, or a list of them')
    lines = [
        json_line(replace(article, extra={"notice": obstacle} | article.extra) if obstacle else article)[:-1]
        for article, obstacle in tagger.tag_and_explain(list(as_articles(records)), min_score=min_score)
    ]
    return b"[" + b",".join(lines) + b"]" if isinstance(given, list) else lines[0]


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return JSONResponse({"error": f"{first['loc'][-1]}: {first['msg']}"}, 422)
    if isinstance(error, UnknownTerm):
        return JSONResponse({"error": str(error), "suggestions": error.suggestions}, 404)
    return JSONResponse({"error": str(error)}, 422)
