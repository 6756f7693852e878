"""NIST's RTTM, in which a diariser says who spoke when. It holds no words."""

import hashlib
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from asrcoref.core.errors import InputError, StrPath
from asrcoref.core.transcript import Segment, TimedWord, Token, Transcript
from asrcoref.files.plain import as_path, read_lines
from asrcoref.formats.times import parse_seconds
from asrcoref.formats.transcripts.bundle import recording_name, some_names
from asrcoref.formats.transcripts.speaker_turns import SpeakerTurn, SpeakerTurns

log = logging.getLogger(__name__)

_LINE = "SPEAKER recording channel start duration <NA> <NA> speaker <NA> <NA>"
_OTHER_TYPES = frozenset(
    "SPKR-INFO SEGMENT NOSCORE NO_RT_METADATA LEXEME NON-LEX NON-SPEECH FILLER EDIT IP SU CB A/P".split()
)
# What diarisers call audio that they were given in memory, or as a converted copy.
_NAMELESS = re.compile(r"(?i)<NA>|waveform|audio|stream|mono_file|file|input|unknown|tmp\w*|temp(?:_\w+)?")
# Recognisers and diarisers disagree about a few words, but not about so many.
_MAX_UNPLACED = 0.1

Said = TypeVar("Said", TimedWord, Token)


class Diarised(NamedTuple):
    """The turns of one recording, and the file that they come from."""

    file: Path
    recording: str
    turns: tuple[SpeakerTurn, ...]

    @property
    def digest(self) -> str:
        """For a task's key, which another recording's turns in the same file must not change."""
        return hashlib.sha256(repr(list(map(tuple, self.turns))).encode()).hexdigest()


class RttmFiles:
    """An RTTM file, or a folder of them."""

    def __init__(self, path: StrPath) -> None:
        self._path = as_path(path)
        self.files = [self._path]
        if self._path.is_dir():
            found = (file for file in self._path.rglob("*") if file.suffix.lower() == ".rttm")
            self.files = sorted(file for file in found if file.is_file() and not file.name.startswith("."))
        self._all = [one for file in self.files for one in read_rttm(file)]
        if not self._all:
            cause = "no .rttm file here has a" if self._path.is_dir() else "it has no"
            raise InputError(path, f"{cause} SPEAKER line. Give the diariser's output.")
        self._recordings_in = Counter(one.file for one in self._all)
        self._by_name: dict[str, list[Diarised]] = {}
        self._by_stem: dict[str, list[Diarised]] = {}
        for one in self._all:
            self._by_name.setdefault(recording_name(one.recording), []).append(one)
            self._by_stem.setdefault(recording_name(one.file.stem), []).append(one)

    def find(self, names: Sequence[str], is_only_recording: bool) -> Diarised:
        """By one of the recording's names, in the lines or as the name of a file that holds no other."""
        for name in (recording_name(name.removesuffix(".words")) for name in names):
            in_lines = self._by_name.get(name, [])
            by_file = [
                one
                for one in self._by_stem.get(name, [])
                if (self._recordings_in[one.file] == 1 and _may_be(one, name)) or one in in_lines
            ]
            # Recordings of one name in several folders are told apart by their whole paths.
            if (
                len(
                    found := [one for one in in_lines if one.recording == names[0] != name]
                    or by_file
                    or in_lines
                )
                > 1
            ):
                raise InputError(
                    found[0].file, f"{found[1].file} has speakers for {name} too. Keep one of them."
                )
            if found:
                return found[0]
        name = names[0]
        is_alone = is_only_recording and len(self._all) == 1 and not self._path.is_dir()
        if is_alone and (not name or _may_be(self._all[0], name)):
            return self._all[0]
        held = some_names(dict.fromkeys(one.recording for one in self._all))
        remedy = "Name the recording in the second column as its transcript is named"
        raise InputError(self._path, f"it has no speakers for '{name}', only for {held}. {remedy}.")


def _may_be(diarised: Diarised, name: str) -> bool:
    """Its lines name no recording, or a copy of this one such as `talk_16k`."""
    own = recording_name(diarised.recording)
    is_copy = re.fullmatch(rf"(?i){re.escape(name)}(?:[-_.](?:mono|16k(?:hz)?))*", own)
    return bool(is_copy or _NAMELESS.fullmatch(own))


def read_rttm(path: Path) -> list[Diarised]:
    turns: dict[str, list[SpeakerTurn]] = {}
    for number, line in read_lines(path):
        cells = line.split()
        if not cells or cells[0].startswith((";", "#")) or cells[0].upper() in _OTHER_TYPES:
            continue
        # pyannote takes the recording's name from a file's, spaces and all.
        times = next((at for at in range(3, len(cells) - 4) if cells[at + 2].upper() == "<NA>"), 3)
        start, duration = map(parse_seconds, cells[times : times + 2]) if len(cells) >= 8 else (None, None)
        if cells[0].upper() != "SPEAKER" or start is None or duration is None:
            raise InputError(path, f"an RTTM line is `{_LINE}`.", number)
        speaker = " ".join(cells[times + 4 : max(times + 5, len(cells) - 2)]).partition("<NA>")[0].strip()
        if not speaker:
            raise InputError(path, f"this turn names no speaker. An RTTM line is `{_LINE}`.", number)
        name = unicodedata.normalize("NFC", " ".join(cells[1 : times - 1]))
        turns.setdefault(name, []).append(SpeakerTurn(start, round(start + duration, 3), speaker))
    return [Diarised(path, name, tuple(own)) for name, own in turns.items()]


def with_speakers(transcript: Transcript, diarised: Diarised) -> Transcript:
    """Replace the transcript's speakers, word by word where its words have times."""
    turns = SpeakerTurns(diarised.turns)
    segments = tuple(_with_speakers(segment, turns) for segment in transcript.segments)
    name = transcript.name or "the transcript"
    words = sum(len(segment.text.split()) for segment in segments)
    unplaced = sum(len(segment.text.split()) for segment in segments if not segment.speaker)
    if words and unplaced == words:
        has_times = any(segment.start is not None or _parts(segment) for segment in segments)
        cause = (
            f"none of its turns is at a time when {name} has speech" if has_times else f"{name} has no times"
        )
        remedy = "Check that both are of the same audio" if has_times else "Give a transcript that has them"
        raise InputError(diarised.file, f"its speakers cannot be placed: {cause}. {remedy}.")
    if unplaced > _MAX_UNPLACED * words:
        log.warning(
            "%s: it has no speaker for %d of the %d words of %s.", diarised.file, unplaced, words, name
        )
    return replace(transcript, segments=segments)


def _parts(segment: Segment) -> list[TimedWord | Token]:
    """Those that have a time."""
    parts: list[TimedWord | Token] = [*segment.words, *segment.tokens]
    return [part for part in parts if part.start is not None]


def _with_speakers(segment: Segment, turns: SpeakerTurns) -> Segment:
    parts = _parts(segment)
    whole = turns.at(parts[0].start, parts[-1].end) if parts else turns.at(segment.start, segment.end)
    words, tokens = _each(segment.words, turns, whole), _each(segment.tokens, turns, whole)
    votes = Counter(filter(None, [word.speaker for word in words] + [token.speaker for token in tokens]))
    speaker = max(votes, key=votes.__getitem__, default=whole)
    return replace(segment, words=words, tokens=tokens, speaker=speaker)


def _each(parts: tuple[Said, ...], turns: SpeakerTurns, whole: str | None) -> tuple[Said, ...]:
    """Where two people speak at once, the one who was speaking keeps the floor."""
    heard: list[str | None] = []
    for part in parts:
        last = heard[-1] if heard else None
        heard.append(turns.at(part.start, part.end, (last, whole)) or last)
    first = next(filter(None, heard), whole)
    return tuple(replace(part, speaker=speaker or first) for part, speaker in zip(parts, heard, strict=True))
