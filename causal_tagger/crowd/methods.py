"""The methods of aggregation and their settings."""

from dataclasses import dataclass
from enum import StrEnum

from causal_tagger.errors import InputError

MAX_LEVELS = 101


class Method(StrEnum):
    AGREEMENT = "agreement"
    MAJORITY = "majority"
    DAWID_SKENE = "dawid-skene"
    CONFIDENCE = "confidence"
    WORKER_CONFIDENCE = "worker-confidence"
    SEQUENCE = "sequence"


class Prior(StrEnum):
    SHARED = "shared"
    ITEM = "item"


_WITH_CONFIDENCE = (Method.CONFIDENCE, Method.WORKER_CONFIDENCE)
_BY_ITEM = (Method.DAWID_SKENE, *_WITH_CONFIDENCE)
_APPLIES_TO = {
    "min_workers": (Method.AGREEMENT,),
    "prior": _BY_ITEM,
    "confidence_levels": _WITH_CONFIDENCE,
    "overlap": (Method.MAJORITY, *_BY_ITEM, Method.SEQUENCE),
}


@dataclass(frozen=True, slots=True)
class Settings:
    """An option that the method would ignore is an error."""

    method: str
    min_workers: int | None = None
    """For agreement. By default 2, or 1 where only one worker was asked."""
    prior: str | None = None
    """One class prior learnt for all items, or each item's share of the votes. Confidence on tables has the latter."""
    confidence_levels: int | None = None
    """By default each worker's confidence is cut in two, at their median."""
    overlap: bool | None = None
    """Whether spans of different labels may overlap. By default it is seen from the votes."""
    iterations: int = 100
    tolerance: float = 1e-7
    """EM stops once the objective gains less than this for each vote."""

    def __post_init__(self) -> None:
        for name, value, choices in (("method", self.method, Method), ("prior", self.class_prior, Prior)):
            if value not in list(choices):
                raise InputError(f'there is no {name} "{value}"; choose from {", ".join(choices)}')
        for name, methods in _APPLIES_TO.items():
            if getattr(self, name) is not None and self.method not in methods:
                option = name.replace("_", "-")
                raise InputError(
                    f"--{option} has no effect on {self.method}; it goes with --method {', '.join(methods)}"
                )
        if self.min_workers is not None and self.min_workers < 1:
            raise InputError("--min-workers must be at least 1")
        if not 2 <= self.levels <= MAX_LEVELS:
            raise InputError(f"--confidence-levels must be from 2 to {MAX_LEVELS}")

    @property
    def uses_confidence(self) -> bool:
        return self.method in _WITH_CONFIDENCE

    @property
    def class_prior(self) -> str:
        return self.prior or (Prior.ITEM if self.uses_confidence else Prior.SHARED)

    @property
    def levels(self) -> int:
        return 2 if self.confidence_levels is None else self.confidence_levels
