import pytest

from causal_tagger import Article
from causal_tagger.resources import BUNDLED_VECTORS
from causal_tagger.training.synthesis import Synthesiser
from causal_tagger.vectors.files import load_vectors

SEED = Article("1", "脚気", "脚気（かっけ）は栄養障害の一種である。全身の倦怠を引き起こす。")
RUNNING = ["なお、洪水は農地の浸水によって被害をもたらす。", "晴れた日である。"]


@pytest.fixture
def synthesiser():
    return Synthesiser([SEED], RUNNING, load_vectors(BUNDLED_VECTORS, limit=20_000), seed=0)


def test_a_topic_becomes_the_title(synthesiser):
    assert list(synthesiser.topics()) == [("洪水", RUNNING[0])]


def test_a_borrowed_sentence_becomes_a_definition_or_follows_one(synthesiser):
    assert ("脚気", "脚気とは、農地の浸水によって被害をもたらす栄養障害の一種である。") in list(
        synthesiser.definitions(100)
    )
    assert ("脚気", "脚気は栄養障害の一種である。脚気は農地の浸水によって被害をもたらす。") in list(
        synthesiser.grafts(100)
    )


def test_variations_differ_but_keep_their_title_and_grammar(synthesiser):
    made = list(synthesiser.variations([SEED], 20))
    assert len(set(made)) > 5
    assert all(text.startswith(f"{title}は") and "である。" in text for title, text in made)
