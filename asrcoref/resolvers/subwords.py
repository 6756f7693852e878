"""Cut words into an encoder's subwords. It needs no torch."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

# Two words with a space between them, which a writer would not put there.
_JOINED = re.compile(r".*\w(?: (?:[.,…]+|[-'’][^\W\d].*|n['’]t)|['’] \w.*)")


@dataclass(frozen=True)
class Tokeniser:
    backend: Any
    """A `tokenizers.Tokenizer`."""
    opening: list[int]
    closing: list[int]
    """The special tokens round a sequence."""
    unknown: int
    limit: int
    """The longest sequence that the encoder takes."""

    @property
    def separator(self) -> int | None:
        return self.closing[0] if self.closing else None

    def room(self, window: int) -> int:
        """How many subwords of text fit in a window."""
        return min(window, self.limit) - len(self.opening) - len(self.closing)

    def subwords(self, forms: Sequence[str], *, as_written: bool) -> list[list[int]]:
        """For each word of a sentence, at least one.

        Spaced as it is written, text is what the encoder has learnt from, and has a tenth fewer subwords.
        """
        if not forms:
            return []
        pieces = [" " * as_written + forms[0]]
        pieces += (b if as_written and _JOINED.fullmatch(f"{a} {b}") else f" {b}" for a, b in pairwise(forms))
        found = self.backend.encode("".join(pieces), add_special_tokens=False)
        ends = list(accumulate(map(len, pieces)))
        words: list[list[int]] = [[] for _ in forms]
        for token, (start, _) in zip(found.ids, found.offsets, strict=True):
            words[min(bisect_right(ends, start), len(words) - 1)].append(token)
        return [tokens or [self.unknown] for tokens in words]
