"""Where the anchors lead us to expect a key, and what it costs to lie elsewhere."""

import numpy as np

from asrcoref.projection.alignment.arrays import Flags, Floats, Integers, run_starts, run_stops

# A key is looked for this far from where the anchors around it put it.
REACH = 50
# An interruption may be written after the whole of the line that it interrupts, if that is no longer.
LONG_LINE = 150
# Without times, the first keys of a line may have been said during the line before.
OPENING, LINE_BEFORE = 10, 5
# Lying so many keys outside the anchors halves the odds.
HALVING_DISTANCE = 8
EDGE_SLACK = 3
# Past the first or last anchor lies other speech, and no anchor beyond it holds a match in place.
BEYOND_COST = 0.3
# The share of that cost which is paid even where an overlap would explain the order.
STRICTNESS = 0.3


class Expectation:
    """`ours` and `theirs` are the anchors' keys, in the source and in the target."""

    def __init__(self, ours: Integers, theirs: Integers, opens_line: Flags, times: Floats) -> None:
        self._ours, self._theirs, self._size = ours, theirs, len(opens_line)
        self._line_stops = run_stops(opens_line)
        self._earliest = _earliest(opens_line, times)

    def places(self, keys: Integers) -> tuple[Integers, Integers]:
        """The lowest and highest place in the target at which the anchors around them put these keys."""
        ours, theirs = self._ours, self._theirs
        if not len(ours):
            return np.zeros_like(keys), np.full_like(keys, self._size)
        after = np.searchsorted(ours, keys)
        before, after = np.maximum(after - 1, 0), np.minimum(after, len(ours) - 1)
        a, b = (theirs[near] + keys - ours[near] for near in (before, after))
        nearer = np.where(keys - ours[before] <= ours[after] - keys, a, b)
        return np.maximum(np.minimum(a, b), nearer - REACH), np.minimum(np.maximum(a, b), nearer + REACH)

    def bounds(self, low: Integers, high: Integers) -> tuple[Integers, Integers]:
        """Where to look for keys that are expected between these places."""
        line_stop = np.minimum(self._line_stops[np.clip(high, 0, self._size - 1)], high + LONG_LINE)
        return low - REACH, np.maximum(line_stop + REACH // 2, high + REACH)

    def cost(self, source: Integers, target: Integers) -> Floats:
        """For source keys that lie outside the anchors which surround their partners."""
        if not len(self._ours):
            return np.zeros(len(source))
        in_overlap = self._outside(source, self._earliest[target], target)
        costs = (1 - STRICTNESS) * in_overlap + STRICTNESS * self._outside(source, target, target)
        for end, way in ((0, -1), (-1, 1)):
            ours, theirs = way * (source - self._ours[end]), way * (target - self._theirs[end])
            costs += BEYOND_COST * np.maximum(theirs - np.maximum(ours, 0) - EDGE_SLACK, 0)
        return costs

    def _outside(self, source: Integers, earliest: Integers, target: Integers) -> Floats:
        ours, theirs = self._ours, self._theirs
        before, after = np.searchsorted(theirs, earliest, "right") - 1, np.searchsorted(theirs, target)
        first, last = ours[0] - theirs[0] - EDGE_SLACK, ours[-1] - theirs[-1] + EDGE_SLACK
        low = np.where(before < 0, target + first, ours[before])
        high = np.where(after == len(ours), target + last, ours[np.minimum(after, len(ours) - 1)])
        outside = np.maximum(np.minimum(low, high) - source, source - np.maximum(low, high))
        costs: Floats = np.log1p(np.maximum(outside, 0) / HALVING_DISTANCE)
        return costs


def _earliest(opens_line: Flags, times: Floats) -> Integers:
    """For each key, the first one that may have been said at the same moment."""
    positions, starts = np.arange(len(times)), run_starts(opens_line)
    if np.isnan(times).any():
        return np.where(positions - starts < OPENING, starts[np.maximum(starts - LINE_BEFORE, 0)], positions)
    return np.searchsorted(np.maximum.accumulate(times), times)
