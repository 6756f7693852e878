"""From pairs of keys to links between words. `tokens` are the recording's, from its token `first` on."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, product
from typing import NamedTuple

from asrcoref.alignment.chain import KeyPair
from asrcoref.alignment.recording import Recording
from asrcoref.alignment.source import SourceText
from asrcoref.languages.profile import Language, fold
from asrcoref.transcript import Token


class Link(NamedTuple):
    """Two paired words, by their positions in an `Alignment`, with a confidence above 0 and up to 1."""

    source: int
    target: int
    confidence: float


def adopt_segmentation(
    tokens: list[Token], first: int, source: SourceText, recording: Recording, pairs: list[KeyPair]
) -> None:
    """Split a token as the source does: `des` where it means `de les`, or a word that a mention cuts."""
    partners = [(recording.token_of_key[j] - first, source.token_of_key[i]) for i, j, _ in pairs]
    lows = dict(reversed(partners))
    for index, high in dict(partners).items():
        low, token = lows[index], tokens[index]
        if token.words or (low == high and len(source.positions[low]) == 1):
            continue
        positions = [position for own in source.positions[low : high + 1] for position in own]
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
    tokens: list[Token],
    first: int,
    source: SourceText,
    recording: Recording,
    pairs: list[KeyPair],
    support: list[float],
) -> list[Link]:
    """A link's confidence is its keys' similarity times the `support` of the source key."""
    offsets = [0, *accumulate(len(token.words) or 1 for token in tokens)]
    links: dict[tuple[int, int], float] = {}
    for i, j, similarity in pairs:
        ours, theirs = source.token_of_key[i], recording.token_of_key[j]
        positions, token = source.positions[ours], tokens[theirs - first]
        place, confidence = offsets[theirs - first], similarity * support[i]
        if len(positions) == 1 and not token.words:
            links.setdefault((positions[0], place), confidence)
            continue
        form, words = source.forms[ours], [source.words[position].form for position in positions]
        inner: Iterable[tuple[int, int]] = enumerate(range(len(words)))
        if len(words) != len(token.words) or fold(form) != fold(token.form):
            our_key, their_key = (
                i - bisect_left(source.token_of_key, ours),
                j - bisect_left(recording.token_of_key, theirs),
            )
            inner = product(
                _owners(form, words, our_key, recording.language),
                _owners(token.form, token.words or [token.form], their_key, recording.language),
            )
        for a, b in inner:
            links.setdefault((positions[a], place + b), confidence)
    return [Link(ours, theirs, confidence) for (ours, theirs), confidence in links.items()]


def _owners(form: str, words: Sequence[str], key: int, language: Language) -> Sequence[int]:
    """The words of a token that its key number `key` belongs to: all of them, if we cannot tell."""
    owners = [index for index, word in enumerate(words) for _ in language.keys(word)]
    return [owners[key]] if len(owners) == len(language.keys(form)) else range(len(words))
