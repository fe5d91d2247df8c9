"""`causal-tagger analyze`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from causal_tagger.cli.aggregate import Labels, split_labels
from causal_tagger.cli.reading import Reading, with_reading_options
from causal_tagger.errors import InputError, log


@with_reading_options(answers=True)
def analyze(
    corpus: Annotated[str, Argument(help="A span corpus, or a table task,worker,label[,confidence].")] = "starter",
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a page with plots, and the votes under each text.")
    ] = None,
    min_workers: Annotated[
        int | None, Option(metavar="N", help="Spans: agreed means N workers. By default the corpus's spans, or 2.")
    ] = None,
    truth: Annotated[str | None, Option(metavar="FILE", help="Tables: the true labels, as task,label.")] = None,
    labels: Labels = None,
    group_size: Annotated[
        list[int] | None, Option(metavar="N", help="Tables: workers in a group; repeatable. By default 5, 10, 20, 50.")
    ] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="Tables: draws the groups.")] = 0,
    *,
    reading: Reading,
) -> None:
    """Measure agreement, nesting, confusion and each worker's quality."""
    from causal_tagger import analysis

    if report is not None and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--report {report}: name a file that ends in .html")
    result = analysis.analyze(
        corpus,
        min_workers=min_workers,
        truth=truth,
        labels=split_labels(labels),
        group_sizes=group_size or None,
        seed=seed,
        **reading,
    )
    if report is not None:
        from causal_tagger.reports.analysis import write_report

        write_report(result, report)
        log.info("Wrote %s", report)
    print(json.dumps(result.to_dict(), ensure_ascii=False, indent=2) if as_json else result)
