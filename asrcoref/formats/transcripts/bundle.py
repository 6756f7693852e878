"""A file that names the recordings in it, of which there may be several."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Transcript
from asrcoref.formats.suffixes import AUDIO_SUFFIXES

_SHOWN_NAMES = 3


@dataclass(frozen=True)
class Bundle:
    recordings: Mapping[str, Callable[[], Transcript]]
    """Each is read only when it is wanted, since one file may hold a whole corpus."""
    second_line: int | None = None
    """Where the second recording starts."""


def whole(content: Transcript | Bundle, path: Path) -> Transcript:
    if isinstance(content, Transcript):
        return content
    if len(content.recordings) <= 1:
        return next((read() for read in content.recordings.values()), Transcript(()))
    first, second, *_ = content.recordings
    remedy = "Give it with the documents, which each take their own, or give each recording a file"
    raise InputError(path, f"it holds both {first} and {second}. {remedy}.", content.second_line)


def recording_name(label: str) -> str:
    """`talk` for `gs://bucket/talk.wav`."""
    file = unicodedata.normalize("NFC", re.split(r"[/\\]", label)[-1])
    stem, _, suffix = file.rpartition(".")
    return stem if stem and f".{suffix.lower()}" in AUDIO_SUFFIXES else file


def recording_names(labels: Iterable[str]) -> dict[str, str]:
    """The name for each label. If two would share one, all keep their folders."""
    names = {label: recording_name(label) or label for label in labels}
    return names if len(set(names.values())) == len(names) else {label: label for label in names}


def some_names(names: Iterable[str]) -> str:
    listed = list(names)
    rest = len(listed) - _SHOWN_NAMES
    return ", ".join(listed[:_SHOWN_NAMES]) + (f" and {rest} more" if rest > 0 else "")
