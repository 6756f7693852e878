"""Segments that are single words, or that stop in the middle of one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from asrcoref.core.transcript import Segment, TimedWord
from asrcoref.formats.transcripts.words import (
    PAUSE_SECONDS,
    segments_of,
    shared_out,
    with_punctuation_attached,
)

# Fewer single words than this may be short answers.
_MIN_SINGLE_WORDS = 6
_ELIDED = re.compile(r"(?i)\b(?:(?<!')[cçdjlmnst]|\w{0,5}qu|aujourd)$")
_AFTER_ELISION = re.compile(r"['’][^\W\d]")


def are_single_words(segments: Sequence[Segment]) -> bool:
    """As with whisper.cpp's `--max-len 1`, or subtitles that show a word at a time."""
    if len(segments) < _MIN_SINGLE_WORDS or 10 * sum(len(s.text.split()) > 1 for s in segments) > len(
        segments
    ):
        return False
    pauses = [b.start - a.end for a, b in pairwise(segments) if a.end is not None and b.start is not None]
    return 2 * len(pauses) >= len(segments) and median(pauses) < PAUSE_SECONDS


def regrouped(pieces: Sequence[Segment]) -> list[Segment]:
    """Make words of the segments, and real segments of those."""
    is_spaced = _spaces_start_words(pieces, share=1 / 3)
    turns: list[tuple[bool, list[TimedWord]]] = []
    for before, piece in zip([None, *pieces], pieces, strict=False):
        if not turns or piece.opens_turn:
            turns.append((piece.opens_turn, []))
        words = turns[-1][1]
        scores = [word.score for word in piece.words if word.score is not None]
        speaker = piece.speaker or next((word.speaker for word in piece.words), None)
        word = TimedWord(piece.text.strip(), piece.start, piece.end, min(scores, default=None), speaker)
        if before and words and ((is_spaced and _is_unspaced(before, piece)) or _is_elision(before, piece)):
            last = words.pop()
            score = min((one.score for one in (last, word) if one.score is not None), default=None)
            word = TimedWord(last.text + word.text, last.start, word.end, score, last.speaker)
        words.append(word)
    return [
        replace(segment, opens_turn=opens_turn and number == 0)
        for opens_turn, words in turns
        for number, segment in enumerate(
            segments_of(words if is_spaced else with_punctuation_attached(words))
        )
    ]


def with_whole_words(
    segments: Sequence[Segment], share: float = 1 / 2, gap: float = PAUSE_SECONDS
) -> list[Segment]:
    """Move the rest of a word that was cut to the segment in which it starts.

    More than `share` of the segments must start with a space, for the lack of one to mean anything.
    The two pieces are at most `gap` seconds apart.
    """
    is_spaced = _spaces_start_words(segments, share)
    whole: list[Segment] = []
    for segment in segments:
        if not (
            whole and ((is_spaced and _goes_on(whole[-1], segment, gap)) or _is_elision(whole[-1], segment))
        ):
            whole.append(segment)
            continue
        before, text = whole.pop(), segment.text.lstrip()
        cut = len(text.split()[0])
        moved, rest = shared_out(segment.words, [Segment(text[:cut]), replace(segment, text=text[cut:])])
        is_all = not rest.text.strip()
        end = segment.end if is_all else before.end
        whole.append(
            replace(before, text=before.text.rstrip() + moved.text, end=end, words=before.words + moved.words)
        )
        whole += [] if is_all else [rest]
    return whole


def _spaces_start_words(segments: Sequence[Segment], share: float) -> bool:
    """Whisper's tokens hold the space before a word, so a piece without one goes on from the last."""
    spaced = [segment.text[:1] == " " and segment.text[1:2] != " " for segment in segments]
    return bool(spaced) and spaced[0] and sum(spaced) > share * len(spaced)


def _is_unspaced(before: Segment, segment: Segment) -> bool:
    return bool(segment.text) and not (segment.text[0].isspace() or before.text[-1:].isspace())


def _goes_on(before: Segment, segment: Segment, gap: float) -> bool:
    if not _is_unspaced(before, segment) or segment.opens_turn or segment.speaker != before.speaker:
        return False
    if before.end is not None and segment.start is not None and segment.start - before.end > gap:
        return False
    last, first = before.text[-1], segment.text[0]
    if first.isupper():
        return last in "'’-[(" or last.isupper()
    return first in ".,;:?!…])" or (
        (last.isalnum() or last in "'’-[(") and (first.isalnum() or first in "'’-_")
    )


def _is_elision(before: Segment, segment: Segment) -> bool:
    """`l` and `'oncle`, as faster-whisper cuts them."""
    return bool(_AFTER_ELISION.match(segment.text.lstrip()) and _ELIDED.search(before.text.rstrip()[-12:]))
