"""How inputs are read. Every command that reads articles or answers takes these."""

import io
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from causal_tagger.errors import InputError
from causal_tagger.formats.columns import Columns, column_key

COLUMNS: Columns = {
    "text": ["text", "abstract", "body", "content", "summary", "description", "lead",
             "本文", "概要", "概要文", "要約", "要旨", "抄録", "説明", "説明文", "内容", "テキスト", "文章"],
    "title": ["title", "name", "headword", "term", "article title", "page title",
              "タイトル", "題名", "記事名", "表題", "見出し", "見出し語", "項目名", "用語", "名称", "名前"],
    "id": ["id", "article id", "page id", "doc id", "identifier", "記事ID", "番号"],
}  # fmt: skip
_CHOICES = {"input_format": ("text", "table", "json", "conll"), "quoting": ("csv", "none")}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    encoding: str | None = None
    input_format: str | None = None
    """For text whose format cannot be told from its content."""
    quoting: str | None = None
    """Whether a table's " opens a quoted cell ("csv"), or is text ("none")."""
    text_column: str | None = None
    title_column: str | None = None
    id_column: str | None = None
    task_column: str | None = None
    worker_column: str | None = None
    label_column: str | None = None
    confidence_column: str | None = None
    whole_files: bool = False
    """A plain-text file is one article, rather than one a line."""
    title: str | None = None
    """The title of a plain-text file, which is then one article."""
    triples: str | None = None
    """A corrected table of triples, whose rows become the articles' spans."""
    same_workers: bool = False
    """In the published brat layout, N.ann is the same person everywhere."""
    doccano_utf16: bool | None = None
    """doccano's offsets count UTF-16 units, as they usually do, or else code points."""
    doccano_graphemes: bool = False
    links: bool = False
    """Keep a dump's wikilinks and redirects, for the graph."""

    @classmethod
    def of(cls, options: dict[str, Any]) -> "ReadOptions":
        known = [field.name for field in fields(cls)]
        for name in options.keys() - set(known):
            raise InputError(f"{name} is not a reading option; they are {', '.join(known)}")
        return cls(**options)

    @classmethod
    def split(cls, options: dict[str, Any]) -> tuple["ReadOptions", dict[str, Any]]:
        """The reading options among these, and the rest."""
        own = {field.name: options[field.name] for field in fields(cls) if field.name in options}
        return cls(**own), {name: value for name, value in options.items() if name not in own}

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise InputError(f"--{name.replace('_', '-')} must be one of {', '.join(choices)}")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"--encoding {self.encoding} is unknown; try utf-8, utf-16, cp932 or euc_jp") from None

    def named_columns(self, usual: Columns = COLUMNS) -> Columns:
        return {name: [header] for name in usual if (header := getattr(self, f"{name}_column"))}

    def columns_for(self, usual: Columns) -> Columns:
        named = self.named_columns(usual)
        taken = {column_key(header) for (header,) in named.values()}
        return {name: named.get(name) or [a for a in usual[name] if column_key(a) not in taken] for name in usual}

    @cached_property
    def columns(self) -> Columns:
        return self.columns_for(COLUMNS)

    def optional_columns(self) -> set[str]:
        return {"title", "id"} - self.named_columns().keys()
