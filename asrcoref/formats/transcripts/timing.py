"""Times that no speech could have: in another unit than seconds, or running backwards."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from statistics import median
from typing import TypeVar

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Segment, TimedWord
from asrcoref.formats.transcripts.words import in_time_order

log = logging.getLogger(__name__)

Stretch = TypeVar("Stretch", Segment, TimedWord)

# Whisper hears 30 seconds at a time, and may give them all to one word.
_WINDOW_SECONDS = 31
# Seconds for a word. Speech takes about 0.3, so hundredths of a second give 20 or more, and minutes 0.005.
_SLOWEST, _FASTEST = 15, 0.008
# The range is under tenfold, so that only one unit can fit.
_USUAL = (0.14, 1.35)
_UNITS = (10**3, 10**6, 10**7, 10**9)
_MIN_EVIDENCE = 4
_MAX_SECONDS = 10**6
# Neighbouring windows overlap by five seconds on each side, and people speak over one another.
_JITTER_SECONDS = 10


def units_per_second(parts: Sequence[Stretch], path: Path, stated: int | None = None) -> int:
    """By the pace of the speech. `stated` is the unit that the format has, if these are not seconds."""
    starts = [*(part.start for part in parts[1:]), None]
    spans = [
        (end - part.start, len(part.text.split()))
        for part, following in zip(parts, starts, strict=False)
        if part.start is not None
        and (end := part.end or following)
        and end > part.start
        and part.text.strip()
    ]
    if not spans:
        return stated or 1
    pace = median(length / words for length, words in spans)
    is_seconds = pace <= _SLOWEST or max(spans)[0] <= _WINDOW_SECONDS
    if is_seconds and (pace >= _FASTEST or len(spans) < _MIN_EVIDENCE):
        return 1
    if unit := stated or next((unit for unit in _UNITS if _USUAL[0] <= pace / unit <= _USUAL[1]), None):
        return unit
    cause = f"its times give a word {pace:.3g} seconds, so their unit is in doubt"
    raise InputError(path, f"{cause}. Write them in seconds, or export it as SRT.")


def scaled(part: Stretch, per_second: int) -> Stretch:
    if per_second == 1:
        return part
    start, end = (None if time is None else time / per_second for time in (part.start, part.end))
    return replace(part, start=start, end=end)


def on_one_clock(segments: Sequence[Segment], path: Path) -> list[Segment]:
    """In the order of their times. A time that is wrong for a known cause is left out."""
    kept = list(segments)
    timed = [index for index, segment in enumerate(kept) if segment.start is not None]
    if (last := max((max(s.start or 0, s.end or 0) for s in kept), default=0)) > _MAX_SECONDS:
        raise InputError(path, f"no recording lasts {last:.0f} s. Count its times in seconds from the start.")
    if _is_by_speaker(kept):
        return in_time_order([kept])
    for at, (one, other) in enumerate(pairwise(timed)):
        before, segment = kept[one], kept[other]
        if not _steps_back(before, segment):
            continue
        after, earlier = (kept[timed[n]] if 0 <= n < len(timed) else None for n in (at + 2, at - 1))
        if after and (after.start or 0) >= (before.end or before.start or 0):
            wrong = [other]
        elif (segment.start or 0) < _WINDOW_SECONDS and not (earlier and _follows(earlier, segment, before)):
            # The program counts from zero in each window or part, and does not say where that starts.
            wrong = timed[at + 1 :]
        elif earlier and _follows(earlier, segment, before):
            wrong = [one]
        else:
            cause = (
                f"its times run back from {before.start:g} s to {segment.start:g} s, at “{segment.text[:40]}”"
            )
            raise InputError(path, f"{cause}. Put its parts in order, or give each recording its own file.")
        what = "the later ones are" if wrong[1:] else "those of one segment are"
        log.warning("%s: its times start again after %g s, so %s left out.", path, before.start, what)
        for index in wrong:
            words = tuple(replace(word, start=None, end=None) for word in kept[index].words)
            kept[index] = replace(kept[index], start=None, end=None, words=words)
    return kept


def _steps_back(before: Segment, segment: Segment) -> bool:
    if before.start is None or segment.start is None or segment.start >= before.start:
        return False
    reached = before.end or before.start
    # A long turn may be listed after the short ones that fell inside it.
    if segment.speaker != before.speaker and (segment.end or 0) >= reached:
        return False
    return reached - segment.start > _JITTER_SECONDS or segment.start == 0 < before.start - 1


def _follows(earlier: Segment, segment: Segment, between: Segment) -> bool:
    """Whether the two are in order, and the one between them is far ahead."""
    start = segment.start or 0
    return (earlier.end or earlier.start or 0) <= start < (between.start or 0) - _WINDOW_SECONDS


def _is_by_speaker(segments: Sequence[Segment]) -> bool:
    """All that one person said is listed, and then all that another said in between."""
    runs = [list(run) for _, run in groupby(segments, lambda segment: segment.speaker)]
    if len(runs) != len({segment.speaker for segment in segments}) or not all(r[0].speaker for r in runs):
        return False
    if not any(_steps_back(one[-1], other[0]) for one, other in pairwise(runs)):
        return False
    spans = sorted((s.start, s.end) for s in segments if s.start is not None and s.end is not None)
    overlap = sum(max(0, min(one[1], other[1]) - other[0]) for one, other in pairwise(spans))
    is_in_order = not any(_steps_back(*pair) for run in runs for pair in pairwise(run))
    return is_in_order and 4 * overlap < sum(end - start for start, end in spans)
