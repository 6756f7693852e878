"""Speakers' names, and marks of a new speaker, that stand in the text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from asrcoref.core.transcript import Segment
from asrcoref.formats.names import NAME, is_name, may_be_name, speaker_named
from asrcoref.formats.transcripts.cleaning.tags import names_a_sound
from asrcoref.formats.transcripts.words import shared_out

_NUMBERED = r"(?i:speaker|spk|locuteur|locutrice|intervenante?)[ _-]?(?:\d{1,3}|\p{Lu})|SPEAKER_\w{1,20}"
_LABELS = rf"""
      \[(?P<name>[^\[\]]{{1,60}})\]\s?:(?!\S)\s*
    | ^\s*\[(?P<name>SPEAKER_\w{{1,20}})\]:\s*
    | \[(?:_SOLM_|SPEAKER[\ _]TURN)\]\s*
    | \((?i:speaker)\ (?:(?P<name>\d{{1,3}})|\?)\)
    | [\[(](?P<name>(?-x:{_NUMBERED}))[\])]:?\s*
    | ^\s*(?P<name>(?-x:{_NUMBERED}))\s?:\s*
"""
_CHEVRONS = r"| (?<![^\s.?!])>{2,3}\s*(?:(?P<name>\p{Lu}[\p{Lu}\d\ .'-]{1,40}):\s+)?"
_MARK = regex.compile(_LABELS + _CHEVRONS, regex.VERBOSE)
_MARK_AMONG_QUOTES = regex.compile(_LABELS, regex.VERBOSE)
_BARE_NAME = regex.compile(rf"\s*(?|({NAME})\s?:(?!\S)\s*|\[({NAME})\]\s+(?=\w))")
_ANY_LABEL = regex.compile(r"\s*([^\s:][^:]{0,79}?)\s?:(?!\S)\s*")
# `Anne Brun` or `anne.brun`, but not `Question 1`.
_FULL_NAME = regex.compile(r"\p{L}(?: \p{Lu}|[._@]\p{L})\p{L}")
_MIN_TURNS = 3


def without_labels(segments: Sequence[Segment]) -> list[Segment]:
    """A label becomes the speaker, and a segment with several turns becomes several."""
    # Some people type French quotation marks as << and >>.
    mark = _MARK_AMONG_QUOTES if any("<<" in segment.text for segment in segments) else _MARK
    turns = _without_bare_names([turn for segment in segments for turn in _turns(segment, mark)])
    if any(segment.speaker for segment in segments):
        return _without_empty(turns)
    # Where a name is given once for a whole turn, it holds until the next.
    is_on_every_line = any(one.speaker and one.speaker == other.speaker for one, other in pairwise(turns))
    speaker, is_heading = None, False
    for index, turn in enumerate(turns):
        if turn.speaker or turn.opens_turn:
            speaker, is_heading = turn.speaker, not turn.text.strip()
        elif speaker and (is_heading or not is_on_every_line):
            turns[index] = replace(turn, speaker=speaker)
    return _without_empty(turns)


def _without_empty(turns: list[Segment]) -> list[Segment]:
    """A mark at the end of a segment, or a heading with a time, is about the next one."""
    kept, waiting = [], None
    for turn in turns:
        if not turn.text.strip():
            waiting = turn if turn.opens_turn or turn.speaker else waiting
            continue
        if waiting:
            timed = waiting if turn.start is None and waiting.speaker else turn
            turn = replace(
                turn, start=timed.start, end=timed.end, opens_turn=waiting.opens_turn or turn.opens_turn
            )
        kept.append(turn)
        waiting = None
    return kept


def _turns(segment: Segment, mark: regex.Pattern[str]) -> Iterator[Segment]:
    if not (":" in segment.text or any(c in segment.text for c in "[(>")) or not mark.search(segment.text):
        yield segment
        return
    turns, start = [replace(segment, words=())], 0
    for match in mark.finditer(segment.text):
        turns[-1] = replace(turns[-1], text=segment.text[start : match.start()].rstrip())
        name = (match["name"] or "").strip() or None
        turns.append(replace(segment, words=(), speaker=name or segment.speaker, opens_turn=name is None))
        start = match.end()
    turns[-1] = replace(turns[-1], text=segment.text[start:])
    spoken = [turn for turn in turns if turn.text.strip()]
    yield from shared_out(segment.words, spoken) if segment.words and spoken else spoken
    if not turns[-1].text.strip():
        yield turns[-1]


def _without_bare_names(turns: list[Segment]) -> list[Segment]:
    """`Anne :` is a label only in a file that is laid out so, since speech has `Attention :` too."""
    matches = list(map(_label, turns))
    counts = Counter(match[1] for match in matches if match)
    usual = {match[1] for match in matches if match and match.re is _BARE_NAME}
    spoken = [turn for turn in turns if turn.text.strip()]
    # In a call every cue has a label, whatever people have called themselves.
    labelled = counts.total() + sum(bool(turn.speaker) for turn in spoken)
    is_timed = all(turn.start is not None for turn in spoken)
    is_on_all = labelled >= max(2 if is_timed and usual else _MIN_TURNS, 0.9 * len(spoken))
    if not (is_on_all and (usual or len(counts) < labelled)):
        counts = Counter({name: count for name, count in counts.items() if name in usual or count > 1})
        full = {name for name in counts if is_name(name) and _FULL_NAME.search(name)}
        regulars = {name for name, count in counts.items() if count >= _MIN_TURNS}
        takes_turns = len(full | regulars) >= 2 and any(matches[:_MIN_TURNS])
        # A name on a line of its own is no line of speech.
        headings = sum(match.end() == len(match.string) for match in matches if match)
        if counts.total() < max(2, (len(spoken) - headings) / 2):
            # Someone who speaks only once must have more of a name than `Attention`.
            kept = (name for name, count in counts.items() if count > 1 or name in full)
            counts = Counter(kept if takes_turns else ())
    return [
        replace(turn, text=turn.text[match.end() :], speaker=speaker_named(match[1]))
        if match and match[1] in counts
        else turn
        for turn, match in zip(turns, matches, strict=True)
    ]


def _label(turn: Segment) -> regex.Match[str] | None:
    if turn.speaker or turn.words:
        return None
    if match := _BARE_NAME.match(turn.text):
        return None if match[0].lstrip()[0] == "[" and names_a_sound(match[1]) else match
    return match if (match := _ANY_LABEL.match(turn.text)) and may_be_name(match[1]) else None
