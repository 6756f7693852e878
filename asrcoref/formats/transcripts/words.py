"""From a recogniser's list of words to segments."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from rapidfuzz.distance import Levenshtein

from asrcoref.core.transcript import Segment, TimedWord

PAUSE_SECONDS = 0.7
# Punctuation is trusted over a shorter pause than this, since speakers also stop in mid-sentence.
LONG_PAUSE_SECONDS = 3.0
_MAX_WORDS_PER_STOP = 100
_MIN_COMPARED_LETTERS = 100
_STOP = re.compile(r"[.?!…。？！][»”\"')\s]*$")
_CLOSING = re.compile(r"[.,;:?!…)»”。，、？！،؟]+")
_OPENING = re.compile(r"[(«“¿¡]+")


def with_punctuation_attached(words: Iterable[TimedWord]) -> list[TimedWord]:
    """Some recognisers list each mark as a word, with a time and a confidence that mean nothing."""
    attached: list[TimedWord] = []
    opening = ""
    for word in words:
        if attached and not opening and _CLOSING.fullmatch(word.text):
            attached[-1] = replace(attached[-1], text=attached[-1].text + word.text)
        elif _OPENING.fullmatch(word.text):
            opening += word.text
        elif word.text.strip():
            attached.append(replace(word, text=opening + word.text) if opening else word)
            opening = ""
    return attached


def segments_of(words: Sequence[TimedWord], text: str = "", *, at_every_pause: bool = False) -> list[Segment]:
    """Cut at pauses and changes of speaker. `text`, if given, is the same speech with its punctuation."""
    if not words:
        return [Segment(text.strip())] if text.strip() else []
    written = _written(words, text) if _holds_all(text, words) else [f"{word.text} " for word in words]
    stops = [bool(_STOP.search(piece[-8:])) for piece in written]
    is_punctuated = not at_every_pause and sum(stops) * _MAX_WORDS_PER_STOP >= len(words)
    cuts, last_end = [0], None
    for index, (before, word) in enumerate(pairwise(words), 1):
        last_end = last_end if before.end is None else before.end
        pause = 0 if word.start is None or last_end is None else word.start - last_end
        needed = LONG_PAUSE_SECONDS if is_punctuated and not stops[index - 1] else PAUSE_SECONDS
        if word.speaker != before.speaker or pause >= needed:
            cuts.append(index)
    return [
        segment_of(words[low:high], "".join(written[low:high])) for low, high in pairwise([*cuts, len(words)])
    ]


def _holds_all(text: str, words: Sequence[TimedWord]) -> bool:
    """A text that someone has cut short would lose speech. Digits alone make a few words much shorter."""
    letters = sum(len(word.text) for word in words)
    return bool(text.strip()) and (letters < _MIN_COMPARED_LETTERS or 2 * len(text) > letters)


def segment_of(words: Sequence[TimedWord], text: str) -> Segment:
    start = next((word.start for word in words if word.start is not None), None)
    end = next((word.end for word in reversed(words) if word.end is not None), None)
    return Segment(text.strip(), start, end, tuple(words), words[0].speaker if words else None)


def interleaved(channels: Iterable[Sequence[TimedWord]]) -> list[Segment]:
    """The segments of people who each had a microphone, so that an overlap does not mix their words."""
    return in_time_order(segments_of(words, at_every_pause=True) for words in channels)


def in_time_order(streams: Iterable[Iterable[Segment]]) -> list[Segment]:
    """A segment with no time stays behind the one before it."""
    timed = []
    for stream in streams:
        time = 0.0
        for segment in stream:
            time = time if segment.start is None else segment.start
            timed.append((time, segment))
    return [segment for _, segment in sorted(timed, key=lambda pair: pair[0])]


def shared_out(words: Sequence[TimedWord], segments: Sequence[Segment]) -> list[Segment]:
    """Give each segment its words. Their letters decide, since the two lists' times often disagree."""
    if not segments:
        return segments_of(words)
    ends = list(accumulate(len(segment.text) for segment in segments))
    own: list[list[TimedWord]] = [[] for _ in segments]
    for word, place in zip(words, places_in("".join(s.text for s in segments), words), strict=True):
        own[min(bisect_right(ends, place), len(own) - 1)].append(word)
    return [replace(segment, words=tuple(said)) for segment, said in zip(segments, own, strict=True)]


def places_in(text: str, words: Sequence[TimedWord]) -> list[int]:
    """Where each word starts in the text. One that has no letter there is put with the word before it."""
    places = [place for place, character in enumerate(text) if character.isalnum()]
    letters = [(c.lower()[0], index) for index, word in enumerate(words) for c in word.text if c.isalnum()]
    ours, theirs = "".join(text[place].lower()[0] for place in places), "".join(c for c, _ in letters)
    found: dict[int, int] = {}
    # The edits are taken from the end, so that a label before the words does not lend them a letter.
    for block in Levenshtein.opcodes(ours[::-1], theirs[::-1], score_hint=32):
        if block.tag in ("equal", "replace"):
            for offset in range(block.src_end - block.src_start):
                found[letters[-1 - block.dest_start - offset][1]] = places[-1 - block.src_start - offset]
    first = min(found.values(), default=0)
    return list(accumulate((found.get(index, first) for index in range(len(words))), max))


def _written(words: Sequence[TimedWord], text: str) -> list[str]:
    """The text in as many pieces as there are words. A piece starts after a space, if there is one."""
    starts = [0]
    for before, place in pairwise(places_in(text, words)):
        starts.append(text.rfind(" ", before, place) + 1 or (place if place > before else starts[-1]))
    return [text[low:high] for low, high in pairwise([*starts, len(text)])]
