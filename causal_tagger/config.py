"""The typed settings of a run. The defaults are the paper's recipe; docs/training.md describes each key.

These are plain dataclasses, so that tagging need not import pydantic. config_files.py validates what users write.
"""

from dataclasses import dataclass, field, fields
from typing import Annotated, Any, ClassVar, Literal

from annotated_types import Ge, Gt, Le, Lt, MinLen

from causal_tagger.resources import STARTER

Count = Annotated[int, Ge(0)]
Size = Annotated[int, Gt(0)]
Share = Annotated[float, Ge(0), Lt(1)]
Rate = Annotated[float, Gt(0), Le(1000)]
Seed = Annotated[int, Ge(0), Lt(2**31)]


class Section:
    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "coerce_numbers_to_str": True}


@dataclass(frozen=True)
class ExtraCorpus(Section):
    """A corpus that is trained on but never tested on."""

    path: str
    repeat: Rate = 1
    empty: Annotated[float, Gt(0), Le(1)] = 1
    dev: Count = 0
    dev_weight: Rate | None = None


@dataclass(frozen=True)
class Data(Section):
    corpus: Annotated[list[str], MinLen(1)] = field(default_factory=lambda: [STARTER])
    repeat: Rate = 1
    extra: list[ExtraCorpus] = field(default_factory=list)
    min_workers: Size | None = None
    targets: Literal["agreed", "votes", "scores"] = "agreed"
    read: dict[str, str | bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Split(Section):
    train: Size | Literal["all"] = 800
    dev: Size | Literal["auto"] = "auto"
    test: Size | Literal["auto"] = "auto"
    seed: Seed = 0


@dataclass(frozen=True)
class Text(Section):
    mask_title: bool = True
    remove_parentheses: bool = True
    mask_aliases: bool = False
    mend_pasted: bool = False
    guess_subject: Literal["definition", "topic"] = "definition"


@dataclass(frozen=True)
class WordVectors(Section):
    path: str = "bundled"
    limit: Size = 200_000


@dataclass(frozen=True)
class Architecture(Section):
    encoder: str | None = None
    encoder_layers: Size | None = None
    adapter_rank: Count = 0
    adapter_from: Count = 0
    pieces: Literal[1, 2] = 2
    shared: bool = False
    head: Literal["softmax", "crf"] = "softmax"
    features: list[Literal["pos", "characters", "position", "title", "subject"]] = field(default_factory=list)
    window: Annotated[int, Ge(8), Le(1000)] | None = None
    hidden_size: Size = 300
    layers: Size = 1
    dropout: Share = 0.5
    word_dropout: Share = 0.05
    screen: Share = 0.0
    screen_by: Literal["passage", "sentence"] = "passage"
    blend: Share = 0.0
    min_score: Share | None = None


@dataclass(frozen=True)
class Training(Section):
    epochs: Size = 14
    patience: Size | None = 5
    batch_tokens: Size = 500
    learning_rate: Rate = 0.005
    pretrained_learning_rate: Rate = 0.001
    weight_decay: Share = 0.0
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "float32", "bf16", "int8"] = "auto"
    save_every: Size = 1
    saves_per_epoch: Size = 1
    logger: Literal["csv", "tensorboard"] = "csv"


@dataclass(frozen=True)
class Parent(Section):
    """The checkpoint that a run starts from."""

    model: str | None = None
    replay: Count = 0
    new_words: Count = 3000


@dataclass(frozen=True)
class Distillation(Section):
    teachers: list[str] = field(default_factory=list)
    unlabelled: list[str] = field(default_factory=list)
    labelled_repeat: Size = 1


@dataclass(frozen=True)
class Config(Section):
    name: str = ""
    seed: Seed = 0
    data: Data = field(default_factory=Data)
    split: Split = Split()
    text: Text = Text()
    vectors: WordVectors = WordVectors()
    model: Architecture = field(default_factory=Architecture)
    training: Training = Training()
    distillation: Distillation = field(default_factory=Distillation)
    parent: Parent = Parent()

    @classmethod
    def from_saved(cls, values: dict[str, Any]) -> "Config":
        """From what training wrote, which needs no checking."""
        data = values["data"] | {"extra": [ExtraCorpus(**extra) for extra in values["data"]["extra"]]}
        kinds: dict[str, Any] = {own.name: own.type for own in fields(cls)}
        given = (values | {"data": data}).items()
        return cls(**{key: kinds[key](**value) if isinstance(value, dict) else value for key, value in given})

    def __post_init__(self) -> None:
        model = self.model
        if {"/", "\\"} & set(self.name):
            raise ValueError("name becomes a folder's name, so it cannot hold a slash")
        if model.encoder and not {"pos", "position"}.issuperset(model.features):
            raise ValueError("model.encoder takes no model.features but pos and position")
        if (model.adapter_rank or model.blend) and not model.encoder:
            raise ValueError(f"model.{'blend' if model.blend else 'adapter_rank'} needs model.encoder")
        if model.adapter_rank and model.hidden_size % 2:
            raise ValueError("an adapter needs an even model.hidden_size")
        if self.distillation.teachers and not self.distillation.unlabelled:
            raise ValueError("distillation.teachers needs distillation.unlabelled, the abstracts to label")
