"""How the passages of a recogniser's file become segments: as a rule, and where a service has its own way."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from asrcoref.core.transcript import Segment, TimedWord
from asrcoref.formats.json_nodes import JsonNode
from asrcoref.formats.transcripts.cleaning import Timed
from asrcoref.formats.transcripts.cleaning.pieces import are_single_words, regrouped, with_whole_words
from asrcoref.formats.transcripts.timing import on_one_clock
from asrcoref.formats.transcripts.words import (
    in_time_order,
    segments_of,
    shared_out,
    with_punctuation_attached,
)

_COMPARED_LETTERS = 40
_CHANNEL_LETTERS = 2000


class Passage(NamedTuple):
    """What a service heard in one go, on one channel: a whole recording, a turn, or a window of audio."""

    node: JsonNode
    text: str
    words: list[TimedWord]
    segments: list[Segment]
    start: float | None = None
    end: float | None = None
    speaker: str | None = None
    channel: str | None = None


def joined(passages: Sequence[Passage]) -> list[Segment]:
    """Where there are several channels, each is a speaker, and an overlap does not mix their words."""
    channels = _by_channel(passages)
    channels[1:] = [own for own in channels[1:] if not _is_copy(own, channels[0])]
    if len(channels) == 1:
        return [segment for passage in channels[0] for segment in _segments(passage)]
    streams = [[s for one in own for s in _segments(one, one.channel)] for own in channels]
    speakers = [speaker for own in streams for speaker in {segment.speaker for segment in own}]
    if len(set(speakers)) < len(speakers):
        # Deepgram counts the speakers of each channel from zero.
        streams = [[_on(one[0].channel, s) for s in own] for one, own in zip(channels, streams, strict=True)]
    return in_time_order(streams)


def _is_copy(channel: Sequence[Passage], other: Sequence[Passage]) -> bool:
    """A stereo file with the same sound on both sides is transcribed twice."""
    ours, theirs = (
        _letters(one.text or "".join(word.text for word in one.words) for one in own)[:_CHANNEL_LETTERS]
        for own in (channel, other)
    )
    return len(ours) >= _COMPARED_LETTERS and ratio(ours, theirs) >= 90


def _on(channel: str | None, segment: Segment) -> Segment:
    words = tuple(replace(word, speaker=None) for word in segment.words)
    return replace(segment, words=words, speaker=f"{channel}-{segment.speaker}")


def _by_channel(passages: Iterable[Passage]) -> list[list[Passage]]:
    channels: dict[str | None, list[Passage]] = {}
    for passage in passages:
        channels.setdefault(passage.channel, []).append(passage)
    return list(channels.values())


def _segments(passage: Passage, channel: str | None = None) -> list[Segment]:
    words = [replace(word, text=word.text.strip()) for word in passage.words]
    if not (segments := passage.segments):
        segments = segments_of(words, passage.text, at_every_pause=channel is not None)
    elif words and not segments[0].words:
        segments = shared_out(words, segments)
    if passage.start is not None and all(segment.start is None for segment in segments):
        segments = [replace(segment, start=passage.start, end=passage.end) for segment in segments]
    speaker = passage.speaker or channel
    return [replace(own, speaker=own.speaker or speaker) for own in segments] if speaker else segments


def as_bare_words(passages: Sequence[Passage]) -> list[Segment]:
    return joined([passages[0]._replace(words=[word for passage in passages for word in passage.words])])


def with_marks_as_words(passages: Sequence[Passage]) -> list[Segment]:
    """The words run on from one passage to the next, and each mark of punctuation is listed among them."""
    whole = []
    for own in _by_channel(passages):
        words = with_punctuation_attached(word for passage in own for word in passage.words)
        whole.append(own[0]._replace(words=words, text="" if words else own[0].text))
    return joined(whole)


def with_spaces_as_words(passages: Sequence[Passage]) -> list[Segment]:
    """Spaces and marks are listed among the words, unless punctuation was turned off."""
    whole = []
    for passage in passages:
        text, words = [""], []
        has_spaces = any(word.text.isspace() for word in passage.words)
        for word in passage.words:
            if any(map(str.isalnum, word.text)):
                is_apart = not has_spaces or text[-1][-1:].isalnum()
                text.append(" " * is_apart)
                words.append(replace(word, speaker=word.speaker or passage.speaker))
            text.append(word.text)
        whole.append(passage._replace(text=" ".join("".join(text).split()), words=words))
    return joined([passage for passage in whole if passage.words])


def as_whisper_cpp(passages: Sequence[Passage]) -> list[Segment]:
    """It never strips a segment, so one with no space before it goes on from the last."""
    segments = [
        replace(segment, text=segment.text + " [SPEAKER_TURN]" * bool(node.get("speaker_turn_next")))
        for segment, node in zip(joined(passages), passages[0].node.each("transcription"), strict=True)
    ]
    if are_single_words(segments):
        return segments
    return with_whole_words([segment for segment in segments if segment.text.strip()], share=0, gap=inf)


def as_clips(passages: Sequence[Passage]) -> list[Segment]:
    """NeMo counts a line's times from its `offset`. With no offsets, each line counts from zero."""
    if len(passages) > 1 and all(passage.start is None for passage in passages):
        return [Segment(segment.text, speaker=segment.speaker) for segment in joined(passages)]
    return in_time_order(_segments(_shifted(passage)) for passage in passages)


def _shifted(clip: Passage) -> Passage:
    def shifted(part: Timed) -> Timed:
        start, end = (None if t is None else round(t + (clip.start or 0), 3) for t in (part.start, part.end))
        return replace(part, start=start, end=end)

    start = 0.0 if clip.start is None and clip.end else clip.start
    return clip._replace(
        words=[*map(shifted, clip.words)], segments=[*map(shifted, clip.segments)], start=start
    )


def as_chunks(passages: Sequence[Passage]) -> list[Segment]:
    """Transformers' chunks are words or phrases. One with no end lasts until the next."""
    # insanely-fast-whisper lists the chunks again, each with its speaker.
    listed = passages[0].node.each("speakers")
    speakers = {(own.number("timestamp.0"), own.number("timestamp.1")): own.text("speaker") for own in listed}
    segments = [replace(s, speaker=s.speaker or speakers.get((s.start, s.end))) for s in joined(passages)]
    segments = on_one_clock(segments, passages[0].node.path)
    for index, (segment, following) in enumerate(pairwise(segments)):
        if segment.end is None and segment.start is not None:
            segments[index] = replace(segment, end=following.start)
    if len(segments) < 2 or any(len(segment.text.split()) > 1 for segment in segments):
        return segments
    if segments[-1].end is None:
        # A word needs both times to keep either.
        segments[-1] = replace(segments[-1], end=segments[-1].start)
    return regrouped(segments)


def as_captions(passages: Sequence[Passage]) -> list[Segment]:
    """YouTube gives a word only its start, within a line that stays on the screen while the next is said."""
    lines = [own for own in passages if any(word.text.strip() for word in own.words)]
    segments = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        starts = [round((line.start or 0) + (word.start or 0), 3) for word in line.words]
        ends = [end for end in (line.end, following and following.start) if end and end > starts[-1]]
        end = min(ends, default=starts[-1])
        words = map(TimedWord, (word.text.strip() for word in line.words), starts, [*starts[1:], end])
        text = " ".join("".join(word.text for word in line.words).split())
        is_timed = len(line.words) >= len(text.split()) or len(set(starts)) > 1
        segments.append(Segment(text, starts[0], end, tuple(w for w in words if w.text and is_timed)))
    return segments


def as_google(passages: Sequence[Passage]) -> list[Segment]:
    """Protocol buffers leave out a time of zero, and write zero for a number that is not set."""
    kept: list[Passage] = []
    scores: dict[tuple[float | None, str], float | None] = {}
    for passage in [own for own in passages if own.node.get("is_final isFinal")] or passages:
        words, whole = [], passage.node.number("alternatives.0.confidence") or None
        for word in passage.words:
            # A Japanese word is followed by a bar and its reading.
            start, text = word.start if word.end is None else word.start or 0.0, word.text.partition("|")[0]
            scores[start, text] = word.score or (scores.get((start, text), whole) if word.speaker else whole)
            words += [replace(word, text=text, start=start, score=scores[start, text])] * bool(text)
        _add_once(kept, passage._replace(words=words))
    ends: dict[str | None, float] = {}
    for index, passage in enumerate(kept):
        if passage.end is not None:
            kept[index] = passage._replace(start=ends.get(passage.channel, 0.0))
            ends[passage.channel] = passage.end
    return joined(kept)


def _add_once(passages: list[Passage], new: Passage) -> None:
    """With diarisation, a result lists every word since the start again, now with its speaker."""
    earlier = (own for own in passages if new.channel in (None, own.channel))
    if any(word.speaker for word in new.words) and _repeats(new.words, earlier):
        # The transcripts have punctuation that the words may lack.
        before = " ".join(own.text.strip() for own in passages if new.channel in (None, own.channel))
        texts, said = (before, f"{before} {new.text.strip()}", new.text), _letters(w.text for w in new.words)
        new = new._replace(text=next((text for text in texts if _letters(text) == said), ""))
        passages[:] = [own for own in passages if new.channel not in (None, own.channel)]
    passages.append(new)


def _repeats(words: list[TimedWord], earlier: Iterable[Passage]) -> bool:
    first = next((passage for passage in earlier if passage.words or passage.text.strip()), None)
    if not first:
        return False
    if first.words and first.words[0].end and words[0].start is not None:
        return words[0].start <= (first.words[0].start or 0) or words[0].start < first.words[0].end - 0.001
    opening = _letters(first.text or (word.text for word in first.words))[:_COMPARED_LETTERS]
    return _letters(word.text for word in words[:_COMPARED_LETTERS]).startswith(opening)


def _letters(texts: Iterable[str]) -> str:
    return "".join(filter(str.isalnum, "".join(texts))).lower()
