"""Marks on a document: whether a reviewer has signed it off, and whether its text is a human's."""

from dataclasses import replace

from asrcoref.document import Document

STATUS_KEY = "meta::annotation"
GOLD, SILVER = "gold", "silver"
TRANSCRIPT_KEY, HUMAN = "meta::transcript", "human"


def is_gold(document: Document) -> bool:
    return bool(document.sentences) and document.sentences[0].get(STATUS_KEY) == GOLD


def is_human(document: Document) -> bool:
    """Whether it is the human counterpart, in a release, of the ASR document that has the same id."""
    return bool(document.sentences) and document.sentences[0].get(TRANSCRIPT_KEY) == HUMAN


def with_status(document: Document, gold: bool) -> Document:
    """Silver carries no mark."""
    first = (sentence.with_comment(STATUS_KEY, GOLD if gold else None) for sentence in document.sentences[:1])
    return replace(document, sentences=(*first, *document.sentences[1:]))
