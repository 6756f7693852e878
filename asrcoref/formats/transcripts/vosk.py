"""Vosk: its results one after another or in a list, or the file that `vosk-transcriber` writes."""

from typing import Any

from pydantic import AliasChoices, Field

from asrcoref.core.transcript import Segment, TimedWord, Transcript
from asrcoref.formats.transcripts.json_shapes import JsonObjects, JsonPart, JsonShape, Number, first_of
from asrcoref.formats.transcripts.words import segment_of


class _VoskWord(JsonPart):
    text: str = Field(validation_alias=AliasChoices("word", "text"))
    start: Number = None
    end: Number = None
    score: Number = Field(None, validation_alias=AliasChoices("conf", "confidence"))


class _VoskUtterance(JsonPart):
    text: str = ""
    words: list[_VoskWord] = Field(default_factory=list, validation_alias=AliasChoices("result", "terms"))

    def segment(self) -> Segment:
        words = [TimedWord(word.text, word.start, word.end, word.score) for word in self.words]
        return segment_of(words, self.text or " ".join(word.text for word in words))


class _VoskResult(_VoskUtterance):
    alternatives: list[_VoskUtterance] = Field(default_factory=list)
    """The best comes first."""


class _VoskTranscriberFile(JsonPart):
    monologues: list[_VoskUtterance]


def _fits(value: dict[str, Any]) -> bool:
    return (
        "partial" in value
        or "word" in first_of(value, "result")
        or "text" in first_of(value, "alternatives")
        or ("terms" in first_of(value, "monologues") and "text" in value)
        or (isinstance(value.get("text"), str) and set(value) <= {"text", "result", "spk", "spk_frames"})
    )


def _read(objects: JsonObjects) -> Transcript:
    """A partial result has no `text`, and a final one repeats its words."""
    if any("monologues" in value for value in objects.values):
        utterances = objects.only(_VoskTranscriberFile).monologues
    else:
        utterances = [(result.alternatives or [result])[0] for result in objects.each(_VoskResult)]
    return Transcript(tuple(utterance.segment() for utterance in utterances))


SHAPE = JsonShape("vosk", "Vosk", "`result` and `text`", _fits, _read)
