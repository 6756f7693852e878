"""Align a document with a recording, and give the result in words."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from asrcoref.alignment.anchors import find_anchors
from asrcoref.alignment.chain import Match
from asrcoref.alignment.gaps import GapFiller
from asrcoref.alignment.recording import Recording, keys_of
from asrcoref.alignment.stretch import find_stretch, is_credits, source_times
from asrcoref.document import Document, Word
from asrcoref.languages.profile import Language, fold
from asrcoref.languages.tokeniser import Text, sentence_ranges
from asrcoref.memory import without_garbage_collection
from asrcoref.transcript import Token

# Neighbours on each side whose links vouch for a link.
CONTEXT = 3


class Link(NamedTuple):
    """Positions in `Alignment.source` and `Alignment.target`, and a confidence above 0 and up to 1."""

    source: int
    target: int
    confidence: float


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
    """The tokens that `target` comes from."""


class _Source(NamedTuple):
    words: list[Word]
    forms: list[str]
    positions: list[Sequence[int]]
    """For each token, its words."""
    annotated: set[int]
    boundaries: set[int]
    """The words before which a mention opens or closes."""


_Pair = tuple[int, int, float]


@without_garbage_collection()
def align_document(
    document: Document, recording: Recording, start: float | None = None, end: float | None = None
) -> Alignment:
    """`start` and `end` bound the search. Without them the document's own times serve as a hint."""
    source = _flatten(document)
    keys, token_of_key = keys_of(source.forms, recording.language)
    annotated = [source.positions[token][-1] in source.annotated for token in token_of_key]
    filler = GapFiller(keys, recording.keys, annotated)

    within = recording.keys_between(start, end)
    pairs = _pair_keys(filler, recording, within)
    if start is None and end is None and (hint := recording.keys_between(*source_times(document))) != within:
        # The times may be those of another copy of the audio, so they win only if the text agrees.
        hinted = _pair_keys(filler, recording, hint)
        pairs = hinted if len(hinted) >= 0.97 * len(pairs) else pairs
    if not pairs:
        return Alignment(source.words, (), (), 0.0, recording.text[:0])

    is_spoken = np.diff(keys.spoken_before).astype(bool)
    is_linked = np.zeros(len(is_spoken), dtype=bool)
    is_linked[[pair[0] for pair in pairs]] = True
    counted = is_spoken if is_spoken.any() else ~is_spoken
    window = np.ones(2 * CONTEXT + 1)
    support = (
        0.5 + 0.5 * np.convolve(is_linked | ~is_spoken, window) / np.convolve(np.ones(len(is_linked)), window)
    )[CONTEXT:].tolist()

    stretch = find_stretch(
        recording, [pair[1] for pair in pairs], pairs[0][0], len(is_linked) - 1 - pairs[-1][0], within
    )
    text = recording.text[stretch]
    token_pairs = [(token_of_key[i], recording.token_of_key[j] - stretch.start) for i, j, _ in pairs]
    if not recording.has_own_tokens:
        _adopt_segmentation(text.tokens, source, token_pairs, recording.language)

    offsets = [0, *accumulate(len(token.words) or 1 for token in text.tokens)]
    links: dict[tuple[int, int], float] = {}
    for (i, j, similarity), (ours, theirs) in zip(pairs, token_pairs, strict=True):
        positions, token, confidence = source.positions[ours], text.tokens[theirs], similarity * support[i]
        if len(positions) == 1 and not token.words:
            links.setdefault((positions[0], offsets[theirs]), confidence)
            continue
        words = [source.words[position].form for position in positions]
        if len(words) == len(token.words) and fold(source.forms[ours]) == fold(token.form):
            inner = [(k, k) for k in range(len(words))]
        else:
            our_key = i - bisect_left(token_of_key, ours)
            their_key = j - bisect_left(recording.token_of_key, theirs + stretch.start)
            inner = [
                (a, b)
                for a in _owners(source.forms[ours], words, our_key, recording.language)
                for b in _owners(token.form, token.words or [token.form], their_key, recording.language)
            ]
        for a, b in inner:
            links.setdefault((positions[a], offsets[theirs] + b), confidence)
    return Alignment(
        source.words,
        [word for token in text.tokens for word in token.words or (token.form,)],
        [Link(ours, theirs, confidence) for (ours, theirs), confidence in links.items()],
        float(is_linked[counted].mean()),
        text,
    )


def _flatten(document: Document) -> _Source:
    source = _Source([], [], [], set(), set())
    for sentence in document.sentences:
        offset = len(source.words)
        source.words.extend(sentence.words)
        for form, positions in sentence.tokens(offset):
            source.forms.append(form)
            source.positions.append(positions)
        for mention in sentence.mentions:
            for first, last in mention.parts:
                source.annotated.update(range(offset + first, offset + last + 1))
                source.boundaries.update((offset + first, offset + last + 1))
    return source


def _pair_keys(filler: GapFiller, recording: Recording, within: range) -> list[_Pair]:
    """Source key, target key and similarity, in the source's order."""
    if not filler.source.keys or not within:
        return []
    anchors = find_anchors(filler.source.keys, recording.keys.keys, recording.seeds, within)
    if not (matches := sorted(anchors + filler.fill(anchors, within))):
        return []
    pairs = [pair for match in sorted(matches + filler.find_moved(matches)) for pair in _pairs(match)]
    return _without_credits(pairs, recording, range(matches[0].target, matches[-1].target_end))


def _pairs(match: Match) -> Iterator[_Pair]:
    ours, theirs = range(match.source, match.source_end), range(match.target, match.target_end)
    if len(ours) == len(theirs):
        return zip(ours, theirs, [match.similarity] * len(ours), strict=True)
    # One against several: each key goes with those that take up the same share of the whole.
    n, m = len(ours), len(theirs)
    return (
        (ours[a], theirs[b], match.similarity)
        for a in range(n)
        for b in range(m)
        if a * m < (b + 1) * n and b * n < (a + 1) * m
    )


def _without_credits(pairs: list[_Pair], recording: Recording, covered: range) -> list[_Pair]:
    """Unlink subtitle credits, unless the human text shows that they were really said."""
    keys, owners, language = recording.keys.keys, recording.token_of_key, recording.language
    opens = recording.text.opens_sentence
    low, high = max(0, covered.start - 20), min(len(keys), covered.stop + 20)
    invented: set[int] = set()
    if is_credits(keys[low:high], language):
        linked = {pair[1] for pair in pairs}
        first = owners[low]
        for tokens in sentence_ranges(opens[first : owners[high - 1] + 1]):
            span = range(bisect_left(owners, first + tokens.start), bisect_left(owners, first + tokens.stop))
            if (
                len(span) <= 20
                and is_credits(keys[span.start : span.stop], language)
                and len(linked.intersection(span)) < 0.5 * len(span)
            ):
                invented.update(span)
    return [pair for pair in pairs if pair[1] not in invented] if invented else pairs


def _adopt_segmentation(
    tokens: list[Token], source: _Source, token_pairs: list[tuple[int, int]], language: Language
) -> None:
    """Split a token as the source does: `des` where it means `de les`, or a word that a mention cuts."""
    firsts, lasts = (
        {theirs: ours for ours, theirs in reversed(token_pairs)},
        {theirs: ours for ours, theirs in token_pairs},
    )
    for theirs, last in lasts.items():
        first = firsts[theirs]
        if (first == last and len(source.positions[first]) == 1) or (token := tokens[theirs]).words:
            continue
        positions = [position for ours in range(first, last + 1) for position in source.positions[ours]]
        is_cut = source.boundaries.intersection(positions[1:]) and fold(token.form) not in language.unbroken
        if (first == last or is_cut) and fold("".join(source.forms[first : last + 1])) == fold(token.form):
            tokens[theirs] = replace(
                token, words=_respell(token.form, [source.words[p].form for p in positions])
            )


def _respell(form: str, words: list[str]) -> tuple[str, ...]:
    """The source's words with the letters, or at least the capital, of the transcript's token."""
    words = [fold(word) for word in words]
    if "".join(words) == fold(form) and len(fold(form)) == len(form):
        return tuple(
            form[end - len(w) : end] for w, end in zip(words, accumulate(map(len, words)), strict=True)
        )
    return (words[0].capitalize() if form[0].isupper() else words[0], *words[1:])


def _owners(form: str, words: Sequence[str], key: int, language: Language) -> Sequence[int]:
    """The words of a token that its key number `key` belongs to: all of them, if we cannot tell."""
    owners = [index for index, word in enumerate(words) for _ in language.keys(word)]
    return [owners[key]] if len(owners) == len(language.keys(form)) else range(len(words))
