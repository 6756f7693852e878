"""The chance that a mention was put on the right words: a logistic model over what the aligner knows."""

from collections import Counter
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
_UNPARSED = ("X", "_")


class Signs(NamedTuple):
    """What speaks for or against a mention's place. As a model, the weight of each."""

    constant: float
    doubt: float
    """The log of the chance that the head's link is wrong: a rival place, another speaker, another word."""
    neighbours: float
    """The share of the words around it that are in step."""
    nested: float
    """Whether a longer mention that is no coordination has the same head: `[les [écoles]]`."""
    repeated: float
    """Whether its first word was said twice and written once, so that either copy may be the one."""
    discontinuous: float


# Fitted on the documents of ancor-paired and on the meetings by benchmarks/confidence.py.
WEIGHTS = Signs(
    constant=2.44, doubt=-0.52, neighbours=0.32, nested=-5.18, repeated=-2.02, discontinuous=-3.37
)
# No benchmark has a recogniser's scores, so this weight is set and not fitted. It is applied to a word's
# distance from the transcript's mean score, which leaves the average confidence where it was.
SCORE_WEIGHT = 1.0


def rate(sources: Sequence[Mention], outcomes: Sequence[Outcome], draft: Draft) -> None:
    """Give each mention that was placed its confidence, and a merged one that of the mention that stayed."""
    if placed := [outcome for outcome in outcomes if outcome.mention]:
        heads = [outcome.mention.head or 0 for outcome in outcomes if outcome.mention]
        odds = signs_of(sources, outcomes, draft) @ WEIGHTS + SCORE_WEIGHT * _scores(heads, draft)
        for outcome, chance in zip(placed, (1 / (1 + np.exp(-odds))).tolist(), strict=True):
            outcome.confidence = chance
    for outcome in outcomes:
        if outcome.merged_into:
            outcome.confidence = outcome.merged_into.confidence


def signs_of(sources: Sequence[Mention], outcomes: Sequence[Outcome], draft: Draft) -> Floats:
    """A row of `Signs` for each outcome that has a mention, and is not rated yet."""
    placed = [source for source, outcome in zip(sources, outcomes, strict=True) if outcome.mention]
    certainty = np.array([outcome.confidence for outcome in outcomes if outcome.mention])
    first, last, size = (
        np.array([(m.words[0], m.words[-1], len(m.words)) for m in placed], int).reshape(-1, 3).T
    )
    partners = np.full(len(draft.source), -1)
    partners[list(draft.partners)] = [own[0] for own in draft.partners.values()]
    is_content = np.frombuffer(bytes(draft.kinds), np.uint8) != WordKind.SILENT
    content = totals(is_content).astype(int)
    is_repeated = (first > 0) & (partners[first - 1] < 0) & is_content[first - 1]
    is_repeated[is_repeated] = [
        draft.source_keys(word - 1) == draft.source_keys(word) for word in first[is_repeated].tolist()
    ]
    return np.column_stack(
        [
            np.ones(len(placed)),
            np.log(np.maximum(1 - certainty, MIN_DOUBT)),
            _in_step(partners[is_content], content[first], content[last + 1], draft),
            _are_nested(placed, draft),
            is_repeated,
            last - first >= size,
        ]
    )


def _are_nested(mentions: Sequence[Mention], draft: Draft) -> list[bool]:
    """Only where the source was parsed: otherwise its heads are guesses."""
    sharers, longest = Counter([mention.head for mention in mentions]), dict[int | None, int]()
    for mention in mentions:
        head = mention.head
        if head is not None and sharers[head] > 1 and draft.source[head].upos not in _UNPARSED:
            following = (draft.source[word].form.lower() for word in mention.words if word > head)
            if draft.language.coordinators.isdisjoint(following):
                longest[head] = max(longest.get(head, 0), len(mention.words))
    return [len(mention.words) < longest.get(mention.head, 0) for mention in mentions]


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
    if given.count(None) == len(given):
        return np.zeros(len(heads))
    scores = np.clip(np.array(given, float), 0, 1)
    is_known = ~np.isnan(scores)
    mean = scores[is_known].sum() / max(is_known.sum(), 1)
    distances: Floats = np.where(is_known, scores - mean, 0)[[draft.nodes[head].token for head in heads]]
    return distances
