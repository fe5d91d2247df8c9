"""`causal-tagger collect`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

from causal_tagger.cli.reading import Reading, with_reading_options
from causal_tagger.errors import InputError, log, require_extra

app = Typer(help="Collect span annotations from a crowd, or correct a model's yourself.", no_args_is_help=True)

DEFAULT_PROJECT = Path("collect.db")
_CROWD_ONLY = (
    "checks", "instructions", "annotations", "set_size", "threshold", "pass_code", "fail_code", "redirect",
    "expire_minutes", "max_failures", "repeat_checks",
)  # fmt: skip
ProjectFile = Annotated[Path, Argument(help="The file that init made.")]


@app.command()
@with_reading_options()
def init(
    context: Context,
    inputs: Annotated[
        list[str] | None,
        Argument(metavar="INPUT", help="Abstracts, in any input format. Without any, a demo is made."),
    ] = None,
    review: Annotated[
        bool,
        Option("--review", help="For one or a few trusted people, who correct the model's spans. No checks or codes."),
    ] = False,
    checks: Annotated[
        list[str] | None, Option(metavar="PATH", help="Check questions: articles with their right spans.")
    ] = None,
    output: Annotated[Path, Option("-o", "--output", metavar="FILE", help="The project to make.")] = DEFAULT_PROJECT,
    relation: Annotated[
        list[str] | None, Option(metavar="LABEL", help="A relation to collect; may be repeated. By default all four.")
    ] = None,
    instructions: Annotated[Path | None, Option(metavar="FILE.yaml", help="Your own instructions or labels.")] = None,
    annotations: Annotated[int, Option(metavar="N", help="Accepted annotations wanted, an article and relation.")] = 10,
    set_size: Annotated[int, Option(metavar="N", help="Articles in a set, the check question included.")] = 10,
    threshold: Annotated[float, Option(metavar="F", help="A set passes above this character F on its check.")] = 0.3,
    pass_code: Annotated[
        str | None, Option(metavar="CODE", help="The fixed paying code. By default each set gets its own code.")
    ] = None,
    fail_code: Annotated[str | None, Option(metavar="CODE", help="The fixed non-paying code.")] = None,
    redirect: Annotated[
        str | None, Option(metavar="prolific|URL", help="Where to send a finished worker; {code} is filled in.")
    ] = None,
    expire_minutes: Annotated[float, Option(metavar="M", help="How long a set holds its articles.")] = 60,
    max_failures: Annotated[int, Option(metavar="N", help="Rejected sets after which a worker gets no more.")] = 3,
    repeat_checks: Annotated[
        bool, Option("--repeat-checks", help="For a trusted team: go on when a worker has seen every check.")
    ] = False,
    model: Annotated[
        str | None, Option(metavar="DIR", help='Put first what this checkpoint, or "default", is least certain of.')
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Make a project for a crowd from abstracts and check questions, or with --review one for yourself."""
    from causal_tagger.collect.preparation import create_project, demo_material
    from causal_tagger.collect.settings import make_settings
    from causal_tagger.formats import read_articles
    from causal_tagger.inference.tagger import Tagger

    if review:
        from causal_tagger.collect.review import create_review

        for option in context.command.params:
            if option.name in _CROWD_ONLY and context.params[option.name] not in (option.default, ()):
                raise InputError(f"{option.opts[0]} is for a crowd; leave it out with --review")
        given = read_articles(*inputs, **reading) if inputs else demo_material()[0]
        create_review(output, given, Tagger.load(model or "default"), labels=relation or (), keep_spans=not model)
        log.info("Next: causal-tagger collect serve %s", output)
        return
    if bool(inputs) != bool(checks):
        raise InputError(
            "give both the abstracts and --checks (articles with their right spans), or neither for a demo. "
            "To annotate them yourself, add --review"
        )
    settings = make_settings(
        relation,
        instructions,
        annotations=annotations,
        set_size=set_size,
        threshold=threshold,
        pass_code=pass_code,
        fail_code=fail_code,
        redirect=redirect,
        expire_minutes=expire_minutes,
        max_failures=max_failures,
        repeat_checks=repeat_checks,
    )
    # The checks are a corpus, and seldom of the abstracts' shape.
    own = {key: value for key, value in reading.items() if key.startswith("doccano") or key == "same_workers"}
    abstracts, questions = (
        (read_articles(*inputs, **reading), read_articles(*checks, **own)) if inputs and checks else demo_material()
    )
    create_project(output, abstracts, questions, settings, Tagger.load(model) if model else None)
    log.info("Made %s. Next: causal-tagger collect serve %s", "the project" if inputs else "a demo", output)


@app.command()
def serve(
    project: ProjectFile = DEFAULT_PROJECT,
    host: Annotated[str, Option(metavar="ADDRESS", help="By default only this machine can connect.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 picks a free one.")] = 8000,
    workers_per_address: Annotated[
        int, Option(metavar="N", min=1, help="How many people may share one IP address. Sets its rate limits.")
    ] = 300,
) -> None:
    """Run the annotation site."""
    require_extra("collect", "fastapi", "uvicorn")
    from causal_tagger.collect import review_site, site
    from causal_tagger.collect.database import is_review
    from causal_tagger.collect.project import open_project
    from causal_tagger.collect.review import open_review

    if is_review(project):
        with open_review(project) as review:
            review_site.serve(review, host, port)
        return
    with open_project(project) as opened:
        site.serve(opened, host, port, workers_per_address)


@app.command()
def status(
    project: ProjectFile = DEFAULT_PROJECT,
    code: Annotated[
        str | None, Option("--code", metavar="CODE", help="Show instead the sets that were given this code.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Show progress, pass rate and agreement, or verify a completion code."""
    from causal_tagger.collect import results
    from causal_tagger.collect.database import is_review
    from causal_tagger.collect.project import open_project
    from causal_tagger.collect.review import open_review

    if code is None and is_review(project):
        with open_review(project) as review:
            print(json.dumps(review.counts(), indent=2) if as_json else results.table([review.counts()]))
        return
    with open_project(project) as opened:
        if code is None:
            figures = results.progress(opened)
            print(json.dumps(figures, ensure_ascii=False, indent=2) if as_json else results.progress_table(figures))
        else:
            sets = results.sets_with_code(opened, code)
            print(json.dumps(sets, ensure_ascii=False, indent=2) if as_json else results.table(sets))


@app.command()
def export(
    project: ProjectFile = DEFAULT_PROJECT,
    output: Annotated[
        str, Option("-o", "--output", metavar="OUT", help="By default standard output.", show_default=False)
    ] = "-",
    format: Annotated[
        str | None,
        Option(
            metavar="jsonl|brat|sets",
            help="Records; the published corpus's layout; or a CSV of sets, codes and platform ids, for paying.",
        ),
    ] = None,
    complete: Annotated[bool, Option("--complete", help="Only articles that have all their annotations.")] = False,
    rejected: Annotated[bool, Option("--rejected", help="The annotations of rejected sets instead.")] = False,
) -> None:
    """Write the accepted annotations, or a review's confirmed articles, as a corpus."""
    from causal_tagger.collect.export import export_project

    export_project(project, output, format, complete=complete, rejected=rejected)
