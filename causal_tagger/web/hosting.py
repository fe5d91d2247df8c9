"""Listening on a port, and serving a page with the shared stylesheet and span widget."""

import socket
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import Response

from causal_tagger.errors import InputError
from causal_tagger.render import html

_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def add_page(
    app: FastAPI, folder: Path, name: str, on_visit: Callable[[Request, Response], None] | None = None
) -> None:
    """NAME.html becomes the front page, beside the other files of `folder` that begin with NAME."""
    files = {path.name: path.read_text(encoding="utf-8") for path in folder.glob(f"{name}*")}
    files |= {"style.css": html.stylesheet(), "spans.js": html.asset("spans.js"), "page.js": html.asset("page.js")}
    for file, content in files.items():
        is_front = file.endswith(".html")

        async def send(
            request: Request, file: str = file, content: str = content, is_front: bool = is_front
        ) -> Response:
            response = Response(content, media_type=_MEDIA_TYPES[Path(file).suffix])
            if is_front and on_visit:
                on_visit(request, response)
            return response

        for path in ("/", "/index.html") if is_front else (f"/{file}",):
            app.add_route(path, send, ["GET"], include_in_schema=False)


def run(app: FastAPI, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Until Ctrl-C. `announce` is given the address, once connections are accepted."""
    ipv6 = ":" in host
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET, backlog=1024)
    except OSError as error:
        raise InputError(f"cannot listen on {host} port {port}: {error.strerror}. Try another --port") from None
    # Accepted connections inherit this. Without it, each response waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    announce(f"http://{f'[{host}]' if ipv6 else host}:{listener.getsockname()[1]}/")
    # Of uvicorn's two HTTP parsers, h11 is the one that limits the size of headers.
    config = uvicorn.Config(app, http="h11", log_level="warning", server_header=False, timeout_graceful_shutdown=5)
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
