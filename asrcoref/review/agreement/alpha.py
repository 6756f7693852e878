"""Krippendorff's alpha over sets, with the MASI distance (Passonneau 2006).

Only sets that share an element are nearer than 1, so the pairs that chance would make are found through an
index of the elements, and never listed. Sets of two documents share none, so documents add.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import astuple, dataclass
from itertools import permutations

Chain = frozenset[Hashable]
"""The mentions of an entity. It is empty for a reviewer who has no mention there."""


def masi_similarity(a: Chain, b: Chain) -> float:
    if a == b:
        return 1.0
    shared = len(a & b)
    monotonicity = 2 / 3 if shared == min(len(a), len(b)) else 1 / 3
    return monotonicity * shared / (len(a) + len(b) - shared)


@dataclass(frozen=True)
class Coincidences:
    """What alpha needs of some documents."""

    values: int = 0
    observed: float = 0.0
    """The distances between the reviewers' values of each unit."""
    similar: float = 0.0
    """The similarities of all the ordered pairs of chains, each with itself too."""
    empty: int = 0

    def __add__(self, other: "Coincidences") -> "Coincidences":
        return Coincidences(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @classmethod
    def of(cls, units: Iterable[Sequence[Chain]]) -> "Coincidences":
        """A unit has a value from each of at least two reviewers."""
        alike = Counter(map(tuple, units))
        counts: Counter[Chain] = Counter()
        observed = 0.0
        for unit, number in alike.items():
            distances = (1 - masi_similarity(a, b) for a, b in permutations(unit, 2))
            observed += number * sum(distances) / (len(unit) - 1)
            for chain in unit:
                counts[chain] += number
        holders: dict[Hashable, list[Chain]] = {}
        for chain in counts:
            for mention in chain:
                holders.setdefault(mention, []).append(chain)
        similar = sum(
            counts[chain] * counts[other] * masi_similarity(chain, other)
            for chain in counts
            for other in dict.fromkeys(other for mention in chain for other in holders[mention])
        )
        return cls(counts.total(), observed, similar, counts[frozenset()])

    @property
    def alpha(self) -> float:
        """1 where nothing differs."""
        if not self.observed:
            return 1.0
        expected = (self.values**2 - self.similar - self.empty**2) / (self.values - 1)
        return 1 - self.observed / expected
