"""What a recogniser, or a transcriber, wrote down for one recording. Times are in seconds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class TimedWord:
    """A word as the recogniser cut it. It only lends its times: the text is the segment's."""

    text: str
    start: float | None = None
    end: float | None = None
    score: float | None = None
    speaker: str | None = None


@dataclass(frozen=True, slots=True)
class Token:
    """A written token. `words` is empty unless it stands for several, as `du` does for `de le`."""

    form: str
    words: tuple[str, ...] = ()
    space_after: bool = True
    start: float | None = None
    end: float | None = None
    speaker: str | None = None


@dataclass(frozen=True, slots=True)
class Segment:
    """A stretch of speech. One that comes with `tokens` is a sentence, and is not tokenised again."""

    text: str
    start: float | None = None
    end: float | None = None
    words: tuple[TimedWord, ...] = ()
    speaker: str | None = None
    tokens: tuple[Token, ...] = ()


@dataclass(frozen=True, slots=True)
class Transcript:
    """`name` is the recording's; `provenance` says how `transcribe` made the text."""

    segments: tuple[Segment, ...]
    name: str = ""
    language: str | None = None
    provenance: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @classmethod
    def from_text(cls, text: str, name: str = "") -> "Transcript":
        """A transcript with one segment for each line, and no times."""
        return cls(tuple(Segment(line.strip()) for line in text.splitlines() if line.strip()), name)

    @property
    def text(self) -> str:
        return " ".join(segment.text for segment in self.segments)
