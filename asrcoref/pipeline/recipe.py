"""A recipe: the TOML file that says how a corpus is built."""

from pathlib import Path
from typing import Annotated, Literal, Protocol, Self

from pydantic import AfterValidator, Field, model_validator

from asrcoref.errors import StrPath
from asrcoref.formats.settings import (
    AnyPath,
    ExistingPath,
    File,
    Files,
    Folder,
    ModelName,
    Section,
    read_settings,
)
from asrcoref.languages import language_code
from asrcoref.release.record import LANGUAGE_CODE, About, SplitName

Device = Literal["auto", "cpu", "cuda"]
LanguageCode = Annotated[str, AfterValidator(language_code), Field(pattern=LANGUAGE_CODE)]


class Source(Section):
    human: Files = ()
    audio: ExistingPath | None = None
    transcripts: ExistingPath | None = None
    manifest: File | None = None
    patterns: File | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.audio and self.transcripts:
            raise ValueError("it has both audio and transcripts. Keep one")
        return self


class Transcribe(Section):
    model: ModelName = "large-v3"
    revision: str | None = None
    backend: Literal["whisperx", "faster-whisper"] = "whisperx"
    compute_type: Literal["int8", "int8_float16", "float16", "bfloat16", "float32"] | None = None
    beam_size: int = Field(default=5, ge=1)
    word_times: bool = True
    align_model: ModelName | None = None
    device: Device = "auto"
    batch_size: int | None = Field(default=None, ge=1)


class Project(Section):
    policy: Literal["repair", "published"] = "repair"
    min_match: float = Field(default=0.3, ge=0, le=1)
    drop_unmatched: bool = False


class Corrections(Section):
    folder: Folder


class Reparse(Section):
    model: ModelName = "default"
    device: Device = "auto"


class Predict(Section):
    model: ExistingPath
    device: Device = "auto"


class Ready(Section):
    file: File
    gold: bool = False


class Split(Section):
    like: Files = ()
    ratio: dict[SplitName, Annotated[float, Field(gt=0, allow_inf_nan=False)]] = {}
    seed: int = 0
    by_recording: bool = False
    ready: dict[SplitName, Ready] = {}
    human: list[SplitName] = []

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.like and self.ratio:
            raise ValueError("it has both like and ratio. Keep one")
        return self


class Release(About):
    folder: Folder = Field("releases", validate_default=True)
    allow_failures: bool = False


class Slurm(Section):
    jobs: int = Field(default=1, ge=1)
    cores: int = Field(default=4, ge=1)
    memory: str = Field(default="16GB", pattern=r"^\d+(\.\d+)? ?[MGT]i?B$")
    gpu: bool = False
    walltime: str = Field(default="04:00:00", pattern=r"^(\d+-)?\d+(:\d\d){0,2}$")
    queue: str | None = None
    account: str | None = None
    interface: str | None = None
    directives: list[str] = []
    prologue: list[str] = []


class Recipe(Section):
    """A section that is `None` is a stage that does not run. Paths start from the recipe's folder."""

    language: LanguageCode = "fr"
    work: AnyPath | None = None
    source: Source = Source()
    transcribe: Transcribe = Transcribe()
    project: Project = Project()
    corrections: Corrections | None = None
    reparse: Reparse | None = None
    predict: Predict | None = None
    split: Split = Split()
    release: Release | None = None
    slurm: Slurm | None = None

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not (self.source.audio or self.source.transcripts or self.split.ready):
            raise ValueError("source.audio is missing. Give it, or source.transcripts, or split.ready")
        if self.predict and (self.source.human or self.source.manifest or self.split != Split()):
            raise ValueError(
                "predict is for recordings with no annotation. Remove human, manifest and [split]"
            )
        if (self.source.audio or self.source.transcripts) and not (self.source.human or self.predict):
            raise ValueError("source.human is missing. Name the annotated CorefUD file")
        if self.split.human and not self.source.human:
            raise ValueError("split.human needs source.human. Name the annotated CorefUD file")
        return self


def read_recipe(path: StrPath) -> Recipe:
    return read_settings(path, Recipe)


class HasWork(Protocol):
    @property
    def work(self) -> Path | None: ...


def work_folder(recipe: HasWork, path: StrPath, work: StrPath | None = None) -> Path:
    """`work` if it is given, or the recipe's own choice, or `work/NAME` beside the recipe."""
    return Path(work or recipe.work or Path(path).parent / "work" / Path(path).stem)
