"""The report of an evaluation: scores, plots, errors by kind, and gold beside prediction."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from causal_tagger.evaluation import Evaluation, table
from causal_tagger.evaluation.mistakes import KINDS
from causal_tagger.formats.files import PathLike
from causal_tagger.records import Record
from causal_tagger.reports.evaluation_plots import plots
from causal_tagger.reports.page import write_page
from causal_tagger.spans.matching import places


def write_report(result: Evaluation, path: PathLike) -> None:
    figures = result.to_dict()
    systems = [
        {
            "name": scored.system.name,
            "scored": scored,
            "figures": system,
            "plots": plots(scored, result.selection.articles),
            "errors": Counter((error.kind, error.span.label) for errors in scored.mistakes for error in errors),
        }
        for scored, system in zip(result.scored, table.systems(figures), strict=True)
    ]
    write_page(
        path,
        "evaluation.html",
        title="Evaluation of " + " against ".join(scored.system.name for scored in result.scored),
        result=result,
        figures=figures,
        systems=systems,
        labels=result.scored[0].labels,
        kinds=KINDS,
        table=table,
        gold=[[replace(span, score=None) for span in spans] for spans in result.scored[0].gold],
        facts=list(_filter_facts(result)),
    )


def _filter_facts(result: Evaluation) -> Iterator[Record]:
    """What the page's filters need to know of each article. Labels go by their index."""
    first, last = result.scored[0], result.scored[-1]
    for i, article in enumerate(result.selection.articles):
        ours, theirs = places(first.predicted[i]), places(last.predicted[i])
        yield {
            "labels": sorted({first.labels.index(label) for label, _, _ in places(first.gold[i]) | ours | theirs}),
            "differ": sorted({first.labels.index(label) for label, _, _ in ours ^ theirs}),
            "words": f"{article.id} {article.title} {article.text}",
        }
