"""The chance that a mention was put on the right words: a logistic model over what the aligner knows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asrcoref.core.document import Mention
from asrcoref.projection.alignment.arrays import Floats, Integers, totals
from asrcoref.projection.draft import Draft, Outcome, WordKind

# The spoken words on each side of a mention that count as its neighbours.
NEIGHBOURS = 3
# Two words are in step if their partners follow each other with no more words than this between them.
MAX_SKIPPED = 1
MIN_DOUBT = 0.002


class Signs(NamedTuple):
    """What speaks for or against a mention's place. As a model, the weight of each."""

    constant: float
    doubt: float
    """The log of the chance that the head's link is wrong: a rival place, another speaker, another word."""
    neighbours: float
    """The share of the words around it that are in step."""
    added: float
    """Whether it holds words that only the transcript has."""


# Fitted on both benchmarks by benchmarks/confidence.py. Lost and changed words are no signs,
# since they count against a mention on one benchmark and for it on the other.
WEIGHTS = Signs(constant=2.33, doubt=-0.26, neighbours=0.39, added=-0.16)
# No benchmark has a recogniser's scores, so this weight is set and not fitted. It is applied to a word's
# distance from the transcript's mean score, which leaves the average confidence where it was.
SCORE_WEIGHT = 1.0


def rate(sources: Sequence[Mention], outcomes: Sequence[Outcome], draft: Draft) -> None:
    """Give each mention that was placed its confidence."""
    if placed := [outcome for outcome in outcomes if outcome.mention]:
        heads = [_head(outcome.mention) for outcome in outcomes if outcome.mention]
        odds = signs_of(sources, outcomes, draft) @ WEIGHTS + SCORE_WEIGHT * _scores(heads, draft)
        for outcome, chance in zip(placed, (1 / (1 + np.exp(-odds))).tolist(), strict=True):
            outcome.confidence = chance


def _head(mention: Mention) -> int:
    return mention.words[0] if mention.head is None else mention.head


def signs_of(sources: Sequence[Mention], outcomes: Sequence[Outcome], draft: Draft) -> Floats:
    """A row of `Signs` for each outcome that has a mention."""
    placed = [(source, o.mention) for source, o in zip(sources, outcomes, strict=True) if o.mention]
    edges = [(a.words[0], a.words[-1] + 1, b.words[0], b.words[-1] + 1) for a, b in placed]
    first, stop, low, high = np.array(edges, int).reshape(-1, 4).T
    partners = np.full(len(draft.source), -1)
    partners[list(draft.partners)] = [own[0] for own in draft.partners.values()]
    is_content = np.frombuffer(bytes(draft.kinds), np.uint8) != WordKind.SILENT
    content = totals(is_content).astype(int)
    added = totals(np.array([node.is_spoken and not node.sources for node in draft.nodes]))
    links = (draft.nodes[_head(mention)].sources for _, mention in placed)
    certainty = np.array([draft.confidence.get(own[0], 1.0) if own else 0.0 for own in links])
    return np.column_stack(
        [
            np.ones(len(placed)),
            np.log(np.maximum(1 - certainty, MIN_DOUBT)),
            _in_step(partners[is_content], content[first], content[stop], draft),
            added[high] > added[low],
        ]
    )


def _in_step(partners: Integers, first: Integers, stop: Integers, draft: Draft) -> Floats:
    """Of the steps between words that lead into a mention and out of it, the share that both texts take."""
    ranks = np.cumsum([node.is_spoken for node in draft.nodes])[partners]
    strides = np.diff(ranks)
    follows = (partners[1:] >= 0) & (partners[:-1] >= 0) & (strides >= 0) & (strides <= MAX_SKIPPED + 1)
    steps = totals(np.pad(follows, NEIGHBOURS + 1, constant_values=True))
    before = steps[first + NEIGHBOURS + 1] - steps[first + 1]
    shares: Floats = (before + steps[stop + 2 * NEIGHBOURS] - steps[stop + NEIGHBOURS]) / (2 * NEIGHBOURS)
    return shares


def _scores(heads: Sequence[int], draft: Draft) -> Floats:
    given = [token.score for token in draft.text.tokens]
    if all(score is None for score in given):
        return np.zeros(len(heads))
    scores = np.clip(np.array(given, float), 0, 1)
    is_known = ~np.isnan(scores)
    mean = scores[is_known].sum() / max(is_known.sum(), 1)
    distances: Floats = np.where(is_known, scores - mean, 0)[[draft.nodes[head].token for head in heads]]
    return distances
