"""A document's text with its corrected words, and where in it lies what is known of the silver text."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from asrcoref.core.document import Document
from asrcoref.review.corrections.anchors import Anchor, Positions
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.texts import moves_between
from asrcoref.review.parallel import ParallelText, TextSide
from asrcoref.review.queue.doubts import Doubt


class PresentText:
    def __init__(self, editor: Editor, silver: Editor | None, human: Document | None) -> None:
        """With no `silver`, it is the silver text itself."""
        self.editor, self.wording, self._human = editor, editor.wording, human
        self._document = replace(editor.silver, sentences=tuple(editor.sentences))
        self._moves = silver and moves_between(silver, editor)
        self.places: dict[Anchor, Positions] = {}

    @cached_property
    def parallel(self) -> ParallelText | None:
        return ParallelText(self._human, self._document, self.editor.language) if self._human else None

    @cached_property
    def side(self) -> TextSide:
        return self.parallel.asr if self.parallel else TextSide(self._document, self.editor.language)

    def span(self, silver: Positions) -> Positions:
        """It is empty if those words were deleted."""
        return self._moves.span(silver) if self._moves else silver

    def with_places(self, doubts: Sequence[Doubt]) -> list[Doubt]:
        """A doubt about words that were deleted is gone with them."""
        if not self._moves:
            return list(doubts)
        moved = []
        for doubt in (doubt for doubt in doubts if self.span(doubt.words)):
            second = doubt.second
            if second and second.target:
                second = second._replace(target=target) if (target := self.span(second.target)) else None
            moved.append(replace(doubt, words=self.span(doubt.words), second=second))
        return moved
