"""Rev's `monologues`, from its recogniser or from its human transcribers."""

from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, BeforeValidator, Field

from asrcoref.core.transcript import Segment, TimedWord, Transcript
from asrcoref.formats.times import parse_seconds
from asrcoref.formats.transcripts.json_shapes import JsonObjects, JsonPart, JsonShape, Number, first_of
from asrcoref.formats.transcripts.words import segments_of


def _seconds(value: Any) -> Any:
    """The transcribers' files have clock times."""
    return seconds if isinstance(value, str) and (seconds := parse_seconds(value)) is not None else value


_Time = Annotated[Number, BeforeValidator(_seconds)]


class _RevElement(JsonPart):
    type: str = "text"
    value: str
    start: _Time = Field(None, validation_alias=AliasChoices("ts", "timestamp"))
    end: _Time = Field(None, validation_alias=AliasChoices("end_ts", "end_timestamp"))
    confidence: Number = None


class _RevMonologue(JsonPart):
    speaker: str | None = None
    name: str | None = Field(
        None, validation_alias=AliasChoices("speaker_name", AliasPath("speaker_info", "display_name"))
    )
    elements: list[_RevElement]


class _RevFile(JsonPart):
    monologues: list[_RevMonologue]
    language: str | None = None


def _fits(value: dict[str, Any]) -> bool:
    return "elements" in first_of(value, "monologues") or value.get("monologues") == []


def _read(objects: JsonObjects) -> Transcript:
    file = objects.only(_RevFile)
    return Transcript(
        tuple(s for monologue in file.monologues for s in _segments(monologue)), "", file.language
    )


def _segments(monologue: _RevMonologue) -> list[Segment]:
    speaker, pieces, words = monologue.name or monologue.speaker, [""], []
    has_spaces = any(element.value.isspace() for element in monologue.elements)
    for element in monologue.elements:
        if element.type == "punct" or not any(map(str.isalnum, element.value)):
            pieces.append(element.value)
        elif element.type not in ("unknown", "tag"):
            # Spaces are elements too, unless punctuation was turned off.
            is_apart = not pieces[-1][-1:].isspace() and (not has_spaces or pieces[-1][-1:].isalnum())
            pieces.append(" " * is_apart + element.value)
            words.append(
                TimedWord(element.value.strip(), element.start, element.end, element.confidence, speaker)
            )
    return segments_of(words, " ".join("".join(pieces).split())) if words else []


SHAPE = JsonShape("rev", "Rev", "`monologues`", _fits, _read)
