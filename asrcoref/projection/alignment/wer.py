"""Word error rates."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex
from rapidfuzz.distance import Levenshtein

from asrcoref.core.document import Document
from asrcoref.languages.profile import Language, fold

_WORD = regex.compile(r"[^\W_]+")


@dataclass(frozen=True, slots=True)
class ErrorRate:
    errors: int = 0
    words: int = 0

    def __add__(self, other: "ErrorRate") -> "ErrorRate":
        return ErrorRate(self.errors + other.errors, self.words + other.words)

    @property
    def percent(self) -> float:
        return 100 * self.errors / self.words if self.words else 0.0


ErrorRates = tuple[ErrorRate, ErrorRate]
"""Raw, which ignores only case and punctuation; then without fillers and with numerals spelt out."""


def token_forms(document: Document) -> list[str]:
    return [form for sentence in document.sentences for form, _ in sentence.tokens()]


def error_rates(said: Sequence[str], heard: Sequence[str], language: Language) -> ErrorRates:
    """From the written tokens of the human transcript, and of the recogniser's."""
    raw = (_WORD.findall(fold(" ".join(forms))) for forms in (said, heard))
    spoken = {form: _normalised(form, language) for form in {*said, *heard}}
    normalised = ([word for form in forms for word in spoken[form]] for forms in (said, heard))
    return _rate(*raw), _rate(*normalised)


def _normalised(form: str, language: Language) -> list[str]:
    # `du` has two keys, and is still one word to get right.
    is_number_or_symbol = not any(map(str.isalpha, form)) or any(map(str.isdigit, form))
    words = language.keys(form) if is_number_or_symbol else _WORD.findall(fold(form))
    return [word for word in words if word not in language.fillers]


def _rate(reference: list[str], hypothesis: list[str]) -> ErrorRate:
    return ErrorRate(Levenshtein.distance(reference, hypothesis, score_hint=64), len(reference))
