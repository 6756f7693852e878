"""Word error rates of the aligned stretch."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex
from rapidfuzz.distance import Levenshtein

from asrcoref.alignment.aligner import Alignment
from asrcoref.document import Document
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


def error_rates(document: Document, alignment: Alignment, language: Language) -> tuple[ErrorRate, ErrorRate]:
    """Raw, which ignores only case and punctuation; then without fillers and with numerals spelt out."""
    sides = (
        [form for sentence in document.sentences for form, _ in sentence.tokens()],
        [token.form for token in alignment.text.tokens],
    )
    raw = (_WORD.findall(fold(" ".join(forms))) for forms in sides)
    normalised = (
        [w for form in forms for w in _normalised(form, language) if w not in language.fillers]
        for forms in sides
    )
    return _rate(*raw), _rate(*normalised)


def _normalised(form: str, language: Language) -> Sequence[str]:
    # `du` has two keys, and is still one word to get right.
    is_number_or_symbol = not any(map(str.isalpha, form)) or any(map(str.isdigit, form))
    return language.keys(form) if is_number_or_symbol else _WORD.findall(fold(form))


def _rate(reference: list[str], hypothesis: list[str]) -> ErrorRate:
    return ErrorRate(Levenshtein.distance(reference, hypothesis, score_hint=64), len(reference))
