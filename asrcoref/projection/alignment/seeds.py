"""Where each short run of keys, a *seed*, stands in a recording."""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from asrcoref.projection.alignment.arrays import Integers

SEED = 3


class SeedPlaces(NamedTuple):
    """The seed at position `n` of the source stands at `places[lows[n] : highs[n]]`, which ascend."""

    size: int
    places: list[int]
    lows: list[int]
    highs: list[int]


class SeedIndex:
    """Sorted numbers, for a dictionary of seeds gets slower with each one once it outgrows the cache."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._known = {key: number for number, key in enumerate(dict.fromkeys(keys), 1)}
        self.numbers = self._numbers_of(keys)
        """Equal keys have equal numbers."""
        self._sorted: dict[int, tuple[Integers, list[int]]] = {}

    def find(self, source: Sequence[str]) -> SeedPlaces:
        size = min(SEED, len(source))
        if size not in self._sorted:
            order = np.argsort(seeds := self._seeds(self.numbers, size), kind="stable")
            self._sorted[size] = seeds[order], order.tolist()
        seeds, places = self._sorted[size]
        wanted, which = np.unique(self._seeds(self._numbers_of(source), size), return_inverse=True)
        lows, highs = np.searchsorted(seeds, wanted), np.searchsorted(seeds, wanted, "right")
        return SeedPlaces(size, places, lows[which].tolist(), highs[which].tolist())

    def _numbers_of(self, keys: Sequence[str]) -> Integers:
        return np.fromiter(map(self._known.get, keys, repeat(0)), int, len(keys))

    def _seeds(self, numbers: Integers, size: int) -> Integers:
        seeds = np.zeros(max(0, len(numbers) - size + 1), int)
        for offset in range(size):
            seeds = seeds * (len(self._known) + 1) + numbers[offset : offset + len(seeds)]
        return seeds
