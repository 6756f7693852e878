"""What is remembered of a document while it is read window by window.

So time is linear in the length, memory is bounded, and an antecedent may lie at any distance.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asrcoref.resolvers.examples import WordSpan, span_order
from asrcoref.resolvers.windows import SubwordText, Window

Array = NDArray[Any]

NAMESAKES = 4
"""How many entities are remembered under one head word."""
MAX_MENTIONS = 20_000
"""Beyond so many, the head word that has gone unsaid for longest is forgotten."""


@dataclass(frozen=True)
class View:
    """The words that a window's `own` words are compared with."""

    text: SubwordText
    own: range
    recent: range
    """The last words, up to the end of `own`."""
    recalled: list[WordSpan]
    """Earlier mentions whose head word is said again in `own`."""
    words: Array
    """The words of `recalled` that have a vector, and then `recent`."""
    earlier: Array
    """The vectors of those that come before what the window has seen."""

    def rows(self, words: Sequence[int] | Array) -> Array:
        return np.searchsorted(self.words, words)

    @property
    def spans(self) -> list[WordSpan]:
        """In training, the mentions that it holds."""
        return self.recalled + self.text.spans_in(self.recent)


class ReadingMemory:
    """The vectors of the last `horizon` words, and of each entity's last mention under each head word.

    `needed` gives the words of a mention whose vectors are kept, from the one under which it is found again.
    """

    def __init__(
        self, text: SubwordText, width: int, horizon: int, needed: Callable[[WordSpan], Sequence[int]]
    ) -> None:
        self._text, self._horizon, self._needed = text, horizon, needed
        self._first, self._vectors = 0, np.zeros((0, width), np.float32)
        self._mentions: dict[int, dict[int, tuple[WordSpan, Array]]] = {}
        self._count = 0

    def view(self, window: Window) -> View:
        text, own, seen = self._text, window.own, window.seen
        first = max(text.segment_of(max(min(own.start - self._horizon, seen.start), 0)).start, self._first)
        said = set(text.stems[own.start : own.stop].tolist())
        found = [
            pair for stem in said for pair in self._mentions.get(stem, {}).values() if pair[0].last < first
        ]
        kept = {word: row for span, rows in found for word, row in zip(self._needed(span), rows, strict=True)}
        words, recent = sorted(kept), range(first, own.stop)
        earlier = np.vstack(
            [*(kept[word] for word in words), self._vectors[first - self._first : seen.start - self._first]]
        )
        recalled = sorted((span for span, _ in found), key=span_order)
        return View(text, own, recent, recalled, np.array([*words, *recent]), earlier)

    def keep(self, view: View, vectors: Array, spans: Iterable[WordSpan]) -> None:
        """`vectors` are those of `view.words`, and `spans` the mentions that the window has added."""
        self._first, self._vectors = view.recent.start, vectors[-len(view.recent) :]
        for span in spans:
            if words := self._needed(span):
                self._add(span, vectors[view.rows(words)])

    def _add(self, span: WordSpan, vectors: Array) -> None:
        # A dictionary keeps its order, so what is put back comes last, and the first is the oldest.
        stem = int(self._text.stems[self._needed(span)[0]])
        entities = self._mentions[stem] = self._mentions.pop(stem, {})
        self._count -= len(entities)
        entities.pop(span.entity, None)
        entities[span.entity] = span, vectors
        if len(entities) > NAMESAKES:
            del entities[next(iter(entities))]
        self._count += len(entities)
        if self._count > MAX_MENTIONS:
            self._count -= len(self._mentions.pop(next(iter(self._mentions))))

    def state(self) -> dict[str, Array]:
        """For a checkpoint of training, where the mentions are the text's own."""
        numbers = {span: number for number, span in enumerate(self._text.spans)}
        kept = [pair for entities in self._mentions.values() for pair in entities.values()]
        return {
            "numbers": np.array([self._first, *(numbers[span] for span, _ in kept)]),
            "recent": self._vectors,
            "mentions": np.array([vectors for _, vectors in kept], np.float32),
        }

    def resume(self, state: Mapping[str, Array]) -> None:
        self._first, *numbers = state["numbers"].tolist()
        self._vectors = state["recent"]
        for number, vectors in zip(numbers, state["mentions"], strict=True):
            self._add(self._text.spans[number], vectors)
