"""Speechmatics: its first JSON format, and `json-v2` from a batch job or a live session."""

from typing import Any

from pydantic import AliasChoices, AliasPath, Field

from asrcoref.core.transcript import TimedWord, Transcript
from asrcoref.formats.transcripts.json_shapes import JsonObjects, JsonPart, JsonShape, Number, first_of
from asrcoref.formats.transcripts.speaker_turns import SpeakerTurn, SpeakerTurns
from asrcoref.formats.transcripts.words import interleaved, segments_of, with_punctuation_attached

_UNKNOWN_SPEAKER = "UU"
_OTHER_MESSAGES = (
    *("RecognitionStarted", "AudioAdded", "AddPartialTranscript", "EndOfUtterance", "EndOfTranscript"),
    *("Info", "Warning"),
)


class _SpeechmaticsSpan(JsonPart):
    """A word or a speaker's turn, in the first format."""

    name: str
    time: Number
    duration: Number
    confidence: Number = None

    @property
    def end(self) -> float | None:
        return None if self.time is None or self.duration is None else round(self.time + self.duration, 3)


class _SpeechmaticsFirstFile(JsonPart):
    words: list[_SpeechmaticsSpan]
    speakers: list[_SpeechmaticsSpan] | None = None
    language: str | None = Field(None, validation_alias=AliasPath("job", "lang"))


class _SpeechmaticsResult(JsonPart):
    start_time: Number = None
    end_time: Number = None
    channel: str | None = None
    # A change of speaker has no alternatives. An entity's first one is its whole written form.
    text: str = Field("", validation_alias=AliasPath("alternatives", 0, "content"))
    score: Number = Field(None, validation_alias=AliasPath("alternatives", 0, "confidence"))
    speaker: str | None = Field(None, validation_alias=AliasPath("alternatives", 0, "speaker"))


class _SpeechmaticsFile(JsonPart):
    message: str = ""
    results: list[_SpeechmaticsResult] = Field(default_factory=list)
    language: str | None = Field(
        None,
        validation_alias=AliasChoices(
            AliasPath("results", 0, "alternatives", 0, "language"),
            AliasPath("metadata", "transcription_config", "language"),
        ),
    )


def _fits(value: dict[str, Any]) -> bool:
    return (
        _is_first_format(value)
        or "content" in first_of(first_of(value, "results"), "alternatives")
        or ("format" in value and isinstance(value.get("results"), list))
        or value.get("message") in ("AddTranscript", *_OTHER_MESSAGES)
    )


def _is_first_format(value: dict[str, Any]) -> bool:
    return {"name", "time"} <= set(first_of(value, "words")) or ("job" in value and value.get("words") == [])


def _read(objects: JsonObjects) -> Transcript:
    if _is_first_format(objects.values[0]):
        return _first_format(objects.only(_SpeechmaticsFirstFile))
    is_live = all("message" in value for value in objects.values)
    parts = objects.each(_SpeechmaticsFile) if is_live else [objects.only(_SpeechmaticsFile)]
    channels: dict[str | None, list[TimedWord]] = {}
    for result in (r for part in parts if part.message not in _OTHER_MESSAGES for r in part.results):
        speaker = _known(result.speaker) or result.channel
        channels.setdefault(result.channel, []).append(
            TimedWord(result.text, result.start_time, result.end_time, result.score, speaker)
        )
    said = list(map(with_punctuation_attached, channels.values()))
    return Transcript(
        tuple(segments_of(said[0]) if len(said) == 1 else interleaved(said)),
        language=next((part.language for part in parts if part.language), None),
    )


def _first_format(file: _SpeechmaticsFirstFile) -> Transcript:
    turns = SpeakerTurns(
        SpeakerTurn(turn.time, turn.end, turn.name)
        for turn in file.speakers or ()
        if turn.time is not None and turn.end is not None
    )
    words = (
        TimedWord(w.name, w.time, w.end, w.confidence, _known(turns.at(w.time, w.end))) for w in file.words
    )
    return Transcript(tuple(segments_of(with_punctuation_attached(words))), language=file.language)


def _known(speaker: str | None) -> str | None:
    return None if speaker == _UNKNOWN_SPEAKER else speaker


SHAPE = JsonShape(
    "speechmatics", "Speechmatics", "`job` and `words`, or `results` with a `content`", _fits, _read
)
