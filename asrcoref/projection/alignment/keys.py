"""A text as a row of keys, the smallest spoken units."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import regex

from asrcoref.languages.profile import Language, fold
from asrcoref.projection.alignment.arrays import Integers

# Each token gets the letter of the first shape that it has, and phrases are patterns over those letters.
_SHAPE = regex.compile(
    r"(?P<L>\p{Lu}|\p{L}\.)|(?P<S>\p{L}\.'?s)|(?P<C>[$£€])"
    r"|(?P<T>\d{3}(?:[.,]\d\d?)?)|(?P<D>\d\d?)|(?P<N>\d[\d.,]*)"
)
_PHRASE = re.compile(
    r"(?P<letters>L+[LS])|(?P<currency>(?<![DTN])C)?(?P<number>[DT]T+|[DTN])(?P<magnitude>M)?"
)


@dataclass(frozen=True)
class Keys:
    keys: list[str]
    tokens: Integers
    """The token of each key. A phrase's keys belong to its first token."""
    phrases: dict[int, int]
    """The first token and the length of each run that is not read token by token: `C A P`, `$ 20`."""

    def tokens_of(self, token: int) -> range:
        return range(token, token + self.phrases.get(token, 1))


def keys_of(forms: Sequence[str], language: Language) -> Keys:
    known = {form: language.keys(form) for form in set(forms)}
    said = list(map(known.__getitem__, forms))
    phrases = {}
    for tokens, keys in _phrases(
        forms, "".join(map({f: _shape(f, language) for f in known}.__getitem__, forms)), language
    ):
        said[tokens.start : tokens.stop] = [keys] + [()] * (len(tokens) - 1)
        if len(tokens) > 1:
            phrases[tokens.start] = len(tokens)
    owners = np.repeat(np.arange(len(said)), np.fromiter(map(len, said), int, len(said)))
    return Keys(*_standardised(list(chain.from_iterable(said)), owners, language), phrases)


def _shape(form: str, language: Language) -> str:
    if len(form) > 1 and form.isalpha():
        return "M" if form in language.magnitudes else "."
    match = _SHAPE.fullmatch(form)
    return (match.lastgroup or ".") if match and form.lower() not in language.pronouns else "."


def _phrases(
    forms: Sequence[str], shapes: str, language: Language
) -> Iterator[tuple[range, tuple[str, ...]]]:
    for match in _PHRASE.finditer(shapes):
        start, stop = match.span()
        if match["letters"]:
            yield range(start, stop), ("".join(filter(str.isalpha, fold("".join(forms[start:stop])))),)
            continue
        if match["currency"] or len(match["number"]) > 1:
            parts = ("".join(forms[slice(*match.span(name))]) for name in ("number", "magnitude", "currency"))
            yield range(start, stop), tuple(key for part in parts for key in language.keys(part))
        if stop < len(forms) and (unit := language.units.get(fold(forms[stop]).rstrip("."))):
            yield range(stop, stop + 1), tuple(unit.split())


def _standardised(keys: list[str], tokens: Integers, language: Language) -> tuple[list[str], Integers]:
    """With `septante cinq` as `soixante quinze`."""
    if (openers := {series.split()[0] for series in language.regional}).isdisjoint(keys):
        return keys, tokens
    standard, origins, start = [], [], 0
    while start < len(keys):
        size, new = 1, [keys[start]]
        if keys[start] in openers:
            size = max(n for n in (1, 2, 3) if " ".join(keys[start : start + n]) in language.regional)
            size = min(size, len(keys) - start)
            new = language.regional[" ".join(keys[start : start + size])].split()
        standard += new
        origins += [start + max(0, size - len(new) + n) for n in range(len(new))]
        start += size
    return standard, tokens[origins]
