"""SRT and WebVTT."""

import html
import re
from collections import Counter
from itertools import groupby
from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Segment, TimedWord, Transcript
from asrcoref.files.plain import read_lines
from asrcoref.formats.names import is_name, may_be_name, speaker_named
from asrcoref.formats.registry import TranscriptFormat
from asrcoref.formats.times import parse_seconds
from asrcoref.formats.transcripts.cues import STAMP, Cue, plain, said_once
from asrcoref.formats.transcripts.words import shared_out

_TIMING = re.compile(r"\s*([^\s>]+)\s*-->\s*(\S+)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]+)>")
# Subtitlers open each speaker's line with a dash. `-ce` and `-5` are no such lines.
_DASH = re.compile(r"^\s*((?:<[^<>]*>)*)[-–—](?:\s+|(?=[A-ZÀ-Ý\[(]))(?=\S)")
# Teams pads no number: in `0:0:5.90`, 90 is milliseconds.
_UNPADDED = re.compile(r"\b\d:\d:\d{1,2}\.\d{3}\b")
_LANGUAGE = re.compile(r"Language:\s*(\S+)")


def read_subtitles(path: Path) -> Transcript:
    cues: list[Cue] = []
    language = None
    lines = list(read_lines(path))
    is_unpadded = any("-->" in line and _UNPADDED.search(line) for _, line in lines)
    for is_filled, group in groupby(lines, lambda line: bool(line[1].strip())):
        block = list(group)
        if not cues and block[0][1].lstrip().startswith("WEBVTT"):
            language = next((match[1] for _, line in block if (match := _LANGUAGE.match(line))), None)
        if not is_filled or _is_not_speech(block):
            continue
        for index, (number, line) in enumerate(block):
            names_next_cue = index + 1 < len(block) and "-->" in block[index + 1][1]
            if "-->" in line:
                timing = _TIMING.match(
                    re.sub(r"(?<=\.)\d+", lambda m: m[0].zfill(3), line) if is_unpadded else line
                )
                start, end = map(parse_seconds, timing.groups()) if timing else (None, None)
                if start is None or end is None:
                    raise InputError(path, "not a cue's times. Write 00:01:02,500 --> 00:01:04,000.", number)
                cues.append(Cue(start, end, []))
            elif names_next_cue and (index == 0 or line.strip().isdecimal()):
                continue
            elif cues:
                cues[-1].lines.extend([line.rstrip()] if plain(line).strip() or _VOICE.search(line) else [])
            elif not line.startswith("WEBVTT"):
                raise InputError(
                    path, "text before the first cue. If this is plain text, name it .txt.", number
                )
    segments = (segment for cue in said_once(_with_voices(cues)) for segment in _segments(cue))
    return Transcript(tuple(segments), language=language)


def _with_voices(cues: list[Cue]) -> list[Cue]:
    """Where the first line of every cue is a name, as in Teams' text, it is the speaker."""
    firsts = [cue.lines[0].strip() for cue in cues if cue.lines[1:]]
    names = Counter(first for first in firsts if may_be_name(first) and not re.search("[<>]", first))
    are_known = any(count > 1 for count in names.values()) or all(is_name(n) and " " in n for n in names)
    sure = sum(count for name, count in names.items() if count > 2 or is_name(name))
    if not (are_known and 2 * sure >= len(cues) > 1 and names.total() >= 0.9 * len(firsts)):
        return cues

    def voiced(cue: Cue) -> Cue:
        name, *said = cue.lines
        return cue._replace(lines=[f"<v {name}>{' '.join(said)}"]) if name.strip() in names else cue

    return [voiced(cue) for cue in cues if cue.lines]


def _is_not_speech(block: list[tuple[int, str]]) -> bool:
    has_cue = any("-->" in line for _, line in block)
    return not has_cue and re.match(r"\s*WEBVTT\b|(NOTE|STYLE|REGION)\b", block[0][1]) is not None


def _segments(cue: Cue) -> list[Segment]:
    """One segment for each voice in a cue."""
    first_line, *others = (_DASH.sub(r">> \1", line) for line in cue.lines)
    text = " ".join([first_line, *map(str.strip, others)])
    first, *rest = _VOICE.split(text)
    voices = [
        (None, first),
        *(
            (speaker_named(html.unescape(name)), said.strip())
            for name, said in zip(rest[::2], rest[1::2], strict=True)
        ),
    ]
    segments = [Segment(plain(said), cue.start, cue.end, speaker=who) for who, said in voices]
    segments = [segment for segment in segments if segment.text.strip()]
    words = cue.words or _stamped_words(text, cue)
    return shared_out(words, segments) if words and segments else segments


def _stamped_words(text: str, cue: Cue) -> list[TimedWord]:
    """WebVTT can give the time at which each word starts."""
    parts = STAMP.split(text)
    times = [cue.start, *map(parse_seconds, parts[1::2]), cue.end]
    words = (TimedWord(plain(part).strip(), times[n], times[n + 1]) for n, part in enumerate(parts[::2]))
    return [word for word in words if word.text] if len(parts) > 1 else []


FORMAT = TranscriptFormat("subtitles", [".vtt", ".srt"], read_subtitles, version="3")
