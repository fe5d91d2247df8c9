"""The one exception for a user's mistake, and the one logger for messages to them."""

import io
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

# Control characters could move the cursor or start an escape sequence; the bidirectional ones reorder the line.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """A user's text on one line, with nothing in it that a terminal would obey."""
    return _UNSAFE.sub(lambda match: " " if match[0] in "\r\n" else "\ufffd", text)


def _quoted_safely(record: logging.LogRecord) -> bool:
    """Messages quote users' files."""
    record.msg, record.args = "\n".join(map(printable, record.getMessage().split("\n"))), ()
    return True


log = logging.getLogger("causal_tagger")
log.addFilter(_quoted_safely)


class InputError(ValueError):
    """Something that the user can put right. The message names the place, the cause and the remedy."""


def require_extra(extra: str, *modules: str) -> None:
    """`extra` is "" for what a plain install has, but the one for tagging alone leaves out."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise not_installed(missing[0], extra)


def not_installed(module: str, extra: str = "") -> InputError:
    target = f'".[{extra}]"' if extra else "."
    return InputError(f"{module} is not installed. In a checkout of causal-tagger, run: pip install {target}")


@contextmanager
def reporting_to_user() -> Iterator[None]:
    """For a command or script: UTF-8 output, progress on standard error, and a mistake as one line with status 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(130)
    except ModuleNotFoundError as error:  # an install for tagging alone
        log.error("Error: %s", not_installed(str(error.name).partition(".")[0]))
        sys.exit(2)
    except (InputError, OSError) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        log.error("Error: %s", cause)
        sys.exit(2)
