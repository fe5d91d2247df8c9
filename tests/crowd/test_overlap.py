import pytest

from causal_tagger import Annotation, Article, Mark
from causal_tagger.crowd.overlap import character_f, pairwise_agreement


def test_character_f_counts_each_character_once():
    assert character_f([Mark(0, 4), Mark(2, 4)], [Mark(2, 8)]) == pytest.approx(2 * 2 / (4 + 6))
    assert character_f([], [Mark(0, 1)]) == 0
    assert character_f([], []) == 1


def test_pairwise_agreement_pools_all_pairs():
    votes = [Annotation("a", "PRO", [Mark(0, 4)]), Annotation("b", "PRO", [Mark(2, 8)]), Annotation("c", "PRO")]
    articles = [Article("1", "", "あ" * 10, votes)]
    assert pairwise_agreement(articles, "PRO") == pytest.approx((4 + 0 + 0) / (10 + 4 + 6))
    assert pairwise_agreement(articles, "SUP") is None
