"""Cut a document of any length into windows that an encoder can take, at the ends of sentences."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from asrcoref.resolvers.examples import Example, WordSpan

_STOPS = frozenset(".?!…,;:")


class SubwordText:
    """An example in subwords. A `segment` is a sentence, or a piece of one that is too long for a window."""

    def __init__(
        self, example: Example, subwords: Sequence[Sequence[int]], separator: int | None, size: int
    ) -> None:
        self.size, self.context = size, size // 4
        self.subwords = [own[: size // 8] for own in subwords]
        numbers: dict[str, int] = {}
        stems = (
            form.casefold().removesuffix("s") if len(form) > 3 else form.casefold() for form in example.forms
        )
        self.stems = np.array([numbers.setdefault(stem, len(numbers)) for stem in stems])
        """A number for each word, whatever its case and its plural s."""
        self.speakers = np.array(example.speakers or [0] * len(example.forms))
        self.is_annotated = np.array([word not in example.unannotated for word in range(len(subwords))])
        self.types = example.types
        # Without punctuation, nothing else would show the encoder where a turn ends.
        ends = {s[-1] for s in example.sentences[:-1] if s and example.forms[s[-1]][-1:] not in _STOPS}
        self._tokens = [
            [*own, separator] if separator is not None and word in ends else own
            for word, own in enumerate(self.subwords)
        ]
        self._before = [0, *accumulate(map(len, self._tokens))]
        inside = {word for span in example.spans for word in range(span.first + 1, span.last + 1)}
        self.segments = [s for sentence in example.sentences for s in self._cut(sentence, example, inside)]
        self._starts = [segment.start for segment in self.segments]
        self.spans = [span for span in example.spans if span.last in self.segment_of(span.first)]
        self._firsts = [span.first for span in self.spans]

    def _cut(self, sentence: range, example: Example, inside: set[int]) -> Iterator[range]:
        start = sentence.start
        while (stop := self._reach(start, self.size - self.context)) < sentence.stop:
            cuts = range(stop, (start + stop) // 2, -1)
            stop = max(cuts, key=lambda cut: (cut not in inside, example.forms[cut - 1] in _STOPS))
            yield range(start, stop)
            start = stop
        if start < sentence.stop:
            yield range(start, sentence.stop)

    def _reach(self, start: int, tokens: int) -> int:
        return bisect_right(self._before, self._before[start] + tokens) - 1

    def segment_of(self, word: int) -> range:
        return self.segments[bisect_right(self._starts, word) - 1]

    def segments_in(self, words: range) -> list[range]:
        return self.segments[bisect_left(self._starts, words.start) : bisect_left(self._starts, words.stop)]

    def spans_in(self, words: range) -> list[WordSpan]:
        return self.spans[bisect_left(self._firsts, words.start) : bisect_left(self._firsts, words.stop)]

    def tokens(self, words: range) -> list[int]:
        return [token for word in words for token in self._tokens[word]]

    def bounds(self, words: range) -> NDArray[np.int64]:
        """Where each word's subwords start and stop among `tokens(words)`."""
        starts = (self._before[word] - self._before[words.start] for word in words)
        return np.array([(at, at + len(self.subwords[word])) for word, at in zip(words, starts, strict=True)])

    def windows(self, *, with_context: bool, first_share: float = 1.0) -> Iterator["Window"]:
        """`first_share` shortens a long document's first window, so that the cuts differ between epochs."""
        start, end = 0, len(self.subwords)
        while start < end:
            seen = bisect_left(self._before, self._before[start] - self.context) if with_context else start
            stop = self._reach(seen, self.size)
            if stop < end:
                stop = self._reach(0, int(first_share * self.size)) if start == 0 else stop
                stop = max(self.segment_of(stop).start, self.segment_of(start).stop)
            yield Window(self, range(seen, stop), range(start, stop), self._before[stop] - self._before[seen])
            start = stop


@dataclass(frozen=True)
class Window:
    text: SubwordText
    seen: range
    """The words that are encoded: its own, and some before them."""
    own: range
    size: int

    def tokens(self) -> list[int]:
        return self.text.tokens(self.seen)

    def bounds(self) -> NDArray[np.int64]:
        return self.text.bounds(self.seen)
