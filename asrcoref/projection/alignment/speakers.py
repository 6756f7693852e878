"""Which speaker of the human text said each key of the transcript.

A transcript's labels are never trusted as they stand. What a label says about the speaker is counted from
the keys that are paired, so a label that is wrong, shared or missing merely says little.
"""

from typing import NamedTuple

import numpy as np

from asrcoref.projection.alignment.arrays import Flags, Floats, Integers, run_starts, run_stops, totals

# The keys on each side, in the same line, whose partners vote for a key's speaker, and what a vote counts.
VOTERS, VOTE = 12, 0.4
# The votes that every speaker has for every label to begin with.
LABEL_PRIOR = 5.0
# The least chance that is left to any speaker.
MIN_SHARE = 0.002
# Two paired keys are neighbours if no more keys than this lie between them.
NEAR = 6


class Votes(NamedTuple):
    """Keys of the target, the speakers of their partners, and the log odds of each pair."""

    keys: Integers
    speakers: Integers
    gains: Floats


class Ownership:
    def __init__(self, speakers: int, opens_line: Flags, labels: Integers, sure: Votes) -> None:
        self._speakers, self._labels = speakers, labels
        positions = np.arange(len(opens_line))
        self._first = np.maximum(run_starts(opens_line), positions - VOTERS)
        self._stop = np.minimum(run_stops(opens_line), positions + VOTERS + 1)
        # The more often the speaker changes inside a line, the less a line says about its keys.
        is_change = (np.diff(sure.speakers) != 0) & (np.diff(sure.keys) <= NEAR)
        is_inside = np.diff(np.cumsum(opens_line)[sure.keys]) == 0
        mixing = ((is_change & is_inside).sum() + 1) / (is_change.sum() + 3)
        self._floor = MIN_SHARE + mixing**2 / 2

    def shares(self, *given: Votes) -> Floats:
        """For each speaker and key, the chance that it is theirs."""
        keys, speakers, gains = map(np.concatenate, zip(*given, strict=True))
        votes = np.zeros((self._speakers, len(self._labels)))
        np.add.at(votes, (speakers, keys), gains)
        counts = np.full((self._speakers, self._labels.max() + 1), LABEL_PRIOR)
        np.add.at(counts, (speakers, self._labels[keys]), gains)
        sums = totals(votes)
        # A key has no vote of its own, or a wrong partner would confirm itself.
        odds = VOTE * (sums[:, self._stop] - sums[:, self._first] - votes) + np.log(counts)[:, self._labels]
        shares = np.exp(odds - odds.max(axis=0))
        found: Floats = self._floor + (1 - self._floor) * shares / shares.sum(axis=0)
        return found
