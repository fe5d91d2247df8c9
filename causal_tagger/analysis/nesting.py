"""Overlaps of promotion and suppression, and the wording that turns one into the other."""

from collections import defaultdict
from collections.abc import Sequence

from causal_tagger.records import Article, Record, Span
from causal_tagger.spans.overlap import overlapping

OPPOSITES = (("PRO", "SUP"), ("PRO_BY", "SUP_BY"))
KINDS = {
    "pro_contains_sup": "{pro} contains {sup}",
    "sup_contains_pro": "{sup} contains {pro}",
    "sup_overlaps_left": "{sup} overlaps the left end of {pro}",
    "sup_overlaps_right": "{sup} overlaps the right end of {pro}",
    "identical": "identical",
}
EXAMPLES = 3


def nesting_figures(articles: Sequence[Article], labels: Sequence[str]) -> list[Record]:
    return [_pair_figures(articles, pro, sup) for pro, sup in OPPOSITES if pro in labels and sup in labels]


def overlap_kind(pro: Span, sup: Span) -> str:
    if (pro.start, pro.end) == (sup.start, sup.end):
        return "identical"
    if pro.start <= sup.start and sup.end <= pro.end:
        return "pro_contains_sup"
    if sup.start <= pro.start and pro.end <= sup.end:
        return "sup_contains_pro"
    return "sup_overlaps_left" if sup.start < pro.start else "sup_overlaps_right"


def _pair_figures(articles: Sequence[Article], pro_label: str, sup_label: str) -> Record:
    kinds: dict[str, list[str]] = {kind: [] for kind in KINDS}
    patterns: dict[str, list[str]] = defaultdict(list)
    for article in articles:
        text = article.text
        pros, sups = ([span for span in article.spans or () if span.label == label] for label in (pro_label, sup_label))
        for index, sup in overlapping(pros, sups):
            pro = pros[index]
            kind = overlap_kind(pro, sup)
            kinds[kind].append(f"{text[pro.start : pro.end]} / {text[sup.start : sup.end]}")
            if "contains" in kind:
                outer, inner = (pro, sup) if kind == "pro_contains_sup" else (sup, pro)
                pattern = f"{text[outer.start : inner.start]}A{text[inner.end : outer.end]}"
                patterns[pattern].append(text[outer.start : outer.end])
    return {
        "pro": pro_label,
        "sup": sup_label,
        "kinds": {kind: _counted(found) for kind, found in kinds.items()},
        "patterns": [
            {"pattern": pattern} | _counted(found)
            for pattern, found in sorted(patterns.items(), key=lambda entry: (-len(entry[1]), entry[0]))
        ],
    }


def _counted(found: list[str]) -> Record:
    return {"count": len(found), "examples": list(dict.fromkeys(found))[:EXAMPLES]}
