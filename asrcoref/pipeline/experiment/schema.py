"""What the TOML files of all kinds of experiment have in common."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from asrcoref.core.errors import InputError, StrPath
from asrcoref.corpus.language import language_of
from asrcoref.corpus.leaks import LeakError, Sets, refuse_leaks
from asrcoref.files.settings import AnyPath, Device, Files, S, Section, read_settings
from asrcoref.formats.corpora import files_of
from asrcoref.formats.corpora.corefud.index import Slice
from asrcoref.pipeline.engine.slurm import Slurm
from asrcoref.pipeline.engine.store import key_of
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.experiment.grid import Grid
from asrcoref.pipeline.recipe.schema import LanguageCode
from asrcoref.pipeline.sources import source_documents
from asrcoref.resolvers.settings import EncoderSettings, TrainingSettings


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error}). Mend it") from None
    return text


Pattern = Annotated[str, AfterValidator(_pattern)]


class Selection(Section):
    """The documents of a file or a folder whose ids hold `only`, and do not hold `without`."""

    file: AnyPath
    only: Pattern = ""
    without: Pattern | None = None

    def holds(self, name: str) -> bool:
        return bool(re.search(self.only, name)) and not (self.without and re.search(self.without, name))


def _parts(value: Any) -> list[Any]:
    items = value if isinstance(value, list) else [value]
    return [{"file": item} if isinstance(item, str) else item for item in items]


Parts = Annotated[list[Selection], BeforeValidator(_parts), Field(min_length=1)]
"""A path or a `Selection`, or a list of them."""
Seeds = Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=1)]


def select(parts: Sequence[Selection], key: str, path: Path, work: Work) -> list[Slice]:
    """The documents that a `key` of the experiment's file names."""
    texts = []
    for part in parts:
        if not part.file.exists():
            raise InputError(path, f"{key}: {part.file} does not exist. Paths start from this file's folder.")
        documents = source_documents(files_of(part.file), work)
        if not (own := [document.text for name, document in documents.items() if part.holds(name)]):
            raise InputError(
                path, f"{key}: no document of {part.file} is chosen. Check `only` and `without`."
            )
        texts += own
    return texts


def digest_of(texts: Iterable[Any]) -> str:
    return key_of([text.digest for text in texts])


def check_leaks(path: Path, sets: Sets, allow_shared_recordings: bool = False) -> None:
    try:
        refuse_leaks(sets, allow_shared_recordings=allow_shared_recordings)
    except LeakError as error:
        raise InputError(path, str(error)) from None


def overridden(settings: S, *others: S) -> S:
    """What a later one states wins."""
    for other in others:
        settings = settings.model_copy(update=other.model_dump(exclude_unset=True))
    return settings


class Kind(Section):
    """Which kind of experiment a file holds."""

    model_config = ConfigDict(extra="ignore")
    task: Literal["coreference", "gtm", "leave-one-out"] = "coreference"
    train: object = None


def is_experiment(path: StrPath) -> bool:
    """Or else it is a corpus's recipe, which trains nothing."""
    return read_settings(path, Kind).train is not None


class Experiment(Kind):
    model_config = ConfigDict(extra="forbid")
    work: AnyPath | None = None
    device: Device = "auto"
    slurm: Slurm | None = None
    seeds: Seeds | None = None
    """Each system is trained once with each."""

    def recipes(self) -> Sequence[Path]:
        """Those of the corpora to build first."""
        return ()

    @abstractmethod
    def encoders(self) -> list[EncoderSettings]: ...

    @abstractmethod
    def grid(self, path: Path, work: Work) -> Grid:
        """`path` is its own file."""


class ResolverExperiment(Experiment):
    """One that trains CorPipe or WL-Coref."""

    language: LanguageCode | None = None
    """That of the test keys, unless it is given."""
    corpora: Files = ()
    allow_shared_recordings: bool = False
    settings: TrainingSettings = TrainingSettings()

    def recipes(self) -> Sequence[Path]:
        return self.corpora

    def language_of(self, keys: Iterable[Slice]) -> str:
        return language_of(list(dict.fromkeys(key.path for key in keys)), self.language)
