"""Which keys of two texts may be the same speech: by spelling, by sound, or one against several."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from asrcoref.projection.alignment.arrays import Flags, Floats, Integers, Strings, run_stops
from asrcoref.projection.alignment.lexicon import Lexicon

# Checked on the parallel benchmark's excerpts, where any value from 0.6 to 0.8 does as well.
MIN_SIMILARITY = 0.7
MIN_JOINED_SIMILARITY = 0.8
MAX_JOINED = 3
# The similarity of homophones, and of the short words in one of a language's `alike` groups.
HOMOPHONE = 0.9
ALIKE = 0.6


class Matches(NamedTuple):
    """So many keys from `source` on are so many keys from `target` on. Each array has an item a match."""

    source: Integers
    target: Integers
    source_size: Integers
    target_size: Integers
    similarity: Floats

    def take(self, which: Integers | Flags) -> "Matches":
        return Matches(*(column[which] for column in self))  # type: ignore[arg-type]

    @classmethod
    def join(cls, parts: "list[Matches]") -> "Matches":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def single(cls, source: Integers, target: Integers, similarity: Floats) -> "Matches":
        return cls(source, target, np.ones_like(source), np.ones_like(source), similarity)


class _Side(NamedTuple):
    keys: Integers
    room: Integers
    """How many keys from each one on may be joined."""


class Similarity:
    """Compares the free keys. No match runs across a change of speaker in the source."""

    def __init__(self, lexicon: Lexicon, ours_free: Flags, theirs_free: Flags, opens_turn: Flags) -> None:
        self._lexicon, language = lexicon, lexicon.language
        sides = []
        for keys, is_free, own in (
            (lexicon.source, ours_free, opens_turn),
            (lexicon.target, theirs_free, np.zeros_like(theirs_free)),
        ):
            is_apart = ~is_free | lexicon.is_filler[keys]
            sides.append(_Side(keys, run_stops(own | is_apart | np.roll(is_apart, 1)) - np.arange(len(keys))))
        self._ours, self._theirs = sides
        self._spellings = lexicon.spellings
        self._sounds = lexicon.sounds(np.append(lexicon.source[ours_free], lexicon.target[theirs_free]))
        self._lengths = np.fromiter(map(len, self._sounds), int)
        self._initials = self._sounds.astype("U1")
        self._letters = self._spellings.astype("U1")
        self._groups = np.zeros(len(lexicon.keys), int)
        for bit, group in enumerate(language.alike):
            self._groups[lexicon.among(group)] |= 1 << bit
        self._is_verb = lexicon.among(language.verbs)
        self._is_pronoun = lexicon.among(language.pronouns | language.anaphors | language.determiners)

    def matches(self, ours: Integers, theirs: Integers) -> Matches:
        """Those that begin at one of these pairs of positions."""
        a, b = self._ours.keys[ours], self._theirs.keys[theirs]
        size = len(self._spellings)
        distinct, which = np.unique(a * size + b, return_inverse=True)
        similarity = self._of_keys(*np.divmod(distinct, size))[which]
        single = Matches.single(ours, theirs, similarity).take(similarity > 0)
        may_join = (a != b) & (
            (self._initials[a] == self._initials[b]) | (self._letters[a] == self._letters[b])
        )
        return Matches.join([single, *self._joined(ours[may_join], theirs[may_join])])

    def _of_keys(self, a: Integers, b: Integers) -> Floats:
        lexicon = self._lexicon
        spelling, sound = (_compare(strings[a], strings[b]) for strings in (self._spellings, self._sounds))
        spelling *= (spelling == 1) | (np.minimum(lexicon.lengths[a], lexicon.lengths[b]) > 2)
        sound *= (sound == 1) | (np.minimum(self._lengths[a], self._lengths[b]) > 2)
        similarity = np.maximum(spelling, HOMOPHONE * sound)
        similarity[(similarity == 0) & (self._groups[a] & self._groups[b] > 0)] = ALIKE
        is_barred = (self._is_pronoun[a] & self._is_verb[b]) | (lexicon.is_filler[a] != lexicon.is_filler[b])
        return np.where(is_barred, 0.0, similarity)

    def _joined(self, ours: Integers, theirs: Integers) -> Iterator[Matches]:
        for n, m in list(product(range(1, MAX_JOINED + 1), repeat=2))[1:]:
            fits = (self._ours.room[ours] >= n) & (self._theirs.room[theirs] >= m)
            i, j = ours[fits], theirs[fits]
            a, b = self._ours.keys[i[:, None] + np.arange(n)], self._theirs.keys[j[:, None] + np.arange(m)]
            length, other = self._lengths[a].sum(axis=1), self._lengths[b].sum(axis=1)
            shorter = np.minimum(length, other)
            needed = np.where((shorter >= 5) & (min(n, m) == 1), MIN_JOINED_SIMILARITY, 1.0)
            is_spelt = self._lexicon.lengths[a].sum(axis=1) == self._lexicon.lengths[b].sum(axis=1)
            is_open = is_spelt | (2 * shorter >= needed * (length + other))
            is_open &= a[:, -1] != b[:, -1]
            i, j, a, b, needed = i[is_open], j[is_open], a[is_open], b[is_open], needed[is_open]
            is_close = (score := self._of_series(a, b)) >= HOMOPHONE * needed
            for end in (0, -1):
                is_close &= (score == 1) | ~self._is_pronoun[a[:, end]] | ~self._is_verb[b[:, end]]
            i, j, a, b, score = i[is_close], j[is_close], a[is_close], b[is_close], score[is_close]
            # Several keys go together only if each end is needed, or a word would drag in its neighbours.
            parts = [(a[:, 1:], b), (a[:, :-1], b)] * (n > 1) + [(a, b[:, 1:]), (a, b[:, :-1])] * (m > 1)
            is_needed = np.all([self._of_series(*part) < score for part in parts], axis=0)
            yield Matches(i, j, np.full_like(i, n), np.full_like(i, m), score).take(is_needed)

    def _of_series(self, a: Integers, b: Integers) -> Floats:
        if not len(a):
            return np.zeros(0)
        is_spelt_alike = self._spellings[a].sum(axis=1) == self._spellings[b].sum(axis=1)
        sound = HOMOPHONE * _compare(self._sounds[a].sum(axis=1), self._sounds[b].sum(axis=1))
        return np.where(is_spelt_alike, 1.0, sound)


def _compare(ours: Strings, theirs: Strings) -> Floats:
    """Each string with the one beside it; 0 if they are not alike."""
    scores = cpdist(ours.tolist(), theirs.tolist(), scorer=Indel.normalized_similarity, dtype=np.float64)
    return np.where(scores >= MIN_SIMILARITY, scores, 0.0)
