"""Text in which a line above each turn names its speaker, as Teams, Otter and Zoom save it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from asrcoref.core.transcript import Segment
from asrcoref.formats.names import is_name, may_be_name, speaker_named
from asrcoref.formats.times import parse_seconds

_TIME = r"(?P<time>\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?)"
_NAME = r"(?P<name>[^\s\d\[].{0,79}?)"
# Each with the test for its names, which is strict where a spoken line could have the same form.
_LAYOUTS: list[tuple[re.Pattern[str], Callable[[str], bool]]] = [
    (re.compile(pattern), test)
    for pattern, test in (
        (rf"{_NAME}(?:\s\s+|\t){_TIME}", bool),
        (rf"{_NAME}\s*[\[(]{_TIME}[\])]\s?:?", may_be_name),
        # Zoom gives the time of day, which says nothing of the recording.
        (r"\[(?P<name>[^\[\]]{1,80})\] \d\d:\d\d:\d\d(?P<time>)", bool),
        (rf"{_NAME}(?: [-–|•·]|:)?\s{_TIME}", is_name),
        (rf"[\[(]?{_TIME}[\])]?(?: [-–|])?\s+{_NAME}", is_name),
        (rf"{_NAME}(?P<time>)", is_name),
    )
]
_TIME_ALONE = re.compile(rf"[\[(]?{_TIME}[\])]?:?")
_NOTICE = re.compile(
    r"Transcribed by https://otter\.ai|.{1,80} (?:(?:started|stopped) transcription"
    r"|a (?:commencé|démarré|arrêté) la transcription)\.?"
)
_MAX_TITLE_LINES = 8


class _Heading(NamedTuple):
    name: str | None
    time: float | None


def headed_turns(lines: Sequence[str]) -> list[Segment] | None:
    """A segment for each spoken line, with the times of its turn. None if the text is not laid out so."""
    lines = [line for line in map(str.strip, lines) if line and not _NOTICE.fullmatch(line)]
    headings = next(filter(None, (_headings(lines, *layout) for layout in _LAYOUTS)), None)
    if not (headings := headings or _times_alone(lines)):
        return None
    # Above the first turn stand a title, a date and keywords.
    first = min(headings)
    segments = [Segment(line) for line in lines[:first] if line[-1] in ".?!…"]
    places, speaker = sorted(headings), None
    for place, end in pairwise([*places, len(lines)]):
        own, following = headings[place], headings.get(end + 1 if end + 1 in headings else end)
        speaker, start = own.name or speaker, own.time
        # Nothing says when the last turn ends, and a start alone would be lost.
        until = following.time if following and start is not None else start
        segments += (Segment(line, start, until, speaker=speaker) for line in lines[place + 1 : end])
    return segments


def _times_alone(lines: Sequence[str]) -> dict[int, _Heading]:
    """As in the transcript that is copied from YouTube's page."""
    matches = enumerate(map(_TIME_ALONE.fullmatch, lines))
    found = {place: _Heading(None, parse_seconds(match["time"])) for place, match in matches if match}
    return found if 0 in found and max(2, len(lines) / 4) <= len(found) < len(lines) else {}


def _headings(
    lines: Sequence[str], pattern: re.Pattern[str], test: Callable[[str], bool]
) -> dict[int, _Heading]:
    def heading(line: str) -> _Heading | None:
        if len(line) > 100 or not (match := pattern.fullmatch(line)) or not test(match["name"]):
            return None
        return _Heading(speaker_named(match["name"]), parse_seconds(match["time"]))

    if not any(map(heading, lines[: _MAX_TITLE_LINES + 1])):
        return {}
    found: dict[int, _Heading] = {}
    for place, line in enumerate(lines):
        # The line under a heading is speech, even if it is only a name.
        above = found.get(place - 1)
        if time := _TIME_ALONE.fullmatch(line):
            name = above.name if above else None
            found[place] = _Heading(name, parse_seconds(time["time"]))
            if above:
                # The name and the time under it are one heading.
                found[place - 1] = _Heading(None, None)
        elif (own := heading(line)) and (own.time is not None or not (above and above.name)):
            found[place] = own._replace(time=above.time) if above and own.time is None else own
    named = [place for place, own in found.items() if own.name]
    counts = Counter(found[place].name for place in named if place + 1 not in found)
    # Where most have no line under them, they are speech with its time at the end.
    if 2 * counts.total() <= len(named) or len(found) == len(lines):
        return {}
    if test is not is_name:
        return found if counts.total() >= 2 or may_be_name(found[named[0]].name or "") else {}
    # Speech has lines such as `Paris` too, so these must take turns, from the top.
    is_known = all(count > 1 or " " in (name or "") for name, count in counts.items())
    takes_turns = len(counts) >= 2 and (is_known or sum(count > 1 for count in counts.values()) >= 2)
    is_timed = all(found[place].time is not None for place in named)
    has_speech = named[-1] + 1 < len(lines)
    return found if has_speech and takes_turns and (is_timed or named[0] <= 1) else {}
