"""Words named by the words around them, `il y a [le chat] qui dort`, and finding them again."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from urllib.parse import unquote

from rapidfuzz.distance import Levenshtein

from asrcoref.core.document import Mention, Word
from asrcoref.languages.profile import Language

Positions = tuple[int, ...]
"""Ascending positions of words."""

# Spoken units of context on each side. An anchor takes the first that sets it apart from other places.
CONTEXTS = (8, 16, 32)
# The share of its context that may have changed where an anchor lands.
MAX_CHANGE = 0.4
# The share by which every other place must differ when it is made, so that none can pass for it later.
MIN_CONTRAST = 0.6

_EMPTY_NODE = "∅"
_SPECIAL = re.compile(r"[\[\]\s∅]|%(?=[0-9A-Fa-f]{2})|^[@#*']|^/(?=/$)|^<(?=<$)")
_COPY = re.compile(r"@([1-9]\d{0,8})/([1-9]\d{0,8})")
_NOTHING = "\0"
# Units by which a place may shift, grow or shrink, and still be the same place.
_SLACK = 2


class EditError(Exception):
    """A correction that cannot be made. The message says why."""


def spell(word: Word) -> str:
    """The word with no space or bracket in it, and unlike any mark of an anchor or of the sheet."""
    return _EMPTY_NODE * word.is_empty + escaped(word.form) or "_"


@lru_cache(1 << 15)
def escaped(form: str) -> str:
    return _SPECIAL.sub(lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), form)


def items(text: str) -> list[str]:
    """The brackets, and what stands between them and spaces."""
    return re.findall(r"[\[\]]|[^\s\[\]]+", text)


def parts(span: Positions) -> list[tuple[int, int]]:
    return Mention("", span).parts


@dataclass(frozen=True, slots=True)
class Anchor:
    words: tuple[str, ...]
    marked: Positions
    copy: tuple[int, int] | None = None
    """In text that repeats itself: which copy of how many. Such an anchor needs its context unchanged."""

    @classmethod
    def parse(cls, text: str) -> "Anchor":
        found = items(text)
        copy = _COPY.fullmatch(found[-1]) if found else None
        words: list[str] = []
        marked, brackets = [], ""
        for item in found[:-1] if copy else found:
            if item in ("[", "]"):
                brackets += item
                continue
            if brackets.endswith("["):
                marked.append(len(words))
            words.append(item)
        if not marked or brackets != "[]" * (len(brackets) // 2) or (copy and int(copy[1]) > int(copy[2])):
            raise ValueError(text)
        return cls(tuple(words), tuple(marked), (int(copy[1]), int(copy[2])) if copy else None)

    def __str__(self) -> str:
        words = list(self.words)
        for first, last in parts(self.marked):
            words[first] = f"[{words[first]}"
            words[last] += "]"
        return " ".join(words) + (f" @{self.copy[0]}/{self.copy[1]}" if self.copy else "")

    @property
    def text(self) -> str:
        text = " ".join(unquote(self.words[position]) for position in self.marked)
        return text if len(text) <= 60 else f"{text[:59]}…"

    def reworded(self, forms: Sequence[str]) -> "Anchor":
        """The place once these words stand for the marked ones. A neighbour on each side is marked too."""
        first, stop = self.marked[0], self.marked[-1] + 1
        words = (*self.words[:first], *map(escaped, forms), *self.words[stop:])
        return Anchor(words, tuple(range(max(0, first - 1), min(len(words), first + len(forms) + 1))))

    @property
    def opening(self) -> str:
        """A few words from the first that is marked."""
        return " ".join(map(unquote, self.words[self.marked[0] :][:4])) + "…"


class Locator:
    """Makes anchors in one document, and finds those that were made in any transcript of its speech."""

    def __init__(self, words: Sequence[Word], language: Language, kin: "Locator | None" = None) -> None:
        """One for another version of the text, its `kin`, lends what it knows of each word."""
        self._words = words
        fresh = _Alphabet(language, with_punctuation=False), _Alphabet(language, with_punctuation=True)
        self._alphabets: tuple[_Alphabet, _Alphabet] = kin._alphabets if kin else fresh

    @cached_property
    def _spelt(self) -> list[str]:
        return list(map(spell, self._words))

    @cached_property
    def _spoken(self) -> "_Text":
        return _Text(self._spelt, self._alphabets[0])

    @cached_property
    def _written(self) -> "_Text":
        return _Text(self._spelt, self._alphabets[1])

    def _text_for(self, words: Sequence[str], marked: Positions) -> "_Text":
        """Punctuation changes from one transcript to the next, so it counts only at a bracket."""
        edges = (words[position] for part in parts(marked) for position in part)
        return self._spoken if all(map(self._spoken.encode, edges)) else self._written

    def anchor(self, span: Positions) -> Anchor:
        text = self._text_for(self._spelt, span)
        start, stop = text.offsets[span[0]], text.offsets[span[-1] + 1]
        for size in CONTEXTS:
            first = min(span[0], bisect_right(text.offsets, max(0, start - size)) - 1)
            last = min(len(self._words), bisect_left(text.offsets, stop + size))
            before, after = text.units[text.offsets[first] : start], text.units[stop : text.offsets[last]]
            places = text.places(before, text.units[start:stop], after)
            context = len(before) + len(after)
            # A word said twice in a row is near at any size. `is_settled` tells those apart.
            has_rival = any(
                at != start and (not cost or (abs(at - start) > size and cost <= MIN_CONTRAST * context))
                for cost, at in places
            )
            if not has_rival:
                break
        copies = [at for cost, at in places if not cost]
        return Anchor(
            tuple(self._spelt[first:last]),
            tuple(position - first for position in span),
            (copies.index(start) + 1, len(copies)) if has_rival else None,
        )

    def locate(self, anchor: Anchor) -> Positions:
        """The same words in the same place. Where either is in doubt, it raises `EditError`."""
        text = self._text_for(anchor.words, anchor.marked)
        said = list(map(text.encode, anchor.words))
        first, stop = anchor.marked[0], anchor.marked[-1] + 1
        before, core, after = "".join(said[:first]), "".join(said[first:stop]), "".join(said[stop:])
        copies = [at + len(before) for at in text.occurrences(before + core + after)]
        number, expected = anchor.copy or (1, 1)
        near = [] if copies or anchor.copy else text.near(before, core, after)
        if len(copies) == expected:
            at = copies[number - 1]
        elif near and text.is_settled(before, core, after, near):
            at = near[0][1]
        elif near or copies:
            raise EditError(f"the text around “{anchor.text}” has changed, and its place is now uncertain")
        else:
            raise EditError(f"“{anchor.text}” is no longer in the transcript at that place")
        offsets = [0, *accumulate(map(len, said))]
        span: list[int] = []
        for low, high in parts(anchor.marked):
            words = text.words_at(*(at - len(before) + offsets[edge] for edge in (low, high + 1)))
            if not words:
                raise EditError(f"“{anchor.text}” is now cut into other words")
            span += words
        return tuple(span)


class _Alphabet(dict[str, str]):
    """For each word that it is asked for, a character for each of the word's spoken units."""

    def __init__(self, language: Language, with_punctuation: bool) -> None:
        self._language, self._with_punctuation = language, with_punctuation
        self._letters: dict[str, str] = {}

    def __missing__(self, word: str) -> str:
        keys = (word,) if word.startswith(_EMPTY_NODE) else self._language.keys(unquote(word))
        self[word] = "".join(
            self._letters.setdefault(key, chr(len(self._letters) + 1))
            for key in keys or (word,) * self._with_punctuation
        )
        return self[word]


class _Text:
    """A string with one character for each spoken unit, which `str.find` and rapidfuzz search quickly."""

    def __init__(self, words: Sequence[str], alphabet: _Alphabet) -> None:
        self.encode = alphabet.__getitem__
        said = list(map(self.encode, words))
        self.units = "".join(said)
        self.offsets = [0, *accumulate(map(len, said))]

    def occurrences(self, units: str) -> Iterator[int]:
        at = self.units.find(units)
        while at >= 0:
            yield at
            at = self.units.find(units, at + 1)

    def places(self, before: str, core: str, after: str) -> list[tuple[int, int]]:
        """For each occurrence of the core: the edits that its context needs, and where it starts."""
        return [(self._cost(at, before, core, after), at) for at in self.occurrences(core)]

    def near(self, before: str, core: str, after: str) -> list[tuple[int, int]]:
        """The places whose context has changed little enough, the best first."""
        limit = MAX_CHANGE * (len(before) + len(after))
        return sorted(place for place in self.places(before, core, after) if place[0] <= limit)

    def _cost(self, at: int, before: str, core: str, after: str) -> int:
        left, right = self._around(at, before, core, after)
        return Levenshtein.distance(before, left) + Levenshtein.distance(after, right)

    def _around(self, at: int, before: str, core: str, after: str) -> tuple[str, str]:
        stop = at + len(core)
        return self.units[max(0, at - len(before)) : at], self.units[stop : stop + len(after)]

    def is_settled(self, before: str, core: str, after: str, near: Sequence[tuple[int, int]]) -> bool:
        """Whether the first of these places is the only good reading of the changed text."""
        (cost, at), *rivals = near
        reach = max(len(before), len(after))
        if any(other_cost == cost or abs(other - at) > reach for other_cost, other in rivals):
            return False
        distance, (left, right) = Levenshtein.distance, self._around(at, before, core, after)
        neighbours = (before[-1:], left[-1:], core[0]), (after[:1], right[:1], core[-1])
        is_vouched_for = any(old and old == new for old, new, _ in neighbours)
        is_newly_doubled = any(old != new == edge for old, new, edge in neighbours)
        if is_newly_doubled or not is_vouched_for:
            return False
        best = distance(before + core + after, left + core + right)
        # `elle [elle] part` is as near to `elle part` with its marked word as without it.
        are_edges_needed = all(
            distance(before + blanked + after, left + core + right) > best
            and distance(before + core + after, left + blanked + right) > best
            for blanked in (_NOTHING + core[1:], core[:-1] + _NOTHING)
        )
        # In parallel clauses the words may be gone from their own, and still stand in the next.
        elsewhere = (
            self._cost(start, before, _NOTHING * size, after)
            for start in range(max(0, at - reach - len(core)), at + reach + len(core) + 1)
            if abs(start - at) > _SLACK
            for size in {max(0, len(core) + change) for change in range(-_SLACK, _SLACK + 1)}
        )
        return are_edges_needed and best == cost <= min(elsewhere)

    def words_at(self, start: int, stop: int) -> range:
        """The words that make up exactly these units, if any do."""
        first, last = bisect_right(self.offsets, start) - 1, bisect_left(self.offsets, stop)
        return range(first, last) if (self.offsets[first], self.offsets[last]) == (start, stop) else range(0)
