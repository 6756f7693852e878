"""Praat's TextGrid, in its long and short text forms."""

import json
import re
from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Segment, Transcript
from asrcoref.formats.registry import TranscriptFormat
from asrcoref.formats.transcripts.tiers import SpeechTier, speech_of

_REMEDY = "Open it in Praat, and save it as a text file"
_TIERS = re.compile(r"<exists>\s+(?:size ?= ?)?(\d{1,9})\s")
_INTERVALS = re.compile(r'"IntervalTier"\s+(?:[^\n]*\n\s*){3}(?:intervals ?: ?size ?= ?)?(\d{1,9})\s')
# praatio takes only plain digits here, and Praat writes a tiny time as 1e-05.
_EXPONENT = re.compile(r"(?m)^(\s*xm(?:in|ax) ?= ?)(-?[\d.]+[eE][-+]?\d{1,2})(?=\s*$)")


def read_textgrid(path: Path) -> Transcript:
    """A tier of points holds no speech."""
    # `openTextgrid` refuses intervals that overlap by a rounding error, which real files have.
    from praatio.utilities.errors import PraatioException
    from praatio.utilities.textgrid_io import parseTextgridStr

    text = _EXPONENT.sub(lambda match: f"{match[1]}{float(match[2]):.9f}", _text_of(path))
    try:
        every_tier = parseTextgridStr(text, includeEmptyIntervals=True)["tiers"]
        tiers = [
            SpeechTier(tier["name"], [Segment(said, float(a), float(b)) for a, b, said in tier["entries"]])
            for tier in every_tier
            if tier["class"] == "IntervalTier"
        ]
    except (PraatioException, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(path, f"not a whole TextGrid as Praat writes it. {_REMEDY}.") from None
    # praatio reads a file that was cut short as far as it goes.
    sizes = zip([every_tier, *(t.intervals for t in tiers)], _declared_sizes(text), strict=False)
    if any(len(found) < declared for found, declared in sizes):
        raise InputError(path, f"it has fewer tiers or intervals than it announces. {_REMEDY}.")
    if every_tier and not tiers:
        raise InputError(path, "it has only tiers of points. Put the speech in a tier of intervals.")
    return Transcript(speech_of(path, tiers))


def _text_of(path: Path) -> str:
    """Praat saves in UTF-16, with a byte order mark, as soon as a text has an accent."""
    try:
        content = path.read_bytes()
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(path, f"this is not UTF-8 or UTF-16 text. {_REMEDY} in UTF-8.", line) from None
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror}). Check the path.") from None
    # praatio finds the header's values by their line numbers, and drops a last line that has no end.
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    return "\n".join([*lines[:2], "", *lines[2:], ""])


def _declared_sizes(text: str) -> list[int]:
    tiers = _TIERS.search(text)
    return [int(tiers[1]) if tiers else 0, *map(int, _INTERVALS.findall(text))]


FORMAT = TranscriptFormat("textgrid", [".textgrid"], read_textgrid, version="2")
