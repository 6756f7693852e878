"""Whether a document is in this recording, or only has words in common with it by chance.

Interviews ask the same questions, so a short document finds much of itself in the wrong one. What gives
that away is the text opposite the rest: other speech, where the right recording has a loop or nothing.
"""

from dataclasses import dataclass
from math import log, sqrt

import numpy as np

from asrcoref.core.defaults import MIN_MATCH
from asrcoref.projection.alignment.arrays import Flags, Integers, changes
from asrcoref.projection.alignment.pairing import KeyPairs
from asrcoref.projection.alignment.recording import Recording
from asrcoref.projection.alignment.source import SourceText

# However short a document is, this is enough. It lies above every wrong pairing of the parallel benchmark.
MAX_CHANCE = 0.75


@dataclass(frozen=True, slots=True)
class Fit:
    found: float = 0.0
    """The share of the document's keys that have a partner."""
    accounted: float = 0.0
    """The same for the keys of the transcript that stand opposite the document."""
    chance: float = 0.0
    """How high the mean of the two may be in a wrong recording."""

    def fault(self, min_match: float) -> str | None:
        """Why the document counts as not found. A `min_match` under the default lowers both bars."""
        if not self.found or self.found < min_match:
            return f"{min_match:.0%} is needed"
        if (self.found + self.accounted) / 2 < self.chance * min(1, min_match / MIN_MATCH):
            return "a document of its length can reach that by chance"
        return None


def fit_of(
    pairs: KeyPairs, source: SourceText, recording: Recording, within: range, credits: Integers
) -> Fit:
    """Fillers count on neither side, nor do a recogniser's loops and the keys of its `credits`."""
    optional = recording.language.fillers | recording.language.unstressed

    def are_spoken(keys: list[str]) -> Flags:
        return ~np.fromiter(map(optional.__contains__, keys), bool, len(keys))

    counts = are_spoken(source.keys.keys)
    counts |= not counts.any()
    size, found = counts.sum(), counts[pairs.source[changes(pairs.source)]].sum()

    low = max(within.start, pairs.target.min() - counts[: pairs.source[0]].sum())
    high = min(within.stop, pairs.target.max() + 1 + counts[pairs.source[-1] + 1 :].sum())
    is_explained = recording.is_looped.copy()
    is_explained[pairs.target] = is_explained[credits] = True
    others = [recording.keys.keys[key] for key in (low + np.flatnonzero(~is_explained[low:high])).tolist()]
    # The best of many places beats the usual share by this much, as the largest of many samples does.
    luck = sqrt(log(max(1, len(within) / len(counts))) / size)
    accounted = found / max(1, found + are_spoken(others).sum())
    return Fit(float(found / size), float(accounted), min(MAX_CHANCE, MIN_MATCH + luck))
