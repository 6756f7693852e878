"""A corrected document's words, times and speakers, as a transcript."""

import json
from contextlib import suppress
from pathlib import Path

from asrcoref.core.document import LANGUAGE_KEY, Document, Sentence
from asrcoref.core.transcript import Segment, TimedWord, Transcript
from asrcoref.formats.clock import covering, word_items, word_times
from asrcoref.review.corrections.folder import SUFFIX, corrections_file
from asrcoref.review.corrections.sentences import times_of

_CORRECTED = "corrected"


def transcript_of(document: Document) -> Transcript:
    segments = tuple(map(_segment, document.sentences))
    return Transcript(segments, document.id or "", document.get(LANGUAGE_KEY), {_CORRECTED: True})


def transcript_file(folder: Path, document_id: str) -> Path:
    return folder / (corrections_file(folder, document_id).name.removesuffix(SUFFIX) + ".json")


def is_corrected(file: Path) -> bool:
    """Whether it is such a transcript, and so may be written again."""
    with suppress(ValueError, TypeError, KeyError):
        return bool(json.loads(file.read_bytes())["asrcoref"][_CORRECTED])
    return False


def _segment(sentence: Sentence) -> Segment:
    """As a recogniser writes them, words run from one space to the next."""
    speaker, items, times = sentence.get("speaker"), word_items(sentence), word_times(sentence)
    words, text, positions = [], "", list[int]()
    tokens = list(sentence.spaced_tokens())
    for number, (form, own, is_spaced) in enumerate(tokens, 1):
        text, positions = text + form, [*positions, *own]
        if is_spaced or number == len(tokens):
            start, end = covering([times[position] for position in positions]) or (None, None)
            words.append(TimedWord(text, start, end, speaker=items[positions[0]].get("Speaker", speaker)))
            text, positions = "", []
    start, end = times_of(sentence) or (None, None)
    is_told_by_word = any(word.start is not None or word.speaker != speaker for word in words)
    return Segment(sentence.text, start, end, tuple(words) if is_told_by_word else (), speaker)
