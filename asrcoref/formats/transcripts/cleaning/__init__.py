"""Leave in a transcript only what was said, whatever its format."""

from dataclasses import replace
from typing import TypeVar

from asrcoref.core.transcript import Segment, TimedWord, Token, Transcript
from asrcoref.formats.characters import plain_characters
from asrcoref.formats.transcripts.cleaning.labels import without_labels
from asrcoref.formats.transcripts.cleaning.pieces import are_single_words, regrouped, with_whole_words
from asrcoref.formats.transcripts.cleaning.tags import without_tags

Timed = TypeVar("Timed", Segment, TimedWord, Token)


def cleaned(transcript: Transcript) -> Transcript:
    """Segments that come with their tokens keep their text."""
    segments = [_with_sound_times(segment) for segment in transcript.segments]
    if not any(segment.tokens for segment in segments):
        segments = without_labels([_with_plain_characters(segment) for segment in segments])
        # A tag can be cut in pieces like a word, so it is found only once they are joined.
        segments = regrouped(segments) if are_single_words(segments) else with_whole_words(segments)
        segments = without_tags(segments)
    return replace(transcript, segments=tuple(segments))


def _with_plain_characters(segment: Segment) -> Segment:
    if (text := plain_characters(segment.text)) == segment.text:
        return segment
    words = tuple(replace(word, text=plain_characters(word.text)) for word in segment.words)
    return replace(segment, text=text, words=words)


def _with_sound_times(segment: Segment) -> Segment:
    if _is_unsound(segment) or any(map(_is_unsound, segment.words)) or any(map(_is_unsound, segment.tokens)):
        words, tokens = tuple(map(_sound, segment.words)), tuple(map(_sound, segment.tokens))
        return replace(_sound(segment), words=words, tokens=tokens)
    return segment


def _is_unsound(timed: Segment | TimedWord | Token) -> bool:
    start, end = timed.start or 0, timed.end
    return start < 0 or (end is not None and end < start)


def _sound(timed: Timed) -> Timed:
    """Nothing says which of two times that run backwards is the wrong one, so both go."""
    if not _is_unsound(timed):
        return timed
    if timed.start is not None and timed.start < 0 <= (timed.end or 0):
        return replace(timed, start=0.0)
    return replace(timed, start=None, end=None)
