import json
import subprocess
import sys
from dataclasses import replace
from itertools import islice, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from causal_tagger import Annotation, Article, InputError, Mark, Span, aggregate, read_articles
from causal_tagger.crowd.chain import Chain
from causal_tagger.crowd.decoding import best_expected_f1
from causal_tagger.crowd.methods import Method, Settings
from causal_tagger.crowd.sequence import fit_sequence
from causal_tagger.crowd.spans import labels_overlap
from causal_tagger.crowd.units import cut_units, tag_votes

MODELS = [method for method in Method if method != Method.AGREEMENT]
TEXT = "白血病は血小板の減少と貧血を引き起こす。"


def article(*votes, text=TEXT):
    def marks(quotes):
        return [Mark(text.index(quote), text.index(quote) + len(quote), 1) for quote in quotes]

    return Article("1", "", text, [Annotation(worker, label, marks(quotes)) for worker, label, *quotes in votes])


def quotes(article):
    return [(span.label, span.text) for span in article.spans]


def places(articles):
    return {(a.id, span.label, span.start, span.end) for a in articles for span in a.spans}


def f1(gold, found):
    return 2 * len(gold & found) / (len(gold) + len(found))


def test_agreement_on_the_published_layout(cli, inputs):
    records = map(json.loads, cli("aggregate", inputs / "brat", "--method", "agreement").stdout.splitlines())
    assert [[(span["label"], span["text"]) for span in record["spans"]] for record in records] == [
        [("PRO_BY", "排気ガス"), ("PRO", "目の痛み"), ("PRO", "視界の悪化"), ("SUP", "視界")],
        [("PRO", "発熱"), ("SUP_BY", "安静")],
    ]


def test_a_brat_number_is_a_person_only_on_request(inputs):
    def workers(**options):
        return {vote.worker for a in aggregate(inputs / "brat", "sequence", **options) for vote in a.annotations}

    assert (len(workers()), len(workers(same_workers=True))) == (15, 3)


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("workers", ["a", "ab", "abc"])
def test_unanimous_nested_spans_survive_in_the_smallest_corpus(method, workers):
    votes = [
        vote for w in workers for vote in ((w, "PRO", "血小板の減少", "貧血"), (w, "SUP", "血小板"), (w, "SUP_BY"))
    ]
    (result,) = aggregate([article(*votes)], method)
    assert quotes(result) == [("PRO", "血小板の減少"), ("SUP", "血小板"), ("PRO", "貧血")]
    assert all(0 < span.score <= 1 for span in result.spans)


@pytest.mark.parametrize("method", MODELS)
def test_exclusive_labels_give_one_label_to_a_place(method):
    votes = [
        (w, label, *["貧血"] * (label == chosen)) for w, chosen in zip("abcde", "XXXYY", strict=True) for label in "XY"
    ]
    assert quotes(aggregate([article(*votes)], method)[0]) == [("X", "貧血")]


def test_overlap_is_seen_from_the_votes():
    assert labels_overlap([article(("a", "X", "血小板の減少"), ("a", "Y", "血小板"))], "XY")
    assert labels_overlap([article(("a", "X", "貧血"), ("b", "Y", "血小板"))], "XY"), "each label was a task of its own"
    assert not labels_overlap([article(("a", "X", "貧血"), ("a", "Y"), ("b", "X"), ("b", "Y", "貧血"))], "XY")


@pytest.mark.parametrize(
    ("text", "marked", "expected"),
    [
        ("血小板の減少", ["小板", "小板", "血小板"], "小板"),
        ("血小板の減少", ["小板", "血小板", "血小板"], "血小板"),
        ("In Paris, today", ["Paris", "Paris", "Paris,"], "Paris"),
        ("A German shop", ["Germ", "Germ", "German"], "German"),
        ("New\nYork is big", ["New\nYork"] * 3, "New\nYork"),
    ],
)
def test_boundaries_that_are_not_the_tokenizers(text, marked, expected):
    voted = article(*((str(worker), "X", quote) for worker, quote in enumerate(marked)), text=text)
    assert quotes(aggregate([voted], "majority")[0]) == [("X", expected)]


def test_articles_without_votes_keep_their_spans_and_the_input_is_untouched():
    gold = Article("2", "", TEXT, spans=[Span("PRO", 0, 3, "白血病")])
    voted = article(("a", "PRO", "貧血"))
    assert [quotes(a) for a in aggregate([gold, voted.to_record()], "sequence")] == [
        [("PRO", "白血病")],
        [("PRO", "貧血")],
    ]
    assert aggregate([voted])[0].spans and voted.spans is None
    with pytest.raises(InputError, match="has no votes"):
        aggregate([gold])


@given(st.data(), st.sampled_from(MODELS), st.sampled_from([None, True, False]))
def test_any_votes_give_spans_inside_the_text(data, method, overlap):
    articles = []
    for text in data.draw(st.lists(st.text("雪がa1 。\n㈱𠮷（\0", max_size=12), min_size=1, max_size=3)):
        ends = st.lists(st.integers(0, len(text)), max_size=4, unique=True).map(sorted)
        marks = ends.map(lambda offsets: [Mark(start, end, end % 3) for start, end in pairwise(offsets)])
        votes = st.lists(st.builds(Annotation, st.sampled_from("abc"), st.sampled_from("XY"), marks), max_size=6)
        articles.append(Article("", "", text, data.draw(votes)))
    for result in aggregate([*articles, article(("a", "X", "貧血"))], method, overlap=overlap):
        for span in result.spans or ():
            assert span.text and result.text[span.start : span.end] == span.text
            assert 0 < span.score <= 1


def test_forward_backward_and_span_probabilities_match_enumeration():
    rng = np.random.default_rng(0)
    opens, emission = np.array([1, 0, 1, 0, 0, 1], dtype=bool), rng.random((3, 6))
    transition = np.array([[0.6, 0.4, 0], [0.2, 0.2, 0.6], [0.3, 0.2, 0.5], [0.3, 0.7, 0]])
    paths = np.array(list(product(range(3), repeat=6)))
    before = np.where(opens, 3, np.roll(paths, 1, axis=1))
    weights = (transition[before, paths] * emission[paths, np.arange(6)]).prod(axis=1)
    chain = Chain(opens)
    posterior, moves, log_likelihood = chain.forward_backward(np.log(emission), transition)
    assert log_likelihood == pytest.approx(np.log(weights.sum()))
    weights /= weights.sum()
    assert posterior == pytest.approx(np.array([weights @ (paths == tag) for tag in range(3)]))
    assert moves[1, 2] == pytest.approx(weights @ ((before == 1) & (paths == 2)).sum(axis=1))
    spans = best_expected_f1(posterior, chain.step_probability(np.array([1, 2]), np.array([2, 2])))
    assert any(end - first > 1 for _, _, first, end in spans)
    for score, _, first, end in spans:
        exact = (paths[:, first] == 1) & (paths[:, first + 1 : end] == 2).all(axis=1) & (paths[:, end % 6] != 2)
        assert score == pytest.approx(weights @ exact)


def test_the_chain_is_recovered_and_its_objective_never_falls():
    rng = np.random.default_rng(0)
    transition = np.array([[0.9, 0.1, 0], [0.3, 0.1, 0.6], [0.6, 0.05, 0.35]])

    def marks(tags):
        firsts = np.flatnonzero(tags == 1).tolist()
        return [Mark(2 * i, 2 * (i + np.argmax(np.append(tags[i + 1 :], 0) != 2)).item() + 1) for i in firsts]

    articles, gold = [], set()
    for number in range(150):
        truth = [0]
        for _ in range(40):
            truth.append(rng.choice(3, p=transition[truth[-1]]))
        gold |= {(str(number), "X", mark.start, mark.end) for mark in marks(np.array(truth))}
        votes = []
        for worker, slips in enumerate([0.05, 0.1, 0.2, 0.3, 0.5]):
            tags = [0]
            for tag in truth[1:]:
                said = rng.choice(3, p=transition[tags[-1]]) if rng.random() < slips else tag
                tags.append(0 if said == 2 and not tags[-1] else said)
            votes.append(Annotation(str(worker), "X", marks(np.array(tags))))
        articles.append(Article(str(number), "", " ".join("x" * len(truth)), votes))
    units = cut_units(articles)
    fitted = fit_sequence(
        tag_votes(articles, units, ["X"]), units, Settings("sequence", iterations=15, tolerance=-np.inf)
    )
    assert np.diff(fitted.objective).min() > -1e-7
    assert fitted.transition[:3] == pytest.approx(transition, abs=0.05)
    assert f1(gold, places(aggregate(articles, "sequence"))) > f1(gold, places(aggregate(articles, "majority"))) + 0.02


def test_sequence_follows_careful_workers_and_ignores_a_spammer_in_japanese():
    articles = list(islice(read_articles("starter"), 150))
    gold = places(aggregate(articles))
    assert f1(gold, places(aggregate(articles, "sequence"))) > 0.95
    spam = [Annotation("spammer", label, [Mark(0, 25)]) for label in ("PRO", "SUP")]
    spoilt = [replace(a, annotations=[*a.annotations, *spam]) for a in articles]
    assert f1(gold, places(aggregate(spoilt, "sequence"))) > 0.95


@pytest.mark.parametrize("method", ["dawid-skene", "confidence", "worker-confidence"])
def test_the_other_models_stay_near_a_crowd_that_agrees(method):
    articles = list(islice(read_articles("starter"), 150))
    assert f1(places(aggregate(articles)), places(aggregate(articles, method))) > 0.97


def test_sequence_on_a_real_crowd(shared):
    folder = shared / "data" / "crowd"
    records = map(json.loads, (folder / "ner-truth.jsonl").read_text(encoding="utf-8").splitlines())
    gold = {(record["id"], s["label"], s["start"], s["end"]) for record in records for s in record["spans"]}
    assert f1(gold, places(aggregate(folder / "ner.jsonl", "sequence"))) >= 0.77


def test_importing_the_package_is_cheap():
    code = "import sys, causal_tagger.crowd; sys.exit(bool({'numpy', 'pandas', 'scipy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
