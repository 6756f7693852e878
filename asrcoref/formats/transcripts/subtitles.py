"""SRT and WebVTT."""

import html
import re
from itertools import groupby
from pathlib import Path

from asrcoref.errors import InputError
from asrcoref.formats.files import read_lines
from asrcoref.formats.registry import TranscriptFormat
from asrcoref.formats.times import parse_seconds
from asrcoref.transcript import Segment, Transcript

_TIMING = re.compile(r"\s*([^\s>]+)\s*-->\s*(\S+)")
_MARKUP = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE)
# WebVTT's voice tag, or the label that WhisperX puts before each cue.
_SPEAKER = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]+)>|^\[(SPEAKER_\w+)\]:")


def read_subtitles(path: Path) -> Transcript:
    cues: list[tuple[float, float, list[str]]] = []
    for is_filled, group in groupby(read_lines(path), lambda line: bool(line[1].strip())):
        block = list(group)
        if not is_filled or _is_not_speech(block):
            continue
        for index, (number, line) in enumerate(block):
            names_next_cue = index + 1 < len(block) and "-->" in block[index + 1][1]
            if "-->" in line:
                timing = _TIMING.match(line)
                start, end = map(parse_seconds, timing.groups()) if timing else (None, None)
                if start is None or end is None:
                    raise InputError(path, "not a cue's times. Write 00:01:02,500 --> 00:01:04,000.", number)
                cues.append((start, end, []))
            elif names_next_cue and (index == 0 or line.strip().isdecimal()):
                continue
            elif cues:
                cues[-1][2].append(line.strip())
            elif not line.startswith("WEBVTT"):
                raise InputError(
                    path, "text before the first cue. If this is plain text, name it .txt.", number
                )
    return Transcript(tuple(segment for cue in cues for segment in _segments(*cue)))


def _is_not_speech(block: list[tuple[int, str]]) -> bool:
    has_cue = any("-->" in line for _, line in block)
    return not has_cue and re.match(r"(WEBVTT|NOTE|STYLE|REGION)\b", block[0][1]) is not None


def _segments(start: float, end: float, lines: list[str]) -> list[Segment]:
    """One segment for each voice in a cue."""
    first, *rest = _SPEAKER.split(" ".join(lines))
    voices = [(None, first), *((rest[i] or rest[i + 1], rest[i + 2]) for i in range(0, len(rest), 3))]
    texts = ((speaker, html.unescape(_MARKUP.sub("", text)).strip()) for speaker, text in voices)
    return [Segment(text, start, end, speaker=speaker) for speaker, text in texts if text]


FORMAT = TranscriptFormat("subtitles", [".vtt", ".srt"], read_subtitles)
