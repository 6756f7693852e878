"""The JSON of WhisperX (which we also write), openai-whisper, whisper-timestamped and whisper.cpp."""

import json
import math
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, AliasPath, BaseModel, ConfigDict, Field, ValidationError

from asrcoref.errors import InputError, StrPath
from asrcoref.formats.files import read_lines, write_whole
from asrcoref.formats.registry import TranscriptFormat
from asrcoref.transcript import Segment, TimedWord, Transcript

FORMAT_VERSION = 1

# WhisperX writes NaN for what it could not align.
Number = Annotated[float | None, AfterValidator(lambda x: x if x is not None and abs(x) < 1e9 else None)]


class _Timed(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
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


class _Word(_Timed):
    text: str = Field(validation_alias=AliasChoices("word", "text"))
    score: Number = Field(None, validation_alias=AliasChoices("score", "probability", "confidence", "p"))


class _Segment(_Timed):
    text: str
    words: list[_Word] | None = None
    # whisper.cpp lists timed pieces of words here, and openai-whisper their bare ids.
    tokens: list[_Word | int] | None = None


class _File(BaseModel):
    segments: list[_Segment] = Field(validation_alias=AliasChoices("segments", "transcription"))
    language: str | None = Field(
        None, validation_alias=AliasChoices("language", AliasPath("result", "language"))
    )
    asrcoref: dict[str, Any] = {}


def read_json(path: Path) -> Transcript:
    try:
        content = _File.model_validate(json.loads("\n".join(line for _, line in read_lines(path))))
    except json.JSONDecodeError as error:
        raise InputError(
            path, f"not JSON ({error.msg}). Export or transcribe it again.", error.lineno
        ) from None
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "top level"
        remedy = "It must be an object whose `segments` each have a `text`"
        raise InputError(path, f"not a Whisper transcript ({place}: {fault['msg']}). {remedy}.") from None
    except (RecursionError, ValueError):
        raise InputError(
            path, "not a Whisper transcript: it is nested too deep, or a number is too long."
        ) from None
    provenance = dict(content.asrcoref)
    if (version := str(provenance.pop("format_version", FORMAT_VERSION))) != str(FORMAT_VERSION):
        raise InputError(path, f"its format is version {version}, from a later asrcoref. Upgrade asrcoref.")
    return Transcript(tuple(map(_segment, content.segments)), "", content.language, provenance)


def _segment(segment: _Segment) -> Segment:
    pieces = (t for t in segment.tokens or () if isinstance(t, _Word) and not t.text.startswith("[_"))
    words = (TimedWord(w.text.strip(), *w.times, w.score, w.speaker) for w in segment.words or pieces)
    return Segment(segment.text.strip(), *segment.times, tuple(words), segment.speaker)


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


FORMAT = TranscriptFormat("whisper", [".json"], read_json)
