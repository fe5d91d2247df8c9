"""A job's progress on standard error: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import Any

from causal_tagger.errors import log

# A job that ends sooner shows nothing, and does not pay for importing rich.
QUIET_SECONDS = 1.0
LOG_SECONDS = 30.0


@contextmanager
def showing_progress(shown: bool) -> Iterator[Callable[[int, float | None], None]]:
    """Yield a function to call with the articles done and the share of the input read, if that is known."""
    first: tuple[float, int, float] | None = None
    bar: Any = None
    logged_at = time.monotonic()

    def update(articles: int, share: float | None) -> None:
        nonlocal first, bar, logged_at
        now = time.monotonic()
        first = first or (now, articles, share or 0)
        seconds = now - first[0]
        if not shown or seconds < QUIET_SECONDS:
            return
        line = f"{articles:,} articles, {(articles - first[1]) / seconds:,.0f} a second"
        if share and share > first[2]:
            line += f", {share:.0%}, {timedelta(seconds=round(seconds * (1 - share) / (share - first[2])))} left"
        if sys.stderr.isatty():
            bar = bar or stack.enter_context(_bar(share))
            bar.update(0, description=line, completed=share)
        elif now - logged_at >= LOG_SECONDS:
            log.info("%s", line)
            logged_at = now

    with ExitStack() as stack:
        yield update


@contextmanager
def _bar(share: float | None) -> Iterator[Any]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    console = Console(file=sys.stderr)

    def above_the_bar(record: Any) -> bool:
        console.out(record.getMessage(), highlight=False)
        return False

    with Progress(BarColumn(), "{task.description}", console=console, transient=True, redirect_stdout=False) as bar:
        bar.add_task("", total=None if share is None else 1)
        log.addFilter(above_the_bar)
        try:
            yield bar
        finally:
            log.removeFilter(above_the_bar)
