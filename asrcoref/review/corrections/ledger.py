"""Where a ledger's rows lie in a document, and what corrections make of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from asrcoref.core.document import Document
from asrcoref.core.errors import InputError, StrPath
from asrcoref.corpus.links import EntityLink
from asrcoref.projection.ledger import PREDICTED, RELINKED, Fate, LedgerRow
from asrcoref.review.corrections.anchors import Positions
from asrcoref.review.corrections.editor import placed_mentions
from asrcoref.review.corrections.patch import Patch


class LocatedRow(NamedTuple):
    """A row, with the words of its mention in each transcript, where they are known."""

    row: LedgerRow
    source: Positions | None
    target: Positions | None


def spans_by_place(document: Document | None) -> dict[tuple[str, str], Positions]:
    """Each mention's words, in order, under the sentence and span by which a ledger names it."""
    found, start = {}, 0
    for number, sentence in enumerate(document.sentences if document else (), 1):
        name = sentence.id or str(number)
        for mention in sentence.mentions:
            found[name, sentence.span_of(mention)] = tuple([start + word for word in mention.words])
        start += len(sentence.words)
    return found


def locate_rows(
    rows: Iterable[LedgerRow], human: Document | None, projected: Document | None
) -> list[LocatedRow]:
    sources, targets = spans_by_place(human), spans_by_place(projected)
    return [
        LocatedRow(
            row,
            sources.get((row.source_sentence, row.source_span)),
            targets.get((row.target_sentence, row.target_span)),
        )
        for row in rows
    ]


def checked_rows(
    path: StrPath, rows: Sequence[LedgerRow], human: Document | None, projected: Document | None
) -> list[LocatedRow]:
    """A ledger of another run, or of another stage, would put every doubt and fate on the wrong words."""
    entries = locate_rows(rows, human, projected)
    if human and (len(rows) != len(list(human.mentions())) or not all(entry.source for entry in entries)):
        raise InputError(path, f"its rows for {human.id} are not that document's mentions. Check --human.")
    if row := next((row for row, _, target in entries if row.target_span and not target), None):
        raise InputError(
            path,
            f"it has “{row.target_text}” in {row.target_sentence}, and the corpus has no such mention. "
            "Give the ledger that was written with that file.",
        )
    return entries


def updated(
    rows: Sequence[LedgerRow], patch: Patch, lost_links: Iterable[EntityLink], is_gold: bool = False
) -> Iterator[LedgerRow]:
    """One row for each source mention, as before. A mention that a reviewer added has none."""
    editor = patch.editor
    entities = {mention.words: mention.entity for mention in placed_mentions(editor.silver.sentences)}
    now = {origin: span for span, origin in editor.origins.items()}
    restored = {name: span for span, name in patch.restored.items()}
    left = set(editor.sources)
    notes: dict[str, list[str]] = {}
    for link in sorted(lost_links):
        notes.setdefault(link.entity, []).append(f"link-removed:{link}")

    for row, _, old in locate_rows(rows, None, editor.silver):
        if row.document != editor.silver.id:
            yield row
            continue
        fate, reasons = row.fate, row.reason.split()
        links = [reason for reason in reasons if reason.startswith("link-removed:")]
        span = now.get(old) if old else None
        is_moved = old and span and {editor.sources[word] for word in span} != left.intersection(old)
        if span := restored.get(row.mention) if fate in (Fate.DROPPED, Fate.MERGED) else None:
            fate, reasons = Fate.ADJUSTED, ["reviewer-restored", *links]
        elif old and (span := now.get(old)) is None:
            fate, reasons = Fate.DROPPED, ["reviewer-deleted", *links]
            row = replace(row, target_sentence="", target_span="", target_text="", confidence=0.0)
        elif is_moved and fate != Fate.MERGED:
            fate, reasons = Fate.ADJUSTED, ["reviewer-moved", *links]
        if span:
            index, start, sentence = editor.sentence_at(span[0])
            new = editor.mention(span).shifted(-start)
            if old and new.entity != entities[old]:
                reasons.append(RELINKED)
            if old and not is_moved and sentence.text_of(new) != row.target_text:
                reasons += ["reviewer-reworded"] * bool(editor.wording)
            # A resolver's confidence is in the entity too, and says nothing once a person has looked.
            is_checked = PREDICTED in reasons and (is_gold or RELINKED in reasons or patch.is_accepted(index))
            row = replace(
                row,
                entity=new.entity if not old or new.entity != entities[old] else row.entity,
                target_sentence=sentence.id or "",
                target_span=sentence.span_of(new),
                target_text=sentence.text_of(new),
                confidence=row.confidence if old and not (is_moved or is_checked) else 1.0,
            )
        yield replace(row, fate=fate, reason=" ".join(reasons + notes.pop(row.entity, [])))
