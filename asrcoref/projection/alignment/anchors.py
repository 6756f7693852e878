"""Runs of equal keys that place a document in a recording."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import log2, sqrt
from typing import NamedTuple

from asrcoref.projection.alignment.arrays import Floats
from asrcoref.projection.alignment.seeds import SeedIndex, SeedPlaces

# A seed that is more frequent is tried only where the document is expected.
MAX_PLACES = 8
# After a long run, the texts are taken to go on in step, give or take DRIFT keys.
LONG_RUN = 7
DRIFT = 25
MAX_TRACKS = 3
MAX_RELEASED = 8
# A jump of 1,000 keys needs some 30 equal words beyond it: a question that was asked twice is not enough.
JUMP_COST = 0.9
# Runs tried as the predecessor of each one, besides the best so far. It keeps the search linear.
LOOKBACK = 64


class KeyMatch(NamedTuple):
    """Keys `source` to `source_end` of the human text are keys `target` to `target_end` of the other."""

    source: int
    target: int
    source_end: int
    target_end: int
    gain: float = 0.0


class _Track(NamedTuple):
    """A way for the texts to run in step. A passage that is said twice offers several."""

    gain: float
    shift: int
    end: int


def find_anchors(
    source: list[str], target: list[str], index: SeedIndex, within: range, looped: Floats
) -> list[KeyMatch]:
    """Equal runs in the same order in both texts, none overlapping, inside `within` of the target.

    `looped` counts the keys of a recogniser's loops before each key of the target.
    """
    runs = _equal_runs(source, target, index.find(source), within)
    anchors: list[KeyMatch] = []
    for run in _best_chain(sorted(set(runs)), looped.astype(int).tolist()):
        overlap = (
            max(0, anchors[-1].source_end - run.source, anchors[-1].target_end - run.target) if anchors else 0
        )
        anchors.append(
            run._replace(source=run.source + overlap, target=run.target + overlap) if overlap else run
        )
    return _release_repeats(anchors, source, target)


def _equal_runs(source: list[str], target: list[str], seeds: SeedPlaces, within: range) -> Iterator[KeyMatch]:
    """Walk the source, extend each seed that is found into a run, and skip to that run's end."""
    size, places, lows, highs = seeds
    weights = [0.0, *accumulate(map({key: _weight(key) for key in set(source)}.__getitem__, source))]

    def run_at(start: int, place: int, floor: int) -> KeyMatch:
        shift, first, stop = place - start, start, start + size
        limit, lowest = min(len(source), within.stop - shift), max(floor, within.start - shift)
        while stop < limit and source[stop] == target[stop + shift]:
            stop += 1
        while first > lowest and source[first - 1] == target[first - 1 + shift]:
            first -= 1
        return KeyMatch(first, first + shift, stop, stop + shift, weights[stop] - weights[first])

    start = floor = 0
    starts = range(within.start, within.stop - size + 1)
    # Until another track has proved itself, the two texts may well start together.
    tracks = [_Track(4.0 * DRIFT, within.start, -DRIFT - 1)]
    while start <= len(source) - size:
        reach = start + size
        if (low := lows[start]) < (high := highs[start]):
            for place, is_in_step in _places_to_try(places, low, high, start, tracks, starts):
                yield (run := run_at(start, place, floor))
                if is_long := run.source_end - run.source >= LONG_RUN:
                    tracks = _follow(tracks, run)
                if is_long or is_in_step:
                    reach = max(reach, run.source_end)
        floor, start = start if reach > start + size else floor, reach - size + 1


def _weight(key: str) -> float:
    """What an equal key is worth: short words are frequent, and so often equal by chance."""
    return 1.0 if len(key) < 3 else 1.3 if len(key) < 5 else 2.0


def _places_to_try(
    places: list[int], low: int, high: int, start: int, tracks: list[_Track], starts: range
) -> list[tuple[int, bool]]:
    """Where to try the seed at `start`, and whether that is in step with a track."""
    if high - low == 1:
        return (
            [(place, abs(place - start - tracks[0].shift) <= DRIFT)]
            if (place := places[low]) in starts
            else []
        )
    low, high = bisect_left(places, starts.start, low, high), bisect_left(places, starts.stop, low, high)
    chosen = {}
    if high - low == 1 or all(start - track.end > DRIFT for track in tracks):
        rare = high - low <= MAX_PLACES
        chosen = dict.fromkeys(
            places[low:high] if rare else _around(places, start + tracks[0].shift, low, high), False
        )
    for track in tracks:
        for place in _around(places, start + track.shift, low, high):
            if abs(place - start - track.shift) <= DRIFT:
                chosen[place] = True
    return sorted(chosen.items())


def _around(places: Sequence[int], expected: int, low: int, high: int) -> Sequence[int]:
    nearest = bisect_left(places, expected, low, high)
    return places[max(low, nearest - 1) : min(high, nearest + 1)]


def _follow(tracks: list[_Track], run: KeyMatch) -> list[_Track]:
    """Extend or start a track with this run. Of the others, keep the strongest and the recent."""
    shift, gain = run.target - run.source, run.gain
    others: list[_Track] = []
    for track in tracks:
        if abs(track.shift - shift) <= DRIFT:
            gain += track.gain
        elif not others or (len(others) < MAX_TRACKS - 1 and run.source - track.end <= 8 * DRIFT):
            others.append(track)
    return sorted([*others, _Track(gain, shift, run.source_end)], reverse=True)


def _best_chain(runs: Sequence[KeyMatch], looped: list[int]) -> list[KeyMatch]:
    """Of sorted runs, the series that goes forward in both texts and has the most gains less costs."""
    scores: list[float] = []
    previous: list[int] = []
    leaders: list[int] = []
    ours, theirs = [run.source_end for run in runs], [run.target_end for run in runs]
    for index, run in enumerate(runs):
        best, link, oldest = 0.0, -1, index - LOOKBACK
        for other in range(index - 1, max(-1, oldest - 1), -1):
            if scores[leaders[other]] <= best:
                break
            before = leaders[other] if other == oldest else other
            may_lead = scores[before] > best and ours[before] < ours[index] and theirs[before] < theirs[index]
            if may_lead and (score := scores[before] - _cost(runs[before], run, looped)) > best:
                best, link = score, before
        scores.append(best + run.gain)
        previous.append(link)
        leaders.append(leaders[-1] if leaders and scores[leaders[-1]] >= scores[-1] else index)
    chain, link = [], leaders[-1] if leaders else -1
    while link >= 0:
        chain.append(runs[link])
        link = previous[link]
    return chain[::-1]


def _cost(before: KeyMatch, after: KeyMatch, looped: list[int]) -> float:
    """Grows slowly with a gap, so that a long passage on one side only can still be stepped over."""
    source_gap, target_gap = after.source - before.source_end, after.target - before.target_end
    if (jump := source_gap - target_gap) < 0:
        # A loop is stepped over for nothing.
        jump = max(0, looped[before.target_end] - looped[after.target] - jump)
    cost = log2(1 + jump) + (JUMP_COST * sqrt(jump - DRIFT) if jump > DRIFT else 0.0)
    if (shorter := min(source_gap, target_gap)) < 0:
        # The runs overlap, so their gains count some keys twice.
        return cost + after.gain * -shorter / (after.source_end - after.source)
    return cost + 0.3 * log2(1 + shorter)


def _release_repeats(anchors: list[KeyMatch], source: list[str], target: list[str]) -> list[KeyMatch]:
    """Hand a run's edge to the gap beside it if its words come again there: `une [une langue]`."""
    released: list[KeyMatch] = []
    for index, anchor in enumerate(anchors):
        first, stop, shift = anchor.source, anchor.source_end, anchor.target - anchor.source
        before = anchors[index - 1] if index else KeyMatch(0, 0, 0, anchor.target)
        after = (
            anchors[index + 1] if index + 1 < len(anchors) else KeyMatch(len(source), anchor.target_end, 0, 0)
        )
        nearby = source[max(before.source_end, first - MAX_RELEASED) : first]
        nearby += target[max(before.target_end, anchor.target - MAX_RELEASED) : anchor.target]
        while source[first] in nearby and first < min(stop - 1, anchor.source + MAX_RELEASED):
            first += 1
        nearby = source[stop : min(after.source, stop + MAX_RELEASED)]
        nearby += target[anchor.target_end : min(after.target, anchor.target_end + MAX_RELEASED)]
        while source[stop - 1] in nearby and stop > max(first, anchor.source_end - MAX_RELEASED):
            stop -= 1
        if first < stop or not released:
            stop = max(stop, first + 1)
            released.append(KeyMatch(first, first + shift, stop, stop + shift))
    return released
