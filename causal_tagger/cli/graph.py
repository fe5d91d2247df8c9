"""`causal-tagger graph`"""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Exit, Option, Typer

from causal_tagger.cli.reading import Reading, with_reading_options
from causal_tagger.errors import log

app = Typer(help="Build a causal graph, ask it, and export it.", no_args_is_help=True)

GraphFile = Annotated[Path, Argument(metavar="GRAPH", help="The file that build wrote.")]
Term = Annotated[str, Argument(help="A title, a redirect, an alias or a phrase.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, with all the evidence.")]
Limit = Annotated[int, Option(min=0, metavar="N", help="At most this many, best first; 0 for all.")]


@app.command()
@with_reading_options()
def build(
    inputs: Annotated[
        list[str] | None,
        Argument(metavar="INPUT", help="Tagged records, or anything that tag reads. Default: starter."),
    ] = None,
    output: Annotated[Path, Option("--output", "-o", metavar="GRAPH", help="The file to write.")] = Path("graph.db"),
    model: Annotated[
        str | None, Option(metavar="M", help="Tag everything with this. By default, only what has no spans is tagged.")
    ] = None,
    min_score: Annotated[float | None, Option(min=0, max=1, metavar="P", help="Keep spans that score this.")] = None,
    workers: Annotated[int | None, Option(min=1, metavar="N", help="Cores to use; by default all.")] = None,
    device: Annotated[Literal["auto", "cpu", "cuda"], Option(help="Where to run the model.")] = "auto",
    *,
    reading: Reading,
) -> None:
    """Link and merge the statements of many articles into one file."""
    from causal_tagger.graph.build import build_graph

    options = {"model": model, "min_score": min_score, "workers": workers, "device": device, **reading}
    try:
        built = build_graph(*inputs or (), output=output, **options)
    except KeyboardInterrupt:
        log.error("Stopped. The same command goes on from here.")
        raise
    counts = (f"{count:,}" for count in (built.articles, built.statements, built.linked, built.nodes, built.edges))
    log.info("%s articles gave %s statements, %s of them linked: %s nodes and %s edges", *counts)
    if built.problems:
        log.error("Skipped %s bad records or files", f"{built.problems:,}")
        raise Exit(2)


@app.command()
def causes(graph: GraphFile, term: Term, as_json: AsJson = False, limit: Limit = 100) -> None:
    """What promotes or suppresses a term."""
    _neighbours("causes", graph, term, as_json, limit)


@app.command()
def effects(graph: GraphFile, term: Term, as_json: AsJson = False, limit: Limit = 100) -> None:
    """What a term promotes or suppresses."""
    _neighbours("effects", graph, term, as_json, limit)


@app.command()
def path(
    graph: GraphFile,
    cause: Term,
    effect: Term,
    as_json: AsJson = False,
    hops: Annotated[int, Option(metavar="N", help="The most edges in a path, up to 6.")] = 3,
    limit: Annotated[int, Option(min=1, max=1000, metavar="N", help="At most this many, best first.")] = 10,
) -> None:
    """How one term leads to another."""
    from causal_tagger.graph.display import paths_text
    from causal_tagger.graph.queries import Graph

    with Graph(graph) as opened:
        paths = opened.path(cause, effect, hops=hops, limit=limit)
    _print(paths, paths_text, as_json, f"No path of up to {hops} edges was found from {cause} to {effect}.")


@app.command()
def export(
    graph: GraphFile,
    output: Annotated[
        str, Option("--output", "-o", metavar="OUT", help=".graphml, .ttl, .parquet, or a folder for Neo4j.")
    ],
    format: Annotated[
        Literal["graphml", "turtle", "parquet", "neo4j"] | None, Option(help="By default it follows OUT's extension.")
    ] = None,
) -> None:
    """Write the graph for other tools."""
    from causal_tagger.graph.exports import export_graph

    export_graph(graph, output, format)
    log.info("Wrote %s", output)


def _neighbours(question: str, graph: Path, term: str, as_json: bool, limit: int) -> None:
    from causal_tagger.graph.display import edges_text
    from causal_tagger.graph.queries import Graph

    with Graph(graph) as opened:
        edges = getattr(opened, question)(term, limit=limit and limit + 1)
    _print(edges[: limit or None], edges_text, as_json, f"The graph has no {question} of {term}.")
    if limit and len(edges) > limit:
        log.info("These are the best %d; --limit 0 gives all.", limit)


def _print(answers: Sequence[Any], as_text: Callable[[Any], str], as_json: bool, if_none: str) -> None:
    if as_json:
        print(json.dumps(list(map(asdict, answers)), ensure_ascii=False, indent=2))
    elif answers:
        print(as_text(answers))
    if not answers:
        log.info("%s", if_none)
