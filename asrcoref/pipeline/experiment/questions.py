"""A test set: its annotated key, and the text that a model reads for each of the key's documents."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Transcript
from asrcoref.corpus.leaks import Fingerprint, fingerprint, fingerprint_of_text
from asrcoref.corpus.recordings import Catalogue, RecordingPlace
from asrcoref.files.settings import AnyPath, Section
from asrcoref.formats.corpora.corefud.index import Slice
from asrcoref.formats.transcripts import TRANSCRIPT_FORMATS, read_transcript
from asrcoref.pipeline.engine.store import key_of
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.experiment.schema import Parts, select
from asrcoref.pipeline.sources import source_documents

# A recogniser's text is about as long as the human one. One so much longer holds other speech too.
_MOST_WORDS, _SPARE_WORDS = 1.5, 50
_GIVE_SILVER = "Give the silver.conllu of its recipe instead, which has each document's own stretch."


class HeardText(NamedTuple):
    """The ASR transcript of a document."""

    id: str
    place: RecordingPlace
    digest: str

    def transcript(self) -> Transcript:
        return read_transcript(self.place.file, recording=self.place.part)

    def read(self) -> Transcript:
        return replace(self.transcript(), name=self.id)


class Question(NamedTuple):
    key: Slice
    text: Slice | HeardText


class Fingerprints(dict[Slice | HeardText, Fingerprint]):
    """Many trials share a text, which is read once for all their leak checks."""

    def __missing__(self, text: Slice | HeardText) -> Fingerprint:
        if isinstance(text, Slice):
            self[text] = fingerprint(text.read())
        else:
            transcript = text.transcript()
            self[text] = fingerprint_of_text(text.id, transcript.text, transcript.name)
        return self[text]


class KeyedTest(Section):
    key: Parts
    transcripts: AnyPath | None = None
    """ASR transcripts, or a CorefUD file with their text. Without them, a model reads the key's own."""

    def questions(self, name: str, path: Path, work: Work, prints: Fingerprints) -> list[Question]:
        """`name` is where it stands in the experiment's file, `path`."""
        keys, source = select(self.key, name, path, work), self.transcripts
        if twice := [own for own, count in Counter(key.id for key in keys).items() if count > 1]:
            raise InputError(path, f"{name}: the document {twice[0]} is in the key twice. Keep one.")
        if not source:
            return [Question(key, key) for key in keys]
        if not source.exists():
            raise InputError(path, f"{name}: {source} does not exist. Paths start from this file's folder.")
        if source.suffix.lower() == ".conllu":
            texts = source_documents([source], work)
            if lacking := [key.id for key in keys if key.id not in texts]:
                remedy = "Add it, or leave it out of the key with `without`"
                raise InputError(path, f"{name}: {source} lacks the document {lacking[0]}. {remedy}.")
            return [Question(key, texts[key.id].text) for key in keys]
        catalogue, questions = Catalogue(source, TRANSCRIPT_FORMATS.suffixes()), []
        owners: dict[RecordingPlace, str] = {}
        for key in keys:
            place = catalogue.find(key.id).place
            heard = HeardText(key.id, place, key_of([key.id, work.digests(place.file).digest, place.part]))
            # What a model finds in the rest of the recording would count as wrong.
            if (owner := owners.setdefault(place, key.id)) != key.id:
                raise InputError(path, f"{name}: {owner} and {key.id} are of one recording. {_GIVE_SILVER}")
            if len(prints[heard].text.split()) > _MOST_WORDS * len(prints[key].text.split()) + _SPARE_WORDS:
                raise InputError(path, f"{name}: {key.id} is only a part of {place.file}. {_GIVE_SILVER}")
            questions.append(Question(key, heard))
        return questions
