"""Who spoke when, where that is listed apart from the words."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

# A diariser trims its turns closely, so a word just outside every turn goes to the nearest.
REACH_SECONDS = 2.0


class SpeakerTurn(NamedTuple):
    start: float
    end: float
    speaker: str


class SpeakerTurns:
    def __init__(self, turns: Iterable[SpeakerTurn]) -> None:
        self._turns = sorted(turns)
        self._starts = [turn.start for turn in self._turns]
        self._latest_ends = list(accumulate((turn.end for turn in self._turns), max))

    def at(self, start: float | None, end: float | None, likely: Sequence[str | None] = ()) -> str | None:
        """Who spoke for the most of that time. Of two who spoke throughout, the earlier in `likely`."""
        if start is None:
            return None
        end = max(end or start, start + 0.001)
        low = bisect_left(self._latest_ends, start - REACH_SECONDS)
        shares: dict[str, float] = {}
        for turn in self._turns[low : bisect_right(self._starts, end + REACH_SECONDS)]:
            # Below zero, it is the distance between the two.
            overlap = min(end, turn.end) - max(start, turn.start)
            if overlap >= -REACH_SECONDS:
                before = shares.get(turn.speaker, -REACH_SECONDS)
                shares[turn.speaker] = before + overlap if min(before, overlap) > 0 else max(before, overlap)
        ranks = {speaker: -rank for rank, speaker in reversed(list(enumerate(likely)))}
        return max(
            shares, key=lambda who: (round(shares[who], 4), ranks.get(who, -len(likely))), default=None
        )
