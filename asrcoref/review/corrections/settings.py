"""Where a recipe finds its corrections."""

from pathlib import Path

from pydantic import field_validator

from asrcoref.files.settings import ExistingPaths, Folder, Section


class CorrectSettings(Section):
    folder: Folder
    reviewers: ExistingPaths = ()
    """The folders of those who corrected documents apart. A release states their agreement."""

    @property
    def settles(self) -> tuple[Path, ...]:
        """The reviewers, unless `folder` is the own folder of one of them."""
        return () if self.folder.resolve() in map(Path.resolve, self.reviewers) else self.reviewers

    @field_validator("reviewers")
    @classmethod
    def _several(cls, folders: tuple[Path, ...]) -> tuple[Path, ...]:
        if len(folders) == 1:
            raise ValueError("agreement is between reviewers. Name two folders, or more")
        if len({folder.resolve() for folder in folders}) < len(folders):
            raise ValueError("a folder is named twice. Name each reviewer's own folder, once")
        return folders
