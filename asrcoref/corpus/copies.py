"""Find texts that are much the same: a human transcript and a recogniser's, or an excerpt and its whole.

A phrase is four words in a row. A copy shares phrases from end to end, however badly it was recognised.
Two interviews share them only in the questions, and many other interviews have those too.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, count

import numpy as np
from numpy.typing import NDArray

_PHRASE = 4
# Tuned on ANCOR, GUM and GAP, where no two texts are copies, and on AMI's copies, which have a WER of 48%.
_LONGEST_SLIP = 8
"""So many words between two shared phrases are a recogniser's errors, and more are another text."""
_MUCH, _BY_CHANCE = 0.45, 20
"""A copy shares so much of the shorter text, and so many words more, without the stock phrases."""
_STOCK = 4
"""A phrase that so many texts have is a question or a greeting."""
_NEARLY_ALL = 0.9
"""With the stock phrases, for one text may have been copied many times."""
_GREETING = 8
"""Two texts with fewer words may be the same by chance."""
_FORMULA = 50
"""A text with fewer may be made of stock phrases, which another has too."""

_Phrases = NDArray[np.uint64]
_Place = tuple[str, int]


def copies_between(sets: Mapping[str, Sequence[str]]) -> Iterator[tuple[_Place, _Place]]:
    """The set and the index of two texts. Each that has a copy in another set is in at least one pair."""
    if sum(map(bool, sets.values())) < 2:
        return
    numbers: dict[str, int] = defaultdict(count(1).__next__)
    indexes = {name: _Index([_phrases(text, numbers) for text in own]) for name, own in sets.items() if own}
    for (one, left), (other, right) in combinations(indexes.items(), 2):
        pairs = {*left.candidates(right), *((first, second) for second, first in right.candidates(left))}
        for first, second in sorted(pairs):
            if _are_copies(left.texts[first], right.texts[second], (left, right)):
                yield (one, first), (other, second)


def _phrases(text: str, numbers: dict[str, int]) -> _Phrases:
    """A number for the phrase that starts at each word."""
    words = np.array([numbers[word] for word in re.findall(r"\w+", text.casefold())], np.uint64)
    phrases = np.zeros(max(len(words) - _PHRASE + 1, 0), np.uint64)
    for offset in range(_PHRASE):
        phrases = phrases * np.uint64(0x9E3779B97F4A7C15) + words[offset : offset + len(phrases)]
    return phrases


class _Index:
    """The texts that have each phrase."""

    def __init__(self, texts: Sequence[_Phrases]) -> None:
        self.texts, self._distinct = texts, [np.unique(own) for own in texts]
        self._sizes = np.array(list(map(len, self._distinct)))
        order = np.argsort(phrases := np.concatenate(self._distinct), kind="stable")
        self._phrases, self._owners = phrases[order], np.repeat(np.arange(len(texts)), self._sizes)[order]

    def counts(self, phrases: _Phrases) -> NDArray[np.intp]:
        return self._phrases.searchsorted(phrases, "right") - self._phrases.searchsorted(phrases)

    def candidates(self, other: "_Index") -> Iterator[tuple[int, int]]:
        """The pairs worth comparing. A phrase leads only to its first few texts, so time is linear."""
        for theirs, phrases in enumerate(other._distinct):
            starts, counts = self._phrases.searchsorted(phrases), self.counts(phrases)
            rows = np.concatenate([starts[counts > rank] + rank for rank in range(_STOCK)])
            owners, shared = np.unique(self._owners[rows], return_counts=True)
            shorter = np.minimum(self._sizes[owners], len(phrases))
            # The fewest shared phrases that could cover much of a text.
            fewest = (_MUCH * shorter + np.minimum(shorter, _BY_CHANCE)) / (_PHRASE + _LONGEST_SLIP)
            yield from ((int(ours), theirs) for ours in owners[shared >= fewest])


def _are_copies(one: _Phrases, other: _Phrases, indexes: Sequence[_Index]) -> bool:
    shorter, longer = sorted((one, other), key=len)
    words, shared = len(shorter) + _PHRASE - 1, np.flatnonzero(np.isin(shorter, longer))
    if words >= _GREETING and len(shared) >= _NEARLY_ALL * len(longer):
        return True
    if words >= _FORMULA and _covered(shared) >= _NEARLY_ALL * words:
        return True
    is_rare = sum(index.counts(shorter[shared]) for index in indexes) < _STOCK
    return _covered(shared[is_rare]) >= _MUCH * words + _BY_CHANCE


def _covered(starts: NDArray[np.intp]) -> int:
    """How many words lie in these phrases, or in a slip between two of them."""
    steps = np.diff(starts)
    return int(np.where(steps <= _PHRASE + _LONGEST_SLIP, steps, _PHRASE).sum()) + _PHRASE * bool(len(starts))
