"""The one exception for a user's mistake, and the one logger for messages to them."""

import logging
from importlib.util import find_spec

log = logging.getLogger("causal_tagger")


class InputError(ValueError):
    """Something that the user can put right. The message names the place, the cause and the remedy."""


def require_extra(extra: str, *modules: str) -> None:
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise InputError(
            f'{missing[0]} is not installed. In a checkout of causal-tagger, run: pip install ".[{extra}]"'
        )
