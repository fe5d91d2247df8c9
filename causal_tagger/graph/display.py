"""Answers as tables for a terminal."""

from collections.abc import Sequence

from causal_tagger.errors import printable
from causal_tagger.graph.queries import Edge, Path
from causal_tagger.render.table import aligned

_VERBS = {"promote": "promotes", "suppress": "suppresses"}
_SHOWN_EVIDENCE = 3


def edges_text(edges: Sequence[Edge]) -> str:
    """A row for each edge, with its sentences under it."""
    rows = [[f"{edge.score:.2f}", edge.cause, _VERBS[edge.polarity], edge.effect, _remarks(edge)] for edge in edges]
    header, *lines = aligned([["score", "cause", "relation", "effect", ""], *rows], left=range(5))
    return "\n".join([header, *(f"{line}\n{_evidence(edge)}" for line, edge in zip(lines, edges, strict=True))])


def paths_text(paths: Sequence[Path]) -> str:
    blocks = []
    for path in paths:
        steps = "".join(f" {'→' if edge.polarity == 'promote' else '⊣'} {edge.effect}" for edge in path.edges)
        heading = printable(f"{path.edges[0].cause}{steps}  ({_VERBS[path.polarity]}, {path.score:.2f})")
        blocks.append(f"{heading}\n{edges_text(path.edges)}")
    return "\n\n".join(blocks)


def _remarks(edge: Edge) -> str:
    return ", ".join(["stated from both ends"] * edge.both_ends + ["disputed"] * edge.disputed)


def _evidence(edge: Edge) -> str:
    shown = edge.evidence[:_SHOWN_EVIDENCE]
    lines = [f"{each.title}: {each.sentence.replace(each.phrase, f'[{each.phrase}]', 1)}" for each in shown]
    if more := len(edge.evidence) - len(shown):
        lines.append(f"and {more:,} more in --json")
    return "\n".join(f"         {printable(line)}" for line in lines)
