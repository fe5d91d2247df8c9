"""The report of an evaluation: scores, plots, errors by kind, and gold beside prediction."""

from collections import Counter
from dataclasses import replace
from functools import partial

from causal_tagger.evaluation import Evaluation, table
from causal_tagger.evaluation.mistakes import KINDS
from causal_tagger.formats.files import PathLike
from causal_tagger.formats.saving import writing
from causal_tagger.records import Record
from causal_tagger.render.page import page
from causal_tagger.reports.evaluation_plots import plots
from causal_tagger.spans.matching import place, places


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
    parts = page(
        "evaluation.html",
        title="Evaluation of " + " against ".join(scored.system.name for scored in result.scored),
        result=result,
        figures=figures,
        systems=systems,
        labels=result.scored[0].labels,
        kinds=KINDS,
        table=table,
        gold=[[replace(span, score=None) for span in spans] for spans in result.scored[0].gold],
        facts_of=partial(_filter_facts, result),
    )
    with writing(path) as output:
        output.writelines(parts)


def _filter_facts(result: Evaluation, article: int) -> Record:
    """What render/static/filters.js needs to know of an article, and of each system's errors in it."""
    first, last = result.scored[0], result.scored[-1]
    gold, predicted = places(first.gold[article]), [places(each.predicted[article]) for each in (first, last)]
    differing = predicted[0] ^ predicted[1]
    errors: list[list[str]] = []
    for number, scored in enumerate(result.scored):
        errors.append([])
        for error in scored.mistakes[article]:
            facts = ["any", error.kind, f"l{first.labels.index(error.span.label)}", f"s{number}"]
            if place(error.span) in differing:  # so the other one is right about it
                facts += ["differ", f"right{1 - number}"]
            elif error.predicted and place(error.predicted) in differing:
                facts.append("differ")
            errors[-1].append(" ".join(facts))
    labels = {f"l{first.labels.index(label)}" for label, _, _ in gold.union(*predicted)}
    return {"errors": errors, "article": "|".join(sorted(labels.union(*errors)))}
