"""A model's figures for docs/figures.md, at its own threshold.

python scripts/accuracy.py MODEL --data DIR
"""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from causal_tagger import Article, Span, Tagger, evaluate, read_corpus
from causal_tagger.corpus.gold import with_gold
from causal_tagger.errors import reporting_to_user
from causal_tagger.evaluation.sources import CURVE_MIN_SCORE
from causal_tagger.spans.matching import Outcomes, place, places

SETS = [
    "wikipedia/dev",
    "wikipedia/dev-subjects",
    "written/dev-contrasts",
    "public/dev-medical",
    "wikipedia/dev-general",
]
PLAIN_MISTAKES = Path(__file__).resolve().parents[1] / "tests/inputs/plain-mistakes.jsonl"
STRANGER = "バナナ"


def is_sure(article: Article, span: Span) -> bool:
    """Unless most of the passes that marked it called it borderline."""
    marks = [mark for vote in article.annotations or () if vote.label == span.label for mark in vote.spans]
    votes = [mark.confidence for mark in marks if mark.start < span.end and span.start < mark.end]
    return 2 * votes.count(0) <= len(votes)


def report(name: str, gold: Sequence[Article], tagger: Tagger) -> list[Article]:
    """Tags once, down to a low score, for the curve and the threshold alike."""
    candidates = list(tagger.tag_many(gold, min_score=CURVE_MIN_SCORE))
    least = tagger.checkpoint.threshold
    kept = [replace(a, spans=[span for span in a.spans or () if (span.score or 0) >= least]) for a in candidates]
    figures = evaluate(gold, predictions=kept).to_dict()
    exact = figures["all"]["exact"]
    curve = Outcomes.of((a.spans or () for a in gold), (a.spans or () for a in candidates))
    found = [
        (is_sure(article, span), place(span) in places(tagged.spans or ()))
        for article, tagged in zip(gold, kept, strict=True)
        for span in article.spans or ()
    ]
    recalls = [[hit for sure, hit in found if sure == kind] for kind in (True, False)]
    sure, borderline = (f"{sum(hits) / len(hits):.3f}" if hits else "-" for hits in recalls)
    print(
        f"{name:14} F1 {exact['f1']:.3f}  P {exact['precision']:.3f}  R {exact['recall']:.3f}  "
        f"R at P 0.85 {curve.recall_at(0.85):.3f}  R sure {sure}  R borderline {borderline}  "
        f"ECE {figures['ece']:.3f}  relation-free tagged {figures['spurious']:.1%}",
        flush=True,
    )
    return kept


def plain_mistakes(tagger: Tagger) -> dict[str, bool]:
    """For each text, whether its spans are exactly right."""
    cases = read_corpus(PLAIN_MISTAKES)
    pairs = zip(cases, tagger.tag_many(cases), strict=True)
    return {case.id: places(case.spans or ()) == places(tagged.spans or ()) for case, tagged in pairs}


def kept_by_a_stranger(tagger: Tagger, tagged: Iterable[Article]) -> float:
    """The share of spans that stay when a title that the text names is replaced."""
    named = [article for article in tagged if article.spans and article.title in article.text]
    strangers = tagger.tag_many(replace(article, title=STRANGER) for article in named)
    kept = sum(len(places(a.spans or ()) & places(b.spans or ())) for a, b in zip(named, strangers, strict=True))
    return kept / sum(len(article.spans or ()) for article in named)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--data", type=Path, required=True, help="holds wikipedia/, written/ and public/")
    arguments = parser.parse_args()
    tagger = Tagger.load(arguments.model)

    right = plain_mistakes(tagger)
    wrong = " ".join(name for name in right if not right[name])
    print(f"Plain mistakes: {sum(right.values())} of {len(right)} right. Wrong: {wrong}", flush=True)
    for path in (arguments.data / f"{name}.jsonl" for name in SETS):
        tagged = report(path.stem, list(map(with_gold, read_corpus(path))), tagger)
        if path.stem == "dev-contrasts":
            print(f"  Under a stranger's title, {kept_by_a_stranger(tagger, tagged):.1%} of its spans stay")
    report("starter test", tagger.checkpoint.split.articles("test"), tagger)


if __name__ == "__main__":
    with reporting_to_user():
        main()
