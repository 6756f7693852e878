"""The queue as a table to edit in a spreadsheet, and its rows as corrections."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from asrcoref.errors import InputError
from asrcoref.formats.files import write_whole
from asrcoref.formats.tables import read_table, table_writer
from asrcoref.review.corrections import sentences
from asrcoref.review.corrections.anchors import EditError, items
from asrcoref.review.corrections.derive import Annotation, derive
from asrcoref.review.corrections.editor import Editor, digest
from asrcoref.review.corrections.file import Action, check_version
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.labels import entity_label
from asrcoref.review.queue.document import DocumentReview, QueuedSentence, queue
from asrcoref.review.sheet.cells import JOIN, plain, read_cell, write_cell

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
COLUMNS = ("document", "sentence", "done", "text", "doubts", "human", "before", "key", "format_version")
SENTENCES_BEFORE = 2
# Excel holds no more in one cell.
MAX_CELL_CHARACTERS = 32_767
_YES = frozenset("x 1 y yes o oui ok done true vrai ✓ ✔".split())
_NO = frozenset(["", *"0 n no non false faux -".split()])
# The document, where the sentence lies, its words, and its cell as it was written.
_KEY = re.compile(r"([a-z]+)-(\d{1,9})-(\d{1,9})-([a-z]+)-([a-z]+)")
_AGAIN = "Export the sheet again"


@dataclass
class SheetSummary:
    corrections: int = 0
    accepted: int = 0
    """Sentences."""
    refused: list[InputError] = field(default_factory=list)
    """The rows that were left out, each with its reason."""


@dataclass(frozen=True, slots=True)
class _Row:
    line: int
    span: range
    words_digest: str
    cell_digest: str
    text: str

    @property
    def is_edited(self) -> bool:
        return _cell_digest(self.text) != self.cell_digest


def _cell_digest(text: str) -> str:
    return digest(items(plain(text)), 8)


def _words_digest(editor: Editor, span: range) -> str:
    return digest([word.form for word in editor.words[span.start : span.stop]], 6)


def _refuse_workbook(path: Path) -> None:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(path, "a sheet is plain text, not a workbook. Use a .csv or .tsv file, in UTF-8.")


def write_sheet(reviews: Sequence[DocumentReview], path: Path, everything: bool = False) -> int:
    """Write the doubtful sentences that are not accepted yet, or every one. Return how many."""
    _refuse_workbook(path)
    places = [(review, p) for review, p in queue(reviews) if everything or (p.doubts and not p.is_accepted)]
    human = {review.name: review.human_rows() for review in reviews}
    with write_whole(path) as file:
        # Without a byte order mark, Excel reads UTF-8 as the system's code page.
        file.write("\ufeff")
        write = table_writer(file, COLUMNS, "\t" if path.suffix.lower() in (".tsv", ".txt") else ",")
        for review, place in places:
            write(_cells(review, place, human[review.name][place.index]))
    return len(places)


def _cells(review: DocumentReview, place: QueuedSentence, human: str) -> Iterable[object]:
    editor, span = review.patch.editor, range(place.start, place.stop)
    text = write_cell(editor, place.index)
    if len(text) > MAX_CELL_CHARACTERS:
        log.warning(
            "Sentence %d of %s is too long for a cell of Excel. Edit it as text, or split it in `review`.",
            place.index + 1,
            review.name,
        )
    before = (write_cell(editor, i) for i in range(max(0, place.index - SENTENCES_BEFORE), place.index))
    doubts = (
        doubt.message
        + (f" (#{entity_label(doubt.row.entity)})" if doubt.row and doubt.kind == "dropped" else "")
        for doubt in place.doubts
    )
    key = f"{digest(review.name)}-{span.start}-{span.stop}-{_words_digest(editor, span)}-{_cell_digest(text)}"
    done = "x" * place.is_accepted
    return (
        review.name,
        place.index + 1,
        done,
        text,
        ". ".join(doubts),
        human,
        " ".join(before),
        key,
        FORMAT_VERSION,
    )


def import_sheet(reviews: Sequence[DocumentReview], path: Path) -> SheetSummary:
    """Record the rows that were edited or marked done. Importing a row a second time changes nothing."""
    _refuse_workbook(path)
    summary = SheetSummary()
    by_key = {digest(review.name): review for review in reviews}
    rows: dict[str, list[_Row]] = {}
    for line, cells in read_table(path, ("done", "text", "key", "format_version")):
        if not (key := _KEY.fullmatch(cells["key"].lower())):
            summary.refused.append(
                InputError(path, "this row has no key of ours. Restore or remove it.", line)
            )
            continue
        check_version(path, line, cells["format_version"], FORMAT_VERSION)
        row = _Row(line, range(int(key[2]), int(key[3])), key[4], key[5], cells["text"])
        if (done := cells["done"].lower()) not in _YES | _NO:
            message = f"`done` is '{cells['done']}'. Write x, or leave it empty."
            summary.refused.append(InputError(path, message, line))
        elif key[1] not in by_key:
            message = "its document is not in the silver file. Give the file that the sheet was made from."
            summary.refused.append(InputError(path, message, line))
        elif done in _YES or row.is_edited:
            rows.setdefault(key[1], []).append(row)
    for name, own in rows.items():
        try:
            with by_key[name].editing() as patch:
                before = len(patch.corrections)
                _Import(patch, path, summary.refused).run(own)
                actions = [correction.action for correction in patch.corrections[before:]]
        except EditError as error:
            message = f"{error}. No row of {by_key[name].name} was imported: mend that one."
            summary.refused.append(InputError(path, message))
        else:
            summary.accepted += actions.count(Action.ACCEPT)
            summary.corrections += sum(action.is_edit for action in actions)
    summary.refused.sort(key=lambda error: error.line or 0)
    return summary


class _Import:
    """One document's rows, laid over its present annotation."""

    def __init__(self, patch: Patch, path: Path, refused: list[InputError]) -> None:
        self._patch, self._editor, self._path, self._refused = patch, patch.editor, path, refused
        self._present = Annotation.of(self._editor)
        self._entities = {entity_label(m.entity): m.entity for m in self._present.mentions.values()}
        self._wanted = Annotation.of(self._editor)
        self._seen: set[int] = set()

    def run(self, rows: Sequence[_Row]) -> None:
        # Rows that were imported before come first, for they tell which entities their new labels became.
        for row in sorted(rows, key=self._is_current):
            try:
                self._take(row)
            except EditError as error:
                self._refused.append(InputError(self._path, f"{error}.", row.line))
        derive(self._patch, self._wanted, keep_ids=True)
        editor = self._editor
        for index, (start, sentence) in enumerate(zip(editor.starts, editor.sentences, strict=True)):
            is_read = self._seen.issuperset(range(start, start + len(sentence.words)))
            if is_read and not self._patch.is_accepted(index):
                self._patch.edit(Action.ACCEPT, (start,))

    def _is_current(self, row: _Row) -> bool:
        """Whether the sentence is still as it was exported."""
        index, start, _ = self._editor.sentence_at(row.span.start)
        return start == row.span.start and _cell_digest(write_cell(self._editor, index)) == row.cell_digest

    def _take(self, row: _Row) -> None:
        if not row.span or _words_digest(self._editor, row.span) != row.words_digest:
            raise EditError(f"the transcript has changed since this row was exported. {_AGAIN}")
        if not self._seen.isdisjoint(row.span):
            raise EditError("another row has the same sentence. Keep one")
        cell = read_cell(row.text, self._editor.words, row.span)
        present = {m.words: m for m in self._editor.mentions_within(row.span)}
        if self._is_current(row):
            self._check_breaks(cell, row.span)
            self._wanted.starts.discard(row.span.start)
            self._wanted.starts |= cell.starts
        else:
            # An edited row that is in place has been imported before. Any other would undo newer work.
            labels = {m.entity: present[span].entity for span, m in cell.mentions.items() if span in present}
            if not (
                present.keys() == cell.mentions.keys()
                and cell.starts == self._present.starts.intersection(row.span)
                and all(
                    self._entities.get(m.entity, labels[m.entity]) == present[span].entity
                    for span, m in cell.mentions.items()
                )
            ):
                raise EditError(f"this sentence has been corrected since the row was exported. {_AGAIN}")
            self._entities |= labels
        for span in present:
            del self._wanted.mentions[span]
        for span, mention in cell.mentions.items():
            entity = self._entities.get(mention.entity) or self._entities.get(mention.entity.lower())
            self._wanted.mentions[span] = replace(mention, entity=entity or f"#{mention.entity.lower()}")
        self._seen.update(row.span)

    def _check_breaks(self, cell: Annotation, span: range) -> None:
        if span.start == 0 and 0 not in cell.starts:
            raise EditError(f"no sentence comes before this one. Remove the `{JOIN}`")
        bare = replace(self._editor.sentence_at(span.start)[2], mentions=())
        for start in cell.starts - {span.start}:
            sentences.split(bare, start - span.start, "")
