"""An evaluation's figures as tables and sentences, shared by the terminal and the report."""

from causal_tagger.errors import printable
from causal_tagger.evaluation.scores import METRICS
from causal_tagger.records import Record
from causal_tagger.render.table import aligned

Table = list[list[str]]
"""A header, a row for each label, and the pooled row."""

# Resampling a handful of articles finds significance that is not there.
MIN_ARTICLES = 20
LEGEND = "In brackets: 95% bootstrap intervals over articles. Token F1 is seqeval's, strict IOB2."


def as_text(figures: Record) -> str:
    lines = [scope(figures), *figures["notes"]]
    for system in systems(figures):
        lines += ["", system["system"], *aligned(score_table(system)), *remarks(system)]
    if "against" in figures:
        lines += ["", f"{figures['system']} minus {figures['against']['system']}, by a paired bootstrap"]
        lines += [*aligned(difference_table(figures)), verdict(figures)]
    lines += ["", LEGEND]
    if figures["misfits"]:
        lines.append(f"{misfit_share(figures)} (--list-misfits shows them).")
    return "\n".join(map(printable, lines))


def systems(figures: Record) -> list[Record]:
    return [figures, figures["against"]] if "against" in figures else [figures]


def scope(figures: Record) -> str:
    kind = {"all": "", "train": "training "}.get(figures["split"], f"{figures['split']} ")
    kept = "" if figures["min_score"] is None else f", keeping spans that score {figures['min_score']:g} or more"
    plural = "" if figures["articles"] == 1 else "s"
    return f"{figures['articles']:,} {kind}article{plural} of {figures['corpus']}{kept}"


def score_table(system: Record) -> Table:
    table = [["label", "gold", "precision", "recall", *(f"{metric} F1" for metric in METRICS)]]
    for label, row in _rows(system):
        exact = row["exact"]
        f1s = ["{:.3f} [{:.3f}, {:.3f}]".format(row[m]["f1"], *row[m]["intervals"]["f1"]) for m in METRICS]
        table.append([label, f"{exact['gold']:,}", f"{exact['precision']:.3f}", f"{exact['recall']:.3f}", *f1s])
    return table


def difference_table(figures: Record) -> Table:
    table = [["label", "exact F1", "p", "token F1", "character F1"]]
    for label, row in _rows(figures["difference"]):
        exact, *others = ["{:+.3f} [{:+.3f}, {:+.3f}]".format(row[m]["f1"], *row[m]["interval"]) for m in METRICS]
        table.append([label, exact, f"{row['exact']['p']:.3f}", *others])
    return table


def remarks(system: Record) -> list[str]:
    errors = ", ".join(f"{count:,} {kind}" for kind, count in system["errors"].items() if count)
    lines = [f"Errors: {errors or 'none'}."]
    if (free := system["relation_free"])["articles"]:
        share = f"{free['tagged']:,} of {free['articles']:,} ({system['spurious']:.1%})"
        lines.append(f"Articles with no gold span that got one: {share}.")
    if system["ece"] is not None:
        lines.append(f"Expected calibration error: {system['ece']:.3f}.")
    return lines


def verdict(figures: Record) -> str:
    pooled = figures["difference"]["all"]["exact"]
    if figures["articles"] < MIN_ARTICLES:
        return f"With fewer than {MIN_ARTICLES} articles the bootstrap cannot tell the two apart."
    if pooled["p"] >= 0.05:
        return f"The difference in pooled exact F1 is within chance (p = {pooled['p']:.3f})."
    better = figures if pooled["f1"] > 0 else figures["against"]
    return f"{better['system']} is better in pooled exact F1 by {abs(pooled['f1']):.3f} (p = {pooled['p']:.3f})."


def misfit_share(figures: Record) -> str:
    return f"Gold spans that do not fit token boundaries: {figures['misfits']:,} of {figures['all']['exact']['gold']:,}"


def _rows(scores: Record) -> list[tuple[str, Record]]:
    return [*scores["labels"].items(), ("all", scores["all"])]
