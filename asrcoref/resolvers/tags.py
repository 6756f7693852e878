"""CorPipe's tags: for each word, what it does to a stack of open mentions."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

PUSH = "PUSH"
MIN_DEPTH = 5


def encode(spans: Iterable[tuple[int, int]], words: range) -> list[str]:
    """Pop the mentions that end, push those that start, longest first, and pop a one-word one."""
    starting: dict[int, list[int]] = {}
    for first, last in sorted(set(spans), reverse=True):
        starting.setdefault(first, []).append(last)
    stack: list[int] = []
    tags = []
    for word in words:
        operations = []
        while word in stack:
            # Above 1 only where mentions cross.
            depth = stack[::-1].index(word) + 1
            operations.append(f"POP:{depth}")
            del stack[-depth]
        stack += starting.get(word, ())
        operations += [PUSH] * len(starting.get(word, ()))
        if stack and stack[-1] == word:
            operations.append("POP:1")
            stack.pop()
        tags.append(" ".join(operations))
    return tags


def decode(tags: Sequence[str], words: range) -> set[tuple[int, int]]:
    stack, spans = [], set()
    for word, tag in zip(words, tags, strict=True):
        for operation in tag.split():
            if operation == PUSH:
                stack.append(word)
            else:
                spans.add((stack.pop(-int(operation[4:])), word))
    return spans


def change(tag: str) -> int:
    """In the depth of the stack."""
    return tag.count(PUSH) - tag.count("POP")


def depth_after(tag: str, depth: int) -> int | None:
    """`None` if the tag pops what is not there."""
    for operation in tag.split():
        if operation != PUSH and int(operation[4:]) > depth:
            return None
        depth += 1 if operation == PUSH else -1
    return depth


class Viterbi:
    """The best row of tags that takes the stack from empty to empty. `tags` must hold the empty one."""

    def __init__(self, tags: Sequence[str], max_depth: int) -> None:
        self._tags = tags
        self._allowed = np.full((max_depth + 1, max_depth + 1, len(tags)), -np.inf, np.float32)
        for index, tag in enumerate(tags):
            for before in range(max_depth + 1):
                if (after := depth_after(tag, before)) is not None and after <= max_depth:
                    self._allowed[before, after, index] = 0

    def __call__(self, scores: NDArray[np.float32], depths: NDArray[np.float32] | None = None) -> list[str]:
        """`scores` has a row for each word, and a column for each tag. `depths` scores the depth after it."""
        moves = scores[:, None, None, :] + self._allowed
        if depths is not None:
            moves += depths[:, None, :, None]
        best = np.where(np.arange(len(self._allowed)) == 0, 0, -np.inf)
        origins = []
        for gains in moves.max(axis=3):
            reached = best[:, None] + gains
            origins.append(reached.argmax(axis=0))
            best = reached.max(axis=0)
        depth, tags = 0, []
        for word in reversed(range(len(scores))):
            before = origins[word][depth]
            tags.append(self._tags[moves[word, before, depth].argmax()])
            depth = before
        return tags[::-1]
