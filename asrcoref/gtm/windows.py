"""From characters to subwords, in a window round the mentions."""

from collections.abc import Sequence
from typing import NamedTuple

from asrcoref.core.errors import AsrcorefError
from asrcoref.gtm.examples import CharacterSpan, GtmExample


class GtmWindow(NamedTuple):
    subwords: list[int]
    mentions: list[list[int]]
    """The positions in `subwords` of the pronoun, of A and of B."""


def window(example: GtmExample, subwords: Sequence[tuple[int, CharacterSpan]], room: int) -> GtmWindow:
    """`subwords` are the whole text's, with their places: cutting it at a mention would give that away."""
    mentions = [
        [index for index, (_, (first, last)) in enumerate(subwords) if first < stop and start < last]
        for start, stop in example.spans
    ]
    for words, positions in zip(example.words, mentions, strict=True):
        if not positions:
            raise AsrcorefError(
                f"{example.id}: the encoder cannot read {words!a}. Give a mention with letters."
            )
    kept = _nearest(mentions, len(subwords), room) if len(subwords) > room else range(len(subwords))
    moved = {old: new for new, old in enumerate(kept)}
    return GtmWindow(
        [subwords[index][0] for index in kept],
        [[moved[index] for index in positions if index in moved] for positions in mentions],
    )


def _nearest(mentions: list[list[int]], length: int, room: int) -> list[int]:
    """All that lies between the mentions if it fits, and then twice as much before them as after.

    If it does not fit, each mention keeps its own neighbours.
    """
    stretches = [(positions[0], positions[-1]) for positions in mentions]
    start, end = min(first for first, _ in stretches), max(last for _, last in stretches)
    if end - start < room:
        stretches = [(start, end)]

    ranked = sorted(range(length), key=lambda index: min(_distance(index, *own) for own in stretches))
    return sorted(ranked[:room])


def _distance(index: int, first: int, last: int) -> float:
    if index < first:
        return first - index
    if index > last:
        return 2 * (index - last)
    # Within a mention, its start comes first, so that a very long one leaves room for the others.
    return -1 / (1 + index - first)
