"""Put each mention's head where the tree says. A recipe does so as part of `reparse`."""

from collections.abc import Iterator
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.corpus.strict import UniqueIds, standardise
from asrcoref.corpus.syntax.heads import move_heads
from asrcoref.formats.corpora import as_documents, at_least_one, write_corefud


def move_corpus_heads(source: Path, output: Path) -> int:
    """It returns the number of heads that moved."""
    changes = 0

    def moved() -> Iterator[Document]:
        nonlocal changes
        unique = UniqueIds()
        for before in at_least_one(as_documents(source), source):
            after = move_heads(before)
            pairs = zip(before.mentions(), after.mentions(), strict=True)
            changes += sum(old.head != new.head for (_, old), (_, new) in pairs)
            # A file with no head field (GUM) gets a new header, and so the standard one.
            yield after if "head" in before.entity_fields else unique(standardise(after))

    write_corefud(moved(), output)
    return changes
