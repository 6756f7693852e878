"""The subtitle credits that Whisper writes over silence and music."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache

import numpy as np

from asrcoref.core.transcript import Transcript
from asrcoref.languages.profile import Language
from asrcoref.languages.tokeniser import sentence_ranges
from asrcoref.projection.alignment.arrays import Integers
from asrcoref.projection.alignment.pairing import KeyPairs
from asrcoref.projection.alignment.recording import Recording

# A longer sentence holds real speech too.
MAX_KEYS = 20


def is_credits(keys: Sequence[str], language: Language) -> bool:
    """Whole phrases only: `amara` is also in `camarades`."""
    text = f" {' '.join(keys)} "
    return any(phrase in text for phrase in _phrases(language))


def credit_keys(pairs: KeyPairs, recording: Recording) -> Integers:
    """The sentences of credits around the pairs, unless the human text shows that they were really said."""
    if not len(pairs.target):
        return pairs.target
    keys, owners, language = recording.keys.keys, recording.token_of_key, recording.language
    low, high = max(0, pairs.target.min() - MAX_KEYS), min(len(keys), pairs.target.max() + 1 + MAX_KEYS)
    if not is_credits(keys[low:high], language):
        return np.zeros(0, int)
    linked, first = set(pairs.target.tolist()), owners[low]
    invented: list[int] = []
    for tokens in sentence_ranges(recording.text.opens_sentence[first : owners[high - 1] + 1]):
        span = range(bisect_left(owners, first + tokens.start), bisect_left(owners, first + tokens.stop))
        is_doubtful = len(span) <= MAX_KEYS and 2 * len(linked.intersection(span)) < len(span)
        if is_doubtful and is_credits(keys[span.start : span.stop], language):
            invented += span
    return np.array(invented, int)


@cache
def _phrases(language: Language) -> list[str]:
    phrases = (Recording(Transcript.from_text(phrase), language.code) for phrase in language.credits)
    return [f" {' '.join(phrase.keys.keys)} " for phrase in phrases]
