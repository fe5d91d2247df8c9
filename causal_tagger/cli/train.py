import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from causal_tagger.cli.reading import Reading, with_reading_options
from causal_tagger.errors import log, require_extra


@with_reading_options()
def train(
    config: Annotated[
        str | None,
        Argument(help="A YAML file, or a bundled config: paper (the default), best, adapter, transformer, entities."),
    ] = None,
    corpus: Annotated[
        list[str] | None, Option(metavar="PATH", help="A labelled corpus; repeat to pool several. Default: starter.")
    ] = None,
    vectors: Annotated[Path | None, Option(help="A word2vec or fastText file. Default: the bundled vectors.")] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a setting, as in training.epochs=3.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="The run's folder. Default: checkpoints/NAME.")
    ] = None,
    parent: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Fine-tune this checkpoint: default, accurate or a folder.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with an interrupted run.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the run that is in the folder.")] = False,
    *,
    reading: Reading,
) -> None:
    """Train a tagger, and score it on its test split."""
    from causal_tagger.config_files import parse_setting

    require_extra("", "torch", "pytorch_lightning")
    from causal_tagger.evaluation import evaluate
    from causal_tagger.training.run import run, with_inputs

    overrides = with_inputs(dict(map(parse_setting, settings or ())), corpus or None, vectors, parent, reading)
    folder, test = run(config, overrides, output, resume=resume, overwrite=overwrite)
    print(test or evaluate(model=folder), flush=True)
    model = shlex.quote(folder.as_posix())
    log.info("\nNext:\n  causal-tagger evaluate --model %s --report report.html", model)
    log.info("  causal-tagger tag --model %s --title 壊血病 --text 壊血病はビタミンCの欠乏によって起こる。", model)
