"""The shapes that the OpenAPI description shows. records.py is what checks and makes them."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class Span(BaseModel):
    label: str
    start: int
    end: int
    text: str
    score: float


class TaggedRecord(BaseModel):
    """Other keys pass through. Offsets count code points, end exclusive."""

    model_config = ConfigDict(extra="allow")
    id: str | int
    title: str
    text: str
    spans: list[Span]
    title_guessed: bool = False
    notice: str = ""


class Problem(BaseModel):
    error: str
    suggestions: list[str] = []


_RECORD = {
    "type": "object",
    "required": ["text"],
    "properties": {
        "text": {"type": "string"},
        "title": {"type": "string"},
        "id": {"type": "string"},
        "aliases": {"type": "array", "items": {"type": "string"}},
    },
}
TAG_BODY: dict[str, Any] = {
    "required": True,
    "content": {
        "application/json": {
            "schema": {"oneOf": [_RECORD, {"type": "array", "items": _RECORD}]},
            "example": {"title": "壊血病", "text": "壊血病はビタミンCの欠乏によって起こる。"},
        }
    },
}
