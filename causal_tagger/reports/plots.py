"""Plots as images inside the page. They never touch pyplot, so a notebook's own figures are left alone."""

import io
import warnings
from base64 import b64encode

from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text


def new_plot(xlabel: str, ylabel: str, *, size: tuple[float, float] = (4.8, 3.6)) -> Axes:
    axes = Figure(figsize=size, layout="constrained").add_subplot(xlabel=xlabel, ylabel=ylabel, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e8ec")
    return axes


def plot_html(axes: Axes, description: str) -> Markup:
    """The whole figure as an <img>. Its text stays text, so the browser's fonts draw Japanese labels."""
    image = io.BytesIO()
    figure = axes.figure
    assert isinstance(figure, Figure)
    for text in figure.findobj(Text):
        text.set_parse_math(False)  # a dollar sign in a label is no formula
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "fixed"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(image, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    source = "data:image/svg+xml;base64," + b64encode(image.getvalue()).decode()
    return Markup('<img class="plot" alt="{}" src="{}">').format(description, source)
