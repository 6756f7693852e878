"""Plain text, with a segment on each line, which may start with its times as Whisper prints them."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import regex

from asrcoref.core.transcript import Segment, Transcript
from asrcoref.files.plain import read_lines
from asrcoref.formats.characters import COLOURS
from asrcoref.formats.names import NAME, speaker_named
from asrcoref.formats.registry import TranscriptFormat
from asrcoref.formats.times import parse_seconds
from asrcoref.formats.transcripts.headings import headed_turns

_TIME = r"(\d{1,6}(?::\d\d){0,2}(?:[.,]\d{1,20})?) ?s?"
_CLOCK = r"(\d{1,3}:\d\d(?::\d\d|[.,]\d{1,6}|:\d\d[.,]\d{1,6}))"
_PRECISE = r"(?=\d+[:.,]\d)"
_STAMPS = [
    re.compile(pattern)
    for pattern in (
        rf"\s*(?:Transcript: )?[\[(]\s*{_TIME}\s*(?:--?>|→)\s*{_TIME}\s*[\])]:?",
        rf"\s*[\[(]\s*{_PRECISE}{_TIME}\s*[-–,]\s*{_PRECISE}{_TIME}\s*[\])]:?",
        rf"\s*{_PRECISE}{_TIME}\s*--?>\s*{_TIME}(?: ?:(?= )|(?=\s))",
        r"\s*(\d{1,6}\.\d{1,20})s - (\d{1,6}\.\d{1,20})s ?:",
        r"\s*\[(\d{1,3}(?::\d\d){1,2}(?:[.,]\d{1,6})?)\]():?",
        r"\s*(\d\d:\d\d:\d\d(?:[.,]\d{1,6})?)()(?=\s|$)",
    )
]
# As Rev and noScribe write: the time comes after the speaker.
_AFTER_SPEAKER = re.compile(rf"(\s*(?:Speaker \d+|S\d\d)):?\s+[\[(]?{_CLOCK}[\])]?:?(?!\S)")
_AFTER_NAME = regex.compile(rf"\s*({NAME})\s*[\[(](\d{{1,3}}(?::\d\d){{1,2}})[\])]\s?:(?!\S)")
_LANGUAGE = re.compile(r"(?:[Dd]etected language):? '?([A-Za-z]+)")
_LOG = re.compile(
    r"\s*(?:[a-z]+(?:_\w+)+ ?:|main:|Detect(?:ing|ed) language|warnings\.warn\(|\d+%\||>>Performing )"
    r"|.*\.py:\d+: \w*Warning"
)


def read_plain_text(path: Path) -> Transcript:
    lines = [part for _, line in read_lines(path) for part in COLOURS.sub("", line).splitlines()]
    return replace(_transcript(lines), written=path.read_bytes().decode("utf-8-sig"))


def _transcript(lines: list[str]) -> Transcript:
    if turns := headed_turns(lines):
        return Transcript(tuple(turns))
    segments = [_segment(line) for line in lines if line.strip()]
    timed = [segment for segment in segments if segment.start is not None]
    if not timed:
        return Transcript(tuple(segments))
    # A saved console also holds what the program said of itself.
    log = [s.text for s in segments if s.start is None and _LOG.match(s.text)]
    language = next((match[1] for line in log if (match := _LANGUAGE.search(line))), None)
    segments = [s for s in segments if s.start is not None or not _LOG.match(s.text)]
    # Of the spaces after the times, only the last can be the text's own, which shows that a word starts.
    gap = min((len(s.text) - len(s.text.lstrip()) for s in timed if s.text.strip()), default=0)
    # Nothing says when the last line ends, and a start alone would be lost.
    following = {id(one): after.start for one, after in pairwise(timed)}
    return Transcript(
        tuple(
            s if s.start is None else Segment(s.text[gap:], s.start, s.end or following.get(id(s), s.start))
            for s in segments
        ),
        language=language,
    )


def _segment(line: str) -> Segment:
    if match := next(filter(None, (stamp.match(line) for stamp in _STAMPS)), None):
        return Segment(line[match.end() :], parse_seconds(match[1]), parse_seconds(match[2]))
    if label := _AFTER_SPEAKER.match(line) or (":" in line and _AFTER_NAME.match(line)):
        return Segment(f"[{speaker_named(label[1])}]: {line[label.end() :]}", parse_seconds(label[2]))
    return Segment(line)


FORMAT = TranscriptFormat("text", [".txt"], read_plain_text, version="3")
