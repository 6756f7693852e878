"""What the speech recognition pipeline of Transformers returns: `chunks`, of words or of phrases."""

import logging
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Any

from pydantic import Field

from asrcoref.core.transcript import Segment, Transcript
from asrcoref.formats.transcripts.cleaning.pieces import regrouped
from asrcoref.formats.transcripts.json_shapes import JsonObjects, JsonPart, JsonShape, Number

log = logging.getLogger(__name__)

# Neighbouring windows overlap by five seconds on each side. A longer step back is a clock that was reset.
_RESET_SECONDS = 10


class _PipelineChunk(JsonPart):
    text: str
    timestamp: tuple[Number, Number] | None = None
    speaker: str | None = None
    language: str | None = None


class _PipelineResult(JsonPart):
    chunks: list[_PipelineChunk]
    text: str = ""
    language: str | None = None
    # insanely-fast-whisper lists the chunks again here, each with its speaker.
    speakers: list[_PipelineChunk] = Field(default_factory=list)


def _fits(value: dict[str, Any]) -> bool:
    return "chunks" in value or ("text" in value and isinstance(value.get("timestamp"), list))


def _read(objects: JsonObjects) -> Transcript:
    if any("chunks" in value for value in objects.values):
        result = objects.only(_PipelineResult)
    else:
        result = _PipelineResult(chunks=objects.each(_PipelineChunk))
    speakers = {chunk.timestamp: chunk.speaker for chunk in result.speakers}
    segments = [
        Segment(c.text, *(c.timestamp or (None, None)), speaker=c.speaker or speakers.get(c.timestamp))
        for c in result.chunks
    ]
    are_words = len(segments) > 1 and all(len(segment.text.split()) <= 1 for segment in segments)
    segments = _on_one_clock(segments, objects)
    for index, (segment, following) in enumerate(pairwise(segments)):
        if segment.end is None and segment.start is not None:
            segments[index] = replace(segment, end=following.start)
    if are_words and segments[-1].end is None:
        # A word needs both times to keep either.
        segments[-1] = replace(segments[-1], end=segments[-1].start)
    languages = Counter(chunk.language for chunk in result.chunks if chunk.language)
    return Transcript(
        tuple(regrouped(segments) if are_words else segments or [Segment(result.text)]),
        language=result.language or max(languages, key=languages.__getitem__, default=None),
    )


def _on_one_clock(segments: list[Segment], objects: JsonObjects) -> list[Segment]:
    """Some versions count from zero again in each window, and do not say where the window starts."""
    starts = [(index, segment.start) for index, segment in enumerate(segments) if segment.start is not None]
    for (_, before), (index, start) in pairwise(starts):
        if start < before - _RESET_SECONDS:
            log.warning(
                "%s: its times start again after %g s, so the later ones are left out.", objects.path, before
            )
            return segments[:index] + [replace(s, start=None, end=None) for s in segments[index:]]
    return segments


SHAPE = JsonShape("transformers", "Transformers", "`chunks`", _fits, _read)
