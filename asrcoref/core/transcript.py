"""What a recogniser, or a transcriber, wrote down for one recording. Times are in seconds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from asrcoref.core.document import abridged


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
    score: float | None = field(default=None, compare=False)
    """The recogniser's own confidence in the word."""


@dataclass(frozen=True, slots=True, repr=False)
class Segment:
    """A stretch of speech. One that comes with `tokens` is a sentence, and is not tokenised again."""

    text: str
    start: float | None = None
    end: float | None = None
    words: tuple[TimedWord, ...] = ()
    speaker: str | None = None
    tokens: tuple[Token, ...] = ()
    opens_turn: bool = field(default=False, compare=False)
    """The file marks a change of speaker here, without saying to whom."""

    def __repr__(self) -> str:
        times = "" if self.start is None else f" from {self.start:g} s"
        return f"<Segment{times}{f' by {self.speaker!r}' if self.speaker else ''}: {abridged(self.text)!r}>"


@dataclass(frozen=True, slots=True, repr=False)
class Transcript:
    """The text of one recording. `name` is the recording's, and `provenance` says how the text was made."""

    segments: tuple[Segment, ...]
    name: str = ""
    language: str | None = None
    provenance: Mapping[str, Any] = field(default_factory=dict, hash=False)
    written: str | None = field(default=None, compare=False)
    """The plain text that it was read from, character for character."""

    def __repr__(self) -> str:
        return f"<Transcript {self.name!r}, in {len(self.segments):,} segments: {abridged(self.text)!r}>"

    @classmethod
    def from_text(cls, text: str, name: str = "") -> "Transcript":
        """A transcript with one segment for each line, and no times."""
        segments = (Segment(line.strip()) for line in text.splitlines() if line.strip())
        return cls(tuple(segments), name, written=text)

    @property
    def text(self) -> str:
        """The text of all its segments."""
        return " ".join(segment.text for segment in self.segments)
