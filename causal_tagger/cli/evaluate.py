"""`causal-tagger evaluate`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from causal_tagger.cli.reading import Reading, with_reading_options
from causal_tagger.errors import InputError, log, printable


@with_reading_options()
def evaluate(
    corpus: Annotated[
        str | None, Argument(help="Gold articles. By default the model's own test split.", show_default=False)
    ] = None,
    model: Annotated[str | None, Option(metavar="DIR", help="A checkpoint to score, or default or accurate.")] = None,
    predictions: Annotated[str | None, Option(metavar="FILE", help="Tagged articles to score instead.")] = None,
    split: Annotated[
        str | None,
        Option(metavar="test|dev|train|all", help="Part of the model's split. By default, only what it never saw."),
    ] = None,
    against: Annotated[
        str | None, Option(metavar="DIR|FILE", help="Compare with another model or file, by a paired bootstrap.")
    ] = None,
    min_score: Annotated[
        float | None, Option(metavar="P", help="Keep spans that score at least P. By default the model's threshold.")
    ] = None,
    device: Annotated[str, Option(metavar="auto|cpu|cuda", help="Where the model runs.")] = "auto",
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a page with plots, and errors in their text.")
    ] = None,
    list_misfits: Annotated[
        bool, Option("--list-misfits", help="Print, as JSON Lines, only the gold spans that do not fit the tokens.")
    ] = False,
    *,
    reading: Reading,
) -> None:
    """Score a model, or a file of predictions, against gold spans."""
    from causal_tagger import evaluation
    from causal_tagger.formats.saving import check_output

    # A forgotten file name would otherwise make the corpus the report, and overwrite it.
    if report is not None and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--report {report}: name a file that ends in .html")
    if report is not None:
        check_output(report, filter(None, (corpus, predictions)))
    result = evaluation.evaluate(
        corpus,
        model=model,
        predictions=predictions,
        split=split,
        against=against,
        min_score=min_score,
        device=device,
        **reading,
    )
    if report is not None:  # first, as a reader of the figures may leave early
        from causal_tagger.reports.evaluation import write_report

        write_report(result, report)
        log.info("Wrote %s", report)
    if list_misfits:
        for misfit in result.misfits:
            print(json.dumps(misfit.to_record(), ensure_ascii=False))
    elif as_json:
        print(json.dumps(result.to_dict(), ensure_ascii=False, indent=2))
    else:
        print(result)
    if list_misfits or as_json:
        for note in result.selection.notes:
            log.warning("%s", printable(note))
