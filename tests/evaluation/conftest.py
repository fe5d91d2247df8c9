from dataclasses import replace
from itertools import islice

import pytest

from causal_tagger import read_articles, write_articles
from causal_tagger.crowd.agreement import agreed_spans


@pytest.fixture(scope="session")
def passes(tmp_path_factory):
    """Files with the agreed spans of 60 starter articles ("gold") and with two single labelling passes."""
    folder = tmp_path_factory.mktemp("passes")
    articles = list(islice(read_articles("starter"), 60))
    for name in ("gold", "model-a", "model-b"):
        voted = [replace(a, annotations=[v for v in a.annotations if name in ("gold", v.worker)]) for a in articles]
        write_articles([replace(a, annotations=None, spans=agreed_spans(a)) for a in voted], folder / f"{name}.jsonl")
    return {path.stem: path for path in folder.iterdir()}
