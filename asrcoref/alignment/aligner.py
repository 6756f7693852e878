"""Align a document with a recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from asrcoref.alignment.anchors import find_anchors
from asrcoref.alignment.chain import KeyPair, Match
from asrcoref.alignment.credits import without_credits
from asrcoref.alignment.gaps import GapFiller
from asrcoref.alignment.recording import Recording
from asrcoref.alignment.source import Source
from asrcoref.alignment.stretch import find_stretch, source_times
from asrcoref.alignment.words import Link, adopt_segmentation, link_words
from asrcoref.document import Document, Word
from asrcoref.languages.tokeniser import Text
from asrcoref.memory import without_garbage_collection

# Neighbours on each side whose links vouch for a link.
CONTEXT = 3
# The source's times may be those of another copy of the audio. They win if they cost no more links than this.
HINT_TOLERANCE = 0.03


@dataclass(frozen=True)
class Alignment:
    source: Sequence[Word]
    """The document's words, empty nodes included, from its first sentence to its last."""
    target: Sequence[str]
    """The words of the stretch of the transcript that the document covers."""
    links: Sequence[Link]
    match_rate: float
    """The share of the document's words, fillers aside, that were found."""
    text: Text
    """The tokens that `target` comes from. Not public."""


@without_garbage_collection()
def align_document(
    document: Document, recording: Recording, start: float | None = None, end: float | None = None
) -> Alignment:
    """`start` and `end` bound the search. Without them the document's own times serve as a hint."""
    source = Source(document, recording.language)
    within = recording.keys_between(start, end)
    pairs = _pair_keys(source, recording, within)
    if start is None and end is None and (hint := recording.keys_between(*source_times(document))) != within:
        hinted = _pair_keys(source, recording, hint)
        pairs = hinted if len(hinted) >= (1 - HINT_TOLERANCE) * len(pairs) else pairs
    if not pairs:
        return Alignment(source.words, (), (), 0.0, recording.text[:0])

    is_spoken = np.diff(source.keys.spoken_before).astype(bool)
    is_linked = np.zeros_like(is_spoken)
    is_linked[[ours for ours, _, _ in pairs]] = True
    match_rate = is_linked[is_spoken].mean() if is_spoken.any() else is_linked.mean()

    lacking = pairs[0][0], len(is_linked) - 1 - pairs[-1][0]
    stretch = find_stretch(recording, [theirs for _, theirs, _ in pairs], *lacking, within)
    text = recording.text[stretch]
    if not recording.has_own_tokens:
        adopt_segmentation(text.tokens, stretch.start, source, recording, pairs)
    links = link_words(text.tokens, stretch.start, source, recording, pairs, _support(is_linked | ~is_spoken))
    target = [word for token in text.tokens for word in token.words or (token.form,)]
    return Alignment(source.words, target, links, float(match_rate), text)


def _pair_keys(source: Source, recording: Recording, within: range) -> list[KeyPair]:
    """In the source's order."""
    if not source.keys.keys or not within:
        return []
    filler = GapFiller(source.keys, recording.keys, source.annotated)
    anchors = find_anchors(source.keys.keys, recording.keys.keys, recording.seeds, within)
    if not (matches := sorted(anchors + filler.fill(anchors, within))):
        return []
    pairs = list(chain.from_iterable(map(Match.pairs, sorted(matches + filler.find_moved(matches)))))
    return without_credits(pairs, recording, range(matches[0].target, matches[-1].target_end))


def _support(is_settled: NDArray[np.bool_]) -> list[float]:
    """For each key, from 0.5 where none of its neighbours is linked to 1 where all are."""
    window = np.ones(2 * CONTEXT + 1)
    share = np.convolve(is_settled, window) / np.convolve(np.ones(len(is_settled)), window)
    support: list[float] = (0.5 + 0.5 * share[CONTEXT:-CONTEXT]).tolist()
    return support
