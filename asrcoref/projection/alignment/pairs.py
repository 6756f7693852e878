"""An alignment as rows to read: each link, and each word that has none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Protocol

from asrcoref.core.document import Document
from asrcoref.projection.alignment.words import Link

COLUMNS = (
    "document",
    "source_sentence",
    "source_id",
    "source_word",
    "target_index",
    "target_word",
    "confidence",
)


class Linked(Protocol):
    @property
    def document(self) -> Document: ...
    @property
    def target(self) -> Sequence[str]: ...
    @property
    def links(self) -> Sequence[Link]: ...


def word_pairs(alignment: Linked) -> Iterator[tuple[object, ...]]:
    """In the order of the human text. `target_index` counts the words of the document's stretch from 1."""
    document = alignment.document
    links: dict[int, list[Link]] = defaultdict(list)
    for link in alignment.links:
        links[link.source].append(link)
    linked, shown = {link.target for link in alignment.links}, 0

    def unlinked(stop: int) -> Iterator[tuple[object, ...]]:
        for index in range(shown, stop):
            if index not in linked:
                yield document.id, "", "", "", index + 1, alignment.target[index], ""

    words = ((s.id or str(n), word) for n, s in enumerate(document.sentences, 1) for word in s.words)
    for position, (sentence, word) in enumerate(words):
        if position not in links and not word.is_empty:
            yield document.id, sentence, word.id, word.form, "", "", ""
        for _, target, confidence in links.get(position, ()):
            yield from unlinked(target)
            shown = max(shown, target + 1)
            yield (
                document.id,
                sentence,
                word.id,
                word.form,
                target + 1,
                alignment.target[target],
                f"{confidence:.2f}",
            )
    yield from unlinked(len(alignment.target))
