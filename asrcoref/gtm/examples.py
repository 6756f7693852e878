"""A pronoun and two candidates in a text, and the choice between them."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from typing import Self
from unicodedata import is_normalized, normalize

import regex

from asrcoref.core.errors import AsrcorefError
from asrcoref.corpus.leaks import Fingerprint, fingerprint_of_text
from asrcoref.languages.profile import UNSPACED

# In `regex`, an accent that is a character of its own is part of its word.
_LETTER = rf"[\w--{UNSPACED}]"
_SHORT = 200

CharacterSpan = tuple[int, int]
"""In characters, as in a slice."""


@dataclass(frozen=True, slots=True)
class GtmExample:
    """A pronoun and two candidates for its antecedent.

    `pronoun`, `a` and `b` are slices of `text`. `answers` says whether the pronoun is A, and whether B.
    """

    id: str
    text: str
    pronoun: CharacterSpan
    a: CharacterSpan
    b: CharacterSpan
    answers: tuple[bool, bool] | None = None
    group: str = ""
    """Examples of one group, such as twin sentences, are held out and resampled together."""
    repeated: tuple[str, ...] = field(default=(), compare=False)
    """Which of `pronoun` and `candidate` had several places in the text, of which a rule chose one."""

    def __post_init__(self) -> None:
        if re.search("[\ud800-\udfff]", self.text):
            raise AsrcorefError("the text has bytes that are not UTF-8. Give it as UTF-8.")
        for start, stop in self.spans:
            if not (0 <= start < stop <= len(self.text) and self.text[start:stop].strip()):
                raise AsrcorefError(
                    f"there is no word from {start} to {stop} in the text. Check the offsets."
                )
        if len(set(self.spans)) < len(self.spans):
            raise AsrcorefError("two of the pronoun, A and B are the same words. Give each its own place.")

    @property
    def spans(self) -> tuple[CharacterSpan, CharacterSpan, CharacterSpan]:
        return self.pronoun, self.a, self.b

    @property
    def gold(self) -> tuple[bool, bool]:
        if self.answers is None:
            raise AsrcorefError(f"the example '{self.id}' has no answers. Give them, to train or to score.")
        return self.answers

    @property
    def words(self) -> tuple[str, ...]:
        """The pronoun, A and B, as they are written."""
        return tuple(self.text[start:stop] for start, stop in self.spans)

    @classmethod
    def from_words(
        cls, text: str, pronoun: str | CharacterSpan, a: str | CharacterSpan, b: str | CharacterSpan
    ) -> Self:
        """Each is given as whole words, or by its place.

        Of several places, a candidate takes the first that is clear of the other one, and the pronoun
        the first after both candidates, or else the last.
        """
        pronouns, firsts, seconds = (_places(text, words) for words in (pronoun, a, b))
        # The longer goes first, so that `the cat` is not taken from inside `the cat's owner`.
        if _length(firsts[0]) >= _length(seconds[0]):
            seconds = _clear_of(seconds, firsts[0])
        else:
            firsts = _clear_of(firsts, seconds[0])
        free = _clear_of(_clear_of(pronouns, firsts[0]), seconds[0])
        end = max(firsts[0][1], seconds[0][1])
        counts = {"pronoun": len(free), "candidate": max(len(firsts), len(seconds))}
        return cls(
            "",
            text,
            next((place for place in free if place[0] >= end), free[-1]),
            firsts[0],
            seconds[0],
            repeated=tuple(role for role, count in counts.items() if count > 1),
        )


@dataclass(frozen=True, slots=True)
class Choice:
    """A resolver's answer. A and B are judged each on its own, so the probabilities need not add up to 1."""

    example: GtmExample
    probabilities: tuple[float, float]

    @property
    def decisions(self) -> tuple[bool, bool]:
        return self.probabilities[0] > 0.5, self.probabilities[1] > 0.5

    @property
    def better(self) -> int:
        """0 for A and 1 for B."""
        return int(self.probabilities[1] > self.probabilities[0])

    @property
    def antecedent(self) -> str:
        """The words of the better candidate. `decisions` says whether it is likely at all."""
        return self.example.words[1 + self.better]


def nearest_candidate(example: GtmExample) -> Choice:
    """The baseline: the candidate with the fewest characters between it and the pronoun."""
    start, stop = example.pronoun
    a, b = (max(start - last, first - stop) for first, last in (example.a, example.b))
    return Choice(example, (float(a <= b), float(a > b)))


def plain_spaces(text: str) -> str:
    """Offsets stay as they are."""
    return re.sub(r"\s", " ", text)


def _length(span: CharacterSpan) -> int:
    return span[1] - span[0]


def _clear_of(places: list[CharacterSpan], other: CharacterSpan) -> list[CharacterSpan]:
    clear = [place for place in places if place[1] <= other[0] or other[1] <= place[0]]
    return clear or places


def _places(text: str, words: str | CharacterSpan) -> list[CharacterSpan]:
    """Case counts only where the text has the words as they are given."""
    if not isinstance(words, str):
        return [words]
    if not (words := words.strip()):
        raise AsrcorefError("a pronoun or a candidate is empty. Give its words.")
    words = normalize("NFC" if is_normalized("NFC", text) else "NFD", words)
    body = r"\s+".join(re.sub("['’]", "['’]", re.escape(word)) for word in words.split())
    pattern = rf"(?V1)(?<!{_LETTER}(?={_LETTER})){body}(?!(?<={_LETTER}){_LETTER})"
    for flags in (0, regex.IGNORECASE):
        if places := [match.span() for match in regex.finditer(pattern, text, flags)]:
            return places
    raise AsrcorefError(f"'{words}' is not in the text. Give whole words, as the text spells them.")


def groups(examples: Sequence[GtmExample]) -> list[list[int]]:
    """The positions of each group's examples. Those without a group are grouped by their text."""
    found: dict[str, list[int]] = {}
    for index, example in enumerate(examples):
        found.setdefault(example.group or example.text, []).append(index)
    return list(found.values())


def fingerprints(examples: Sequence[GtmExample]) -> list[Fingerprint]:
    """For the check of leaks. Ids are often only line numbers, so a short text is known by its words."""
    texts = dict.fromkeys(example.text for example in examples)
    return [fingerprint_of_text(repr(text) if len(text) < _SHORT else "", text) for text in texts]


def digest(*parts: Sequence[GtmExample]) -> str:
    content = ascii([[astuple(example) for example in part] for part in parts])
    return hashlib.sha256(content.encode()).hexdigest()
