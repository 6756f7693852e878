"""The language of a corpus: the one that was chosen, or else the one that the corpus shows."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from asrcoref.core.defaults import DEFAULT_LANGUAGE
from asrcoref.core.document import LANGUAGE_KEY, Document, comment_key
from asrcoref.core.errors import InputError
from asrcoref.files.plain import first_lines
from asrcoref.formats.corpora import Corpus, as_documents, corpus_parts
from asrcoref.languages import language_code
from asrcoref.languages.detection import plain_language, refuse_other_language

_SAMPLE_WORDS = 3000


class _Sample(NamedTuple):
    text: str
    name: str
    stated: str | None


def language_of(corpus: Corpus, chosen: str | None = None) -> str:
    """It reads the start of each file or document, and refuses one that is plainly in another language.

    So it uses up a corpus that can be read only once.
    """
    samples = list(_samples(corpus))
    shown = (plain_language(own.text) or own.stated for own in samples)
    code = language_code(chosen or next(filter(None, shown), DEFAULT_LANGUAGE))
    for text, name, stated in samples:
        refuse_other_language(text, code, name, stated)
    return code


def _samples(corpus: Corpus) -> Iterator[_Sample]:
    for part in corpus_parts(corpus):
        if isinstance(part, Document):
            yield _of_document(part, f"the document {part.id}" if part.id else "the document")
            continue
        lines = first_lines(Path(part))
        if forms := [
            cells[1] for line in lines if len(cells := line.split("\t")) == 10 and cells[0].isdigit()
        ]:
            stated = (
                own.partition("=")[2] for own in lines if own[0] == "#" and comment_key(own) == LANGUAGE_KEY
            )
            yield _Sample(" ".join(forms), str(part), next(stated, None))
        elif lines:
            with suppress(InputError):  # It is reported when it is read in earnest.
                yield from (_of_document(own, str(part)) for own in islice(as_documents(part), 1))


def _of_document(document: Document, name: str) -> _Sample:
    forms = (word.form for sentence in document.sentences for word in sentence.words)
    return _Sample(" ".join(islice(forms, _SAMPLE_WORDS)), name, document.get(LANGUAGE_KEY))
