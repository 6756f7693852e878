"""The JSON of WhisperX (which we also write), openai-whisper, whisper-timestamped and whisper.cpp."""

import json
import math
from typing import Any

from pydantic import AliasChoices, AliasPath, Field

from asrcoref.core.errors import InputError, StrPath
from asrcoref.core.transcript import Segment, TimedWord, Transcript
from asrcoref.files.plain import write_whole
from asrcoref.formats.transcripts.cleaning.pieces import are_single_words, with_whole_words
from asrcoref.formats.transcripts.json_shapes import JsonObjects, JsonPart, JsonShape, Number
from asrcoref.formats.transcripts.words import segments_of

FORMAT_VERSION = 1
# Whisper hears 30 seconds at a time. A far longer segment is in another program's milliseconds.
_MAX_SEGMENT_SECONDS = 100


class _WhisperTimed(JsonPart):
    start: Number = None
    end: Number = None
    start_ms: Number = Field(None, validation_alias=AliasPath("offsets", "from"))
    end_ms: Number = Field(None, validation_alias=AliasPath("offsets", "to"))
    speaker: str | None = None

    @property
    def times(self) -> tuple[float | None, float | None]:
        if self.start_ms is not None and self.end_ms is not None:
            return self.start_ms / 1000, self.end_ms / 1000
        return self.start, self.end

    @property
    def known_speaker(self) -> str | None:
        return None if self.speaker == "?" else self.speaker


class WhisperWord(_WhisperTimed):
    text: str = Field(validation_alias=AliasChoices("word", "text"))
    score: Number = Field(
        None, validation_alias=AliasChoices("score", "probability", "confidence", "conf", "p")
    )

    def timed(self) -> TimedWord:
        return TimedWord(self.text.strip(), *self.times, self.score, self.known_speaker)


class WhisperSegment(_WhisperTimed):
    text: str
    words: list[WhisperWord] | None = None
    # whisper.cpp lists timed pieces of words here, and openai-whisper their bare ids.
    tokens: list[WhisperWord | int] | None = None
    speaker_turn_next: bool = False

    def segment(self) -> Segment:
        """Its text keeps its first space, whose absence shows a word that goes on."""
        pieces = (t for t in self.tokens or () if isinstance(t, WhisperWord) and not t.text.startswith("[_"))
        words = tuple(word.timed() for word in self.words or pieces)
        text = self.text + " [SPEAKER_TURN]" * self.speaker_turn_next
        return Segment(text, *self.times, words, self.known_speaker)


class _WhisperFile(JsonPart):
    segments: list[WhisperSegment] = Field(validation_alias=AliasChoices("segments", "transcription"))
    language: str | None = Field(
        None, validation_alias=AliasChoices("language", AliasPath("result", "language"))
    )
    asrcoref: dict[str, Any] = Field(default_factory=dict)


def _is_file(value: dict[str, Any]) -> bool:
    return "segments" in value or isinstance(value.get("transcription"), list)


def _is_segment(value: dict[str, Any]) -> bool:
    """faster-whisper has no writer, so its users save the bare segments, or the bare words."""
    start, end = value.get("start"), value.get("end")
    are_times = isinstance(start, int | float) and isinstance(end, int | float)
    has_text = "text" in value or "word" in value
    return has_text and are_times and value["end"] <= value["start"] + _MAX_SEGMENT_SECONDS


def _read(objects: JsonObjects) -> Transcript:
    if all("word" in value for value in objects.values):
        return Transcript(tuple(segments_of([part.timed() for part in objects.each(WhisperWord)])))
    if not any(map(_is_file, objects.values)):
        return Transcript(tuple(part.segment() for part in objects.each(WhisperSegment)))
    content = objects.only(_WhisperFile)
    provenance = dict(content.asrcoref)
    if (version := str(provenance.pop("format_version", FORMAT_VERSION))) != str(FORMAT_VERSION):
        message = f"its format is version {version}, from a later asrcoref. Upgrade asrcoref."
        raise InputError(objects.path, message)
    segments = [part.segment() for part in content.segments]
    if "transcription" in objects.values[0] and not are_single_words(segments):
        # whisper.cpp never strips a segment, so one with no space before it does go on from the last.
        segments = with_whole_words([segment for segment in segments if segment.text.strip()], share=0)
    return Transcript(tuple(segments), "", content.language, provenance)


def write_json_transcript(transcript: Transcript, path: StrPath) -> None:
    segments = [
        _known(text=s.text, start=s.start, end=s.end, speaker=s.speaker)
        | {
            "words": [
                _known(word=w.text, start=w.start, end=w.end, score=w.score, speaker=w.speaker)
                for w in s.words
            ]
        }
        for s in transcript.segments
    ]
    provenance = {"format_version": FORMAT_VERSION, **transcript.provenance}
    with write_whole(path) as file:
        content = {"asrcoref": provenance, "language": transcript.language, "segments": segments}
        json.dump(content, file, ensure_ascii=False, indent=1)
        file.write("\n")


def _known(**values: str | float | None) -> dict[str, str | float]:
    return {
        key: value if isinstance(value, str) else round(float(value), 3)
        for key, value in values.items()
        if isinstance(value, str) or (value is not None and math.isfinite(value))
    }


SHAPE = JsonShape(
    "whisper",
    "Whisper",
    "`segments` or `transcription`",
    lambda value: _is_file(value) or _is_segment(value),
    _read,
    version="2",
)
