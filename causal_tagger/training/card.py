"""The model card that every run writes."""

from pathlib import Path

from causal_tagger.config import Config
from causal_tagger.corpus.seen import PARTS
from causal_tagger.evaluation.result import Evaluation
from causal_tagger.evaluation.table import score_table
from causal_tagger.render.table import aligned
from causal_tagger.resources import STARTER
from causal_tagger.training.corpora import Corpora


def model_card(config: Config, corpora: Corpora, test: Evaluation) -> str:
    model = config.model
    network = "one BiLSTM shared by the labels" if model.shared else "a BiLSTM for each label"
    rows = [
        f"| {Path(source.path).name} | " + " | ".join(str(len(source.parts[part])) for part in PARTS) + " |"
        for source in corpora.sources
    ]
    limits = "A span is what the text claims, not a verified fact."
    if any(source.path == STARTER for source in corpora.sources):
        limits += (
            " The starter corpus is model-written and model-labelled; its figures do not compare with the paper's."
        )
    return "\n".join(
        [
            f"# {config.name}\n",
            f"A causal-tagger checkpoint for {', '.join(corpora.labels)}: {model.encoder or network}, with "
            f"{model.head} heads. `config.json` repeats the run, and `split.json` lists its articles.\n",
            "| Corpus | Train | Dev | Test |\n| --- | --- | --- | --- |",
            *rows,
            "\nOn the test articles:\n\n```text",
            *aligned(score_table(test.to_dict())),
            "```\n",
            f"{limits}\n",
        ]
    )
