"""Older checkpoints as this release reads them. Their files are never changed."""

from typing import Any

FORMAT_VERSION = 2


def current_config(values: dict[str, Any], version: int) -> dict[str, Any]:
    """Settings that a format did not have yet get the values under which it behaves as it did."""
    if version < 2:
        values["text"]["guess_subject"] = "topic"
        values["model"]["pieces"] = 1
    return values
