"""The report of an analysis: its tables, their plots, and each article with its votes."""

from collections import Counter

from markupsafe import Markup
from matplotlib.ticker import MaxNLocator

from causal_tagger.analysis import STARTER_CAVEAT, Analysis
from causal_tagger.formats.files import PathLike
from causal_tagger.formats.saving import writing
from causal_tagger.records import Article, Record
from causal_tagger.render.colours import PALETTE, colour
from causal_tagger.render.page import page
from causal_tagger.render.votes import vote_tallies
from causal_tagger.reports.plots import new_plot, plot_html
from causal_tagger.resources import STARTER

MAX_ROWS = 500
INK = "#1d2129"


def write_report(result: Analysis, path: PathLike) -> None:
    sections = result.sections()
    labels = list(result.figures["statistics"]["labels"])
    busiest = Counter(vote.worker for article in result.articles for vote in article.annotations or () if vote.spans)
    workers = {name: number for number, (name, _) in enumerate(sorted(busiest.most_common(MAX_ROWS)))}
    drawers = {"threshold": _threshold, "confidence": _confidence, "groups": _groups}
    parts = page(
        "analysis.html",
        title=f"Analysis of {result.source}",
        sections=sections,
        plots={key: draw(result.figures) for key, draw in drawers.items() if key in sections},
        limit=MAX_ROWS,
        articles=result.articles,
        labels=labels,
        workers=workers,
        facts=lambda article: _filter_facts(article, labels, workers),
        caveat=STARTER_CAVEAT if result.source == STARTER else "",
    )
    with writing(path) as output:
        output.writelines(parts)


def _filter_facts(article: Article, labels: list[str], workers: dict[str, int]) -> str:
    voted = {tally.facts(labels, workers) for _, tallies in vote_tallies(article) for tally in tallies}
    return "|".join(sorted(voted | {f"l{labels.index(span.label)}" for span in article.spans or ()}))


def _threshold(figures: Record) -> Markup:
    axes = new_plot("n", "character F")
    by_label = figures["agreement"]["labels"]
    curves = [(label, colour(label, list(by_label)), 1.2, row) for label, row in by_label.items()]
    for label, shade, width, row in [*curves, ("all", INK, 2.2, figures["agreement"]["all"])]:
        ns, fs = ([point[key] for point in row["by_n"]] for key in ("n", "f"))
        axes.plot(ns, fs, "o-", color=shade, linewidth=width, markersize=2 * width, label=label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(fontsize="small")
    return plot_html(axes, "Agreement against n")


def _confidence(figures: Record) -> Markup:
    axes = new_plot("accuracy", "mean confidence")
    workers = [w for w in figures["workers"] if w["confidence"] is not None and w["accuracy"] is not None]
    accuracy, confidence = ([worker[key] for worker in workers] for key in ("accuracy", "confidence"))
    axes.scatter(accuracy, confidence, s=14, color=PALETTE[1], alpha=0.55, linewidths=0, rasterized=len(workers) > 2000)
    if "overconfidence" in workers[0]:
        certain = 100 if max(confidence) > 1 else 1
        ends = [min(accuracy), 1]
        axes.plot(ends, [end * certain for end in ends], "--", color=INK, linewidth=1, label="above: overconfident")
        axes.legend(fontsize="small", loc="lower right")
    return plot_html(axes, "Each worker's mean confidence against their accuracy")


def _groups(figures: Record) -> Markup:
    axes = new_plot("workers in a group", "accuracy", size=(7.2, 3.6))
    groups = figures["group_sizes"]
    sizes = [str(group["size"] or "all") for group in groups]
    for method, shade in zip(groups[0]["accuracy"], PALETTE, strict=False):
        axes.plot(sizes, [group["accuracy"][method] for group in groups], "o-", color=shade, markersize=4, label=method)
    axes.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return plot_html(axes, "Accuracy against group size")
