"""Which speaker each first and second person stands for."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from math import inf
from typing import NamedTuple

from asrcoref.core.document import Document
from asrcoref.formats.chains.wording import Lexis, phrases, words_in
from asrcoref.formats.clock import word_speakers
from asrcoref.languages.reference import Reference

# The share of each rule's links that are right, on the spoken genres of GUM's train set.
_FIRST_CONFIDENCE, _SECOND_CONFIDENCE = 0.97, 0.8
# Deep in a long turn, `you` is mostly anyone. This is how many words from another's turn it is still the
# listener, by whether only two people speak and whether the words address someone. It was chosen there too.
_REACH = {(True, True): inf, (True, False): 40, (False, True): 100, (False, False): 15}
_CLOSERS = {"«": "»", "“": "”", '"': '"'}


class Personal(NamedTuple):
    """A first or second person. It has no `owner` if it is reported, generic or unclear."""

    sentence: int
    position: int
    owner: str | None
    confidence: float


class _Turn(NamedTuple):
    speaker: str | None
    words: list[tuple[int, int]]
    """The index of each word's sentence, and its position there."""


def personals(document: Document, lexis: Lexis) -> Iterator[Personal]:
    """In the order of the text. Nothing is said of words whose speaker is not known."""
    reference, forms = lexis.reference, lexis.forms
    turns = list(_turns(document))
    are_two = len({turn.speaker for turn in turns if turn.speaker}) == 2
    reading = cache(lambda index: _Reading(forms[index], reference))
    for number, turn in enumerate(turns):
        if not turn.speaker:
            continue
        said = [forms[index][position] for index, position in turn.words]
        quoted = _quoted(said)
        for at, (form, (index, position)) in enumerate(zip(said, turn.words, strict=True)):
            is_first = form in reference.first_person
            if not (is_first or form in reference.second_person) or position in reading(index).nobody:
                continue
            if at in quoted or not reading(index).is_literal(position, is_first):
                yield Personal(index, position, None, 0.0)
            elif is_first:
                yield Personal(index, position, turn.speaker, _FIRST_CONFIDENCE)
            else:
                listener = _listener(turns, number, at, reading(index).addresses(position), are_two)
                yield Personal(index, position, listener, _SECOND_CONFIDENCE)


class _Reading:
    """What the words of a sentence show of its pronouns."""

    def __init__(self, forms: Sequence[str], reference: Reference) -> None:
        end = len(forms)
        self._is_question = "?" in forms
        self.nobody = words_in(reference.not_personal, forms)
        self._addressing = words_in(reference.addressing, forms)
        self._quote = _start_of_quote(reference.quotative, forms)
        self._own_quote = _start_of_quote(reference.own_quotative, forms)
        cues = (own.start for own in phrases(reference.generic, forms) if self._addressing.isdisjoint(own))
        self._generic = end if self._is_question else min(cues, default=end)

    def addresses(self, position: int) -> bool:
        return self._is_question or position in self._addressing

    def is_literal(self, position: int, is_first: bool) -> bool:
        """Neither reported nor generic."""
        if is_first:
            return position < self._quote
        is_generic = position >= self._generic and position not in self._addressing
        return position < min(self._quote, self._own_quote) and not is_generic


def _start_of_quote(pattern: str, forms: Sequence[str]) -> int:
    """Of one that has no marks to end it, and so takes the rest of the sentence."""
    marked = _quoted(forms)
    starts = (own.stop for own in phrases(pattern, forms))
    return min((at for at in starts if marked.isdisjoint((at, at + 1))), default=len(forms))


def _turns(document: Document) -> Iterator[_Turn]:
    words = (
        (speaker, (index, position))
        for index, sentence in enumerate(document.sentences)
        for position, speaker in enumerate(word_speakers(sentence))
        if not sentence.words[position].is_empty
    )
    for speaker, run in groupby(words, lambda word: word[0]):
        yield _Turn(speaker, [place for _, place in run])


def _quoted(forms: Sequence[str]) -> set[int]:
    """A mark that is never closed quotes nothing, and nor do marks around a whole turn."""
    quoted, start, closer = set[int](), 0, None
    for at, form in enumerate(forms):
        if form == closer:
            quoted.update(range(start, at) if start or forms[at + 2 :] else ())
            closer = None
        elif not closer and (form in _CLOSERS or (form == "'" and at and forms[at - 1] in ",:")):
            start, closer = at, _CLOSERS.get(form, form)
    return quoted


def _listener(turns: Sequence[_Turn], number: int, at: int, is_direct: bool, are_two: bool) -> str | None:
    """The one who speaks before and after this turn. Where those differ, a last question is to the next."""
    before = turns[number - 1].speaker if number else None
    after = turns[number + 1].speaker if number + 1 < len(turns) else None
    since, until = at if before else inf, len(turns[number].words) - at if after else inf
    if before and after and before != after:
        return after if is_direct and until < min(since, _REACH[False, False]) else None
    return (before or after) if min(since, until) < _REACH[are_two, is_direct] else None
