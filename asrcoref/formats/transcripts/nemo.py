"""NVIDIA NeMo: a manifest with a `pred_text` on each line, or the timestamps of one hypothesis."""

from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import AliasChoices, AliasPath, Field

from asrcoref.core.transcript import Segment, TimedWord, Transcript
from asrcoref.formats.transcripts.bundle import Bundle, recording_names
from asrcoref.formats.transcripts.json_shapes import JsonObjects, JsonPart, JsonShape, Number, first_of
from asrcoref.formats.transcripts.words import in_time_order, segments_of, shared_out


def _places(level: str) -> AliasChoices:
    """Each version of NeMo has its own key for the timestamps of words and of segments."""
    return AliasChoices(level, f"timestamps_{level}", *(AliasPath(key, level) for key in _HOLDERS))


_HOLDERS = ("timestamp", "timestamps", "timestep")


class _NemoStamp(JsonPart):
    text: str = Field(validation_alias=AliasChoices("word", "segment"))
    # `start_offset` counts frames, whose length only the model knows.
    start: Number = None
    end: Number = None
    confidence: Number = None


class _NemoLine(JsonPart):
    audio_filepath: str = ""
    # Beside `pred_text`, `text` is the human reference.
    text: str = Field("", validation_alias=AliasChoices("pred_text", "text"))
    offset: Number = None
    duration: Number = None
    speaker: str | None = Field(None, validation_alias=AliasChoices("speaker", "speaker_id"))
    language: str | None = Field(None, validation_alias=AliasChoices("target_lang", "lang", "language"))
    words: list[_NemoStamp] | None = Field(None, validation_alias=_places("word"))
    segments: list[_NemoStamp] | None = Field(None, validation_alias=_places("segment"))

    def times(self, stamp: _NemoStamp) -> tuple[float | None, float | None]:
        start, end = (
            None if t is None else round(t + (self.offset or 0), 3) for t in (stamp.start, stamp.end)
        )
        return start, end


def _fits(value: dict[str, Any]) -> bool:
    holders = [value, *(value[key] for key in _HOLDERS if isinstance(value.get(key), dict))]
    return "pred_text" in value or any(
        level in first_of(holder, level) for holder in holders for level in ("word", "segment")
    )


def _read(objects: JsonObjects) -> Bundle:
    by_audio: dict[str, list[_NemoLine]] = {}
    for line in objects.each(_NemoLine):
        by_audio.setdefault(line.audio_filepath, []).append(line)
    names = recording_names(by_audio)
    return Bundle(
        {names[audio]: partial(_transcript, lines) for audio, lines in by_audio.items()}, may_be_clips=True
    )


def _transcript(lines: list[_NemoLine]) -> Transcript:
    if len(lines) == 1 or any(line.offset is not None for line in lines):
        segments = in_time_order(map(_segments, lines))
    else:
        # With no offsets, each line counts from zero.
        segments = [Segment(s.text, speaker=s.speaker) for line in lines for s in _segments(line)]
    return Transcript(tuple(segments), language=lines[0].language)


def _segments(line: _NemoLine) -> list[Segment]:
    words = [TimedWord(word.text, *line.times(word), word.confidence) for word in line.words or ()]
    if line.segments:
        segments = shared_out(words, [Segment(part.text, *line.times(part)) for part in line.segments])
    else:
        segments = segments_of(words, line.text)
    if all(segment.start is None for segment in segments) and (line.duration or line.offset is not None):
        start = line.offset or 0.0
        end = round(start + line.duration, 3) if line.duration else None
        segments = [replace(segment, start=start, end=end) for segment in segments]
    return [replace(segment, speaker=line.speaker) for segment in segments]


SHAPE = JsonShape("nemo", "NeMo", "`pred_text`, or the timestamps `word` and `segment`", _fits, _read)
