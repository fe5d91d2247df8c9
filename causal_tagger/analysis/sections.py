"""The figures as titled tables, shared by the terminal and the report."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from causal_tagger.analysis.nesting import KINDS
from causal_tagger.errors import printable
from causal_tagger.records import Record
from causal_tagger.render.table import aligned

TERMINAL_ROWS = 12


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    note: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = field(default_factory=list)
    is_ranking: bool = False
    """Only the first rows of a ranking need be shown."""

    def cells(self, limit: int) -> list[list[str]]:
        return [[_cell(value) for value in row] for row in self.rows[: limit if self.is_ranking else None]]

    def remainder(self, limit: int) -> str:
        left = len(self.rows) - limit
        return f"{left:,} more rows are in the JSON." if self.is_ranking and left > 0 else ""


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def as_text(sections: Iterable[Section]) -> str:
    lines = []
    for section in sections:
        lines += ["", f"== {section.title} ==", printable(section.note)]
        if section.rows:
            left = [number for number, name in enumerate(section.header) if not number or name == "examples"]
            lines += aligned([section.header, *section.cells(TERMINAL_ROWS)], left=left)
            lines += filter(None, [section.remainder(TERMINAL_ROWS)])
    return "\n".join(lines[1:])


def corpus_sections(figures: Record) -> dict[str, Section]:
    counts = figures["statistics"]
    sections = {
        "statistics": Section(
            "Corpus",
            "{articles:,} articles, {sentences:,} sentences, {characters:,} characters, {workers:,} workers. "
            "Articles with no agreed span: {articles_without_spans:,}. Agreed spans: {rule}.".format(
                **counts, rule=figures["agreed_by"]
            ),
            ["label", "annotations", "marks", "agreed spans", "mean length", "articles"],
            [
                [label, *(f"{value:.1f}" if isinstance(value, float) else value for value in row.values())]
                for label, row in counts["labels"].items()
            ],
        ),
        **_agreement(figures["agreement"]),
    }
    for pair in figures["nesting"]:
        sections |= _nesting(pair)
    if figures["workers"]:
        if len(figures["confusion"]) > 1:
            sections["confusion"] = _confusion(figures["confusion"])
        note = "Characters, against every other worker on the same article and label; lowest F first. "
        note += '"empty" is the share of their annotations that mark nothing.'
        if all(worker["articles"] == 1 for worker in figures["workers"]) and counts["articles"] > 1:
            note += (
                " No worker has two articles. If a brat file's number is one person throughout, pass --same-workers."
            )
        sections["workers"] = _workers(note, figures["workers"])
    return sections


def _agreement(agreement: Record) -> dict[str, Section]:
    if not agreement["all"]["by_n"]:
        return {"pairwise": Section("Agreement", "No marked article has two workers for the same label.")}
    rows = [*agreement["labels"].items(), ("all", agreement["all"])]
    curves = [{point["n"]: point["f"] for point in row["by_n"]} for _, row in rows]
    return {
        "pairwise": Section(
            "Agreement between workers",
            "Character F over all pairs of workers: pooled over the corpus, and as the mean of the articles' own.",
            ["label", "pooled F", "mean article F"],
            [[label, row["pairwise_f"], row["mean_article_f"]] for label, row in rows],
        ),
        "threshold": Section(
            "Agreement against n",
            f"Character F between what at least n workers marked and each worker's marks. "
            f"The best n is {agreement['all']['best_n']}.",
            ["n", *(label for label, _ in rows)],
            [
                *([n, *(curve.get(n) for curve in curves)] for n in curves[-1]),
                ["best", *(r["best_n"] for _, r in rows)],
            ],
        ),
    }


def _nesting(pair: Record) -> dict[str, Section]:
    pro, sup = pair["pro"], pair["sup"]
    return {
        f"nesting-{pro}": Section(
            f"Overlaps of {pro} and {sup}",
            f"Pairs of agreed spans. Examples are {pro} / {sup}.",
            ["kind", "count", "examples"],
            [
                [KINDS[kind].format(**pair), row["count"], "".join(row["examples"][:1])]
                for kind, row in pair["kinds"].items()
            ],
        ),
        f"patterns-{pro}": Section(
            f"Polarity reversal in {pro} and {sup}",
            "The outer span of a nested pair, with the inner one as A." if pair["patterns"] else "No spans are nested.",
            ["pattern", "count", "examples"],
            [[row["pattern"], row["count"], "、".join(row["examples"])] for row in pair["patterns"]],
            is_ranking=True,
        ),
    }


def _confusion(table: Record) -> Section:
    def cell(counts: Record | None) -> str | None:
        if counts is None or counts["deviation"] is None:
            return None
        return "{deviation:+.3f} ({observed:,}/{expected:,.1f})".format(**counts)

    return Section(
        "Confusion between labels",
        "Observed / expected − 1 for the marks that gave another label (column) than the agreed one (row). "
        "Above 0, the two are confused more often than by chance.",
        ["agreed", *table],
        [[agreed, *(cell(row.get(given)) for given in table)] for agreed, row in table.items()],
    )


def _workers(note: str, workers: list[Record]) -> Section:
    keys = [key for key in workers[0] if not key.startswith("error_rate_") and any(w[key] is not None for w in workers)]
    header = ["F" if key == "f" else key.replace("_", " ") for key in keys]
    return Section("Workers", note, header, [[worker[key] for key in keys] for worker in workers], is_ranking=True)


def answer_sections(figures: Record) -> dict[str, Section]:
    counts, groups = figures["statistics"], figures["group_sizes"]
    sections = {
        "statistics": Section(
            "Answers",
            "{answers:,} answers by {workers:,} workers to {tasks:,} tasks.".format(**counts),
            ["label", "answers"],
            sorted(counts["labels"].items(), key=lambda entry: -entry[1]),
            is_ranking=True,
        )
    }
    if confidence := figures["confidence"]:
        note = "The workers' mean confidences average {mean}, with SD {sd}. Correlation with accuracy: {correlation}."
        note = note.format(**{key: _cell(value) for key, value in confidence.items()})
        sections["confidence"] = Section("Confidence against accuracy", note)
    if groups:
        sections["groups"] = Section(
            "Accuracy against group size",
            "Each method sees the answers of one random group of workers at a time.",
            ["method", *(str(group["size"] or "all") for group in groups)],
            [[method, *(group["accuracy"][method] for group in groups)] for method in groups[0]["accuracy"]],
        )
    source = f"measured on {counts['tasks_with_truth']:,} tasks" if groups else "Dawid-Skene's estimate (see --truth)"
    sections["workers"] = _workers(f"Accuracy is {source}; lowest first.", figures["workers"])
    return sections
