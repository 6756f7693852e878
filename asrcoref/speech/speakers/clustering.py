"""Group the voiceprints of a recording by speaker."""

import numpy as np
from numpy.typing import NDArray

from asrcoref.speech.speakers.voiceprints import Vectors, unit

# These were chosen on the dialogues of `benchmarks/speakers.py --tuning`, with the model CAM++.
ALIKE = 0.7
"""Two groups are one speaker if the cosine between their mean voiceprints is above this.

Noise lowers the cosine between two single voiceprints, but averages out of a mean, so one figure can serve
for clean and for noisy recordings.
"""
MIN_PRINTS = 4
"""A smaller group is a cough, a laugh or a change of speaker."""
SWITCH = 0.15
"""What a change of speaker costs, in cosine, where there is no pause."""
# Memory grows with the square of this.
_MAX_CLUSTERED = 3000
# In a long recording, odd moments add up to groups of more than MIN_PRINTS.
_MIN_SHARE = 0.005
_FIRST_GROUPS = 40

Labels = NDArray[np.intp]


def voices(prints: Vectors, count: int | None) -> Vectors:
    """The mean voiceprint of each speaker. There may be fewer than `count`, if there is little speech."""
    from scipy.cluster.hierarchy import fcluster, linkage

    sample = prints[:: -(-len(prints) // _MAX_CLUSTERED)]
    if len(sample) < 2:
        return sample
    tree, least = linkage(sample, "average", "cosine"), max(MIN_PRINTS, _MIN_SHARE * len(sample))

    def large(labels: Labels) -> list[int]:
        names, sizes = np.unique(labels, return_counts=True)
        return [int(name) for name in names[sizes >= min(least, sizes.max())]]

    if count is None:
        labels = _merged(sample, fcluster(tree, _FIRST_GROUPS, "maxclust"))
    else:
        cuts = (fcluster(tree, number, "maxclust") for number in range(count, min(len(sample), count + 200)))
        enough = (labels for labels in cuts if len(large(labels)) >= count)
        labels = next(enough, fcluster(tree, count, "maxclust"))
    return unit(np.stack([sample[labels == name].mean(0) for name in large(labels)[:count]]))


def _merged(prints: Vectors, labels: Labels) -> Labels:
    """Join the two most alike groups, for as long as they are alike enough."""
    while len(names := np.unique(labels)) > 1:
        means = unit(np.stack([prints[labels == name].mean(0) for name in names]))
        cosines = np.triu(means @ means.T, 1)
        if cosines.max() <= ALIKE:
            break
        kept, joined = np.unravel_index(cosines.argmax(), cosines.shape)
        labels = np.where(labels == names[joined], names[kept], labels)
    return labels


def follow(prints: Vectors, speakers: Vectors) -> list[int]:
    """The speaker of each voiceprint of an unbroken stretch of speech, by the Viterbi algorithm."""
    scores = prints @ speakers.T
    costs = SWITCH * (1 - np.eye(len(speakers)))
    best, origins = scores[0], []
    for row in scores[1:]:
        ways = best[:, None] - costs
        origins.append(ways.argmax(0))
        best = ways.max(0) + row
    path = [int(best.argmax())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    return path[::-1]
