"""Choose, among candidate matches, the best series that runs forward in both texts."""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import NamedTuple

# Candidates tried as the predecessor of each one, besides the best so far. It keeps the search linear.
LOOKBACK = 64

KeyPair = tuple[int, int, float]
"""A key of the source, a key of the target, and their similarity."""


class KeyMatch(NamedTuple):
    """Keys `source` to `source_end` of the human text are keys `target` to `target_end` of the other."""

    source: int
    target: int
    source_end: int
    target_end: int
    gain: float = 0.0
    similarity: float = 1.0

    def pairs(self) -> Iterable[KeyPair]:
        """Where the lengths differ, each key goes with those that take up the same share of the whole."""
        ours, theirs = range(self.source, self.source_end), range(self.target, self.target_end)
        n, m = len(ours), len(theirs)
        if n == m:
            return zip(ours, theirs, repeat(self.similarity))
        overlapping = (
            (a, b) for a in range(n) for b in range(m) if a * m < (b + 1) * n and b * n < (a + 1) * m
        )
        return ((ours[a], theirs[b], self.similarity) for a, b in overlapping)


def best_chain(
    matches: Sequence[KeyMatch], cost: Callable[[KeyMatch | None, KeyMatch | None], float]
) -> list[KeyMatch]:
    """Maximise gains less costs. `matches` are sorted; `None` stands for an edge of the texts.

    `cost` is never negative, and is infinite for two matches that cannot follow each other.
    """
    scores: list[float] = []
    previous: list[int] = []
    leaders: list[int] = []
    for index, match in enumerate(matches):
        best, link = -cost(None, match), -1
        for other in range(index - 1, -1, -1):
            if scores[leaders[other]] <= best:
                break
            is_last = other == index - LOOKBACK
            candidate = leaders[other] if is_last else other
            if (
                scores[candidate] > best
                and (score := scores[candidate] - cost(matches[candidate], match)) > best
            ):
                best, link = score, candidate
            if is_last:
                break
        scores.append(best + match.gain)
        previous.append(link)
        leaders.append(leaders[-1] if leaders and scores[leaders[-1]] >= scores[-1] else index)

    best, link = -cost(None, None), -1
    for index, match in enumerate(matches):
        if scores[index] > best and (score := scores[index] - cost(match, None)) > best:
            best, link = score, index
    chain = []
    while link >= 0:
        chain.append(matches[link])
        link = previous[link]
    return chain[::-1]


def weight(key: str) -> float:
    """What an equal key is worth: short words are frequent, and so often equal by chance."""
    return 1.0 if len(key) < 3 else 1.3 if len(key) < 5 else 2.0
