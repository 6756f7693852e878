"""Pair the keys of a document with those of a recording."""

from typing import NamedTuple

import numpy as np

from asrcoref.projection.alignment.anchors import find_anchors
from asrcoref.projection.alignment.arrays import (
    Flags,
    Floats,
    Integers,
    changes,
    ranges,
    run_starts,
    run_stops,
    totals,
)
from asrcoref.projection.alignment.expectation import REACH, Expectation
from asrcoref.projection.alignment.lexicon import Lexicon
from asrcoref.projection.alignment.recording import Recording
from asrcoref.projection.alignment.similarity import ALIKE, Matches, Similarity
from asrcoref.projection.alignment.source import SourceText
from asrcoref.projection.alignment.speakers import Ownership, Votes
from asrcoref.projection.alignment.turns import OPEN, GapLattices, Gaps

MAX_UNANCHORED_PAIRS = 40_000
MATCHES_PER_KEY = 6
KEYS_AT_ONCE = 4096
ROUNDS = 2
# A run of equal keys with these log odds, and this chance of being its speaker's, is not weighed again.
SURE_ODDS, SURE_SHARE = 14.0, 0.9
STRONG_ODDS, MAX_ODDS = 5.0, 9.0
UNEQUAL_COST, UNLIKENESS_COST, ALIKE_COST = 0.5, 12.0, 3.5
FILLER_WEIGHT = 0.3
# The share of a match's odds that another speaker's sure claim to the same key takes away.
RIVALRY = 0.9
EDGE_BONUS, ANNOTATED_BONUS, LATER_BONUS = 0.5, 0.1, 1e-4


class KeyPairs(NamedTuple):
    """Paired keys, in the order of the source. Each array has an item a pair."""

    source: Integers
    target: Integers
    similarity: Floats
    probability: Floats
    """That this is the key's place, and not a rival one, another speaker's or none."""

    def take(self, which: Integers | Flags) -> "KeyPairs":
        return KeyPairs(*(column[which] for column in self))  # type: ignore[arg-type]

    def joined(self, *others: "KeyPairs") -> "KeyPairs":
        pairs = KeyPairs(*map(np.concatenate, zip(self, *others, strict=True)))
        return pairs.take(np.lexsort((pairs.target, pairs.source)))


NO_PAIRS = KeyPairs(np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros(0))


def pair_keys(source: SourceText, recording: Recording, within: range) -> KeyPairs:
    size = len(source.keys.keys)
    if not size or not within:
        return NO_PAIRS
    anchors = find_anchors(
        source.keys.keys, recording.keys.keys, recording.seeds, within, totals(recording.is_looped)
    )
    if anchors:
        first, last = anchors[0], anchors[-1]
        low, high = first.target - first.source - REACH, last.target_end + size - last.source_end + REACH
        within = range(max(low, within.start), min(high, within.stop))
    elif size * len(within) > MAX_UNANCHORED_PAIRS:
        return NO_PAIRS
    runs = np.array([anchor[:3] for anchor in anchors], int).reshape(-1, 3)
    run, ours = ranges(runs[:, 0], runs[:, 2])
    theirs = ours + (runs[:, 1] - runs[:, 0])[run] - within.start
    pairs = _Pairing(source, recording, within, ours, theirs).pairs()
    return pairs._replace(target=pairs.target + within.start)


class _Pairing:
    """Positions in the target count from the start of `within`."""

    def __init__(
        self, source: SourceText, recording: Recording, within: range, ours: Integers, theirs: Integers
    ) -> None:
        """Of the anchors' keys, settle those that cannot be chance, or another speaker's echo."""
        part = slice(within.start, within.stop)
        self.source, self.speakers = source, source.speakers
        self.lexicon = Lexicon(source.keys.keys, recording.keys.keys[part], recording.language)
        self.opens_line = changes(recording.lines[part])
        self.expectation = Expectation(ours, theirs, self.opens_line, recording.key_times[part])

        speakers, gains = self.speakers[ours], self.lexicon.information[self.lexicon.source[ours]]
        opens = changes(theirs - ours) | changes(ours - np.arange(len(ours))) | changes(speakers)
        sums = totals(gains)
        is_sure = sums[run_stops(opens)] - sums[run_starts(opens)] >= SURE_ODDS
        sure = Votes(theirs[is_sure], speakers[is_sure], gains[is_sure])
        self.ownership = Ownership(self.speakers.max() + 1, self.opens_line, recording.labels[part], sure)
        self.shares = self.ownership.shares(Votes(theirs, speakers, gains))
        is_sure &= self.shares[speakers, theirs] > SURE_SHARE
        self.votes = Votes(theirs[is_sure], speakers[is_sure], gains[is_sure])
        ones = np.ones(is_sure.sum())
        self.settled = KeyPairs(ours[is_sure], theirs[is_sure], ones, ones)
        self.partners, self.is_free = np.full(len(self.speakers), OPEN), np.ones(len(within), bool)

    def pairs(self) -> KeyPairs:
        """First in the order in which each speaker spoke. What is left over may then change places."""
        self._take(self.settled)
        in_order = self._fill(Gaps(self.speakers, self.partners), ROUNDS if self.speakers.any() else 1)
        self._take(in_order)
        pieces = np.cumsum(changes(self.partners == OPEN) | changes(self.speakers), dtype=int)
        moved = self._fill(Gaps(pieces, self.partners), 1, are_moved=True)
        pairs = self.settled.joined(in_order, moved)
        share = self.shares[self.speakers[pairs.source], pairs.target]
        return pairs._replace(probability=pairs.probability * np.minimum(share, 1))

    def _take(self, pairs: KeyPairs) -> None:
        self.partners[pairs.source], self.is_free[pairs.target] = pairs.target, False

    def _fill(self, gaps: Gaps, rounds: int, are_moved: bool = False) -> KeyPairs:
        """Each round tells the next whose the keys of the target are, and which are claimed by others."""
        matches = self._matches(gaps)
        if not len(matches.source):
            return NO_PAIRS
        lexicon, speakers = self.lexicon, self.speakers[matches.source]
        evidence = self._evidence(matches)
        gains = evidence + self._preference(matches, gaps)
        gains -= self.expectation.cost(matches.source, matches.target)
        row = len(self.is_free) + 1
        cells = matches.source * row + matches.target
        is_strong = (evidence > STRONG_ODDS) | np.isin(cells + row + 1, cells)
        lattices = GapLattices(gaps, matches, is_strong, lexicon.is_spoken[lexicon.source], are_moved)
        rivalry, is_spoken = np.zeros(len(gains)), lexicon.is_spoken[lexicon.target]
        for _ in range(rounds):
            owned = self.shares * (self.is_free & is_spoken)
            owned[self.votes.speakers, self.votes.keys] = is_spoken[self.votes.keys]
            own = gains + np.log(self.shares[speakers, matches.target]) + rivalry
            is_chosen, probability = lattices.solve(own, self.speakers, owned)
            if rounds > 1:
                votes = Votes(matches.target, speakers, probability * np.maximum(evidence, 0))
                self.shares = self.ownership.shares(self.votes, votes)
                claims = np.zeros_like(self.shares)
                np.add.at(claims, (speakers, matches.target), probability)
                others = (claims.sum(axis=0) - claims)[speakers, matches.target]
                rivalry = np.log(1 - RIVALRY * np.minimum(others, 1))
        chosen = np.flatnonzero(is_chosen)
        strength = (probability * self.shares[speakers, matches.target])[chosen]
        chosen = chosen[_unrivalled(matches.take(chosen), strength)]
        return _pairs(matches.take(chosen), probability[chosen])

    def _matches(self, gaps: Gaps) -> Matches:
        is_free = self.partners == OPEN
        ours, theirs = np.flatnonzero(is_free), np.flatnonzero(self.is_free)
        low, high = self.expectation.places(ours)
        near, far = self.expectation.bounds(low, high)
        first, stop = gaps.target_first[gaps.of_key[ours]], gaps.target_stop[gaps.of_key[ours]]
        first = np.searchsorted(theirs, np.maximum(near, first))
        stop = np.searchsorted(theirs, np.where(stop == OPEN, far, np.minimum(far, stop)))
        similarity, found = Similarity(self.lexicon, is_free, self.is_free, changes(self.speakers)), []
        for start in range(0, len(ours) or 1, KEYS_AT_ONCE):
            key, place = ranges(first[start : start + KEYS_AT_ONCE], stop[start : start + KEYS_AT_ONCE])
            found.append(similarity.matches(ours[start + key], theirs[place]))
        matches = Matches.join(found)
        # In a loop everything is like everything: keep the matches that are best and most in step.
        key = np.searchsorted(ours, matches.source)
        distance = np.minimum(np.abs(matches.target - low[key]), np.abs(matches.target - high[key]))
        share = self.shares[self.speakers[matches.source], matches.target]
        order = np.lexsort((np.log1p(distance) - STRONG_ODDS * matches.similarity - np.log(share), key))
        return matches.take(order[np.arange(len(order)) - run_starts(changes(key[order])) < MATCHES_PER_KEY])

    def _evidence(self, matches: Matches) -> Floats:
        """The log odds that a match is the same speech, from its keys alone."""
        lexicon, similarity = self.lexicon, matches.similarity
        ours, theirs = (totals(lexicon.information[keys]) for keys in (lexicon.source, lexicon.target))
        information = np.minimum(
            ours[matches.source + matches.source_size] - ours[matches.source],
            theirs[matches.target + matches.target_size] - theirs[matches.target],
        )
        unlikeness = UNEQUAL_COST * (similarity < 1) + UNLIKENESS_COST * (1 - similarity)
        evidence = np.minimum(information, MAX_ODDS) - np.where(similarity == ALIKE, ALIKE_COST, unlikeness)
        weighed: Floats = (
            np.where(lexicon.is_filler[lexicon.source[matches.source]], FILLER_WEIGHT, 1) * evidence
        )
        return weighed

    def _preference(self, matches: Matches, gaps: Gaps) -> Floats:
        """What decides between the copies of a word: the edge of a sentence, a mention, the later one."""
        opens, lines = np.append(changes(self.source.sentences), True), np.append(self.opens_line, True)
        opening = opens[matches.source] & lines[matches.target]
        closing = opens[matches.source + matches.source_size] & lines[matches.target + matches.target_size]
        lateness = gaps.rank[matches.source] - gaps.first[gaps.of_key[matches.source]]
        bonus: Floats = ANNOTATED_BONUS * self.source.annotated[matches.source] + LATER_BONUS * lateness
        bonus += EDGE_BONUS * opening + EDGE_BONUS * closing
        return bonus


def _unrivalled(matches: Matches, strength: Floats) -> Flags:
    """Where two speakers claim one key of the target, the stronger claim stays."""
    match, keys = ranges(matches.target, matches.target + matches.target_size)
    order = np.lexsort((-strength[match], keys))
    stays = np.ones(len(strength), bool)
    stays[match[order[~changes(keys[order])]]] = False
    return stays


def _pairs(matches: Matches, probability: Floats) -> KeyPairs:
    """Where the sizes differ, each key goes with those that take up the same share of the whole."""
    match, cell = ranges(np.zeros_like(matches.source), matches.source_size * matches.target_size)
    n, m = matches.source_size[match], matches.target_size[match]
    a, b = np.divmod(cell, m)
    pairs = KeyPairs(
        matches.source[match] + a, matches.target[match] + b, matches.similarity[match], probability[match]
    )
    return pairs.take((a * m < (b + 1) * n) & (b * n < (a + 1) * m))
