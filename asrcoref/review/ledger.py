"""Where a ledger's rows lie in a document, and what corrections make of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from asrcoref.corpus.links import EntityLink
from asrcoref.document import Document, Mention
from asrcoref.projection.ledger import Fate, LedgerRow
from asrcoref.review.patch import Patch

RELINKED = "reviewer-relinked"


def mentions_by_place(document: Document) -> dict[tuple[str, str], Mention]:
    """Each mention, under the sentence and span by which a ledger names it."""
    found: dict[tuple[str, str], Mention] = {}
    start = 0
    for number, sentence in enumerate(document.sentences, 1):
        if sentence.mentions:
            name = sentence.id or str(number)
            found.update(((name, sentence.span_of(m)), m.shifted(start)) for m in sentence.mentions)
        start += len(sentence.words)
    return found


def updated(rows: Sequence[LedgerRow], patch: Patch, lost_links: Iterable[EntityLink]) -> Iterator[LedgerRow]:
    """One row for each source mention, as before. A mention that a reviewer added has none."""
    editor = patch.editor
    silver = mentions_by_place(editor.silver)
    now = {origin: span for span, origin in editor.origins.items()}
    restored = {name: span for span, name in patch.restored.items()}
    notes: dict[str, list[str]] = {}
    for link in sorted(lost_links):
        notes.setdefault(link.entity, []).append(f"link-removed:{link}")

    for row in rows:
        if row.document != editor.silver.id:
            yield row
            continue
        old = silver.get((row.target_sentence, row.target_span))
        fate, reasons = row.fate, row.reason.split()
        links = [reason for reason in reasons if reason.startswith("link-removed:")]
        if span := restored.get(row.mention) if fate in (Fate.DROPPED, Fate.MERGED) else None:
            fate, reasons = Fate.ADJUSTED, ["reviewer-restored", *links]
        elif old and (span := now.get(old.words)) is None:
            fate, reasons = Fate.DROPPED, ["reviewer-deleted", *links]
            row = replace(row, target_sentence="", target_span="", target_text="", confidence=0.0)
        elif old and span != old.words and fate != Fate.MERGED:
            fate, reasons = Fate.ADJUSTED, ["reviewer-moved", *links]
        if span:
            _, start, sentence = editor.sentence_at(span[0])
            new = editor.mention(span).shifted(-start)
            if old and new.entity != old.entity:
                reasons.append(RELINKED)
            row = replace(
                row,
                entity=new.entity if not old or new.entity != old.entity else row.entity,
                target_sentence=sentence.id or "",
                target_span=sentence.span_of(new),
                target_text=sentence.text_of(new),
                confidence=row.confidence if old and span == old.words else 1.0,
            )
        yield replace(row, fate=fate, reason=" ".join(reasons + notes.pop(row.entity, [])))
