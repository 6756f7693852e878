"""The text around an error, with the mentions that it concerns, as the key and the response have them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from asrcoref.core.document import MultiwordToken, Sentence, Word
from asrcoref.evaluation.spans import Span
from asrcoref.evaluation.taxonomy import Clustering, Fault

# Words shown on each side of a mention, and mentions at fault shown for one error.
WINDOW = 8
MAX_SHOWN = 6
GAP = "…"


class Piece(NamedTuple):
    text: str
    role: Literal["word", "head", "bracket", "label"] = "word"
    verdict: Literal["", "right", "wrong"] = ""


class Excerpt(NamedTuple):
    key: tuple[Piece, ...]
    response: tuple[Piece, ...]
    omitted: int
    """Mentions at fault that are not shown."""


class _Token(NamedTuple):
    form: str
    positions: list[int]
    is_spaced: bool


class Excerpts:
    def __init__(self, key: Clustering, response: Clustering) -> None:
        self._key, self._response = key, response
        self._by_nodes = {side: {s.nodes: s for s in side.spans} | side.mentions for side in (key, response)}
        self._by_sentence: dict[Clustering, dict[int, list[Span]]] = {key: {}, response: {}}
        for side, spans in self._by_nodes.items():
            for span in spans.values():
                self._by_sentence[side].setdefault(span.sentence, []).append(span)

    def of(self, fault: Fault) -> Excerpt:
        ours, theirs = fault.key[:MAX_SHOWN], fault.response[:MAX_SHOWN]
        anchors = fault.key_anchor, fault.response_anchor
        is_of_entities = any(anchors)
        key_marks = self._marks(self._key, ours, theirs, anchors, is_wrong=is_of_entities)
        response_marks = self._marks(self._response, theirs, ours, anchors[::-1], is_wrong=True)
        shown: dict[int, set[int]] = defaultdict(set)
        for side, marks in ((self._key, key_marks), (self._response, response_marks)):
            for span in marks:
                first, *_, last = map(_number, side.words(span) * 2)
                shown[span.sentence].update(range(first - WINDOW, last + WINDOW + 1))
        sides = (self._key, key_marks), (self._response, response_marks)
        marked = [
            (span.sentence, set(map(_number, side.words(span)))) for side, marks in sides for span in marks
        ]
        return Excerpt(
            tuple(_pieces(self._key, key_marks, shown, marked, "[]")),
            tuple(_pieces(self._response, response_marks, shown, marked, "()")),
            max(len(fault.key), len(fault.response), MAX_SHOWN) - MAX_SHOWN,
        )

    def _marks(
        self,
        side: Clustering,
        own: Sequence[Span],
        others: Sequence[Span],
        anchors: Sequence[Span | None],
        *,
        is_wrong: bool,
    ) -> dict[Span, bool]:
        """Whether each mention is at fault. One that only the other side links may be a singleton here."""
        marks = {}
        own_anchor, other_anchor = anchors
        if anchor := own_anchor or (other_anchor and self._counterpart(side, other_anchor)):
            marks[anchor] = False
        unlinked = filter(None, (self._counterpart(side, span) for span in others))
        return marks | dict.fromkeys(own or unlinked, is_wrong)

    def _counterpart(self, side: Clustering, span: Span) -> Span | None:
        """That side's mention on the same words, or else the nearest with other edges."""
        if same := self._by_nodes[side].get(span.nodes):
            return same
        other = self._key if side is self._response else self._response
        near = self._nearest(side, span)
        # A mention around a missing one is nearer to another, and stands for that.
        back = near and self._nearest(other, near)
        return near if back and back.nodes == span.nodes else None

    def _nearest(self, side: Clustering, span: Span) -> Span | None:
        nodes = set(span.nodes)
        near = (
            own for own in self._by_sentence[side].get(span.sentence, ()) if not nodes.isdisjoint(own.nodes)
        )
        return min(near, key=lambda own: len(nodes.symmetric_difference(own.nodes)), default=None)


def _number(word: Word) -> int:
    """An empty node has that of the word before it."""
    return int(word.id.partition(".")[0])


def _positions(sentence: Sentence, numbers: set[int]) -> Iterator[int | None]:
    """Of the words that have these numbers, with `None` where others are left out.

    They are looked up, for an unpunctuated transcript may be one sentence with thousands of errors.
    """
    done, last = 0, _number(sentence.words[-1])
    position = 0
    for number in sorted(own for own in numbers if 0 <= own <= last):
        if number > done + 1 or not done:
            position = bisect_left(sentence.words, number, key=_number)
        if number > done + 1:
            yield None
        while position < len(sentence.words) and _number(sentence.words[position]) == number:
            yield position
            position += 1
        done = number
    if done < last:
        yield None


def _tokens(sentence: Sentence, numbers: set[int], mentions: Sequence[set[int]]) -> Iterator[_Token | None]:
    """A contraction is one token, as `du`, unless that would hide how two mentions on it differ."""
    whole: dict[str, MultiwordToken] = {}
    tokens = sentence.multiword_tokens
    for number in numbers:
        at = bisect_left(tokens, number, key=lambda token: token.last)
        if at < len(tokens) and (token := tokens[at]).first <= number:
            words = frozenset(range(token.first, token.last + 1))
            if len({words & mention for mention in mentions} - {frozenset()}) <= 1:
                whole[str(number)] = token

    def token_at(position: int | None) -> MultiwordToken | int | None:
        return None if position is None else whole.get(sentence.words[position].id) or position

    for key, run in groupby(_positions(sentence, numbers), token_at):
        own = [position for position in run if position is not None]
        if isinstance(key, MultiwordToken):
            is_split = key.form == "".join(sentence.words[position].form for position in own)
            forms = [(sentence.words[p].form, [p]) for p in own] if is_split else [(key.form, own)]
            for form, places in forms:
                yield _Token(form, places, places[-1] == own[-1] and "SpaceAfter=No" not in key.misc)
        elif own:
            word = sentence.words[own[0]]
            yield _Token("∅" if word.is_empty else word.form, own, "SpaceAfter=No" not in word.misc)
        else:
            yield None


def _pieces(
    side: Clustering,
    marks: dict[Span, bool],
    shown: dict[int, set[int]],
    marked: Sequence[tuple[int, set[int]]],
    brackets: str,
) -> Iterator[Piece]:
    numbers: dict[str, int] = {}
    spans = sorted(marks, key=lambda span: (span.nodes[0], -span.nodes[-1]))
    labels = {
        span: str(numbers.setdefault(span.mention.entity, len(numbers) + 1))
        if span.nodes in side.mentions
        else "s"
        for span in spans
    }
    verdicts: dict[Span, Literal["right", "wrong"]] = {s: "wrong" if marks[s] else "right" for s in spans}
    previous, is_cut, space = min(shown), False, None
    for index in sorted(shown):
        is_cut, previous = is_cut or index > previous + 1, index
        here = [span for span in spans if span.sentence == index]
        sentence = side.document.sentences[index]
        for token in _tokens(sentence, shown[index], [words for at, words in marked if at == index]):
            if token is None:
                is_cut = True
                continue
            own = token.positions
            holders = [span for span in here if not set(own).isdisjoint(span.mention.words)]
            if sentence.words[own[0]].is_empty and not holders:
                continue
            yield Piece(f"{' ' * (space is not None)}{GAP} " if is_cut else space or "")
            for span in holders:
                if own[0] - 1 not in span.mention.words:
                    yield Piece(brackets[0], "bracket", verdicts[span])
            is_head = any((s.mention.head or s.mention.words[0]) in own for s in holders)
            yield Piece(token.form, "head" if is_head else "word", verdicts[holders[-1]] if holders else "")
            for span in reversed(holders):
                if own[-1] + 1 not in span.mention.words:
                    yield Piece(brackets[1], "bracket", verdicts[span])
                    yield Piece(labels[span], "label", verdicts[span])
            is_cut, space = False, " " * token.is_spaced
    if is_cut:
        yield Piece(f" {GAP}")


_SUBSCRIPTS = str.maketrans("0123456789s", "₀₁₂₃₄₅₆₇₈₉ₛ")


def in_characters(piece: Piece, *, stars: bool) -> str:
    """For where there are no fonts. With `stars`, a star stands before each head."""
    if piece.role == "label":
        return piece.text.translate(_SUBSCRIPTS)
    return f"*{piece.text}" if stars and piece.role == "head" else piece.text
