"""How files are told apart by name, without importing their readers."""

import os
from pathlib import Path

AUDIO_SUFFIXES = tuple(
    ".wav .flac .aif .aiff .au .caf .sph .mp3 .mp2 .m4a .aac .ogg .oga .opus .wma .amr "
    ".mp4 .mkv .mka .mov .avi .webm .mpg .mxf".split()
)
"""Lossless first."""


def is_audio(file: Path) -> bool:
    return file.suffix.lower() in AUDIO_SUFFIXES


def audio_named(folder: Path, stem: str) -> Path | None:
    """The best audio file of that name in a folder."""
    files = (folder / f"{stem}{own}" for suffix in AUDIO_SUFFIXES for own in (suffix, suffix.upper()))
    return next(filter(os.path.isfile, files), None)
