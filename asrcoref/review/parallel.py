"""A projected document beside its human source: which words are whose, and where the rows of a page end."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property
from itertools import accumulate

from asrcoref.core.document import Document
from asrcoref.languages.profile import Language
from asrcoref.projection.afterwards import link_words_again
from asrcoref.projection.project import WordLinks


class WordMatch(StrEnum):
    SAME = "="
    CHANGED = "~"
    ALONE = "+"
    UNSPOKEN = "."


class TextSide:
    """One of the two texts."""

    def __init__(self, document: Document, language: Language) -> None:
        self.document = document
        self.words = [word for sentence in document.sentences for word in sentence.words]
        self.starts = [0, *accumulate(len(sentence.words) for sentence in document.sentences)][:-1]
        keys = {form: language.keys(form) for form in {word.form for word in self.words}}
        self.keys = [() if word.is_empty else keys[word.form] for word in self.words]
        self.partners: dict[int, list[int]] = {}
        self.matches = [WordMatch.SAME if keys else WordMatch.UNSPOKEN for keys in self.keys]

    def compare(self, other: "TextSide") -> None:
        for position, keys in enumerate(self.keys):
            partners = self.partners.get(position)
            if keys and not partners:
                self.matches[position] = WordMatch.ALONE
            elif partners and keys != other.keys[partners[0]]:
                theirs = [key for partner in partners for key in other.keys[partner]]
                if not set(keys) <= set(theirs) and "".join(keys) != "".join(theirs):
                    self.matches[position] = WordMatch.CHANGED

    def sentence_stop(self, position: int) -> int:
        index = bisect_right(self.starts, position)
        return self.starts[index] if index < len(self.starts) else len(self.words)

    def to_json(self) -> dict[str, object]:
        """`joints` has a character for what follows each word: a space, nothing, or the rest of its token.

        `written` has each contraction as it is written (`du`), under the position of its first word.
        """
        joints, written = [" "] * len(self.words), {}
        for start, sentence in zip(self.starts, self.document.sentences, strict=True):
            for form, positions, is_spaced in sentence.spaced_tokens():
                if len(positions) > 1:
                    is_spelt_out = form == "".join(sentence.words[position].form for position in positions)
                    if not is_spelt_out:
                        written[str(start + positions[0])] = form
                    for position in positions[:-1]:
                        joints[start + position] = "0" if is_spelt_out else "+"
                if not is_spaced:
                    joints[start + positions[-1]] = "0"
        return {
            "words": ["∅" + word.form.strip("_") if word.is_empty else word.form for word in self.words],
            "joints": "".join(joints),
            "written": written,
            "matches": "".join(self.matches),
            # As distances, which repeat, and so compress.
            "partners": [
                partners[0] - position if (partners := self.partners.get(position)) else None
                for position in range(len(self.words))
            ],
        }


class ParallelText:
    def __init__(
        self, human: Document, projected: Document, language: Language, links: WordLinks | None = None
    ) -> None:
        """Without the projection's own `links`, the two texts are aligned again."""
        self.human, self.asr = TextSide(human, language), TextSide(projected, language)
        for source, target in link_words_again(human, projected, language) if links is None else links:
            self.human.partners.setdefault(source, []).append(target)
            self.asr.partners.setdefault(target, []).append(source)
        self.human.compare(self.asr)
        self.asr.compare(self.human)

    @cached_property
    def _in_order(self) -> tuple[list[int], list[int]]:
        """The most links that run in order on both sides, as ASR positions and human ones."""
        pairs = sorted((position, partners[0]) for position, partners in self.asr.partners.items())
        tails: list[int] = []
        depths = []
        for _, source in pairs:
            depths.append(depth := bisect_right(tails, source))
            tails[depth : depth + 1] = [source]
        chain: list[tuple[int, int]] = []
        for pair, depth in zip(reversed(pairs), reversed(depths), strict=True):
            if depth == len(tails) - len(chain) - 1:
                chain.append(pair)
        return [target for target, _ in reversed(chain)], [source for _, source in reversed(chain)]

    def gap_at(self, source: int) -> range:
        """The ASR words between the links on either side of a human word."""
        targets, sources = self._in_order
        index = bisect_left(sources, source)
        return range(
            targets[index - 1] + 1 if index else 0,
            targets[index] if index < len(targets) else len(self.asr.words),
        )

    def beside(self, source: int) -> int:
        """The ASR word next to which an unheard word would stand, in the row that shows that word."""
        index = bisect_right(self._cuts, source) - 1
        start = self.asr.starts[index]
        return min(max(self.gap_at(source).stop, start), self.asr.sentence_stop(start) - 1)

    @cached_property
    def _cuts(self) -> list[int]:
        return self.human_cuts(self.asr.starts)

    def human_cuts(self, starts: Sequence[int]) -> list[int]:
        """For ASR sentences that start at these positions, where the human text beside each starts."""
        (targets, sources), turns = self._in_order, self.human.starts
        cuts = [0]
        for start in starts[1:]:
            index = bisect_left(targets, start)
            low = sources[index - 1] + 1 if index else 0
            high = sources[index] if index < len(sources) else len(self.human.words)
            # Words that were not heard go with the rest of their own sentence.
            turn = turns[bisect_right(turns, high) - 1]
            cuts.append(max(cuts[-1], turn if turn >= low and index < len(sources) else high))
        return cuts
