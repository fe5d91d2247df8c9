"""A graph for other tools. Each format has the same nodes and edges, and is streamed."""

import re
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import islice
from typing import IO, Any
from xml.sax.saxutils import escape

import orjson

from causal_tagger.errors import InputError
from causal_tagger.formats.delimited import write_rows
from causal_tagger.formats.files import PathLike, format_suffix
from causal_tagger.formats.saving import check_output, new_folder, writing
from causal_tagger.graph.queries import Edge, Graph

_SUFFIXES = {".graphml": "graphml", ".ttl": "turtle", ".parquet": "parquet", "": "neo4j"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_EDGE_KEYS = {
    "polarity": "string",
    "score": "double",
    "both_ends": "boolean",
    "disputed": "boolean",
    "evidence": "string",
}
_ROW_GROUP = 20_000


def export_graph(graph: PathLike, output: PathLike, format: str | None = None) -> None:
    """The format follows the extension. With none, the output is a folder for Neo4j."""
    chosen = format or _SUFFIXES.get(format_suffix(output))
    if chosen not in _SUFFIXES.values():
        raise InputError(f"{output}: name a .graphml, .ttl or .parquet file, or a folder for Neo4j's CSV files")
    check_output(output, [graph])
    with Graph(graph) as opened:
        if chosen == "neo4j":
            _neo4j(opened, output)
            return
        with writing(output) as stream:
            if chosen == "parquet":
                _parquet(opened, stream)
            else:
                lines: Callable[[Graph], Iterator[str]] = _graphml if chosen == "graphml" else _turtle
                stream.writelines(line.encode() for line in lines(opened))


def _id(node: int) -> str:
    return f"a{node:x}" if node > 0 else f"p{-node:x}"


def _json(value: Any) -> str:
    return orjson.dumps(value).decode()


def _properties(edge: Edge) -> list[str]:
    """In the order of _EDGE_KEYS."""
    return [edge.polarity, *map(_json, (edge.score, edge.both_ends, edge.disputed, edge.evidence))]


def _graphml(graph: Graph) -> Iterator[str]:
    def data(keys: Any, values: list[str]) -> str:
        texts = (escape(_NOT_XML.sub("\ufffd", value)) for value in values)
        return "".join(f'<data key="{key}">{text}</data>' for key, text in zip(keys, texts, strict=True))

    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, keys in (("node", {"name": "string", "linked": "boolean"}), ("edge", _EDGE_KEYS)):
        yield from (
            f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="{kind}"/>\n' for key, kind in keys.items()
        )
    yield '<graph edgedefault="directed">\n'
    for node, name in graph.nodes():
        yield f'<node id="{_id(node)}">{data(("name", "linked"), [name, _json(node > 0)])}</node>\n'
    for number, (cause, effect, edge) in enumerate(graph.edges()):
        yield f'<edge id="e{number}" source="{_id(cause)}" target="{_id(effect)}">'
        yield f"{data(_EDGE_KEYS, _properties(edge))}</edge>\n"
    yield "</graph>\n</graphml>\n"


def _turtle(graph: Graph) -> Iterator[str]:
    """An edge is a plain triple, and an rdf:Statement that holds its evidence. JSON's literals are also Turtle's."""
    yield "@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .\n"
    yield "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
    yield "@prefix ct: <urn:causal-tagger:> .\n@prefix : <urn:causal-tagger:graph:> .\n"
    for node, name in graph.nodes():
        yield f":{_id(node)} a ct:{'Article' if node > 0 else 'Phrase'} ; rdfs:label {_json(name)}@ja .\n"
    for number, (cause, effect, edge) in enumerate(graph.edges()):
        subject, predicate, target = (
            f":{_id(cause)}",
            "ct:promotes" if edge.polarity == "promote" else "ct:suppresses",
            f":{_id(effect)}",
        )
        pieces = (
            " ; ".join(f"ct:{k} {_json(v)}" for k, v in asdict(each).items() if v is not None) for each in edge.evidence
        )
        yield (
            f"{subject} {predicate} {target} .\n"
            f":e{number} a rdf:Statement ; rdf:subject {subject} ; rdf:predicate {predicate} ; rdf:object {target} ;\n"
            f"  ct:score {_json(edge.score)} ; ct:bothEnds {_json(edge.both_ends)} ;\n"
            f"  ct:disputed {_json(edge.disputed)} ;\n"
            f"  ct:evidence [ {' ], [ '.join(pieces)} ] .\n"
        )


def _parquet(graph: Graph, output: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    text, flag = pa.string(), pa.bool_()
    evidence = dict.fromkeys(("id", "title", "url", "sentence", "phrase", "label"), text)
    evidence |= {"start": pa.int64(), "end": pa.int64(), "score": pa.float64()}
    columns = dict.fromkeys(("cause", "effect", "polarity"), text) | {"score": pa.float64()}
    columns |= dict.fromkeys(("cause_linked", "effect_linked", "both_ends", "disputed"), flag)
    schema = pa.schema(columns | {"evidence": pa.list_(pa.struct(evidence))})
    rows = (orjson.loads(orjson.dumps(edge)) for _, _, edge in graph.edges())  # ten times as fast as asdict
    with pq.ParquetWriter(output, schema) as writer:
        while group := list(islice(rows, _ROW_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, schema))


def _neo4j(graph: Graph, folder: PathLike) -> None:
    """For `neo4j-admin database import`, which by default takes no line break inside a field."""
    nodes = ((_id(node), " ".join(name.split()), "Article" if node > 0 else "Phrase") for node, name in graph.nodes())
    edges = (
        (_id(cause), _id(effect), "PROMOTES" if edge.polarity == "promote" else "SUPPRESSES", *_properties(edge))
        for cause, effect, edge in graph.edges()
    )
    with new_folder(folder) as draft:
        with (draft / "nodes.csv").open("wb") as output:
            write_rows(output, ["id:ID", "name", ":LABEL"], nodes, bom=False)
        with (draft / "relationships.csv").open("wb") as output:
            header = [":START_ID", ":END_ID", ":TYPE", *(f"{key}:{kind}" for key, kind in _EDGE_KEYS.items())]
            write_rows(output, header, edges, bom=False)
