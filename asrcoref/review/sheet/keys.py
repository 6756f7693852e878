"""The column `key`, by which an import knows what a row was made from."""

import re
from dataclasses import dataclass
from typing import Self

from asrcoref.review.corrections.anchors import items
from asrcoref.review.corrections.editor import Editor, digest, placed_mentions
from asrcoref.review.sheet.cells import plain

_KEY = re.compile(r"([a-z]+)-(\d{1,9})-(\d{1,9})-([a-z]+)-([a-z]+)(?:-([a-z]+)-([a-z]+))?")


@dataclass(frozen=True, slots=True)
class Key:
    """All but `span` are digests. A sheet of version 1 lacks the last two."""

    document: str
    span: range
    words: str
    cell: str
    silver: str = ""
    """Of the silver's mentions and ids, which give the labels their meaning."""
    export: str = ""
    """Of the annotation when the sheet was made. A new label holds within one export."""

    def __str__(self) -> str:
        place = f"{self.span.start}-{self.span.stop}"
        return "-".join((self.document, place, self.words, self.cell, self.silver, self.export))

    @classmethod
    def parse(cls, text: str) -> Self | None:
        if not (found := _KEY.fullmatch(text.lower())):
            return None
        document, start, stop, *digests = found.groups("")
        return cls(document, range(int(start), int(stop)), *digests)


def cell_digest(text: str) -> str:
    return digest(items(plain(text)), 8)


def words_digest(editor: Editor, span: range) -> str:
    return digest([word.form for word in editor.words[span.start : span.stop]], 6)


def annotation_digests(editor: Editor) -> tuple[str, str]:
    """A key's `silver` and `export`."""
    silver, present = (
        digest([(mention.words, mention.entity) for mention in mentions], 6)
        for mentions in (placed_mentions(editor.silver.sentences), editor.mentions())
    )
    return silver, present
