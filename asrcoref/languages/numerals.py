"""Digits as the words that were said."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from num2words import num2words

_ROMAN = {"I": 1, "V": 5, "X": 10}


@dataclass(frozen=True)
class Numerals:
    ordinal_suffix: str = r"(?!)"
    years: range = range(0)
    """Numbers that are read as years, where that differs from counting."""
    rewrites: tuple[tuple[str, str], ...] = ()
    """Rules for separators and units, applied before the digits are spelt."""

    def spell(self, word: str, language: str) -> str:
        if word[:1] in _ROMAN and (roman := re.fullmatch(rf"([XVI]{{2,6}})({self.ordinal_suffix})?", word)):
            values = [*(_ROMAN[letter] for letter in roman[1]), 0]
            word = f"{sum(-a if a < b else a for a, b in pairwise(values))}{roman[2] or ''}"
        if not any(map(str.isdigit, word)):
            return word
        for pattern, replacement in self.rewrites:
            word = re.sub(pattern, replacement, word)
        number = rf"([0-9]+)((?:{self.ordinal_suffix})\b)?"
        return re.sub(number, lambda match: f" {self._say(match[1], bool(match[2]), language)} ", word)

    def _say(self, digits: str, is_ordinal: bool, language: str) -> str:
        # num2words raises all manner of errors for a language or a size that it lacks: keep the digits.
        with suppress(Exception):
            if len(digits) <= 12:
                kind = "ordinal" if is_ordinal else "year" if int(digits) in self.years else "cardinal"
                zero = f"{num2words(0, lang=language)} " if digits[0] == "0" and len(digits) > 1 else ""
                return zero + str(num2words(int(digits), lang=language, to=kind))
        return digits
