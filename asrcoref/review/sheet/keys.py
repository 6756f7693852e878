"""The column `key`, by which an import knows what a row was made from."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from typing import Self

from asrcoref.review.corrections.anchors import items
from asrcoref.review.corrections.editor import Editor, digest, placed_mentions
from asrcoref.review.sheet.cells import plain

_SHOWN = 5
_KEY = re.compile(r"([a-z]+)-(\d{1,9})-(\d{1,9})-([a-z]+)-([a-z]+)(?:-([a-z]+)-([a-z]+)(?:-([a-z]+))?)?")


@dataclass(frozen=True, slots=True)
class Key:
    """All but `span` are digests. A sheet of version 1 lacks the last three, and one of 2 the last."""

    document: str
    span: range
    """In the silver text, so that it holds when words before it are corrected."""
    words: str
    cell: str
    silver: str = ""
    """Of the silver's mentions and ids, which give the labels their meaning."""
    export: str = ""
    """Of the annotation when the sheet was made. A new label holds within one export."""
    shown: str = ""
    """Of the speaker and of each entity's type, one after the other. It tells which of them were edited."""

    def __str__(self) -> str:
        place = f"{self.span.start}-{self.span.stop}"
        return "-".join((self.document, place, self.words, self.cell, self.silver, self.export, self.shown))

    def shows(self, name: str, value: str) -> bool:
        return shown_digest(name, value) in re.findall(f".{{{_SHOWN}}}", self.shown)

    @classmethod
    def parse(cls, text: str) -> Self | None:
        if not (found := _KEY.fullmatch(text.lower())):
            return None
        document, start, stop, *digests = found.groups("")
        return cls(document, range(int(start), int(stop)), *digests)


def cell_digest(text: str) -> str:
    return digest(items(plain(text)), 8)


def shown_digest(name: str, value: str) -> str:
    return digest((name.lower(), value), _SHOWN)


def silver_span(editor: Editor, span: range) -> range:
    return range(editor.sources[span.start], editor.sources[span.stop - 1] + 1)


def present_span(editor: Editor, key: Key) -> range:
    """Where the row's words are now. An inserted word shares its neighbour's place, so the digest decides."""
    if not editor.wording:
        return key.span
    starts, stops = (
        range(bisect_left(editor.sources, edge), bisect_right(editor.sources, edge) + 1)
        for edge in (key.span.start, key.span.stop - 1)
    )
    edges = {*editor.starts, len(editor.words)}
    spans = (range(start, stop) for start in starts for stop in stops if {start, stop} <= edges)
    fits = (span for span in spans if span and words_digest(editor, span) == key.words)
    return next(fits, range(starts[0], stops[-1]))


def words_digest(editor: Editor, span: range) -> str:
    return digest([word.form for word in editor.words[span.start : span.stop]], 6)


def annotation_digests(editor: Editor) -> tuple[str, str]:
    """A key's `silver` and `export`."""
    silver, present = (
        digest([(mention.words, mention.entity) for mention in mentions], 6)
        for mentions in (placed_mentions(editor.silver.sentences), editor.mentions())
    )
    return silver, present
