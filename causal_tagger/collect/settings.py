"""What a project asks of its workers, and how it rewards them. Fixed when the project is made."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import quote

import yaml
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from causal_tagger.errors import InputError
from causal_tagger.records import RELATIONS

BUNDLED_INSTRUCTIONS = Path(__file__).with_name("instructions.yaml")
PROLIFIC = "https://app.prolific.com/submissions/complete?cc={code}"

Label = Annotated[str, StringConstraints(pattern=r"^\w[\w-]*$")]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Wording(_Section):
    """One language serves for both, and so does a bare string."""

    ja: Text
    en: Text

    @model_validator(mode="before")
    @classmethod
    def _in_both(cls, given: Any) -> Any:
        if isinstance(given, dict) and (either := given.get("ja") or given.get("en")):
            return {"ja": either, "en": either} | given
        return {"ja": given, "en": given} if isinstance(given, str) else given


class Example(_Section):
    title: str
    text: str
    """The spans to mark stand in [square brackets]."""
    note: Wording | None = None


class Instructions(_Section):
    question: Wording
    """`{title}` stands for the article's title."""
    explanation: Wording
    examples: list[Example] = []


class Settings(_Section):
    instructions: dict[Label, Instructions]
    """One entry for each relation to collect."""
    annotations: int = Field(10, ge=1, le=1000)
    set_size: int = Field(10, ge=2, le=100)
    threshold: float = Field(0.3, ge=0, lt=1)
    expire_minutes: float = Field(60, gt=0, le=525_600)
    max_failures: int = Field(3, ge=1)
    repeat_checks: bool = False
    pass_code: Text | None = None
    fail_code: Text | None = None
    redirect: str | None = None

    @model_validator(mode="after")
    def _codes_make_sense(self) -> Self:
        if (self.pass_code is None) != (self.fail_code is None):
            raise ValueError("give both --pass-code and --fail-code, or neither for a new code with each set")
        if self.pass_code is not None and self.pass_code == self.fail_code:
            raise ValueError("--pass-code and --fail-code must differ")
        if self.redirect == "prolific":
            if self.pass_code is None:
                raise ValueError("Prolific fixes its codes for each study: give them as --pass-code and --fail-code")
        elif self.redirect and not (self.redirect.startswith(("https://", "http://")) and "{code}" in self.redirect):
            raise ValueError('--redirect must be "prolific", or an http(s) address with {code} in it')
        return self

    @property
    def relations(self) -> list[str]:
        return list(self.instructions)

    def return_address(self, code: str) -> str | None:
        address = PROLIFIC if self.redirect == "prolific" else self.redirect
        return address.replace("{code}", quote(code, safe="")) if address else None


def make_settings(relations: list[str] | None = None, instructions: Path | None = None, **options: Any) -> Settings:
    """An instructions file adds to the bundled ones, and its labels become the default relations."""
    own = _read_instructions(instructions) if instructions else {}
    known = _read_instructions(BUNDLED_INSTRUCTIONS) | own
    chosen = relations or list(own) or RELATIONS
    if unknown := [relation for relation in chosen if relation not in known]:
        raise InputError(
            f"there are no instructions for the relation {unknown[0]!r}. "
            f"Choose from {', '.join(known)}, or describe it in a file given as --instructions"
        )
    try:
        return Settings(instructions={relation: known[relation] for relation in chosen}, **options)
    except ValidationError as error:
        problem = error.errors()[0]
        option, *inside = problem["loc"] or [None]
        if inside:
            raise InputError(f"{instructions}: {'.'.join(map(str, inside))}: {problem['msg']}") from None
        prefix = f"--{str(option).replace('_', '-')}: " if option else ""
        raise InputError(prefix + problem["msg"].removeprefix("Value error, ")) from None


@cache
def bundled_instructions() -> list[Instructions]:
    return [Instructions(**each) for each in _read_instructions(BUNDLED_INSTRUCTIONS).values()]


def _read_instructions(path: Path) -> dict[str, Any]:
    try:
        # BaseLoader keeps every scalar a string, so that a title such as 1984 or NO stays one.
        content = yaml.load(path.read_bytes(), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not YAML in UTF-8: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict) or not content:
        raise InputError(f"{path} must map each relation to its question, explanation and examples")
    return content
