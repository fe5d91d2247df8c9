"""`causal-tagger serve`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from causal_tagger.errors import log, require_extra


def serve(
    model: Annotated[
        str, Option(metavar="M", help="default, accurate, a checkpoint folder, or OWNER/NAME.")
    ] = "default",
    graph: Annotated[Path | None, Option("--graph", metavar="GRAPH", help="What graph build wrote.")] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="By default only this machine can connect.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 picks a free one.")] = 8000,
    device: Annotated[Literal["auto", "cpu", "cuda"], Option(help="Where to run the model.")] = "auto",
) -> None:
    """Tag text and answer the graph's questions over HTTP, and on a page."""
    require_extra("collect", "fastapi", "uvicorn")
    from causal_tagger.graph.queries import Graph
    from causal_tagger.inference.tagger import Tagger
    from causal_tagger.serve.app import create_app
    from causal_tagger.web.hosting import run

    opened = Graph(graph) if graph else None
    app = create_app(Tagger.load(model, device=device, threads=1), opened, host=host)
    run(
        app,
        host,
        port,
        lambda link: log.info("Open %s\nThe API is described at %sopenapi.json. Ctrl+C stops.", link, link),
    )
