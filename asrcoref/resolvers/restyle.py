"""Rewrite a human transcript as Whisper would write it, and carry its mentions over by projection."""

import re
from collections.abc import Iterator, Sequence

from asrcoref.core.document import Document, Sentence
from asrcoref.core.transcript import Transcript
from asrcoref.languages.profile import Language, fold
from asrcoref.projection.alignment.aligner import align_document
from asrcoref.projection.alignment.recording import Recording
from asrcoref.projection.project import Policy, project_aligned

LONGEST_REPETITION = 4
# A clause opener ends a sentence that has so many words, and gets a comma after so many.
SENTENCE_WORDS, CLAUSE_WORDS = 14, 4


def is_unpunctuated(document: Document) -> bool:
    """Human transcripts have question marks, but hardly a full stop."""
    return 10 * sum(s.words[-1].form == "." for s in document.sentences if s.words) < len(document.sentences)


def restyle(document: Document, language: Language) -> Document:
    recording = Recording(Transcript.from_text(restyled_text(document, language)), language.code)
    alignment = align_document(document, recording)
    if not alignment.links:
        return Document(document.id, ())
    return project_aligned(document, alignment, language, "", Policy.REPAIR, False).document


def restyled_text(document: Document, language: Language) -> str:
    """A sentence a line."""
    sentences: list[list[str]] = []
    for turn in document.sentences:
        words = list(_fluent(turn, language))
        # A transcriber also breaks at a pause, in the middle of a phrase.
        if sentences and fold(sentences[-1][-1]) in language.determiners | language.connectives:
            words = sentences.pop() + words
        sentences += _divided(_without_repetitions(words, language), language)
    return "\n".join(map(_written, sentences))


def _fluent(turn: Sentence, language: Language) -> Iterator[str]:
    """Without fillers or broken-off words, and with `e(lle)` whole."""
    for form, _ in turn.tokens():
        if (
            fold(form) not in language.fillers
            and not form.endswith("-")
            and (word := re.sub("[()]", "", form))
        ):
            yield word


def _without_repetitions(words: Sequence[str], language: Language) -> list[str]:
    kept: list[str] = []
    for word in words:
        # A false start may be elided: `j' je`.
        if kept and kept[-1].endswith("'") and language.keys(kept[-1]) == language.keys(word):
            kept.pop()
        kept.append(word)
        for size in range(1, LONGEST_REPETITION + 1):
            if kept[-size:] == kept[-2 * size : -size] and not (size == 1 and fold(word) in language.doubled):
                del kept[-size:]
                break
    return kept


def _divided(words: Sequence[str], language: Language) -> Iterator[list[str]]:
    sentence: list[str] = []
    clause = 0
    for word in words:
        opens = fold(word) in language.clause_openers
        if sentence and (sentence[-1] in "?!." or (opens and len(sentence) >= SENTENCE_WORDS and clause > 1)):
            yield sentence
            sentence, clause = [], 0
        elif (
            sentence
            and word[0].isalnum()
            and (
                (opens and clause >= CLAUSE_WORDS) or (clause == 1 and fold(sentence[-1]) in language.answers)
            )
        ):
            sentence.append(",")
            clause = 0
        if sentence or word[0].isalnum():
            sentence.append(word)
            clause += 1
    if sentence:
        yield sentence


def _written(words: Sequence[str]) -> str:
    text = re.sub(r"(?<=\w') | (?=,|-\w|'\w)", "", " ".join(words))
    return text[0].upper() + text[1:] + "." * text[-1].isalnum()
