"""How a release is asked for, by a command or in a recipe."""

from pathlib import Path

from pydantic import Field, field_validator

from asrcoref.core.errors import AsrcorefError
from asrcoref.files.settings import Folder
from asrcoref.formats.corpora import corefud, format_named
from asrcoref.release.record import About

DEFAULT_FOLDER = "releases"


class ReleaseSettings(About):
    folder: Folder = Field(DEFAULT_FOLDER, validate_default=True)
    allow_failures: bool = False
    formats: list[str] = Field(default_factory=list)

    @property
    def about(self) -> About:
        return About(**self.model_dump(include=set(About.model_fields)))

    def path(self, language: str) -> Path:
        return self.folder / self.title(language)

    @field_validator("formats")
    @classmethod
    def _beside_corefud(cls, names: list[str]) -> list[str]:
        try:
            chosen = dict.fromkeys(format_named(name, "write").name for name in names)
        except AsrcorefError as error:
            raise ValueError(str(error).removesuffix(".")) from None
        return [name for name in chosen if name != corefud.FORMAT.name]
