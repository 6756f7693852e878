"""The arrays that a network's steps take beside vectors, the same in training and in prediction."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asrcoref.resolvers.blueprint import Blueprint
from asrcoref.resolvers.examples import WordSpan
from asrcoref.resolvers.memory import Array, View

DISTANCES, LIKENESSES = 14, 5
MAX_OFFSET = 63
UNKNOWN_SPEAKER, SAME_SPEAKER, OTHER_SPEAKER = 0, 1, 2

# 0 to 4 as they are, and then one for each power of two.
_FAR = 2 ** (DISTANCES - 4)
_BUCKETS = np.array([n if n < 5 else n.bit_length() + 2 for n in range(_FAR + 1)])


class WordPairs(NamedTuple):
    """A row for each of a view's own words, and a column for each of its words."""

    buckets: Array
    likeness: Array
    speakers: Array
    is_open: Array
    """Whether the one may choose the other."""


def word_pairs(view: View, blueprint: Blueprint) -> WordPairs:
    own = np.array(view.own)
    distances = own[:, None] - view.words
    ours, theirs = view.text.speakers[own, None], view.text.speakers[view.words]
    speakers = np.where(ours == theirs, SAME_SPEAKER, OTHER_SPEAKER) * (ours * theirs > 0)
    likeness = _likeness(view, blueprint, own, view.words)
    return WordPairs(_BUCKETS[distances.clip(0, _FAR)], likeness, speakers, distances > 0)


class MentionPairs(NamedTuple):
    """A row for each of the last mentions, and a column for each mention."""

    ends: Array
    """For each mention, the view's rows of its first and its last word."""
    buckets: Array
    likeness: Array
    is_open: Array
    is_itself: Array


def mention_pairs(view: View, blueprint: Blueprint, spans: Sequence[WordSpan], own: int) -> MentionPairs:
    """`spans` start with those that the view has recalled."""
    firsts, lasts, heads = np.array([span[:3] for span in spans]).T
    order = np.arange(len(spans))
    order[: len(view.recalled)] -= _FAR
    distances = order[-own:, None] - order
    is_open = distances >= 0
    if blueprint.design > 1:
        # A mention is never the antecedent of one that starts on the same word.
        is_open &= firsts[-own:, None] != firsts
    return MentionPairs(
        view.rows(np.stack([firsts, lasts], 1)),
        _BUCKETS[distances.clip(0, _FAR)],
        _likeness(view, blueprint, heads[-own:], heads),
        is_open,
        distances == 0,
    )


def _likeness(view: View, blueprint: Blueprint, anaphors: Array, antecedents: Array) -> Array:
    """0 for two different words. For the same word, 1 to 4, as the words before and after agree too."""
    stems = view.text.stems
    before, same, after = (
        stems.take(anaphors[:, None] + step, mode="clip") == stems.take(antecedents + step, mode="clip")
        for step in (-1, 0, 1)
    )
    return np.where(same & blueprint.settings.same_word, 1 + before + 2 * after, 0)


class Reaches(NamedTuple):
    """Each anchor, paired with each word of its sentence."""

    anchors: Array
    words: Array
    """Rows of the view."""
    pairs: Array
    """For each pair, its place in `anchors`, its place in `words`, and the offset between the two."""
    grid: Array
    """A row of pairs for each anchor, counted from 1, and filled up with 0."""
    is_allowed: Array
    """Whether each place in the grid may be the mention's first word, and whether its last."""


def reaches(view: View, anchors: Sequence[int]) -> tuple[Reaches, Array]:
    """And the word with which each row of the grid starts."""
    segments = [view.text.segment_of(anchor) for anchor in anchors]
    firsts, stops = np.array([(segment.start, segment.stop) for segment in segments]).T
    words = firsts[:, None] + np.arange(max(map(len, segments)))
    is_word, offsets = words < stops[:, None], words - np.array(anchors)[:, None]
    needed, places = np.unique(words[is_word], return_inverse=True)
    pairs = np.stack(
        [is_word.nonzero()[0], places, offsets[is_word].clip(-MAX_OFFSET, MAX_OFFSET) + MAX_OFFSET]
    )
    grid = is_word.cumsum().reshape(is_word.shape) * is_word
    is_allowed = np.stack([offsets <= 0, (offsets >= 0) & is_word], axis=2)
    return Reaches(view.rows(anchors), view.rows(needed), pairs, grid, is_allowed), firsts
