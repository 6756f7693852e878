"""A recipe: the TOML file that says how a corpus is built. Each stage's module has its own section."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, create_model, model_validator

from asrcoref.core.defaults import DEFAULT_LANGUAGE
from asrcoref.core.errors import InputError, StrPath
from asrcoref.core.stage import Stage
from asrcoref.corpus.language import language_of
from asrcoref.corpus.splits import SplitName, SplitSettings
from asrcoref.files.settings import AnyPath, ExistingPath, ExistingPaths, File, Section, read_settings
from asrcoref.formats.corpora import corpus_files
from asrcoref.languages import language_code
from asrcoref.pipeline.engine.slurm import Slurm
from asrcoref.pipeline.stage_list import all_stages
from asrcoref.projection.settings import ProjectSettings
from asrcoref.release.record import LANGUAGE_CODE
from asrcoref.release.settings import ReleaseSettings
from asrcoref.resolvers.folder import read_model_record
from asrcoref.resolvers.stage import PredictSettings
from asrcoref.review.corrections.settings import CorrectSettings
from asrcoref.speech.settings import TranscribeSettings

LanguageCode = Annotated[str, AfterValidator(language_code), Field(pattern=LANGUAGE_CODE)]


def _with_folders_opened(paths: tuple[Path, ...]) -> tuple[Path, ...]:
    try:
        return tuple(file for path in paths for file in (corpus_files(path) if path.is_dir() else [path]))
    except InputError as error:
        raise ValueError(str(error).removesuffix(".")) from None


class Sources(Section):
    human: Annotated[ExistingPaths, AfterValidator(_with_folders_opened)] = ()
    audio: ExistingPath | None = None
    transcripts: ExistingPath | None = None
    manifest: File | None = None
    patterns: File | None = None
    rttm: ExistingPath | None = None

    @model_validator(mode="after")
    def _rttm_has_recordings(self) -> Self:
        if self.rttm and not (self.audio or self.transcripts):
            raise ValueError("rttm gives speakers to audio or transcripts, and it has neither. Add one")
        return self


class ReadySplit(Section):
    file: File
    gold: bool = False


class Splits(SplitSettings):
    ready: dict[SplitName, ReadySplit] = Field(default_factory=dict)
    human: list[SplitName] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _without_old_key(cls, table: Any) -> Any:
        if isinstance(table, dict) and "recording_key" in table:
            raise ValueError("recording_key is gone. Remove that line: the work folder keeps its splits")
        return table

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.like and self.ratio:
            raise ValueError("it has both like and ratio. Keep one")
        return self


# `init` and `demo` used to write this section beside ready transcripts too, and those recipes must open.
_WRITTEN_UNASKED = [
    TranscribeSettings.given(model=model, backend=backend)
    for model, backend in [
        ("large-v3", "whisperx"),
        ("openai/whisper-base", "whisperx"),
        ("openai/whisper-base", "faster-whisper"),
    ]
]


class Recipe(Section):
    """A section that is `None` is a stage that does not run. Paths start from the recipe's folder."""

    language: LanguageCode = DEFAULT_LANGUAGE
    """Where it is not given, `read_recipe` takes that of the annotation, or of the resolver."""
    work: AnyPath | None = None
    source: Sources = Sources()
    transcribe: TranscribeSettings = TranscribeSettings()
    project: ProjectSettings = ProjectSettings()
    corrections: CorrectSettings | None = None
    predict: PredictSettings | None = None
    split: Splits = Splits()
    release: ReleaseSettings | None = None
    slurm: Slurm | None = None

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not (self.source.audio or self.source.transcripts or self.split.ready):
            raise ValueError("source.audio is missing. Give it, or source.transcripts, or split.ready")
        if self.source.audio and self.source.transcripts and not self.predict:
            raise ValueError("source has both audio and transcripts. Keep one")
        if (self.source.audio or self.source.transcripts) and not (self.source.human or self.predict):
            raise ValueError("source.human is missing. Name the annotated corpus")
        if self.transcribe.diarize and (self.source.rttm or not self.source.audio):
            raise ValueError("transcribe.diarize needs source.audio, and no source.rttm. Remove one of them")
        if self.predict and (both := sorted(self.split.ratio.keys() & self.split.ready.keys())):
            raise ValueError(f"split.ratio and split.ready both have {both[0]}. Keep it in one")
        if self.split.human and not self.source.human:
            raise ValueError("split.human needs source.human. Name the annotated corpus")
        return self

    @model_validator(mode="after")
    def _nothing_is_idle(self) -> Self:
        source = self.source
        given = {*self.model_fields_set, *(f"source.{key}" for key in source.model_fields_set)}
        given -= {"split"} if self.split == Splits() else set()
        given -= {"transcribe"} if self.transcribe in _WRITTEN_UNASKED else set()
        idle: dict[str, str] = {}
        if self.predict:
            keys = ["source.human", "source.manifest", "source.patterns", "project"]
            idle |= dict.fromkeys(keys, "beside [predict], which is for recordings with no annotation")
            if not (self.split.ratio or self.split.like or self.split.ready):
                idle["split"] = "with no ratio, like or ready"
        if not source.audio:
            idle["transcribe"] = "without source.audio"
        if not (source.audio or source.transcripts):
            keys = ["source.manifest", "source.patterns", *(own.section or "" for own in all_stages())]
            idle |= dict.fromkeys(keys, "where all the splits are ready ones")
        for key in sorted(given & idle.keys()):
            raise ValueError(f"{key if '.' in key else f'[{key}]'} does nothing {idle[key]}. Remove it")
        return self

    def stages(self) -> Iterator[tuple[Stage, Any]]:
        """Those that it asks for, in their order, each with its settings."""
        is_idle = {
            "transcribe": not self.source.audio,
            "diarize": not self.transcribe.diarize,
            "project": bool(self.predict),
            "link-speakers": not (self.predict and self.predict.link_speakers),
        }
        for stage in all_stages():
            settings = getattr(self, stage.section) if stage.section else None
            if (settings or not stage.section) and not is_idle.get(stage.name):
                yield stage, settings


def read_recipe(path: StrPath) -> Recipe:
    """It may also have a section for each stage that declares its settings."""
    sections: dict[str, Any] = {
        stage.name: (stage.settings | None, None) for stage in all_stages() if stage.settings
    }
    recipe = read_settings(path, create_model("Recipe", __base__=Recipe, **sections))
    chosen = recipe.language if "language" in recipe.model_fields_set else None
    if not recipe.predict:
        language = language_of(
            [*recipe.source.human, *(own.file for own in recipe.split.ready.values())], chosen
        )
    elif (language := read_model_record(recipe.predict.model).language) != (chosen or language):
        raise InputError(path, f"language is '{chosen}', and predict.model is for '{language}'. Change one.")
    return recipe.model_copy(update={"language": language})
