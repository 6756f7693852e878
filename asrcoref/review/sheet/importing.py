"""The rows of an edited sheet as corrections."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote, unquote

from asrcoref.core.errors import InputError
from asrcoref.files.tables import read_table
from asrcoref.review.corrections import sentences
from asrcoref.review.corrections.anchors import EditError, Positions
from asrcoref.review.corrections.derive import Annotation, derive
from asrcoref.review.corrections.editor import digest, placed_mentions
from asrcoref.review.corrections.file import Action, check_version
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.labels import entity_label
from asrcoref.review.queue.document import DocumentReview
from asrcoref.review.sheet.cells import JOIN, read_cell
from asrcoref.review.sheet.edited import SheetRow, correct_types, with_words_corrected
from asrcoref.review.sheet.keys import Key, annotation_digests, words_digest
from asrcoref.review.sheet.rows import FORMAT_VERSION, refuse_workbook

log = logging.getLogger(__name__)

_YES = frozenset("x 1 y yes o oui ok done true vrai ✓ ✔".split())
_NO = frozenset(["", *"0 n no non false faux -".split()])
_AGAIN = "Export the sheet again"
# An accepted sentence's note is `sheet:EXPORT`, and then `label=first word,last word` for each new label.
_NOTE = "sheet:"
_NUMBERED = re.compile(r"(.*\D)\d+")


@dataclass
class SheetSummary:
    corrections: int = 0
    accepted: int = 0
    """Sentences."""
    refused: list[InputError] = field(default_factory=list)
    """The rows that were left out, each with its reason."""


def import_sheet(reviews: Sequence[DocumentReview], path: Path) -> SheetSummary:
    """Record the rows that were edited or marked done. Importing a row a second time changes nothing."""
    refuse_workbook(path)
    summary = SheetSummary()
    by_key = {digest(review.name): review for review in reviews}
    rows: dict[str, list[SheetRow]] = {}
    for line, cells in read_table(path, ("done", "text", "key", "format_version")):
        if not (key := Key.parse(cells["key"])):
            summary.refused.append(
                InputError(path, "this row has no key of ours. Restore or remove it.", line)
            )
            continue
        check_version(path, line, cells["format_version"], FORMAT_VERSION)
        if (done := cells["done"].lower()) not in _YES | _NO:
            message = f"`done` is '{cells['done']}'. Write x, or leave it empty."
            summary.refused.append(InputError(path, message, line))
        elif key.document not in by_key:
            message = "its document is not in the silver file. Give the file that the sheet was made from."
            summary.refused.append(InputError(path, message, line))
        else:
            labels = cells.get("speaker"), cells.get("types")
            row = SheetRow(line, key, cells["text"], done in _YES, cells.get("doubts", ""), *labels)
            rows.setdefault(key.document, []).append(row)
    for name, own in rows.items():
        if not (by_key[name].file.exists() or any(row.is_taken for row in own)):
            continue
        try:
            with by_key[name].editing() as patch:
                before = len(patch.corrections)
                summary.refused += (
                    InputError(path, f"{why}.", line) for line, why in _import(patch, own, path)
                )
                actions = [correction.action for correction in patch.corrections[before:]]
        except EditError as error:
            message = f"{error}. No row of {by_key[name].name} was imported: mend that one."
            summary.refused.append(InputError(path, message))
        else:
            summary.accepted += actions.count(Action.ACCEPT)
            summary.corrections += sum(action.is_edit for action in actions)
    summary.refused.sort(key=lambda error: error.line or 0)
    return summary


def _import(patch: Patch, rows: Sequence[SheetRow], path: Path) -> list[tuple[int, str]]:
    """It returns the lines that it refused, each with why. A refused row changes nothing."""
    refused: dict[int, str] = {}
    # Words, speakers and types are corrected apart from the rest of their row, so a trial comes first.
    while any(row.changes_more_than_mentions(patch.editor) for row in rows):
        trial = Patch(patch.editor.silver, patch.editor.language, patch.corrections, earlier=patch)
        if not (found := _take_rows(trial, rows)[0]):
            break
        refused |= found
        rows = [row for row in rows if row.line not in found]
    found, new_labels = _take_rows(patch, rows)
    for line, label in new_labels:
        log.info("%s:%d: #%s starts a new entity.", path, line, label)
    return list((refused | found).items())


def _take_rows(patch: Patch, rows: Sequence[SheetRow]) -> tuple[dict[int, str], list[tuple[int, str]]]:
    refused: dict[int, str] = {}
    taken = _Import(patch, with_words_corrected(patch, rows, refused), refused)
    taken.run()
    return refused, taken.started


class _Import:
    """One document's rows, laid over its present annotation."""

    def __init__(self, patch: Patch, rows: Sequence[SheetRow], refused: dict[int, str]) -> None:
        self._patch, self._editor, self._rows = patch, patch.editor, rows
        self._refused = refused
        self.started: list[tuple[int, str]] = []
        """The line and the label of each new entity."""
        self._present, self._wanted = Annotation.of(self._editor), Annotation.of(self._editor)
        self._entities = {entity_label(m.entity): m.entity for m in self._present.mentions.values()}
        self._stems = {found[1] for label in self._entities if (found := _NUMBERED.fullmatch(label))}
        self._silver, _ = annotation_digests(self._editor)
        self._has_other_ids = any(map(self._shows_other_ids, rows))
        self._seen: set[int] = set()
        self._edited: dict[int, str] = {}
        """The export of each word whose row is taken now."""
        self._new: dict[Positions, str] = {}
        """The mentions that have a label of the reviewer's own."""
        self._imported: set[tuple[str, int]] = set()
        self._named: dict[tuple[str, str], str] = {}
        """By export, the words that earlier imports took, and the entities that their new labels became."""
        self._recall()

    def run(self) -> None:
        # Rows that were imported before come first, for they tell which entities their new labels became.
        for row in sorted(self._rows, key=self._is_current):
            try:
                if row.is_taken:
                    self._take(row)
                elif (row.key.export, row.key.span.start) in self._imported and self._differs(row):
                    raise EditError(
                        f"an edit of this row was imported, and the row no longer has it. {_AGAIN}"
                    )
            except EditError as error:
                self._refused[row.line] = str(error)
        derive(self._patch, self._wanted, keep_ids=True)
        for row in (row for row in self._rows if row.line not in self._refused):
            try:
                correct_types(self._patch, row)
            except EditError as error:
                self._refused[row.line] = str(error)
        editor = self._editor
        for index, (start, sentence) in enumerate(zip(editor.starts, editor.sentences, strict=True)):
            span = range(start, start + len(sentence.words))
            export = next((self._edited[at] for at in span if at in self._edited), None)
            if self._seen.issuperset(span) and (export is not None or not self._patch.is_accepted(index)):
                note = "" if export is None else " ".join([_NOTE + export, *self._new_labels(span)])
                self._patch.edit(Action.ACCEPT, (start,), detail=note)

    def _new_labels(self, span: range) -> Iterator[str]:
        for words, label in self._new.items():
            if words[0] in span:
                yield f"{quote(label, safe='')}={words[0] - span.start},{words[-1] - span.start}"

    def _recall(self) -> None:
        by_ends = {(span[0], span[-1]): mention.entity for span, mention in self._present.mentions.items()}
        for line in self._patch.corrections:
            _, *note = line.detail.split() or [""]
            if line.action == Action.ACCEPT and line.words and note and note[0].startswith(_NOTE):
                with suppress(EditError, ValueError):
                    export, start = note[0].removeprefix(_NOTE), self._patch.locate(line.words)[0]
                    sentence = self._editor.sentence_at(start)[2]
                    self._imported.update((export, at) for at in range(start, start + len(sentence.words)))
                    for label, _, ends in (item.partition("=") for item in note[1:]):
                        first, last = (start + int(end) for end in ends.split(","))
                        if entity := by_ends.get((first, last)):
                            self._named[export, unquote(label)] = entity

    def _shows_other_ids(self, row: SheetRow) -> bool:
        """A key of version 1 does not name its silver, but a row that nobody has edited betrays another."""
        if row.key.silver or row.is_edited or not self._has_its_words(row) or self._is_current(row):
            return False
        known = [*placed_mentions(self._editor.silver.sentences), *self._editor.mentions_within(row.key.span)]
        labels = {(m.words, entity_label(m.entity).lower()) for m in known if m.words[0] in row.key.span}
        spans = {span for span, _ in labels}
        shown = read_cell(row.text, self._editor.words, row.key.span).mentions
        return any(span in spans and (span, m.entity.lower()) not in labels for span, m in shown.items())

    def _has_its_words(self, row: SheetRow) -> bool:
        return bool(row.key.span) and words_digest(self._editor, row.key.span) == row.key.words

    def _is_current(self, row: SheetRow) -> bool:
        return row.is_current(self._editor)

    def _differs(self, row: SheetRow) -> bool:
        return self._has_its_words(row) and not self._is_current(row)

    def _take(self, row: SheetRow) -> None:
        span, export = row.key.span, row.key.export
        if not self._has_its_words(row):
            raise EditError(f"the transcript has changed since this row was exported. {_AGAIN}")
        if not self._seen.isdisjoint(span):
            raise EditError("another row has the same sentence. Keep one")
        cell = read_cell(row.text, self._editor.words, span)
        present = {m.words: m for m in self._editor.mentions_within(span)}
        if self._is_current(row):
            self._check_breaks(cell, span)
            self._check_labels(row, cell, {mention.entity for mention in present.values()})
            self._wanted.starts.discard(span.start)
            self._wanted.starts |= cell.starts
            self._edited |= dict.fromkeys(
                span if row.is_reworded or (row.is_edited and self._changes(cell, span)) else (), export
            )
        else:
            # An edited row that is in place has been imported before. Any other would undo newer work.
            labels = {m.entity: present[at].entity for at, m in cell.mentions.items() if at in present}
            if not (
                present.keys() == cell.mentions.keys()
                and cell.starts == self._present.starts.intersection(span)
                and all(
                    self._entities.get(m.entity, labels[m.entity]) == present[at].entity
                    for at, m in cell.mentions.items()
                )
            ):
                raise EditError(f"this sentence has been corrected since the row was exported. {_AGAIN}")
            self._named |= {(export, label.lower()): entity for label, entity in labels.items()}
        for words in present:
            del self._wanted.mentions[words]
        for words, mention in cell.mentions.items():
            self._wanted.mentions[words] = replace(mention, entity=self._entity(row, words, mention.entity))
        self._seen.update(span)

    def _changes(self, cell: Annotation, span: range) -> bool:
        """A row that only marks a head is as it was exported even after its import."""
        present = {m.words: m for m in self._editor.mentions_within(span)}
        return (
            cell.starts != {span.start}
            or cell.mentions.keys() != present.keys()
            or any(self._known(m.entity) != present[words].entity for words, m in cell.mentions.items())
        )

    def _known(self, label: str) -> str | None:
        return self._entities.get(label) or self._entities.get(label.lower())

    def _entity(self, row: SheetRow, words: Positions, label: str) -> str:
        if entity := self._known(label):
            return entity
        name = row.key.export, label.lower()
        if not label.startswith("["):
            self._new[words] = label.lower()
            if name not in self._named:
                self.started.append((row.line, label))
        return self._named.setdefault(name, f"#{name}")

    def _check_labels(self, row: SheetRow, cell: Annotation, in_sentence: set[str]) -> None:
        has_other_ids = row.key.silver != self._silver if row.key.silver else self._has_other_ids
        for label in (mention.entity for mention in cell.mentions.values()):
            entity, numbered = self._known(label), _NUMBERED.fullmatch(label.lower())
            if entity and has_other_ids and entity not in in_sentence:
                cause = (
                    f"the silver was rebuilt after this row was exported, so #{label} may be another entity"
                )
                raise EditError(f"{cause}. {_AGAIN}")
            # The doubts name the entities of dropped mentions, which may have no mention left.
            is_meant = (row.key.export, label.lower()) in self._named or f"(#{label.lower()})" in row.doubts
            if not entity and numbered and numbered[1] in self._stems and not is_meant:
                raise EditError(
                    f"there is no entity #{label}. Check it, or label a new entity with letters, as #A"
                )

    def _check_breaks(self, cell: Annotation, span: range) -> None:
        if span.start == 0 and 0 not in cell.starts:
            raise EditError(f"no sentence comes before this one. Remove the `{JOIN}`")
        bare = replace(self._editor.sentence_at(span.start)[2], mentions=())
        for start in cell.starts - {span.start}:
            sentences.split(bare, start - span.start, "")
