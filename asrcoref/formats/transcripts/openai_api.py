"""The OpenAI API's `json` and `verbose_json`, whose words are at the top level.

With segments and no words, as in `diarized_json`, a response has Whisper's own shape.
"""

from typing import Any

from asrcoref.core.transcript import Transcript
from asrcoref.formats.transcripts.json_shapes import JsonObjects, JsonPart, JsonShape, first_of
from asrcoref.formats.transcripts.whisper_json import WhisperSegment, WhisperWord
from asrcoref.formats.transcripts.words import segments_of, shared_out

# Other services have a `text` too, beside times that would be lost in silence.
_PLAIN_KEYS = {"text", "task", "language", "duration", "usage", "logprobs", "x_groq"}


class _OpenAiResponse(JsonPart):
    text: str | None = None
    language: str | None = None
    segments: list[WhisperSegment] | None = None
    words: list[WhisperWord] | None = None


def _fits(value: dict[str, Any]) -> bool:
    if "word" in (word := first_of(value, "words")):
        has_own_words = first_of(value, "segments").get("words")
        return "start" in word and "end" in word and not has_own_words and "start" not in value
    filled = {key for key, item in value.items() if item not in (None, [])}
    return isinstance(value.get("text"), str) and filled <= _PLAIN_KEYS


def _read(objects: JsonObjects) -> Transcript:
    response = objects.only(_OpenAiResponse)
    words = [word.timed() for word in response.words or ()]
    if response.segments:
        segments = shared_out(words, [part.segment() for part in response.segments])
    else:
        segments = segments_of(words, response.text or "")
    return Transcript(tuple(segments), language=response.language)


SHAPE = JsonShape("openai", "the OpenAI API", "`text` and `words`", _fits, _read)
