"""A row as it comes back, and the corrections of words, speakers and types that it asks for."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from asrcoref.review.corrections.anchors import EditError
from asrcoref.review.corrections.derive import derive_speaker, derive_type, type_of
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.sheet.cells import read_cell, write_cell
from asrcoref.review.sheet.keys import Key, cell_digest, present_span, silver_span, words_digest
from asrcoref.review.sheet.words import changed_words, make_changes

_TYPE = re.compile(r"#?([^\s=,;]+)\s*=([^\s,;#]*)[\s,;]*")
_SINCE = "has been corrected since the row was exported. Export the sheet again"


@dataclass(frozen=True, slots=True)
class SheetRow:
    line: int
    key: Key
    text: str
    is_done: bool
    doubts: str
    speaker: str | None
    types: str | None
    """Either is `None` if the sheet lacks its column."""
    is_reworded: bool = False
    """Whether this import has corrected its words."""

    @property
    def is_edited(self) -> bool:
        return cell_digest(self.text) != self.key.cell

    @property
    def has_new_speaker(self) -> bool:
        return bool(self.key.shown) and self.speaker is not None and not self.key.shows("", self.speaker)

    @property
    def new_types(self) -> dict[str, str]:
        """By label."""
        written = _TYPE.findall(self.types or "")
        return {label.lower(): name for label, name in written if not self.key.shows(label, name)}

    @property
    def has_unreadable_types(self) -> bool:
        return bool(_TYPE.sub("", self.types or "").strip())

    @property
    def has_new_labels(self) -> bool:
        return self.has_new_speaker or bool(self.new_types) or self.has_unreadable_types

    @property
    def is_taken(self) -> bool:
        return self.is_done or self.is_edited or self.is_reworded or self.has_new_labels

    def is_current(self, editor: Editor) -> bool:
        """Whether the sentence is still as it was exported."""
        index, start, _ = editor.sentence_at(self.key.span.start)
        return start == self.key.span.start and cell_digest(write_cell(editor, index)) == self.key.cell

    def placed(self, editor: Editor) -> "SheetRow":
        """With its key's span in the present text."""
        return replace(self, key=replace(self.key, span=present_span(editor, self.key)))

    def changes_more_than_mentions(self, editor: Editor) -> bool:
        with suppress(EditError):
            span = present_span(editor, self.key)
            return self.has_new_labels or (self.is_edited and bool(changed_words(self.text, editor, span)[1]))
        return False


def with_words_corrected(patch: Patch, rows: Sequence[SheetRow], refused: dict[int, str]) -> list[SheetRow]:
    """Correct words and speakers. The rows come back as if they had been exported after that."""
    done = []
    for row in rows:
        try:
            done.append(_with_text_corrected(patch, row) if row.is_taken else row)
        except EditError as error:
            refused[row.line] = str(error)
    return [row.placed(patch.editor) for row in done]


def _with_text_corrected(patch: Patch, row: SheetRow) -> SheetRow:
    editor, size = patch.editor, len(patch.editor.words)
    span = present_span(editor, row.key)
    is_current = row.placed(editor).is_current(editor)
    if not is_current and words_digest(editor, span) != row.key.words:
        # An edit of its words may have been imported before.
        with suppress(EditError):
            text, changes = changed_words(row.text, editor, span)
            if row.is_edited and editor.wording and not changes:
                row = replace(row, text=text, key=replace(row.key, words=words_digest(editor, span)))
    if not span or words_digest(editor, span) != row.key.words:
        raise EditError("the transcript has changed since this row was exported. Export the sheet again")
    if row.has_new_speaker and row.speaker != (
        present := editor.sentence_at(span.start)[2].get("speaker") or ""
    ):
        if not row.key.shows("", present):
            raise EditError(f"this sentence's speaker {_SINCE}")
        for start in (start for start in editor.starts if start in span):
            derive_speaker(patch, start, row.speaker or "")
    text, changes = changed_words(row.text, editor, span)
    if not changes:
        return replace(row, text=text) if row.is_edited else row
    if not is_current:
        raise EditError(f"this sentence {_SINCE}")
    make_changes(patch, span, changes)
    span = range(span.start, span.stop + len(editor.words) - size)
    cell = cell_digest(write_cell(editor, editor.sentence_at(span.start)[0]))
    key = replace(row.key, span=silver_span(editor, span), words=words_digest(editor, span), cell=cell)
    return replace(row, text=text, key=key, is_reworded=True)


def correct_types(patch: Patch, row: SheetRow) -> None:
    """Once the row's mentions are in place."""
    if row.has_unreadable_types:
        raise EditError("`types` cannot be read. Write it as in `#e1=person #e2=place`")
    if not (wanted := row.new_types):
        return
    cell = read_cell(row.text, patch.editor.words, row.key.span)
    spans = {mention.entity.lower(): span for span, mention in cell.mentions.items()}
    for label, name in wanted.items():
        if label not in spans:
            raise EditError(f"`types` names #{label}, and `text` has no such mention. Check the label")
        present = type_of(patch.editor.mention(spans[label]))
        # An entity that the row did not show has no type on which its editor relied.
        was_shown = any(row.key.shows(label, other) for other in ("", *patch.editor.types))
        if was_shown and present != name.lower() and not row.key.shows(label, present):
            raise EditError(f"the type of #{label} {_SINCE}")
        derive_type(patch, spans[label], name if name in patch.editor.types else name.lower())
