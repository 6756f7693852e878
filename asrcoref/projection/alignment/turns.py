"""Pair the keys between anchors, in the order in which each speaker said them.

Two transcripts may order simultaneous speech differently, but both keep one speaker's words in order. So
the free keys of the source are grouped into *gaps*, each between two settled keys of one speaker, and each
gap is a lattice of matches. Gains and costs are log odds, so a match also gets a probability.
"""

import numpy as np

from asrcoref.projection.alignment.arrays import Flags, Floats, Integers, changes, ranges, run_starts, totals
from asrcoref.projection.alignment.lattice import Lattices
from asrcoref.projection.alignment.similarity import Matches

# A match may follow any of the last few matches, and any of the last few strong ones.
LOOKBACK = 24
STRONG_LOOKBACK = 16
GAP_COST, END_COST = 0.6, 2.0
# Keys that other speakers said in between count a little too.
DRIFT_WEIGHT = 0.3
# Words that are out of their speaker's order need more evidence, and must keep closer together.
MOVE_COST, MOVED_GAP_COST = 10.0, 2.0
OPEN = -1


class Gaps:
    """`streams` has a number for each key of the source, and the keys of one number keep their order."""

    def __init__(self, streams: Integers, partners: Integers) -> None:
        self.order = np.argsort(streams, kind="stable")
        self.rank = np.argsort(self.order)
        """A key's position once the streams are put one after another."""
        settled, opens_stream = partners[self.order], changes(streams[self.order])
        is_free = settled == OPEN
        opens = is_free & (opens_stream | ~np.roll(is_free, 1))
        closes = is_free & np.roll(opens_stream | ~is_free, -1)
        self.of_key = (np.cumsum(opens) - 1)[self.rank]
        self.first, self.stop = np.flatnonzero(opens), np.flatnonzero(closes) + 1
        following = self.stop % len(settled)
        self.target_first = np.where(opens_stream[self.first], OPEN, settled[self.first - 1] + 1)
        self.target_stop = np.where(opens_stream[following], OPEN, settled[following])
        """The gap's bounds in the target, which are open at the two ends of a stream."""


class GapLattices:
    def __init__(
        self, gaps: Gaps, matches: Matches, is_strong: Flags, is_spoken: Flags, are_moved: bool
    ) -> None:
        self._are_moved = are_moved
        of_match, ranks = gaps.of_key[matches.source], gaps.rank[matches.source]
        used = np.unique(of_match)
        first, stop, low, high = (
            a[used] for a in (gaps.first, gaps.stop, gaps.target_first, gaps.target_stop)
        )
        # The nodes: a start for each gap, the matches, and an end for each gap.
        gap, place = np.concatenate([used, of_match, used]), np.concatenate([first - 1, ranks, stop])
        target = np.concatenate([low, matches.target, high])
        order = np.lexsort((target, place, gap))
        self._nodes = np.argsort(order)[len(used) : len(used) + len(ranks)]
        gap, place, target = gap[order], place[order], target[order]
        place_stop = np.concatenate([first, ranks + matches.source_size, stop])[order]
        target_stop = np.concatenate([low, matches.target + matches.target_size, high])[order]

        is_start = changes(gap)
        steps = np.cumsum(changes(place))
        ends = np.flatnonzero(np.roll(is_start, -1))
        tails, heads = self._edges(
            is_start, ends, run_starts(changes(place) | is_start), self._nodes[is_strong]
        )
        is_open = (target_stop[tails] == OPEN) | (target[heads] == OPEN)
        follows = (place_stop[tails] <= place[heads]) & (is_open | (target_stop[tails] <= target[heads]))
        self._lattices = Lattices(steps - steps[run_starts(is_start)], tails[follows], heads[follows], ends)

        tails, heads = self._lattices.tails, self._lattices.heads
        spoken = totals(is_spoken[gaps.order])
        self._skipped = spoken[place[heads]] - spoken[place_stop[tails]]
        self._between = target_stop[tails], target[heads]
        last = len(gaps.order) - 1
        apart = gaps.order[np.minimum(place[heads], last)] - gaps.order[place_stop[tails] - 1] - 1
        self._drift = np.abs(apart - (target[heads] - target_stop[tails]))
        self._source = gaps.order[gaps.first[gap[heads]]]
        self._size = len(order)

    @staticmethod
    def _edges(
        is_start: Flags, ends: Integers, rows: Integers, strong: Integers
    ) -> tuple[Integers, Integers]:
        """`rows` has, for each node, the first node on the same key of the source."""
        nodes, strong = np.flatnonzero(~is_start), np.sort(strong)
        starts = run_starts(is_start)
        nearest = np.maximum(rows - LOOKBACK, starts + 1)
        nearest[ends] = starts[ends] + 1
        near_heads, near_tails = ranges(nearest, rows)
        last = np.searchsorted(strong, nearest)
        far_heads, far = ranges(np.maximum(last - STRONG_LOOKBACK, np.searchsorted(strong, starts)), last)
        return np.concatenate([starts[nodes], strong[far], near_tails]), np.concatenate(
            [nodes, far_heads, near_heads]
        )

    def solve(self, gains: Floats, speakers: Integers, owned: Floats) -> tuple[Flags, Floats]:
        """Whether each match is chosen, and its probability.

        `owned` tells, for each speaker, how far each key of the target is one that they should account for.
        """
        sums, speaker = totals(owned), speakers[self._source]
        first, stop = self._between
        ours, theirs = self._skipped, np.maximum(sums[speaker, stop] - sums[speaker, first], 0)
        # A concave cost favours one long gap over several, so a lone word that is equal
        # by chance in an unrelated stretch does not pay for the gap that it splits.
        costs = np.log1p(ours) + np.log1p(theirs) + np.log1p(np.abs(ours - theirs))
        costs += DRIFT_WEIGHT * np.log1p(self._drift) + GAP_COST * np.minimum(ours + theirs, 1)
        is_first, is_last = first == OPEN, stop == OPEN
        if self._are_moved:
            at_ends = MOVE_COST / 2 * (is_first ^ is_last)
            costs += MOVED_GAP_COST * (costs > 0)
        else:
            at_ends = np.log1p(ours) + END_COST
        costs = np.where(is_first | is_last, at_ends, costs)
        weights = np.zeros(self._size)
        weights[self._nodes] = gains
        is_chosen, probability = self._lattices.solve(weights[self._lattices.heads] - costs)
        return is_chosen[self._nodes], probability[self._nodes]
