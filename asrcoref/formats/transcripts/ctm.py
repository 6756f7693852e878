"""NIST's CTM: `recording channel start duration word [confidence [type speaker]]`, a line for each word."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import TimedWord, Transcript
from asrcoref.files.plain import read_lines
from asrcoref.formats.registry import TranscriptFormat
from asrcoref.formats.times import parse_seconds
from asrcoref.formats.transcripts.bundle import Bundle, recording_names, whole
from asrcoref.formats.transcripts.cleaning.tags import names_a_sound
from asrcoref.formats.transcripts.words import interleaved

_NOISE = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\{[^{}]*\}|\+\+\w+\+\+|@|(?i:!?sil|%hesitation|%bcn?ack)")
_PRONUNCIATION = re.compile(r"(?<=.)\(\d+\)$")
_FILLER = re.compile(r"^%(?=[^\W\d])")
_TYPES = frozenset("lex frag fp un-lex for-lex non-lex misc noscore".split())
_UNKNOWN = frozenset("na <na> null unknown".split())
_NOT_A_LINE = "a CTM line is `recording channel start duration word`."


def read_ctm(path: Path) -> Bundle:
    lines: dict[str, list[tuple[int, str]]] = {}
    for number, line in read_lines(path):
        if (cells := line.split(maxsplit=4)) and not cells[0].startswith(";;"):
            # A stray line must not pass for a recording that nobody asks for.
            if len(cells) < 5 or (cells[0] not in lines and parse_seconds(cells[2]) is None):
                raise InputError(path, _NOT_A_LINE, number)
            lines.setdefault(cells[0], []).append((number, line))
    names, starts = recording_names(lines), [own[0][0] for own in lines.values()]
    recordings = {names[label]: partial(_transcript, path, own) for label, own in lines.items()}
    return Bundle(recordings, starts[1] if len(starts) > 1 else None)


def _transcript(path: Path, lines: list[tuple[int, str]]) -> Transcript:
    """A pause ends a segment. Where there are several channels, each is a speaker."""
    streams: dict[tuple[str, str | None], list[TimedWord]] = {}
    for channel, word in _words(path, lines):
        streams.setdefault((channel, word.speaker), []).append(word)
    has_channels = len({channel for channel, _ in streams}) > 1
    if any(speaker for _, speaker in streams) and not has_channels:
        streams = {("", None): [word for words in streams.values() for word in words]}
    channels = (
        [
            replace(word, speaker=channel) if has_channels and not word.speaker else word
            for word in sorted(streams[channel, speaker], key=lambda word: word.start or 0)
        ]
        for channel, speaker in sorted(streams, key=lambda key: key[0])
    )
    return Transcript(tuple(interleaved(channels)))


def _words(path: Path, lines: list[tuple[int, str]]) -> Iterator[tuple[str, TimedWord]]:
    is_alternative = False
    for number, line in lines:
        _, channel, first, length, text, *rest = line.split()
        if text.upper() in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>"):
            is_alternative = text.upper() == "<ALT>"
            continue
        start, duration = parse_seconds(first), parse_seconds(length.removeprefix("-"))
        if start is None or duration is None:
            raise InputError(path, _NOT_A_LINE, number)
        kind = rest[1].lower() if len(rest) > 1 else ""
        text = _PRONUNCIATION.sub("", text)
        # Brackets mark a word that need not be scored.
        is_optional = text.startswith("(") and text.endswith(")")
        text = text[1:-1] if is_optional else text
        if (
            is_alternative
            or kind == "non-lex"
            or _NOISE.fullmatch(text)
            or (is_optional and names_a_sound(text))
        ):
            continue
        speaker = rest[2] if kind in _TYPES and len(rest) > 2 and rest[2].lower() not in _UNKNOWN else None
        end = round(start - duration if length.startswith("-") else start + duration, 3)
        score = parse_seconds(rest[0]) if rest else None
        yield channel, TimedWord(_FILLER.sub("", text), start, end, score, speaker)


FORMAT = TranscriptFormat("ctm", [".ctm"], lambda path: whole(read_ctm(path), path), version="2")
