"""Middleware that may refuse a request unread, and that adds the security headers."""

from collections.abc import Callable

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from causal_tagger.web.hosting import is_loopback

_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, refusal: Callable[[HTTPConnection], JSONResponse | None]) -> None:
        self._app, self._refusal = app, refusal

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        respond = self._refusal(HTTPConnection(scope)) or self._app
        await respond(scope, receive, send_with_headers)


def comes_from_elsewhere(connection: HTTPConnection, host: str) -> bool:
    """Whether another site's page sent it: directly, or by pointing its own name at a server on this machine."""
    origin = connection.headers.get("origin")
    is_foreign = origin is not None and origin.partition("://")[2] != connection.headers.get("host")
    return is_foreign or (is_loopback(host) and not is_loopback(connection.url.hostname or ""))
