"""Amazon Transcribe's batch output."""

from typing import Any

from pydantic import AliasChoices, AliasPath, Field

from asrcoref.core.transcript import TimedWord, Transcript
from asrcoref.formats.transcripts.json_shapes import JsonObjects, JsonPart, JsonShape, Number
from asrcoref.formats.transcripts.speaker_turns import SpeakerTurn, SpeakerTurns
from asrcoref.formats.transcripts.words import interleaved, segments_of, with_punctuation_attached


class _AmazonSpan(JsonPart):
    start_time: Number = None
    end_time: Number = None
    speaker_label: str | None = None


class _AmazonItem(_AmazonSpan):
    text: str = Field(validation_alias=AliasPath("alternatives", 0, "content"))
    score: Number = Field(None, validation_alias=AliasPath("alternatives", 0, "confidence"))
    channel_label: str | None = None


class _AmazonChannel(JsonPart):
    channel_label: str
    items: list[_AmazonItem]


class _AmazonResults(JsonPart):
    text: str = Field("", validation_alias=AliasPath("transcripts", 0, "transcript"))
    items: list[_AmazonItem] = Field(default_factory=list)
    turns: list[_AmazonSpan] = Field(
        default_factory=list, validation_alias=AliasPath("speaker_labels", "segments")
    )
    channels: list[_AmazonChannel] = Field(
        default_factory=list, validation_alias=AliasPath("channel_labels", "channels")
    )
    language: str | None = Field(
        None, validation_alias=AliasChoices("language_code", AliasPath("language_codes", 0, "language_code"))
    )


class _AmazonJob(JsonPart):
    results: _AmazonResults


def _fits(value: dict[str, Any]) -> bool:
    return isinstance(results := value.get("results"), dict) and (
        "transcripts" in results or "items" in results
    )


def _read(objects: JsonObjects) -> Transcript:
    results = objects.only(_AmazonJob).results
    # Older jobs name the speakers only in a list of turns.
    turns = SpeakerTurns(
        SpeakerTurn(turn.start_time, turn.end_time, turn.speaker_label)
        for turn in results.turns
        if turn.start_time is not None and turn.end_time is not None and turn.speaker_label
    )

    def words(items: list[_AmazonItem], channel: str | None = None) -> list[TimedWord]:
        said = (
            TimedWord(
                item.text,
                item.start_time,
                item.end_time,
                item.score,
                item.speaker_label
                or channel
                or turns.at(item.start_time, item.end_time)
                or item.channel_label,
            )
            for item in items
        )
        return with_punctuation_attached(said)

    if len(results.channels) > 1:
        segments = interleaved(words(channel.items, channel.channel_label) for channel in results.channels)
    else:
        said = words(results.items or [item for channel in results.channels for item in channel.items])
        segments = segments_of(said, "" if said else results.text)
    return Transcript(tuple(segments), language=results.language)


SHAPE = JsonShape("amazon", "Amazon Transcribe", "`results.items`", _fits, _read)
