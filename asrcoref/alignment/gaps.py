"""Pair the keys between anchors, in order and then out of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf, log2

from asrcoref.alignment.chain import KeyMatch, best_chain, weight
from asrcoref.alignment.keys import Keys
from asrcoref.alignment.similarity import similar_spans

GAP_COST = 0.45
# Between two equal ways to pair a repetition, keep the copy in a mention, then the later copy.
ANNOTATED_BONUS = 0.05
LATER_BONUS = 0.001

# A gap with more pairs of keys than this is weighed only at its two ends, over EDGE keys.
MAX_PAIRS = 40_000
EDGE = 60
CANDIDATES_PER_KEY = 4
# A run may be found this many keys out of order, if it is worth more than two short words.
MAX_MOVE = 30
MIN_MOVED_GAIN = 2.9
MOVED = 0.8


@dataclass(frozen=True)
class GapFiller:
    source: Keys
    target: Keys
    annotated: Sequence[bool]
    """Whether each source key lies in a mention."""

    def fill(self, anchors: list[KeyMatch], within: range) -> list[KeyMatch]:
        """The matches to add to the anchors."""
        whole = range(len(self.source.keys))
        if not anchors:
            return self._weigh(whole, within, False, False) if len(whole) * len(within) <= MAX_PAIRS else []
        first, last = anchors[0], anchors[-1]
        matches = self._extend_back(whole[: first.source], range(within.start, first.target))
        for before, after in pairwise(anchors):
            source, target = range(before.source_end, after.source), range(before.target_end, after.target)
            if len(source) * len(target) <= MAX_PAIRS:
                matches += self._weigh(source, target, True, True)
            else:
                half, other_half = len(source) // 2, len(target) // 2
                matches += self._extend(source[:half], target[:other_half])
                matches += self._extend_back(source[half:], target[other_half:])
        return matches + self._extend(whole[last.source_end :], range(last.target_end, within.stop))

    def _extend(self, source: range, target: range) -> list[KeyMatch]:
        return self._weigh(source[:EDGE], target[: 2 * EDGE], True, False)

    def _extend_back(self, source: range, target: range) -> list[KeyMatch]:
        return self._weigh(source[-EDGE:], target[-2 * EDGE :], False, True)

    def _weigh(
        self, source: range, target: range, is_anchored_before: bool, is_anchored_after: bool
    ) -> list[KeyMatch]:
        if not source or not target or not (candidates := sorted(self._candidates(source, target))):
            return []
        ours, theirs = self.source.spoken_before, self.target.spoken_before

        def cost(before: KeyMatch | None, after: KeyMatch | None) -> float:
            # A concave cost favours one long gap over several, so a lone word that is equal
            # by chance in an unrelated stretch does not pay for the gap that it splits.
            s0, t0 = (before.source_end, before.target_end) if before else (source.start, target.start)
            s1, t1 = (after.source, after.target) if after else (source.stop, target.stop)
            if s1 < s0 or t1 < t0:
                return inf
            is_free = (before is None and not is_anchored_before) or (after is None and not is_anchored_after)
            return GAP_COST * log2(
                (1 + ours[s1] - ours[s0]) * (1 if is_free else 1 + theirs[t1] - theirs[t0])
            )

        return best_chain(candidates, cost)

    def _candidates(self, source: range, target: range) -> Iterator[KeyMatch]:
        language = self.source.language
        ours, theirs = (
            self.source.keys[source.start : source.stop],
            self.target.keys[target.start : target.stop],
        )
        similar, drift = similar_spans(ours, theirs, language), len(theirs) - len(ours)
        # In a loop everything is like everything: keep the pairs most in step with either end of the gap.
        in_step = sorted(similar, key=lambda at: min(abs(at[1] - at[0]), abs(at[1] - at[0] - drift)))
        for i, j, size, other_size in in_step[: CANDIDATES_PER_KEY * (len(ours) + len(theirs))]:
            similarity = similar[i, j, size, other_size]
            first, other = source.start + i, target.start + j
            gain = sum(map(weight, ours[i : i + size])) + sum(map(weight, theirs[j : j + other_size]))
            gain *= 0.1 if ours[i] in language.fillers else similarity**2 / 2
            gain += ANNOTATED_BONUS * self.annotated[first] + LATER_BONUS * i / len(ours)
            yield KeyMatch(first, other, first + size, other + other_size, gain, similarity)

    def find_moved(self, matches: list[KeyMatch]) -> list[KeyMatch]:
        """Equal runs left over near each other: overlapping turns, written in another order."""
        source, target, fillers = self.source.keys, self.target.keys, self.source.language.fillers
        low, high = matches[0].target, matches[-1].target_end
        free: list[str | None] = [*target[low:high], None]
        for match in matches:
            free[match.target - low : match.target_end - low] = [None] * (match.target_end - match.target)
        moved = []
        for before, after in pairwise(matches):
            start = before.source_end
            window = max(0, before.target_end - low - MAX_MOVE), before.target_end - low + MAX_MOVE
            while start < after.source:
                best = KeyMatch(start, 0, start + 1, 0)
                nearby = free[window[0] : window[1]]
                if source[start] not in fillers and source[start] in nearby:
                    for place in (window[0] + k for k, key in enumerate(nearby) if key == source[start]):
                        size = 1
                        while start + size < after.source and source[start + size] == free[place + size]:
                            size += 1
                        gain = sum(weight(key) for key in source[start : start + size] if key not in fillers)
                        if gain > max(best.gain, MIN_MOVED_GAIN):
                            best = KeyMatch(start, low + place, start + size, low + place + size, gain, MOVED)
                if best.gain:
                    moved.append(best)
                    free[best.target - low : best.target_end - low] = [None] * (best.target_end - best.target)
                start = best.source_end
        return moved
