"""Words, for the formats in which a mention is a stretch of characters."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from asrcoref.formats.corpora.assembly import Utterance
from asrcoref.languages import PROFILES
from asrcoref.languages.profile import Language, fold

Offsets = tuple[int, int]

_WRITTEN_WORD = re.compile(r"\w+(?:(?:[-']|(?<=\d)[.,:](?=\d))\w+)*|\.\.\.|\S")
_BETWEEN_SENTENCES = re.compile(r"[.?!…][\"»”)]*\s+(?=[^\s»”)])|\n")


def cut_at(token: Offsets, edges: Sequence[int]) -> Iterator[Offsets]:
    """A mention may be part of a token, as `homme` is of `l'homme`. `edges` are sorted."""
    start, end = token
    return pairwise([start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end])


def words_within(span: Offsets, starts: Sequence[int]) -> tuple[int, ...]:
    return tuple(range(bisect_left(starts, span[0]), bisect_left(starts, span[1])))


def utterances_of(text: str, edges: Sequence[int]) -> tuple[list[Utterance], list[int]]:
    """Its sentences, and the offset of each word. No word runs over one of the `edges`."""
    plain = text.replace("’", "'")
    language = likeliest_language(re.findall(r"\w+", plain[:10_000].lower()))
    openings = {
        match.end()
        for match in _BETWEEN_SENTENCES.finditer(plain)
        if not _ends_an_abbreviation(plain, match.start(), language)
    }
    utterances, starts = [Utterance()], []
    for match in _WRITTEN_WORD.finditer(plain):
        if (at := match.start()) in openings:
            utterances.append(Utterance())
        for token in language.cut(match[0]):
            for start, end in cut_at((at, at + len(token)), edges):
                is_joined = bool(text[end : end + 1].strip())
                utterances[-1].add(text[start:end], misc=("SpaceAfter=No",) * is_joined)
                starts.append(start)
            at += len(token)
    return utterances, starts


def likeliest_language(words: Sequence[str]) -> Language:
    return max(PROFILES.values(), key=lambda own: sum(word in own.closed_class for word in words))


def _ends_an_abbreviation(text: str, stop: int, language: Language) -> bool:
    word = re.split(r"\W", text[max(0, stop - 20) : stop])[-1]
    return text[stop] == "." and (fold(word) in language.abbreviations or (len(word) == 1 and word.isupper()))
