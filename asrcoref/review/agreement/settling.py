"""A third person settles the differences between reviewers who corrected a document apart.

A settlement is the first reviewer's edits, and then the third person's choices and own edits. When a
reviewer's work changes, it is made again from those three.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.languages.profile import Language
from asrcoref.review.agreement.differences import (
    Disagreement,
    Readings,
    corrected_words,
    in_text_order,
    is_disputed,
)
from asrcoref.review.agreement.names import PlaceNames
from asrcoref.review.agreement.overruled import overruled
from asrcoref.review.agreement.readings import holds, settle
from asrcoref.review.corrections.anchors import EditError
from asrcoref.review.corrections.derive import Annotation
from asrcoref.review.corrections.editor import Editor, digest
from asrcoref.review.corrections.file import Action, Correction, read_corrections
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.corrections.texts import carried


@dataclass(frozen=True)
class Decision:
    """A place for the third person to decide."""

    difference: Disagreement
    name: str
    """It stays the same for as long as the reviewers have the same there."""
    is_agreed: bool
    """The reviewers made the same edit here, and the settlement lacks it."""
    choice: str | None = None
    """Whose reading was chosen and still holds. It is empty for "as it stands", and `None` while open."""


@dataclass(frozen=True)
class _OnText:
    """The reviewers' work, on one version of the text."""

    text: tuple[str, list[int]]
    """Its wording and its breaks."""
    silver: Annotation
    comparison: Readings
    differences: Sequence[Decision]
    agreed_words: Sequence[Disagreement]


class Team:
    """Those of the reviewers who have worked on one document."""

    def __init__(self, silver: Document, language: Language, files: Mapping[str, Path]) -> None:
        self._silver, self._language = silver, language
        work = {who: lines for who, file in files.items() if (lines := read_corrections(file))}
        # The work of a reviewer who had a document to themselves is taken whole, with its sign-off.
        self._work = {
            who: [line for line in lines if not line.is_withdrawn and (line.action.is_edit or len(work) == 1)]
            for who, lines in work.items()
        }
        self.reviewers = list(work)
        self._signed = {
            own.content for lines in work.values() for own in lines if own.action == Action.SIGN_OFF
        }
        self._digest = digest([(who, [line.content for line in lines]) for who, lines in self._work.items()])
        self._on_text: _OnText | None = None

    @cached_property
    def _untouched(self) -> Patch:
        return Patch(self._silver, self._language)

    @cached_property
    def _names(self) -> PlaceNames:
        return PlaceNames(self._untouched.locator)

    @cached_property
    def _editors(self) -> list[Editor]:
        return [
            Patch(self._silver, self._language, own, self._untouched).editor for own in self._work.values()
        ]

    def is_followed(self, patch: Patch) -> bool:
        """Whether the settlement rests on the reviewers' present work."""
        followed = [line.detail for line in patch.corrections if line.action == Action.FOLLOW]
        return followed == [self._digest] if followed else not self._work or self._was_settled_before(patch)

    def _was_settled_before(self, patch: Patch) -> bool:
        """By a release that recorded less. Its sign-off stands, unless it is a copy of a reviewer's."""
        if any(line.action == Action.FOLLOW for line in patch.corrections) or not patch.has_first_sign_off:
            return False
        signed = {line.content for line in patch.corrections if line.action == Action.SIGN_OFF}
        is_settled = any(line.action == Action.SETTLE for line in patch.corrections)
        return is_settled or not signed <= self._signed

    def followed(self, patch: Patch) -> Patch:
        """The settlement, on the reviewers' present work. A choice lapses if they now have something else."""
        if self.is_followed(patch):
            return patch
        who, first = next(iter(self._work.items()), ("", []))
        own = [line for line in patch.corrections if line.is_withdrawn or not line.taken_from]
        if not any(line.action == Action.FOLLOW for line in patch.corrections):
            own = _without_copies(own, first)
        withdrawn = {line.content for line in own if line.is_withdrawn}
        taken = [
            replace(line, reviewer=line.reviewer or who, step="", taken_from=who)
            for line in first
            if line.content not in withdrawn
        ]
        mark = Correction(
            Action.FOLLOW, detail=self._digest, taken_from=", ".join(self.reviewers) or "nobody"
        )
        result = Patch(self._silver, self._language, [mark, *taken], earlier=patch)
        for line in own:
            result.replay(self._chosen_again(result, line) if line.action == Action.SETTLE else line)
        return result

    def questions(self, patch: Patch) -> list[Decision]:
        """In the order of the text, as it stands in the patch."""
        if len(self.reviewers) < 2 or self._was_settled_before(patch):
            return []
        standing = Annotation.of(patch.editor)
        choices = dict(_choice(line) for line in patch.corrections if line.action == Action.SETTLE)

        def answered(question: Decision) -> Decision:
            stood, who = choices.get(question.name, ("", ""))
            if who in self.reviewers and not question.is_agreed:
                reading = question.difference.readings[self.reviewers.index(who)]
                return replace(
                    question, choice=who if holds(standing, question.difference, reading) else None
                )
            is_unchanged = stood and stood == self._names.of_standing(
                patch.editor, standing, question.difference
            )
            return replace(question, choice="" if is_unchanged else None)

        return list(map(answered, self._asked(patch.editor, standing)))

    def choose(self, patch: Patch, question: Decision, who: str) -> None:
        """Take that reviewer's reading, or with no name, leave the place as it stands."""
        difference, stood = question.difference, ""
        if who:
            self._take(patch, difference, who)
        else:
            stood = ":" + self._names.of_standing(patch.editor, Annotation.of(patch.editor), difference)
        first = min(difference.position, len(patch.editor.words) - 1)
        span = (first,) if difference.kind == "words" else difference.spans[0]
        patch.edit(Action.SETTLE, span, detail=f"{question.name}{stood} {who}".strip())

    def _take(self, patch: Patch, difference: Disagreement, who: str, by: Correction | None = None) -> None:
        count = len(patch.corrections)
        try:
            settle(patch, difference, difference.readings[self.reviewers.index(who)])
        finally:
            reviewer, step = (by.reviewer, by.step) if by else ("", "")
            made = patch.corrections[count:]
            patch.corrections[count:] = (
                replace(own, reviewer=reviewer, step=step, taken_from=who) for own in made
            )

    def _chosen_again(self, patch: Patch, line: Correction) -> Correction:
        """Add the corrections for a choice that was made earlier, if its question is still there."""
        name, (_, who) = _choice(line)
        questions = self._asked(patch.editor, Annotation.of(patch.editor)) if len(self.reviewers) > 1 else []
        if ":" not in name and line.words:
            # Corrections of version 2 name a difference by its kind and its words, and hold its edits.
            with suppress(EditError):
                place = name, patch.locate(line.words)
                for own in (q for q in questions if (q.difference.kind, q.difference.spans[0]) == place):
                    stood = self._names.of_standing(patch.editor, Annotation.of(patch.editor), own.difference)
                    return replace(line, detail=f"{own.name} {who}" if who else f"{own.name}:{stood}")
        for question in (own for own in questions if own.name == name and who in self.reviewers):
            # A reading that can no longer be taken does not hold, so its question is open again.
            with suppress(EditError):
                self._take(patch, question.difference, who, line)
        return line

    def _asked(self, editor: Editor, standing: Annotation) -> list[Decision]:
        text = editor.wording, list(editor.starts)
        if not (known := self._on_text) or known.text != text:
            silver = self._untouched.editor
            comparison = Readings([carried(own, editor) for own in self._editors])
            words = list(corrected_words(silver, self._editors, editor))
            found = (*comparison.disagreements(), *filter(is_disputed, words))
            differences = [Decision(own, self._names.of_difference(editor, own), False) for own in found]
            agreed = [own for own in words if not is_disputed(own)]
            known = self._on_text = _OnText(text, carried(silver, editor), comparison, differences, agreed)
        lost = [own for own in known.agreed_words if not holds(standing, own, own.readings[0])]
        lost += overruled(known.silver, known.comparison, standing)
        questions = (
            *known.differences,
            *(Decision(own, self._names.of_difference(editor, own, True), True) for own in lost),
        )
        return sorted(questions, key=lambda own: (in_text_order(own.difference), own.is_agreed))


def _choice(line: Correction) -> tuple[str, tuple[str, str]]:
    """From `kind:name who` or `kind:name:digest`: the question, and what stood there or who was chosen."""
    question, _, who = line.detail.partition(" ")
    kind, *rest = question.split(":")
    return ":".join([kind, *rest[:1]]), ("".join(rest[1:]), who)


def _without_copies(own: Sequence[Correction], first: Sequence[Correction]) -> list[Correction]:
    """A file that was begun as a copy of the first reviewer's has that one's edits already."""
    pairs = zip(*([line for line in lines if line.action.is_edit] for lines in (own, first)), strict=False)
    copies = {id(ours) for ours, _ in takewhile(lambda pair: pair[0].content == pair[1].content, pairs)}
    return [line for line in own if id(line) not in copies]
