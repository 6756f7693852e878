"""Marks on a document: a reviewer's sign-off, whether its text is a human's, and its word errors."""

import re
from collections.abc import Iterable
from dataclasses import replace

from asrcoref.core.annotated import UNANNOTATED, UNMATCHED_KEY
from asrcoref.core.document import LANGUAGE_KEY, Document, Sentence, comment_key

STATUS_KEY = "meta::annotation"
GOLD, SILVER = "gold", "silver"
TRANSCRIPT_KEY, HUMAN = "meta::transcript", "human"
WORD_ERRORS_KEY = "meta::word_errors"
"""Projection notes them, for a document that later loses or changes words no longer shows them."""


def is_gold(document: Document) -> bool:
    return document.get(STATUS_KEY) == GOLD


def is_human(document: Document) -> bool:
    """Whether it is the human counterpart, in a release, of the ASR document that has the same id."""
    return document.get(TRANSCRIPT_KEY) == HUMAN


def with_status(document: Document, gold: bool) -> Document:
    """Silver carries no status, and gold has no word that is marked as not annotated."""
    sentences = tuple(map(vouched_for, document.sentences)) if gold else document.sentences
    first = (sentence.with_comment(STATUS_KEY, GOLD if gold else None) for sentence in sentences[:1])
    return replace(document, sentences=(*first, *sentences[1:]))


def vouched_for(sentence: Sentence) -> Sentence:
    """A person has read it, so a word with no mention is none. Older silver stays as a release has it."""
    if not any(UNANNOTATED in word.misc for word in sentence.words):
        return sentence
    words = (replace(w, misc=tuple(item for item in w.misc if item != UNANNOTATED)) for w in sentence.words)
    return replace(sentence, words=tuple(words)).with_comment(UNMATCHED_KEY, None)


def with_word_errors(sentence: Sentence, counts: Iterable[tuple[int, int]]) -> Sentence:
    """On a document's first sentence: the errors and the human words, raw and then normalised."""
    return sentence.with_comment(WORD_ERRORS_KEY, " ".join(f"{errors}/{words}" for errors, words in counts))


def noted_word_errors(document: Document) -> list[tuple[int, int]]:
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9}) (\d{1,9})/(\d{1,9})", document.get(WORD_ERRORS_KEY) or "")
    return [(int(match[1]), int(match[2])), (int(match[3]), int(match[4]))] if match else []


def with_language(document: Document, code: str) -> Document:
    """The comment stands with the document's own, before those of its first sentence."""
    if not document.sentences:
        return document
    first, *rest = document.sentences
    comments = list(first.with_comment(LANGUAGE_KEY, None).comments)
    at = next((at for at, own in enumerate(comments) if comment_key(own) == "sent_id"), len(comments))
    comments.insert(at, f"# {LANGUAGE_KEY} = {code}")
    return replace(document, sentences=(replace(first, comments=tuple(comments)), *rest))
