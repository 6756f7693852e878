"""From pairs of keys to links between words. `tokens` are the recording's, from its token `first` on."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, product
from typing import NamedTuple

import numpy as np

from asrcoref.core.transcript import Token
from asrcoref.languages.profile import Language, fold
from asrcoref.projection.alignment.pairing import KeyPairs
from asrcoref.projection.alignment.recording import Recording
from asrcoref.projection.alignment.source import SourceText

MIN_CONFIDENCE = 0.01


class Link(NamedTuple):
    """Two paired words, by their positions in an `Alignment`, with a confidence above 0 and up to 1."""

    source: int
    target: int
    confidence: float


def adopt_segmentation(
    tokens: list[Token], first: int, source: SourceText, recording: Recording, pairs: KeyPairs
) -> None:
    """Split a token as the source does: `des` where it means `de les`, or a word that a mention cuts."""
    ours, theirs = source.keys.tokens[pairs.source], recording.keys.tokens[pairs.target] - first
    lows, highs = np.full(len(tokens), len(source.forms)), np.full(len(tokens), -1)
    np.minimum.at(lows, theirs, ours)
    np.maximum.at(highs, theirs, ours)
    for index in np.flatnonzero((highs >= 0) & ((lows < highs) | (source.sizes[highs] > 1))).tolist():
        low, high, token = lows[index], highs[index], tokens[index]
        if token.words:
            continue
        positions = [position for own in range(low, high + 1) for position in source.positions(own)]
        form = fold(token.form)
        is_cut = not source.boundaries.isdisjoint(positions[1:]) and form not in recording.language.unbroken
        if (low == high or is_cut) and fold("".join(source.forms[low : high + 1])) == form:
            tokens[index] = replace(
                token, words=_respell(token.form, [source.words[p].form for p in positions])
            )


def _respell(form: str, words: list[str]) -> tuple[str, ...]:
    """The source's words with the letters, or at least the capital, of the transcript's token."""
    words = [fold(word) for word in words]
    if "".join(words) == fold(form) and len(fold(form)) == len(form):
        ends = accumulate(map(len, words))
        return tuple(form[end - len(word) : end] for word, end in zip(words, ends, strict=True))
    return (words[0].capitalize() if form[0].isupper() else words[0], *words[1:])


def link_words(
    tokens: list[Token], first: int, source: SourceText, recording: Recording, pairs: KeyPairs
) -> list[Link]:
    """In the order of the source."""
    confidence = np.maximum(pairs.probability * (1 + pairs.similarity) / 2, MIN_CONFIDENCE)
    sizes = np.array([len(token.words) or 1 for token in tokens])
    offsets = np.cumsum(sizes) - sizes
    ours, theirs = source.keys.tokens[pairs.source], recording.keys.tokens[pairs.target]
    in_phrase = np.isin(ours, list(source.keys.phrases)) | np.isin(theirs, list(recording.keys.phrases))
    is_simple = (source.sizes[ours] == 1) & (sizes[theirs - first] == 1) & ~in_phrase
    rest = []
    for pair in np.flatnonzero(~is_simple).tolist():
        a, b = source.keys.tokens_of(ours[pair]), recording.keys.tokens_of(theirs[pair])
        positions = [position for token in a for position in source.positions(token)]
        places = range(offsets[b[0] - first], offsets[b[-1] - first] + sizes[b[-1] - first])
        inner: Iterable[tuple[int, int]] = enumerate(range(len(positions)))
        form, token = source.forms[a[0]], tokens[b[0] - first]
        if in_phrase[pair]:
            said, heard = source.keys.keys[pairs.source[pair]], recording.keys.keys[pairs.target[pair]]
            if said in heard and len(places) == len(heard) > 1:
                places = places[heard.index(said) :][: len(said)]
            if len(positions) != len(places):
                inner = product(range(len(positions)), range(len(places)))
        elif len(positions) != len(token.words) or fold(form) != fold(token.form):
            words = [source.words[position].form for position in positions]
            our_key = pairs.source[pair] - np.searchsorted(source.keys.tokens, a[0])
            their_key = pairs.target[pair] - bisect_left(recording.token_of_key, b[0])
            inner = product(
                _owners(form, words, our_key, recording.language),
                _owners(token.form, token.words or [token.form], their_key, recording.language),
            )
        rest += [(positions[i], places[j], pair) for i, j in inner]
    simple = source.last_words[ours[is_simple]], offsets[theirs[is_simple] - first], np.flatnonzero(is_simple)
    words_, places_, which = np.hstack([simple, np.array(rest, int).reshape(-1, 3).T])
    _, kept = np.unique(words_ * sizes.sum() + places_, return_index=True)
    columns = words_[kept].tolist(), places_[kept].tolist(), confidence[which[kept]].tolist()
    return list(map(partial(tuple.__new__, Link), zip(*columns, strict=True)))


def _owners(form: str, words: Sequence[str], key: int, language: Language) -> Sequence[int]:
    """The words of a token that its key number `key` belongs to: all of them, if we cannot tell."""
    owners = [index for index, word in enumerate(words) for _ in language.keys(word)]
    return [owners[key]] if key < len(owners) == len(language.keys(form)) else range(len(words))
