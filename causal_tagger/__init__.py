"""Find promotion and suppression relations in Japanese Wikipedia abstracts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from causal_tagger.errors import InputError
from causal_tagger.records import Annotation, Article, Mark, Span

if TYPE_CHECKING:
    from causal_tagger.analysis import analyze
    from causal_tagger.crowd import aggregate
    from causal_tagger.evaluation import evaluate
    from causal_tagger.formats import read_articles, read_corpus, write_articles
    from causal_tagger.graph.build import build_graph
    from causal_tagger.graph.exports import export_graph
    from causal_tagger.graph.queries import Graph
    from causal_tagger.inference.tagger import Tagger
    from causal_tagger.job.run import tag_files
    from causal_tagger.training.run import train
    from causal_tagger.vectors.word2vec import train_vectors

# Imported on first use, so that tagging never pays for torch.
_HOMES = {
    "Graph": "graph.queries",
    "Tagger": "inference.tagger",
    "aggregate": "crowd",
    "analyze": "analysis",
    "build_graph": "graph.build",
    "evaluate": "evaluation",
    "export_graph": "graph.exports",
    "read_articles": "formats",
    "read_corpus": "formats",
    "tag_files": "job.run",
    "train": "training.run",
    "train_vectors": "vectors.word2vec",
    "write_articles": "formats",
}

__all__ = [
    "Annotation",
    "Article",
    "Graph",
    "InputError",
    "Mark",
    "Span",
    "Tagger",
    "aggregate",
    "analyze",
    "build_graph",
    "evaluate",
    "export_graph",
    "read_articles",
    "read_corpus",
    "tag_files",
    "train",
    "train_vectors",
    "write_articles",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
