"""Where each word of a document is in a text: the caller's own, or one made of its tokens."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from asrcoref.core.document import Document, Sentence
from asrcoref.core.errors import AsrcorefError
from asrcoref.formats.characters import COLOURS, plain_characters

Offsets = tuple[int, int]
_APOSTROPHES = "’ʼ‘`´′"


class Placed(NamedTuple):
    text: str
    words: list[dict[int, Offsets]]
    """For each sentence, by position. Both words of `du` are at `du`, and a zero is nowhere."""


def placed(document: Document, text: str | None = None) -> Placed:
    """Without a text, it makes one with a sentence on each line."""
    if text is None:
        text, tokens = _joined(document)
    else:
        letters = _Letters(text)
        tokens = [letters.take([form for form, _ in sentence.tokens()]) for sentence in document.sentences]
    pairs = zip(document.sentences, tokens, strict=True)
    return Placed(text, [dict(_words(sentence, own, text)) for sentence, own in pairs])


def _joined(document: Document) -> tuple[str, list[list[Offsets]]]:
    lines, tokens, start = [], [], 0
    for sentence in document.sentences:
        line, own = "", []
        for form, _, is_spaced in sentence.spaced_tokens():
            own.append((start + len(line), start + len(line) + len(form)))
            line += form + " " * is_spaced
        lines.append(line[: own[-1][1] - start] if own else "")
        tokens.append(own)
        start += len(lines[-1]) + 1
    return "\n".join(lines), tokens


def _words(sentence: Sentence, tokens: list[Offsets], text: str) -> Iterator[tuple[int, Offsets]]:
    for (_, positions), (start, end) in zip(sentence.tokens(), tokens, strict=True):
        forms = [sentence.words[position].form for position in positions] if positions[1:] else ()
        # The words of `she's` are written one after the other, and those of `du` are not.
        is_cut = "".join(forms) == text[start:end].replace("’", "'")
        for number, position in enumerate(positions):
            stop = start + len(forms[number]) if forms and is_cut else end
            yield position, (start, stop)
            start = stop if is_cut else start


@cache
def _comparable(character: str) -> str:
    """What no step from a text to its tokens changes."""
    plain = ("'" if own in _APOSTROPHES else own for own in plain_characters(character))
    parts = unicodedata.normalize("NFKD", "".join(plain))
    return "".join(own for own in parts if own.isprintable() and own != " " and not _is_mark(own))


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


class _Letters:
    """A text, in which tokens are found in their order. It may also hold labels, times and tags."""

    def __init__(self, text: str) -> None:
        self._text = text = COLOURS.sub(lambda match: "\0" * len(match[0]), text)
        pieces = list(map(_comparable, text))
        self._letters = "".join(pieces)
        self._origins = [at for at, piece in enumerate(pieces) for _ in piece]
        self._done = 0

    def take(self, forms: Sequence[str]) -> list[Offsets]:
        """The shortest stretch that holds the sentence, so that `Anne` is not found in a label `Anne:`."""
        keys, first = ["".join(map(_comparable, form)) for form in forms], self._done
        starts = []
        for form, key in zip(forms, keys, strict=True):
            at = self._letters.find(key, self._done)
            while at > self._done and self._is_inside_word(at):
                at = self._letters.find(key, at + 1)
            if at < 0:
                raise AsrcorefError(f"the word {form!r} is not in the text. Give the text that was resolved.")
            starts.append(at)
            self._done = at + len(key)
        for index in reversed(range(len(keys) - 1)):
            key, stop = keys[index], starts[index + 1]
            while (at := self._letters.rfind(key, first, stop)) > starts[index] and key:
                if not self._is_inside_word(at) and (
                    at + len(key) == starts[index + 1] or not self._is_inside_word(at + len(key))
                ):
                    starts[index] = at
                    break
                stop = at + len(key) - 1
        return [self._offsets(at, at + len(key)) for at, key in zip(starts, keys, strict=True)]

    def _is_inside_word(self, at: int) -> bool:
        """Scripts that are written without spaces have no case."""
        if not 0 < at < len(self._letters):
            return False
        pair = self._letters[at - 1 : at + 1]
        between = self._text[self._origins[at - 1] + 1 : self._origins[at]]
        return all(own.islower() or own.isupper() for own in pair) and all(map(_is_mark, between))

    def _offsets(self, start: int, stop: int) -> Offsets:
        if start == stop:
            return (self._origins[start] if start < len(self._origins) else len(self._text),) * 2
        end = self._origins[stop - 1] + 1
        while end < len(self._text) and _is_mark(self._text[end]):
            end += 1
        return self._origins[start], end
