"""Drop the sentences whose annotation is invalid, as the paper did, and say which and why."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, replace

from asrcoref.core.document import Document, Sentence, comment_key
from asrcoref.core.errors import Problem
from asrcoref.corpus.links import EntityLink, mend_links
from asrcoref.corpus.status import with_status
from asrcoref.corpus.validation.coreference import check_links, check_mentions

# Faults of a file's header, which dropping a sentence would not mend.
HEADER_FAULTS = ("entity-without-global-entity", "spurious-global-entity", "global-entity-mismatch")
_DOCUMENT_KEYS = ("newdoc", "global.", "meta::", "recording")


@dataclass(frozen=True)
class Filtered:
    document: Document
    dropped: list[tuple[Sentence, list[Problem]]]
    removed_links: set[EntityLink]
    """Links between entities that lost an end with those sentences."""


def filter_document(document: Document, faults: list[Problem]) -> Filtered:
    """`faults` are those that the reader met in this document."""
    sentences = document.sentences
    # A link from an entity whose mentions could not be read dangles, and is removed like any other.
    links = (p for p in check_links(document) if not (faults and p.code.startswith("unknown-")))
    found: dict[int, list[Problem]] = defaultdict(list)
    for problem in sorted((*faults, *check_mentions(document), *links)):
        index = bisect_right(sentences, problem.line, key=lambda sentence: sentence.lines.start) - 1
        if (
            problem.severity == "error"
            and problem.code not in HEADER_FAULTS
            and index >= 0
            and problem.line in sentences[index].lines
        ):
            found[index].append(problem)
    if not found:
        return Filtered(document, [], set())

    kept = [sentence for index, sentence in enumerate(sentences) if index not in found]
    if kept and 0 in found:
        header = (
            c
            for c in sentences[0].comments
            if comment_key(c).startswith(_DOCUMENT_KEYS) and c not in kept[0].comments
        )
        kept[0] = replace(kept[0], comments=(*header, *kept[0].comments))
    mended, removed = mend_links(document, replace(document, sentences=tuple(kept)))
    # It is no longer what was signed off.
    mended = with_status(mended, gold=False)
    return Filtered(mended, [(sentences[index], problems) for index, problems in found.items()], removed)
