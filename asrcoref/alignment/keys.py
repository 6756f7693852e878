"""A text as a row of keys, the smallest spoken units."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from asrcoref.languages.profile import Language


@dataclass(frozen=True)
class Keys:
    keys: list[str]
    language: Language

    @cached_property
    def spoken_before(self) -> list[int]:
        """For each position, the keys before it that a transcriber would not simply leave out."""
        optional = self.language.fillers | self.language.unstressed
        return [0, *accumulate(key not in optional for key in self.keys)]


def keys_of(forms: Iterable[str], language: Language) -> tuple[Keys, list[int]]:
    """The keys of some tokens, and for each key the index of its token."""
    said = list(map(language.keys, forms))
    owners = [index for index, keys in enumerate(said) for _ in keys]
    return Keys([key for keys in said for key in keys], language), owners
