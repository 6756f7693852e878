"""Google Cloud Speech-to-Text, versions 1 and 2, as the REST API and the client libraries save it."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, NamedTuple

from pydantic import AliasChoices, AliasPath, BeforeValidator, Field
from pydantic.alias_generators import to_camel

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Segment, TimedWord, Transcript
from asrcoref.formats.transcripts.bundle import Bundle, recording_names
from asrcoref.formats.transcripts.json_shapes import JsonObjects, JsonPart, JsonShape, Number, first_of
from asrcoref.formats.transcripts.words import in_time_order, segments_of

_COMPARED_LETTERS = 40


def _seconds(value: Any) -> Any:
    """From `"1.5s"`, or from `{"seconds": "1", "nanos": 500000000}`."""
    if isinstance(value, dict):
        try:
            return round(float(value.get("seconds", 0)) + float(value.get("nanos", 0)) / 1e9, 6)
        except (TypeError, OverflowError) as error:
            raise ValueError("not a duration") from error
    return value.removesuffix("s") if isinstance(value, str) else value


_Duration = Annotated[Number, BeforeValidator(_seconds)]


def _keys(*names: str) -> AliasChoices:
    return AliasChoices(*names, *map(to_camel, names))


class _GoogleWord(JsonPart):
    word: str = ""
    start: _Duration = Field(None, validation_alias=_keys("start_time", "start_offset"))
    end: _Duration = Field(None, validation_alias=_keys("end_time", "end_offset"))
    confidence: Number = None
    label: str | None = Field(None, validation_alias=_keys("speaker_label"))
    tag: int | None = Field(None, validation_alias=_keys("speaker_tag"))

    def timed(self, score: float | None) -> TimedWord:
        """Protocol buffers leave out a time of zero, and write zero for a number that is not set."""
        start = 0.0 if self.start is None and self.end is not None else self.start
        speaker = self.label or (str(self.tag) if self.tag else None)
        # A Japanese word is followed by a bar and its reading.
        return TimedWord(self.word.partition("|")[0], start, self.end, self.confidence or score, speaker)


class _GoogleAlternative(JsonPart):
    transcript: str = ""
    confidence: Number = None
    words: list[_GoogleWord] = Field(default_factory=list)


class _GoogleResult(JsonPart):
    best: _GoogleAlternative | None = Field(None, validation_alias=AliasPath("alternatives", 0))
    channel: int | None = Field(None, validation_alias=_keys("channel_tag"))
    end: _Duration = Field(None, validation_alias=_keys("result_end_time", "result_end_offset"))
    language: str | None = Field(None, validation_alias=_keys("language_code"))
    is_final: bool | None = Field(None, validation_alias=_keys("is_final"))


class _GoogleResponse(JsonPart):
    results: list[_GoogleResult] = Field(default_factory=list)


class _Passage(NamedTuple):
    text: str
    words: list[TimedWord]
    channel: int | None
    end: float | None


def _unwrapped(value: Any) -> Any:
    """Operations and batches put the response inside further objects."""
    for key in ("response", "inlineResult", "inline_result", "transcript"):
        if isinstance(value, dict) and isinstance(value.get(key), dict):
            value = value[key]
    return value


def _fits(value: dict[str, Any]) -> bool:
    results = (response := _unwrapped(value)).get("results")
    if isinstance(results, dict):
        return bool(results) and all(address.startswith("gs://") for address in results)
    if not isinstance(results, list):
        return "totalBilledTime" in response or "total_billed_time" in response
    best = [first_of(result, "alternatives") for result in results if isinstance(result, dict)]
    # IBM Watson's results look the same, but for their `timestamps`.
    return not results or (
        any("transcript" in one or "words" in one for one in best)
        and not any("timestamps" in one for one in best)
    )


def _read(objects: JsonObjects) -> Transcript | Bundle:
    objects = objects._replace(values=list(map(_unwrapped, objects.values)))
    if len(objects.values) == 1 and isinstance(files := objects.values[0].get("results"), dict):
        names = recording_names(files)
        return Bundle(
            {names[key]: partial(_file_of_batch, objects, key, file) for key, file in files.items()}
        )
    return _transcript(objects)


def _file_of_batch(objects: JsonObjects, address: str, file: Any) -> Transcript:
    if not isinstance(response := _unwrapped(file), dict) or "results" not in response:
        message = f"it holds no text for {address}. Give the file that the batch wrote to Cloud Storage."
        raise InputError(objects.path, message)
    return _transcript(objects._replace(values=[response]))


def _transcript(objects: JsonObjects) -> Transcript:
    results = [result for response in objects.each(_GoogleResponse) for result in response.results]
    is_stream = any(result.is_final for result in results)
    passages: list[_Passage] = []
    for result in results:
        if (best := result.best) and (result.is_final or not is_stream):
            words = [word.timed(best.confidence or None) for word in best.words if word.word]
            passages = _with(passages, _Passage(best.transcript, words, result.channel, result.end), best)
    channels = list(dict.fromkeys(passage.channel for passage in passages))
    streams = [
        _segments([p for p in passages if p.channel == channel], channel if len(channels) > 1 else None)
        for channel in channels
    ]
    languages = Counter(result.language for result in results if result.language)
    return Transcript(
        tuple(in_time_order(streams) if len(streams) != 1 else streams[0]),
        language=max(languages, key=languages.__getitem__, default=None),
    )


def _with(passages: list[_Passage], new: _Passage, best: _GoogleAlternative) -> list[_Passage]:
    """With diarisation, a result lists every word since the start again, now with its speaker."""
    earlier = [p for p in passages if not new.channel or p.channel == new.channel]
    if not (any(word.speaker for word in new.words) and _repeats(new.words, earlier)):
        return [*passages, new]
    scores = {(word.start, word.text): word.score for passage in earlier for word in passage.words}
    own = (word.confidence for word in best.words if word.word)
    words = [
        replace(word, score=score or scores.get((word.start, word.text), word.score))
        for word, score in zip(new.words, own, strict=True)
    ]
    # The transcripts have punctuation that the words may lack.
    before = " ".join(passage.text.strip() for passage in earlier)
    texts = (before, f"{before} {new.text.strip()}", new.text)
    text = next((text for text in texts if _letters(text) == _letters(*(word.text for word in words))), "")
    others = [p for p in passages if new.channel and p.channel != new.channel]
    return [*others, new._replace(text=text, words=words)]


def _repeats(words: list[TimedWord], earlier: list[_Passage]) -> bool:
    first = next((passage for passage in earlier if passage.words or passage.text.strip()), None)
    if not first:
        return False
    if first.words and first.words[0].end and words[0].start is not None:
        return words[0].start <= (first.words[0].start or 0) or words[0].start < first.words[0].end - 0.001
    opening = _letters(first.text or "".join(word.text for word in first.words))[:_COMPARED_LETTERS]
    return _letters(*(word.text for word in words[:_COMPARED_LETTERS])).startswith(opening)


def _letters(*texts: str) -> str:
    return "".join(filter(str.isalnum, "".join(texts))).lower()


def _segments(passages: list[_Passage], channel: int | None) -> list[Segment]:
    segments, last_end = [], 0.0
    for passage in passages:
        for segment in segments_of(passage.words, passage.text, at_every_pause=channel is not None):
            if segment.start is None and passage.end is not None:
                segment = replace(segment, start=last_end, end=passage.end)
            segments.append(replace(segment, speaker=segment.speaker or (str(channel) if channel else None)))
        last_end = passage.end or last_end
    return segments


SHAPE = JsonShape("google", "Google Speech-to-Text", "`results` with a `transcript`", _fits, _read)
