"""Precision against recall, calibration and learning curves."""

from pathlib import Path

import pandas as pd
from markupsafe import Markup
from matplotlib.ticker import MaxNLocator

from causal_tagger.errors import InputError
from causal_tagger.evaluation.result import Scored
from causal_tagger.evaluation.sources import ScoredModel
from causal_tagger.records import Article
from causal_tagger.render.colours import colour
from causal_tagger.reports.plots import new_plot, plot_html
from causal_tagger.spans.matching import Outcomes, measures, outcomes

INK, GREY = "#1d2129", "#8b919c"
UNIT = (0, 1.02)

Plot = tuple[Markup, str]
"""An image and its caption."""


def plots(scored: Scored, articles: list[Article]) -> list[Plot]:
    drawn = [_precision_recall(scored, articles)]
    if judged := outcomes(scored.gold, scored.predicted):
        drawn.append(_calibration(judged))
    if isinstance(scored.system, ScoredModel):
        drawn += _learning_curves(scored.system.tagger.checkpoint.folder / "metrics.csv")
    return drawn


def _precision_recall(scored: Scored, articles: list[Article]) -> Plot:
    axes = new_plot("recall", "precision")
    candidates = scored.system.candidates(articles)
    for label, counts in zip([*scored.labels, None], scored.counts.sum(axis=0)[:, 0], strict=True):
        shade = INK if label is None else colour(label, scored.labels)
        if judged := outcomes(scored.gold, candidates, label):
            precisions, recalls, _ = judged.curve().T
            axes.plot(recalls, precisions, color=shade, linewidth=1.2 if label else 2.2)
        precision, recall, _ = measures(counts)
        axes.plot(recall, precision, "o", color=shade, label=label or "all", clip_on=False)
    axes.set(xlim=UNIT, ylim=UNIT)
    axes.legend(loc="best", fontsize="small", ncols=1 + len(scored.labels) // 8)
    caption = "Exact spans. Dots are the table's figures; lines, where spans have scores, vary the lowest score kept."
    return plot_html(axes, "Precision against recall"), caption


def _calibration(judged: Outcomes) -> Plot:
    axes = new_plot("mean score", "precision")
    scores, precisions, sizes = judged.bins()
    axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1)
    axes.plot(scores, precisions, "o-", color=INK, clip_on=False)
    for score, precision, size in zip(scores, precisions, sizes, strict=True):
        axes.annotate(f"{size:,.0f}", (score, precision), (0, 7), textcoords="offset points", ha="center", size="small")
    axes.set(xlim=UNIT, ylim=UNIT)
    caption = "Calibration, with the number of spans in each bin. Under the diagonal, the scores promise too much."
    return plot_html(axes, "Calibration"), caption


def _learning_curves(path: Path) -> list[Plot]:
    if not path.is_file():
        return []
    try:
        by_epoch = pd.read_csv(path, dtype=float).groupby("epoch").mean()
    except (ValueError, KeyError) as error:
        raise InputError(f"{path} is damaged ({error}); remove it to get a report without learning curves") from None
    drawn = []
    for column, name in {"train_loss": "training loss", "dev_f1": "dev F1"}.items():
        if column in by_epoch:
            values = by_epoch[column].dropna()
            axes = new_plot("epoch", name, size=(4.8, 2.6))
            axes.plot(values.index + 1, values, "o-", color=INK, markersize=4)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            drawn.append((plot_html(axes, f"Learning curve: {name}"), f"Learning curve: {name} by epoch."))
    return drawn
