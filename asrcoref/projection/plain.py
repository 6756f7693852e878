"""A transcript as a document with no annotation, in the tokens and sentences that projection gives."""

from dataclasses import replace

from asrcoref.core.document import LANGUAGE_KEY, Document
from asrcoref.core.transcript import Transcript
from asrcoref.formats.transcripts.cleaning import cleaned
from asrcoref.languages import get_language
from asrcoref.languages.detection import check_transcript
from asrcoref.languages.tokeniser import tokenise
from asrcoref.projection.alignment.aligner import Alignment
from asrcoref.projection.alignment.fit import Fit
from asrcoref.projection.breaks import break_unpunctuated
from asrcoref.projection.draft import Draft
from asrcoref.projection.sentences import build_sentence, one_line, sentence_prefix, sentence_spans


def plain_document(transcript: Transcript, language: str) -> Document:
    check_transcript(transcript, language)
    name, profile = one_line(transcript.name) or "document", get_language(language)
    if not (text := tokenise(cleaned(transcript), profile)).tokens:
        return Document(name, ())
    source = Document(name, ())
    draft = Draft(source, Alignment((), text.words, (), text, Fit(), source, profile.code), profile)
    break_unpunctuated(draft)
    spans, prefix = enumerate(sentence_spans(draft), 1), sentence_prefix(name)
    first, *rest = (build_sentence(draft, span, f"{prefix}{number}") for number, span in spans)
    header = f"# newdoc id = {name}", f"# recording = {name}", f"# {LANGUAGE_KEY} = {profile.code}"
    return Document(name, (replace(first, comments=(*header, *first.comments)), *rest))
