"""NIST's CTM: `recording channel start duration word [confidence]`, a line for each word."""

import re
from pathlib import Path

from asrcoref.errors import InputError
from asrcoref.formats.files import read_lines
from asrcoref.formats.registry import TranscriptFormat
from asrcoref.formats.times import parse_seconds
from asrcoref.transcript import Segment, TimedWord, Transcript

PAUSE_SECONDS = 0.7
_NOISE = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|@")


def read_ctm(path: Path) -> Transcript:
    """A pause ends a segment. Where there are several channels, each is a speaker."""
    recording = None
    words: list[tuple[str, float, float, TimedWord]] = []
    for number, line in read_lines(path):
        cells = line.split()
        if not cells or cells[0].startswith(";;"):
            continue
        start, duration = map(parse_seconds, cells[2:4]) if len(cells) >= 5 else (None, None)
        if start is None or duration is None:
            raise InputError(path, "a CTM line is `recording channel start duration word`.", number)
        if cells[0] != (recording := recording or cells[0]):
            message = f"it holds both {recording} and {cells[0]}. Give each recording its own file."
            raise InputError(path, message, number)
        if not _NOISE.fullmatch(cells[4]):
            end = round(start + duration, 3)
            words.append((cells[1], start, end, TimedWord(cells[4], start, end)))

    has_speakers = len({channel for channel, *_ in words}) > 1
    stretches: list[tuple[str, list[TimedWord]]] = []
    last_channel, last_end = None, 0.0
    for channel, start, end, word in sorted(words, key=lambda word: word[:2]):
        if channel != last_channel or start - last_end >= PAUSE_SECONDS:
            stretches.append((channel, []))
        stretches[-1][1].append(word)
        last_channel, last_end = channel, end
    segments = (
        Segment(
            " ".join(w.text for w in said),
            said[0].start,
            said[-1].end,
            tuple(said),
            channel if has_speakers else None,
        )
        for channel, said in stretches
    )
    return Transcript(tuple(sorted(segments, key=lambda segment: segment.start or 0)))


FORMAT = TranscriptFormat("ctm", [".ctm"], read_ctm)
