"""Two things that only the finished pairing shows, about a key that was left without a partner."""

import numpy as np
from rapidfuzz.distance import Indel

from asrcoref.languages.profile import Language
from asrcoref.projection.alignment.pairing import KeyPairs
from asrcoref.projection.alignment.source import SourceText

# Half of the sounds, where a word elsewhere needs 0.7. Set on ancor-paired; the meetings do not move.
MIN_LIKENESS = 0.5
MIN_LETTERS = 4


def with_annotated_copies(pairs: KeyPairs, source: SourceText) -> KeyPairs:
    """Of a key that was said twice in a row and written once, the annotated copy gets the partner."""
    keys, ours = source.keys.keys, pairs.source.copy()
    is_wanted = source.annotated.copy()
    is_wanted[ours] = False
    for step in (-1, 1):
        beside = np.clip(ours + step, 0, len(keys) - 1)
        may_move = is_wanted[beside] & ~source.annotated[ours]
        for pair in np.flatnonzero(may_move & (source.speakers[beside] == source.speakers[ours])):
            if keys[beside[pair]] == keys[ours[pair]]:
                ours[pair], is_wanted[beside[pair]] = beside[pair], False
    return pairs._replace(source=ours)


def with_near_misses(pairs: KeyPairs, source: SourceText, heard: list[str], language: Language) -> KeyPairs:
    """A word needs less likeness between two pairs, or after a determiner: `les guichets`, `les clichés`."""
    said, steps = source.keys.keys, (np.diff(pairs.source), np.diff(pairs.target))
    is_open = (steps[0] > 1) & (steps[1] > 1) & ~np.isin(pairs.target[:-1] + 1, pairs.target)
    is_lone = (steps[0] == 2) & (steps[1] == 2)

    def is_word(key: str) -> bool:
        return len(key) >= MIN_LETTERS and key not in language.closed_class

    before = [
        pair
        for pair in np.flatnonzero(is_open).tolist()
        if is_lone[pair] or heard[pairs.target[pair]] in language.determiners
        if is_word(said[pairs.source[pair] + 1]) and is_word(heard[pairs.target[pair] + 1])
    ]
    ours, theirs = pairs.source[before] + 1, pairs.target[before] + 1
    sounds = (
        language.sounds_of([said[key] for key in ours]),
        language.sounds_of([heard[key] for key in theirs]),
    )
    likeness = np.fromiter(map(Indel.normalized_similarity, *sounds), float)
    found = KeyPairs(ours, theirs, likeness, pairs.probability[before])
    return pairs.joined(found.take(likeness >= MIN_LIKENESS))
