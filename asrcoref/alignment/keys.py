"""A text as a row of keys, the smallest spoken units."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain

import numpy as np

from asrcoref.languages.profile import Language


@dataclass(frozen=True)
class Keys:
    keys: list[str]
    language: Language

    @cached_property
    def spoken_before(self) -> list[int]:
        """For each position, the keys before it that a transcriber would not simply leave out."""
        optional = self.language.fillers | self.language.unstressed
        return [0, *accumulate([key not in optional for key in self.keys])]


def keys_of(forms: Iterable[str], language: Language) -> tuple[Keys, list[int]]:
    """The keys of some tokens, and for each key the index of its token."""
    forms = list(forms)
    known = {form: language.keys(form) for form in set(forms)}
    said = list(map(known.__getitem__, forms))
    owners = np.repeat(np.arange(len(said)), np.fromiter(map(len, said), int)).tolist()
    return Keys(list(chain.from_iterable(said)), language), owners
