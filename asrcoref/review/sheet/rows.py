"""The queue as a table to edit in a spreadsheet."""

import logging
from collections.abc import Iterable, Sequence
from itertools import starmap
from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.files.plain import write_whole
from asrcoref.files.tables import BYTE_ORDER_MARK, table_writer
from asrcoref.review.corrections.derive import type_of
from asrcoref.review.corrections.editor import Editor, digest
from asrcoref.review.labels import entity_label
from asrcoref.review.queue.document import DocumentReview, QueuedSentence, queue
from asrcoref.review.queue.doubts import Doubt
from asrcoref.review.sheet.cells import write_cell
from asrcoref.review.sheet.keys import (
    Key,
    annotation_digests,
    cell_digest,
    shown_digest,
    silver_span,
    words_digest,
)

log = logging.getLogger(__name__)

FORMAT_VERSION = 3
COLUMNS = (
    "document",
    "sentence",
    "done",
    "text",
    "speaker",
    "types",
    "doubts",
    "human",
    "before",
    "key",
    "format_version",
)
SENTENCES_BEFORE = 2
# Excel holds no more in one cell.
MAX_CELL_CHARACTERS = 32_767


def refuse_workbook(path: Path) -> None:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(path, "a sheet is plain text, not a workbook. Use a .csv or .tsv file, in UTF-8.")


def write_sheet(reviews: Sequence[DocumentReview], path: Path, everything: bool = False) -> int:
    """Write the doubtful sentences that are not accepted yet, or every one. Return how many."""
    refuse_workbook(path)
    places = [(review, p) for review, p in queue(reviews) if everything or (p.doubts and not p.is_accepted)]
    human = {review.name: review.human_rows() for review in reviews}
    digests = {review.name: annotation_digests(review.patch.editor) for review in reviews}
    with write_whole(path) as file:
        # Without a byte order mark, Excel reads UTF-8 as the system's code page.
        file.write(BYTE_ORDER_MARK)
        write = table_writer(file, COLUMNS, "\t" if path.suffix.lower() in (".tsv", ".txt") else ",")
        for review, place in places:
            write(_cells(review, place, human[review.name][place.index], digests[review.name]))
    return len(places)


def _cells(
    review: DocumentReview, place: QueuedSentence, human: str, digests: tuple[str, str]
) -> Iterable[object]:
    editor, span = review.patch.editor, range(place.start, place.stop)
    text = write_cell(editor, place.index)
    if len(text) > MAX_CELL_CHARACTERS:
        log.warning(
            "Sentence %d of %s is too long for a cell of Excel. Edit it as text, or split it in `review`.",
            place.index + 1,
            review.name,
        )
    before = (write_cell(editor, i) for i in range(max(0, place.index - SENTENCES_BEFORE), place.index))
    doubts = (doubt.message + _label_for(doubt, editor) for doubt in place.doubts)
    sentence = editor.sentences[place.index]
    speaker = sentence.get("speaker") or ""
    types = {entity_label(mention.entity): type_of(mention) for mention in sentence.mentions}
    shown = "".join(starmap(shown_digest, (("", speaker), *types.items())))
    said = silver_span(editor, span), words_digest(editor, span), cell_digest(text)
    key = Key(digest(review.name), *said, *digests, shown)
    done = "x" * place.is_accepted
    return (
        review.name,
        place.index + 1,
        done,
        text,
        speaker,
        " ".join(f"#{label}={name}" for label, name in types.items() if name),
        ". ".join(doubts),
        human,
        " ".join(before),
        str(key),
        FORMAT_VERSION,
    )


def _label_for(doubt: Doubt, editor: Editor) -> str:
    """The entity of a dropped mention, or that of a resolver's second choice."""
    if doubt.row and doubt.kind == "dropped":
        return f" (#{entity_label(doubt.row.entity)})"
    other = editor.find(doubt.second.target) if doubt.second and doubt.second.target else None
    return f" (#{entity_label(other.entity)})" if other else ""
