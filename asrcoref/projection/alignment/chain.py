"""Choose, among candidate matches, the best series that runs forward in both texts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

# Candidates tried as the predecessor of each one, besides the best so far. It keeps the search linear.
LOOKBACK = 64


class KeyMatch(NamedTuple):
    """Keys `source` to `source_end` of the human text are keys `target` to `target_end` of the other."""

    source: int
    target: int
    source_end: int
    target_end: int
    gain: float = 0.0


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
