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


class Model(Section):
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
    model: Model = Model()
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
    path = Path(source) if Path(source).is_file() else bundled.get(Path(source).name.removesuffix(".yaml"))
    if path is None or (path != Path(source) and Path(source).parent not in (Path(), Path("configs"))):
        raise InputError(f"{source}: no such config. Give a YAML file, or one of: {', '.join(bundled)}")
    values = _parse(path.read_bytes(), str(path)) or {}
    if not isinstance(values, dict):
        raise InputError(f"{path}: a config must be a mapping of keys to values")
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


def _parse(source: str | bytes, place: str) -> Any:
    try:
        return yaml.safe_load(source)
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
