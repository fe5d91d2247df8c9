"""The model card that every run writes."""

from pathlib import Path

import yaml

from causal_tagger.config import Config
from causal_tagger.corpus.seen import PARTS
from causal_tagger.evaluation.result import Evaluation
from causal_tagger.evaluation.table import score_table
from causal_tagger.render.table import aligned
from causal_tagger.resources import STARTER
from causal_tagger.training.corpora import Corpora


def _hub_fields(config: Config) -> dict[str, object]:
    """The front matter by which the Hugging Face hub lists a model."""
    fields = {"language": "ja", "library_name": "causal-tagger", "pipeline_tag": "token-classification"}
    encoder = config.model.encoder
    return {**fields, **({"base_model": encoder} if encoder and not Path(encoder).exists() else {})}


def model_card(config: Config, corpora: Corpora, test: Evaluation) -> str:
    model = config.model
    network = "one BiLSTM shared by the labels" if model.shared else "a BiLSTM for each label"
    parent = f", fine-tuned from {Path(config.parent.model).name}" if config.parent.model else ""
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
            f"---\n{yaml.safe_dump(_hub_fields(config), sort_keys=False)}---\n",
            f"# {config.name}\n",
            f"A causal-tagger checkpoint for {', '.join(corpora.labels)}: {model.encoder or network}, with "
            f"{model.head} heads{parent}. `config.json` repeats the run, and `split.json` lists its articles.\n",
            "| Corpus | Train | Dev | Test |\n| --- | --- | --- | --- |",
            *rows,
            "\nOn the test articles:\n\n```text",
            *aligned(score_table(test.to_dict())),
            "```\n",
            f"{limits}\n",
        ]
    )
