import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from causal_tagger import Annotation, Article, InputError, Mark, Span, analyze
from causal_tagger.spans.overlap import overlapping


def voted(*votes, text="あいうえお。かきくけこ。", spans=None):
    annotations = [Annotation(worker, label, [Mark(*mark) for mark in marks]) for worker, label, *marks in votes]
    return Article("1", "", text, annotations, spans)


# Votes on characters 0-7: 1 1 2 3 1 1 0 0.
THREE = voted(("a", "PRO", (0, 4)), ("b", "PRO", (2, 6, 0.5)), ("c", "PRO", (3, 4)))


def test_statistics():
    assert analyze([THREE, voted(("a", "PRO"))]).to_dict()["statistics"] == {
        "articles": 2,
        "sentences": 4,
        "characters": 24,
        "workers": 3,
        "articles_without_spans": 1,
        "labels": {"PRO": {"annotations": 4, "marks": 3, "agreed_spans": 1, "mean_length": 2, "articles": 1}},
    }


def test_pairwise_agreement():
    twins = voted(("a", "PRO", (0, 1)), ("b", "PRO", (0, 1)))
    figures = analyze([THREE, twins]).to_dict()["agreement"]["labels"]["PRO"]
    # The pairs share 2, 1 and 1 characters, of 8, 5 and 5 marked.
    assert figures["pairwise_f"] == pytest.approx((8 + 2) / (18 + 2))
    assert figures["mean_article_f"] == pytest.approx((8 / 18 + 1) / 2)


def test_agreement_against_n():
    figures = analyze([THREE]).to_dict()["agreement"]["all"]
    # The agreed text has 6, 2 and 1 characters, and holds 9, 5 and 3 of the 9 votes.
    assert [point["f"] for point in figures["by_n"]] == pytest.approx([18 / (18 + 9), 10 / (6 + 9), 6 / (3 + 9)])
    assert figures["best_n"] == 1


def test_workers_are_scored_against_the_others():
    c, a, b = analyze([THREE]).to_dict()["workers"]
    assert [worker["worker"] for worker in (a, b, c)] == ["a", "b", "c"]
    assert (c["precision"], c["recall"], c["f"]) == (2 / 2, 2 / 8, 4 / 10)
    assert (a["precision"], a["recall"], a["confidence"], b["confidence"]) == (3 / 8, 3 / 5, None, 0.5)


@pytest.mark.parametrize(("pro", "sup"), [("PRO", "SUP"), ("PRO_BY", "SUP_BY")])
@pytest.mark.parametrize(
    ("other", "kind"),
    [
        ((2, 4), "pro_contains_sup"),
        ((2, 7), "sup_contains_pro"),
        ((1, 3), "sup_overlaps_left"),
        ((5, 7), "sup_overlaps_right"),
        ((2, 6), "identical"),
        ((6, 8), None),
    ],
)
def test_the_five_kinds_of_overlap(pro, sup, other, kind):
    kinds = analyze([voted(spans=[Span(pro, 2, 6), Span(sup, *other)])]).to_dict()["nesting"][0]["kinds"]
    assert {name: row["count"] for name, row in kinds.items() if row["count"]} == ({kind: 1} if kind else {})


def test_polarity_reversal_patterns():
    def nested(text, outer, inner, start, end):
        return voted(text=text, spans=[Span(outer, 0, len(text)), Span(inner, start, end)])

    corpus = [
        nested("不眠", "PRO", "SUP", 1, 2),
        nested("血小板の減少", "PRO", "SUP", 0, 3),
        nested("犯罪の減少", "SUP", "PRO", 0, 2),
    ]
    assert analyze(corpus).to_dict()["nesting"][0]["patterns"] == [
        {"pattern": "Aの減少", "count": 2, "examples": ["血小板の減少", "犯罪の減少"]},
        {"pattern": "不A", "count": 1, "examples": ["不眠"]},
    ]


def test_the_papers_confusion_example():
    """Shares of 0.4, 0.3, 0.2 and 0.1, and 600 mistakes on PRO, expect 300, 200 and 100."""
    corpus = []
    for label, mistakes, elsewhere in (("SUP", 200, 700), ("PRO_BY", 300, 300), ("SUP_BY", 100, 200)):
        corpus += [voted(("a", "PRO", (0, 2)), ("b", "PRO", (0, 2)), ("c", label, (0, 2)))] * mistakes
        corpus += [voted(("c", label, (0, 2)))] * elsewhere
    figures = analyze(corpus, min_workers=2).to_dict()
    assert [row["marks"] / 3000 for row in figures["statistics"]["labels"].values()] == [0.4, 0.3, 0.2, 0.1]
    row = figures["confusion"]["PRO"]
    assert [cell["expected"] for cell in row.values()] == [300, 200, 100]
    assert [cell["deviation"] for cell in row.values()] == pytest.approx([-1 / 3, 0.5, 0])
    assert figures["confusion"]["SUP"]["PRO"] == {"observed": 0, "expected": 0, "deviation": None}


def test_agreed_nesting_is_no_confusion_but_an_outvoted_label_is():
    def observed(sup):
        votes = [*((w, "PRO", (0, 5)) for w in "abc"), *((w, "SUP", sup) for w in "ab"), ("c", "SUP")]
        table = analyze([voted(*votes)]).to_dict()["confusion"]
        return table["PRO"]["SUP"]["observed"], table["SUP"]["PRO"]["observed"]

    assert observed((0, 3)) == (0, 0)
    assert observed((0, 5)) == (2, 0)


SPANS = st.lists(st.tuples(st.integers(0, 9), st.integers(1, 5)).map(lambda s: Span("", s[0], sum(s))), max_size=6)


@given(SPANS, SPANS)
def test_the_sweep_finds_every_overlap(firsts, seconds):
    expected = [
        (i, b.start, b.end) for i, a in enumerate(firsts) for b in seconds if a.start < b.end and b.start < a.end
    ]
    assert sorted((i, b.start, b.end) for i, b in overlapping(firsts, seconds)) == sorted(expected)


def test_own_spans_stand_unless_a_threshold_is_given():
    article = Article("1", "", THREE.text, THREE.annotations, [Span("PRO", 0, 1)])
    lengths = [
        analyze([article], min_workers=n).figures["statistics"]["labels"]["PRO"]["mean_length"] for n in (None, 1)
    ]
    assert lengths == [1, 6]


@pytest.mark.parametrize(
    "article", [voted(("a", "X", (0, 2))), voted(("a", "X"), ("b", "X")), voted(spans=[Span("X", 0, 1)])]
)
def test_a_corpus_with_nothing_to_compare(article):
    result = analyze([article])
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["agreement"]["all"]["pairwise_f"] is None
    assert "No marked article has two workers" in str(result)


def test_mistakes_are_named():
    with pytest.raises(InputError, match="nothing to analyse"):
        analyze([voted()])
    with pytest.raises(InputError, match="--truth does not apply"):
        analyze([THREE], truth="truth.csv")


def test_the_command_prints_tables_or_json(cli, inputs):
    assert "Aの悪化" in cli("analyze", inputs / "brat").stdout
    figures = json.loads(cli("analyze", inputs / "brat", "--json", "--same-workers").stdout)
    assert figures["statistics"]["workers"] == 3


def test_users_text_stays_text(cli, tmp_path):
    evil = "<script>alert(1)</script>[red]\x1b[2J"
    article = voted((evil, evil, (0, 9)), ("b", evil, (0, 9)), ("b", "PRO", (0, 30)), ("b", "SUP", (0, 3)), text=evil)
    (tmp_path / "corpus.jsonl").write_text(
        json.dumps(article.to_record() | {"title": evil, "id": evil}), encoding="utf-8"
    )
    printed = cli("analyze", tmp_path / "corpus.jsonl", "--report", tmp_path / "report.html").stdout
    assert "[red]" in printed and "\x1b" not in printed
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script>alert" not in page and "&lt;script&gt;alert" in page
    assert 'class="ct-votes"' in page and 'alt="Agreement against n"' in page
