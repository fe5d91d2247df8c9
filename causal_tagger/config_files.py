"""Reading a config from YAML and --set, with errors that name the key."""

from collections.abc import Iterable
from dataclasses import asdict
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

import yaml
from pydantic import TypeAdapter, ValidationError

from causal_tagger.config import Config
from causal_tagger.errors import InputError
from causal_tagger.resources import top_level

_LISTS_OF_PATHS = [("data", "corpus"), ("distillation", "teachers"), ("distillation", "unlabelled")]


def load_config(
    source: str | PathLike[str] = "paper", settings: Iterable[tuple[str, Any]] = (), *, base: Config | None = None
) -> Config:
    """Read a YAML file or a bundled config, then apply settings such as ("training.epochs", 3).

    What they leave unsaid of the network and its text comes from `base`.
    """
    bundled = {path.stem: path for path in sorted(top_level("configs").glob("*.yaml"))}
    path = Path(source)
    # A wheel has no configs/ folder, but "configs/paper.yaml" should mean the same there.
    if not path.is_file() and path.parent in (Path(), Path("configs")):
        path = bundled.get(path.name.removesuffix(".yaml"), path)
    if not path.exists():
        raise InputError(f"{source}: no such config. Give a YAML file, or one of: {', '.join(bundled)}")
    if path.is_dir() or {".jsonl", ".zip", ".tar", ".tgz"} & set(path.suffixes):
        raise InputError(f"{source} is not a config; to train on it, write --corpus {source}")
    values = _parse(path.read_bytes(), str(path))
    if not isinstance(values, dict):
        raise InputError(f"{path}: a config must hold settings, as in 'seed: 1'; this one is empty or something else")
    values.setdefault("name", path.stem)
    for key, value in settings:
        *sections, last = key.split(".")
        section = values
        for name in sections:
            section[name] = section.get(name) or {}
            section = section[name]
            if not isinstance(section, dict):
                raise InputError(f"cannot set {key}: {name} is a value, not a section")
        section[last] = value
    for name in ("text", "model") if base else ():
        if isinstance(own := values.get(name) or {}, dict):
            values[name] = asdict(getattr(base, name)) | own
    for name, key in _LISTS_OF_PATHS:
        if isinstance(values.get(name), dict) and isinstance(one := values[name].get(key), str):
            values[name][key] = [one]
    try:
        return TypeAdapter(Config).validate_python(values)
    except ValidationError as error:
        raise InputError(f"config {source}: {_explain(error)}") from None


def parse_setting(setting: str) -> tuple[str, Any]:
    key, equals, value = setting.partition("=")
    if not equals:
        raise InputError(f"--set {setting}: write KEY=VALUE, as in training.epochs=3")
    return key.strip(), _parse(value, f"--set {key}")


def flatten(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under their dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


class _Loader(yaml.SafeLoader):
    """PyYAML lets a repeated key replace the first, which would drop a whole section in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for number, (key, _) in enumerate(node.value):
            if key.value in keys[:number]:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def _parse(source: str | bytes, place: str) -> Any:
    try:
        return yaml.load(source, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{place}{line}: not valid UTF-8 YAML ({getattr(error, 'problem', error)})") from None


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    if not first["loc"]:
        return first["msg"].removeprefix("Value error, ")
    if first["type"] != "unexpected_keyword_argument":
        key = ".".join(map(str, first["loc"])).removesuffix(".constrained-int")
        return f"{key}: {first['msg']}, not {first['input']!r:.40}"
    key = ".".join(map(str, first["loc"]))
    known = [*asdict(Config()), *flatten(asdict(Config()))]
    close = [name for name in known if name.endswith(f".{first['loc'][-1]}")] or get_close_matches(key, known, 1)
    return f"unknown key {key}. " + (f"Did you mean {close[0]}?" if close else "docs/training.md lists the keys.")
