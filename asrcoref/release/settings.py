"""How a release is asked for, by a command or in a recipe."""

import re
from pathlib import Path
from typing import Self

from pydantic import Field, field_validator

from asrcoref.core.errors import AsrcorefError
from asrcoref.files.settings import Folder
from asrcoref.formats.corpora import corefud, format_named
from asrcoref.release.record import About, archive_of

DEFAULT_FOLDER = "releases"
_LAST_NUMBER = re.compile(r"(.*?)(\d+)(\D*)")


class ReleaseSettings(About):
    folder: Folder = Field(DEFAULT_FOLDER, validate_default=True)
    allow_failures: bool = False
    may_lack: list[str] = Field(default_factory=list)
    """Patterns for the ids of documents that are known to have no recording."""
    auto_version: bool = False
    """Whether a corpus that has changed takes the next version."""
    formats: list[str] = Field(default_factory=list)

    @property
    def about(self) -> About:
        return About(**self.model_dump(include=set(About.model_fields)))

    def path(self, language: str) -> Path:
        return self.folder / self.title(language)

    def is_released(self, language: str) -> bool:
        return (path := self.path(language)).exists() or archive_of(path).exists()

    def raised(self) -> Self:
        """With the version's last number one higher."""
        found = _LAST_NUMBER.fullmatch(self.version)
        head, number, tail = found.groups() if found else (f"{self.version}.", "0", "")
        return self.model_copy(update={"version": f"{head}{int(number) + 1:0{len(number)}}{tail}"})

    def latest(self, language: str) -> Self:
        """With the last version of the unbroken row that follows this one."""
        last = self
        while (higher := last.raised()).is_released(language):
            last = higher
        return last

    @field_validator("formats")
    @classmethod
    def _beside_corefud(cls, names: list[str]) -> list[str]:
        try:
            chosen = dict.fromkeys(format_named(name, "write").name for name in names)
        except AsrcorefError as error:
            raise ValueError(str(error).removesuffix(".")) from None
        return [name for name in chosen if name != corefud.FORMAT.name]
