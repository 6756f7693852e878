"""A document as running text, from which an example is cut."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from asrcoref.core.document import Document
from asrcoref.evaluation.spans import node_number, roots
from asrcoref.files.tables import FORMULA
from asrcoref.gtm.examples import CharacterSpan, GtmExample

# Words of text before an example's first mention, and after its last.
BEFORE, AFTER = 15, 15
# A cell that starts so would get an apostrophe against spreadsheets, which would shift GAP's offsets.
_SIGNS = re.compile(rf"(?:-t(?=-)|{FORMULA.pattern}|\s)*")


class Passages:
    """Words are known by the scorer's node numbers. Empty nodes are no part of the text."""

    def __init__(self, document: Document) -> None:
        self._nodes: list[int] = []
        self._places: list[CharacterSpan] = []
        pieces, length = [], 0
        for root, sentence in roots(document):
            tokens = list(sentence.spaced_tokens())
            for number, (form, words, is_spaced) in enumerate(tokens, 1):
                forms = [sentence.words[position].form for position in words]
                self._nodes += (node_number(root, sentence.words[position].id) for position in words)
                self._places += ((length + start, length + stop) for start, stop in _within(form, forms))
                pieces.append(form + " " * (is_spaced or number == len(tokens)))
                length += len(pieces[-1])
        self._text = "".join(pieces)

    def position(self, node: int) -> int:
        """In words, from the document's start."""
        return bisect_left(self._nodes, node)

    def example(
        self, name: str, mentions: Sequence[Sequence[int]], answers: tuple[bool, bool], group: str
    ) -> GtmExample | None:
        """`mentions` are the nodes of the pronoun, A and B. `None` if two of them are written as one."""
        words = [(self.position(nodes[0]), self.position(nodes[-1] + 1) - 1) for nodes in mentions]
        if any(first > last for first, last in words):
            return None
        places = [self._slice(first, last) for first, last in words]
        if len(set(places)) < len(places) or any(start >= stop for start, stop in places):
            return None
        start, stop = self._slice(
            max(0, min(first for first, _ in words) - BEFORE),
            min(len(self._nodes) - 1, max(last for _, last in words) + AFTER),
        )
        pronoun, a, b = ((first - start, last - start) for first, last in places)
        return GtmExample(name, self._text[start:stop], pronoun, a, b, answers, group)

    def _slice(self, first: int, last: int) -> CharacterSpan:
        start, stop = self._places[first][0], self._places[last][1]
        signs = _SIGNS.match(self._text, start, stop)
        return signs.end() if signs else start, stop


def _within(token: str, words: Sequence[str]) -> Iterator[CharacterSpan]:
    """`it` has its own part of `it's`, but `le` has the whole of `du`."""
    start, is_split = 0, "".join(words) == token
    for word in words:
        yield (start, start := start + len(word)) if is_split else (0, len(token))
