"""The TOML file of an experiment."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from asrcoref.core.errors import StrPath
from asrcoref.files.settings import AnyPath, Device, Files, Section, read_settings
from asrcoref.pipeline.engine.cluster import Slurm
from asrcoref.pipeline.recipe.schema import LanguageCode
from asrcoref.resolvers.settings import Architecture, TrainingSettings


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error}). Mend it") from None
    return text


Pattern = Annotated[str, AfterValidator(_pattern)]


class Part(Section):
    """The documents of a file whose ids hold `only`, and do not hold `without`."""

    file: AnyPath
    only: Pattern = ""
    without: Pattern | None = None

    def holds(self, name: str) -> bool:
        return bool(re.search(self.only, name)) and not (self.without and re.search(self.without, name))


def _parts(value: Any) -> list[Any]:
    items = value if isinstance(value, list) else [value]
    return [{"file": item} if isinstance(item, str) else item for item in items]


Parts = Annotated[list[Part], BeforeValidator(_parts), Field(min_length=1)]
"""A path or a `Part`, or a list of them."""
Seeds = Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=1)]


class TrainingSet(Section):
    data: Parts
    dev: Parts | None = None
    architectures: list[Architecture] | None = None
    settings: TrainingSettings = TrainingSettings()


class Kind(Section):
    """Which kind of experiment a file holds."""

    model_config = ConfigDict(extra="ignore")
    task: Literal["coreference", "gtm", "leave-one-out"] = "coreference"
    train: object = None


def is_experiment(path: StrPath) -> bool:
    """Or else it is a corpus's recipe, which trains nothing."""
    return read_settings(path, Kind).train is not None


class Placed(Kind):
    """Where an experiment of any kind runs."""

    model_config = ConfigDict(extra="forbid")
    work: AnyPath | None = None
    device: Device = "auto"
    slurm: Slurm | None = None


class Experiment(Placed):
    language: LanguageCode = "fr"
    corpora: Files = ()
    """Recipes to run first."""
    architectures: list[Architecture] = Field(default=["wl-coref", "corpipe"], min_length=1)
    baseline: bool = True
    dev: Parts | None = None
    settings: TrainingSettings = TrainingSettings()
    train: dict[str, TrainingSet] = Field(min_length=1)
    test: dict[str, Parts] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_dev(self) -> Self:
        if not self.dev and (lacking := [name for name, own in self.train.items() if not own.dev]):
            raise ValueError(f"dev is missing. Give it at the top, or in train.{lacking[0]}")
        return self

    def settings_of(self, training: TrainingSet) -> TrainingSettings:
        return self.settings.model_copy(update=training.settings.model_dump(exclude_unset=True))
