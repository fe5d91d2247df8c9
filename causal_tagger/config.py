"""The typed settings of a run. The defaults are the paper's recipe; docs/training.md describes each key."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    model_validator,
)

from causal_tagger.errors import InputError
from causal_tagger.resources import STARTER, top_level

Share = Annotated[float, Field(ge=0, lt=1)]
Rate = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Paths = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class ExtraCorpus(Section):
    """A corpus that is trained on but never tested on."""

    path: str
    repeat: PositiveInt = 1
    dev: NonNegativeInt = 0


class Data(Section):
    corpus: Paths = Field(default=[STARTER], min_length=1)
    extra: list[ExtraCorpus] = []
    min_workers: PositiveInt | None = None
    targets: Literal["agreed", "votes", "scores"] = "agreed"


class Split(Section):
    train: PositiveInt | Literal["all"] = 800
    dev: PositiveInt | Literal["auto"] = "auto"
    test: PositiveInt | Literal["auto"] = "auto"
    seed: Seed = 0


class Text(Section):
    mask_title: bool = True
    remove_parentheses: bool = True


class WordVectors(Section):
    path: str = "bundled"
    limit: PositiveInt = 200_000


class Architecture(Section):
    encoder: str | None = None
    shared: bool = False
    head: Literal["softmax", "crf"] = "softmax"
    features: list[Literal["pos", "characters", "position", "title"]] = []
    window: Annotated[int, Field(ge=8, le=1000)] | None = None
    hidden_size: PositiveInt = 300
    layers: PositiveInt = 1
    dropout: Share = 0.5
    word_dropout: Share = 0.05
    screen: Share = 0.0
    min_score: Share | None = None


class Training(Section):
    epochs: PositiveInt = 14
    patience: PositiveInt | None = 5
    batch_tokens: PositiveInt = 500
    learning_rate: Rate = 0.005
    pretrained_learning_rate: Rate = 0.001
    weight_decay: Share = 0.0
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "float32", "bf16"] = "auto"
    save_every: PositiveInt = 1


class Distillation(Section):
    teachers: Paths = []
    unlabelled: Paths = []
    labelled_repeat: PositiveInt = 1


class Config(Section):
    name: str = Field(default="", pattern=r"^[^/\\]*$")
    seed: Seed = 0
    data: Data = Data()
    split: Split = Split()
    text: Text = Text()
    vectors: WordVectors = WordVectors()
    model: Architecture = Architecture()
    training: Training = Training()
    distillation: Distillation = Distillation()

    @model_validator(mode="after")
    def _consistent(self) -> "Config":
        if self.model.encoder and (self.model.screen or not {"pos", "position"}.issuperset(self.model.features)):
            raise ValueError("model.encoder needs model.screen 0, and no model.features but pos and position")
        if self.distillation.teachers and not self.distillation.unlabelled:
            raise ValueError("distillation.teachers needs distillation.unlabelled, the abstracts to label")
        return self


def load_config(source: str | PathLike[str] = "paper", settings: Iterable[tuple[str, Any]] = ()) -> Config:
    """Read a YAML file or a bundled config, then apply settings such as ("training.epochs", 3)."""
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
    try:
        return Config.model_validate(values)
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
    if first["type"] != "extra_forbidden":
        key = ".".join(map(str, first["loc"])).removesuffix(".constrained-int")
        return f"{key}: {first['msg']}, not {first['input']!r:.40}"
    key = ".".join(map(str, first["loc"]))
    known = [*Config.model_fields, *flatten(Config().model_dump())]
    close = [name for name in known if name.endswith(f".{first['loc'][-1]}")] or get_close_matches(key, known, 1)
    return f"unknown key {key}. " + (f"Did you mean {close[0]}?" if close else "docs/training.md lists the keys.")
