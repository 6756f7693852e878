"""Which keys of two short texts may be the same speech: by spelling, by sound, or one against several."""

from collections.abc import Iterable

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from asrcoref.languages.profile import Language

# Checked on the parallel benchmark's excerpts, where any value from 0.6 to 0.8 does as well.
MIN_SIMILARITY = 0.7
MIN_JOINED_SIMILARITY = 0.8
MAX_JOINED = 3
# The similarity of homophones, and of the short words in one of a language's `alike` groups.
HOMOPHONE = 0.9
ALIKE = 0.6


def similar_spans(
    ours: list[str], theirs: list[str], language: Language
) -> dict[tuple[int, int, int, int], float]:
    """The similarity of each pair worth weighing, by both positions and both lengths."""
    found = {}
    for i, j, score in _scores(ours, theirs):
        if score == 1 or min(len(ours[i]), len(theirs[j])) > 2:
            found[i, j, 1, 1] = score
    our_spans, our_sounds = _sounds(ours, language)
    their_spans, their_sounds = _sounds(theirs, language)
    by_sound = {(a, b): score for a, b, score in _scores(our_sounds, their_sounds)}
    joined = {our_spans[a] + their_spans[b]: score for (a, b), score in by_sound.items()}
    for (a, b), score in by_sound.items():
        (i, n), (j, m) = our_spans[a], their_spans[b]
        length = min(len(our_sounds[a]), len(their_sounds[b]))
        if n + m == 2:
            is_close = score == 1 or length >= 3
        else:
            # Several keys go together only if each end is needed, or a word would drag in its neighbours.
            is_close = (
                (score == 1 or (score >= MIN_JOINED_SIMILARITY and length >= 5 and min(n, m) == 1))
                and ours[i] != theirs[j]
                and ours[i + n - 1] != theirs[j + m - 1]
                and all(
                    joined.get(shorter, 0) < score
                    for shorter in (
                        (i + 1, n - 1, j, m),
                        (i, n - 1, j, m),
                        (i, n, j + 1, m - 1),
                        (i, n, j, m - 1),
                    )
                )
            )
        if is_close:
            found[i, j, n, m] = max(score * HOMOPHONE, found.get((i, j, n, m), 0))
    for group in language.alike:
        if not (group.isdisjoint(theirs) or group.isdisjoint(ours)):
            for i in (i for i, key in enumerate(ours) if key in group):
                for j in (j for j, key in enumerate(theirs) if key in group):
                    found.setdefault((i, j, 1, 1), ALIKE)
    fillers = language.fillers
    return {at: x for at, x in found.items() if (ours[at[0]] in fillers) == (theirs[at[1]] in fillers)}


def _sounds(keys: list[str], language: Language) -> tuple[list[tuple[int, int]], list[str]]:
    """The sound of each key, and of each few in a row."""
    spans, sounds, own = [], [], list(map(language.sound, keys))
    for start, key in enumerate(keys):
        sound = own[start]
        spans.append((start, 1))
        sounds.append(sound)
        for size, following in enumerate(keys[start + 1 : start + MAX_JOINED], 2):
            if key in language.fillers or following in language.fillers:
                break
            sound += own[start + size - 1]
            spans.append((start, size))
            sounds.append(sound)
    return spans, sounds


def _scores(ours: list[str], theirs: list[str]) -> Iterable[tuple[int, int, float]]:
    similarity = Indel.normalized_similarity
    # Most gaps are a word or two, for which a matrix costs more than the comparisons.
    if len(ours) * len(theirs) <= 40:
        return [
            (i, j, score)
            for i, a in enumerate(ours)
            for j, b in enumerate(theirs)
            if (score := similarity(a, b)) >= MIN_SIMILARITY
        ]
    scores = cdist(ours, theirs, scorer=similarity, dtype=np.float64)
    rows, columns = np.nonzero(scores >= MIN_SIMILARITY)
    return zip(rows.tolist(), columns.tolist(), scores[rows, columns].tolist(), strict=True)
