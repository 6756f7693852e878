"""Sentence breaks for text without punctuation: where the source has them, and at pauses."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from asrcoref.core.document import Mention
from asrcoref.projection.draft import Draft
from asrcoref.projection.sentences import sentence_spans

PAUSE_SECONDS = 1.0
# In a punctuated transcript, a sentence with no mark in so many words is one where the recogniser gave up.
MAX_UNPUNCTUATED = 60
# What is still longer than this is cut at its best place.
MAX_WORDS = 80
# A text in which fewer words than this share are marks has only those of names and numbers.
MIN_MARKS = 0.005
_MARKS = frozenset(".,;:?!…。、，？！।؟،")


def break_unpunctuated(draft: Draft, mentions: Iterable[Mention] = ()) -> None:
    """No break falls inside a mention or a token, or between an empty node and its governor."""
    if draft.text.has_own_sentences:
        return
    nodes = draft.nodes
    marks = bytes([not node.is_spoken and node.form[0] in _MARKS for node in nodes])
    is_punctuated = sum(marks) > MIN_MARKS * len(nodes)
    if is_punctuated and bytes(MAX_UNPUNCTUATED) not in marks:
        return
    spans = sentence_spans(draft)
    if is_punctuated:
        spans = [span for span in spans if bytes(MAX_UNPUNCTUATED) in marks[span.start : span.stop]]
    is_free = _free_places(draft, mentions)
    for span in spans:
        pauses = _pauses([at for at in span[1:] if is_free[at] and nodes[at].is_spoken], draft)
        found = {at for at, pause in pauses.items() if pause >= PAUSE_SECONDS}
        found.update(_source_breaks(span, pauses, draft))
        for start, stop in pairwise([span.start, *sorted(found), span.stop]):
            found.update(_cuts(start, stop, pauses, draft))
        draft.breaks |= found


def _free_places(draft: Draft, mentions: Iterable[Mention]) -> list[bool]:
    """Whether a sentence may open at each node."""
    tokens = np.array([node.token for node in draft.nodes])
    # An empty node has its governor's token, so all that lies between the two is out of order.
    is_free = np.maximum.accumulate(tokens)[:-1] < np.minimum.accumulate(tokens[::-1])[-2::-1]
    free: list[bool] = [False, *is_free.tolist()]
    for mention in mentions:
        if size := mention.words[-1] - mention.words[0]:
            free[mention.words[0] + 1 : mention.words[-1] + 1] = [False] * size
    return free


def _pauses(places: Sequence[int], draft: Draft) -> dict[int, float]:
    """The seconds of silence before each node."""
    times, nodes = draft.text.times, draft.nodes
    pauses = dict.fromkeys(places, 0.0)
    for at in places:
        if (start := times[nodes[at].token][0]) and (end := times[nodes[at - 1].token][1]) is not None:
            pauses[at] = max(0.0, round(start - end, 1))
    return pauses


def _source_breaks(span: range, pauses: dict[int, float], draft: Draft) -> Iterator[int]:
    """Between the partners of two sentences: at the longest pause, or where the first would have ended."""
    linked = [(at, draft.nodes[at].sources[0]) for at in span if draft.nodes[at].sources]
    for (before, ours), (after, following) in pairwise(linked):
        if (sentence := draft.source_sentence[ours]) != draft.source_sentence[following]:
            expected = before + 1 + sum(map(bool, draft.kinds[ours + 1 : draft.offsets[sentence + 1]]))
            places = [
                (pauses[at], -abs(at - expected), at) for at in range(before + 1, after + 1) if at in pauses
            ]
            if places:
                yield max(places)[2]


def _cuts(start: int, stop: int, pauses: dict[int, float], draft: Draft) -> Iterator[int]:
    while stop - start > MAX_WORDS:
        window = range(start + MAX_WORDS // 4, min(start + MAX_WORDS, stop - MAX_WORDS // 4))
        start = _best_place([at for at in window if at in pauses], pauses, draft) or window.stop
        if start in pauses:
            yield start


def _best_place(places: Sequence[int], pauses: dict[int, float], draft: Draft) -> int | None:
    """The last of the longest pauses, and among those one before a word that opens a clause."""
    longest = max(map(pauses.__getitem__, places), default=0.0)
    places = [at for at in places if pauses[at] == longest]
    openings = [at for at in places if draft.nodes[at].form.lower() in draft.language.clause_openers]
    return max(openings or places, default=None)
