"""A projected document against its source, when the transcript that it came from is no longer at hand."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from asrcoref.core.document import Document
from asrcoref.core.transcript import Segment, Token, Transcript
from asrcoref.corpus.status import noted_word_errors
from asrcoref.languages.profile import Language
from asrcoref.projection.alignment.aligner import align_document
from asrcoref.projection.alignment.recording import Recording
from asrcoref.projection.alignment.wer import ErrorRate, ErrorRates, error_rates, token_forms
from asrcoref.projection.ledger import LedgerRow
from asrcoref.projection.project import WordLinks

# The ledger's reasons for a mention that went with its whole sentence.
_WITH_SENTENCE = ("sentence-dropped", "unbalanced-brackets", "filtered")


def link_words_again(human: Document, projected: Document, language: Language) -> WordLinks:
    recording = Recording(_own_tokens(projected), language.code)
    alignment = align_document(human, recording)
    if not (stretch := alignment.text.tokens):
        return ()
    # The alignment counts overt words, from the first token of the stretch that it found.
    tokens = recording.text.tokens
    skipped = next(index for index, token in enumerate(tokens) if token is stretch[0])
    words = (word for sentence in projected.sentences for word in sentence.words)
    overt = [position for position, word in enumerate(words) if not word.is_empty]
    del overt[: sum(len(token.words) or 1 for token in tokens[:skipped])]
    return [(source, overt[target]) for source, target, _ in alignment.links]


def _own_tokens(document: Document) -> Transcript:
    """The aligner leaves them as they are."""
    segments = []
    for sentence in document.sentences:
        tokens = tuple(
            Token(form, tuple(sentence.words[p].form for p in positions) if len(positions) > 1 else ())
            for form, positions in sentence.tokens()
        )
        segments.append(Segment("", tokens=tokens))
    return Transcript(tuple(segments))


def error_rates_afterwards(
    human: Document, projected: Document, ledger: Sequence[LedgerRow], language: Language
) -> tuple[ErrorRates, int]:
    """The recogniser's error rates, and how many human words they leave out.

    A dropped sentence is not the recogniser's error. Projection notes the whole text's rates.
    In older silver without that note, the human words opposite dropped sentences do not count.
    """
    if noted := noted_word_errors(projected):
        return (ErrorRate(*noted[0]), ErrorRate(*noted[1])), 0
    gaps = _gaps(projected)
    if not (any(row.reason.startswith(_WITH_SENTENCE) for row in ledger) if ledger else gaps):
        return error_rates(token_forms(human), token_forms(projected), language), 0
    links = link_words_again(human, projected, language)
    offsets = [0, *accumulate(len(sentence.words) for sentence in human.sentences)]
    linked = {source for source, _ in links}
    opposite: set[int] = set()
    for start in _dropped_mentions(human, offsets, ledger) if ledger else _human_words_at(gaps, links):
        for step in (1, -1):
            position = start if step > 0 else start - 1
            while 0 <= position < offsets[-1] and position not in linked and position not in opposite:
                opposite.add(position)
                position += step
    said = [
        form
        for offset, sentence in zip(offsets, human.sentences, strict=False)
        for form, positions in sentence.tokens(offset)
        if positions[0] not in opposite
    ]
    return error_rates(said, token_forms(projected), language), len(opposite)


def _dropped_mentions(human: Document, offsets: Sequence[int], ledger: Sequence[LedgerRow]) -> Iterator[int]:
    """The words of the mentions that went with their sentences."""
    gone = {(row.source_sentence, row.source_span) for row in ledger if row.reason.startswith(_WITH_SENTENCE)}
    for number, sentence in enumerate(human.sentences if gone else ()):
        for mention in sentence.mentions:
            if (sentence.id or str(number + 1), sentence.span_of(mention)) in gone:
                yield from (offsets[number] + word for word in mention.words)


def _gaps(projected: Document) -> list[int]:
    """Projection numbers its sentences before any is dropped. The position of each gap in the numbers."""
    gaps, start, expected = [], 0, 1
    for sentence in projected.sentences:
        if number := re.search(r"-s(\d{1,9})$", sentence.id or ""):
            gaps += [start] * (int(number[1]) > expected)
            expected = int(number[1]) + 1
        start += len(sentence.words)
    # Where some have gone, the last ones may have gone too.
    return [*gaps, start] if gaps else []


def _human_words_at(gaps: Sequence[int], links: WordLinks) -> list[int]:
    """For each, the first human word after those that are linked before it."""
    ordered = sorted((target, source) for source, target in links)
    following = [0, *accumulate((source + 1 for _, source in ordered), max)]
    return [following[bisect_left(ordered, (gap, 0))] for gap in gaps]
