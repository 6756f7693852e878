"""Where each word of a text stands in a corrected version of it, and so where its mentions go."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from asrcoref.core.document import Mention
from asrcoref.corpus.syntax.fixed import with_fixed_head
from asrcoref.projection.spans import moved_fields
from asrcoref.review.corrections.anchors import Positions


class Hunk(NamedTuple):
    """Words that gave way to others. Either side may have none."""

    old: range
    new: range


def hunks(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[Hunk]:
    first = start = 0
    for same in Levenshtein.opcodes(old, new, score_hint=16).as_matching_blocks():
        if same.a > first or same.b > start:
            yield Hunk(range(first, same.a), range(start, same.b))
        first, start = same.a + same.size, same.b + same.size


class Moves:
    """No two words go to the same place, so mentions that were nested or apart stay so."""

    def __init__(self, old: Sequence[str], new: Sequence[str], changes: Iterable[Hunk]) -> None:
        self.targets: list[Sequence[int]] = []
        """For each old word, the new ones that stand for it."""
        self._size, done = len(new), 0
        for hunk in (*changes, Hunk(range(len(old), len(old)), range(len(new), len(new)))):
            self.targets += ((position,) for position in range(done, hunk.new.start))
            self.targets += _shared_out(hunk, old, new)
            done = hunk.new.stop

    def origins(self) -> list[int]:
        """For each new word, the old one that it stands for, or beside which it was inserted."""
        known = {target: position for position, targets in enumerate(self.targets) for target in targets}
        last = min(known.values(), default=0)
        return [last := known.get(position, last) for position in range(self._size)]

    def span(self, span: Positions) -> Positions:
        """With the words that were inserted inside it. It is empty if none of its words is left."""
        parts = (
            [target for position in range(first, last + 1) for target in self.targets[position]]
            for first, last in Mention("", span).parts
        )
        return tuple(position for part in parts if part for position in range(part[0], part[-1] + 1))

    def mentions(self, mentions: Iterable[Mention]) -> dict[Positions, Mention]:
        """By their old words. Of two that fall on the same words, the one that lost fewer stays."""
        moved: dict[Positions, Mention] = {}
        taken: set[Positions] = {()}
        for old in sorted(mentions, key=lambda own: sum(not self.targets[word] for word in own.words)):
            if (span := self.span(old.words)) not in taken:
                taken.add(span)
                moved[old.words] = self._moved(old, span)
        return moved

    def _moved(self, old: Mention, span: Positions) -> Mention:
        fields = moved_fields(old, span, {word: self.targets[word] for word in old.words})
        new = replace(old, words=span, fields=fields)
        if old.head is None:
            return new
        if heads := self.targets[old.head]:
            return replace(new, head=heads[-1])
        return with_fixed_head(replace(new, head=span[-1]), False)


def _shared_out(hunk: Hunk, old: Sequence[str], new: Sequence[str]) -> list[Sequence[int]]:
    """Each old word takes its share of the new ones. Where those are fewer, each goes to the most alike."""
    if len(hunk.new) >= len(hunk.old):
        shares = zip(hunk.old, _cut(hunk.new, len(hunk.old)), strict=True)
        return [_without_marks(share, new) if old[word].isalnum() else share for word, share in shares]
    heirs = {
        max(share, key=lambda word: fuzz.ratio(old[word], new[target])): (target,)
        for target, share in zip(hunk.new, _cut(hunk.old, len(hunk.new)), strict=True)
    }
    return [heirs.get(word, ()) for word in hunk.old]


def _cut(words: range, pieces: int) -> list[range]:
    return [words[n * len(words) // pieces : (n + 1) * len(words) // pieces] for n in range(pieces)]


def _without_marks(share: range, forms: Sequence[str]) -> Sequence[int]:
    """Punctuation that is typed with a word does not join that word's mentions."""
    return [position for position in share if any(map(str.isalnum, forms[position]))] or share
