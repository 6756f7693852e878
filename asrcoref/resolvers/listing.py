"""From what a resolver finds to chains, with a record of what made them."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from asrcoref.core.chains import ChainAudio, Chains
from asrcoref.core.document import Document
from asrcoref.core.errors import ArgumentError
from asrcoref.core.stage import Made
from asrcoref.core.transcript import Transcript
from asrcoref.corpus.pairing import audio_of
from asrcoref.corpus.status import is_gold
from asrcoref.files.plain import file_digest
from asrcoref.formats.chains.archive import moments_of
from asrcoref.formats.chains.building import chains_of, places_of
from asrcoref.formats.chains.speakers import with_speaker_entities
from asrcoref.formats.chains.wording import Lexis
from asrcoref.formats.suffixes import is_audio
from asrcoref.languages import get_language
from asrcoref.projection.ledger import RELINKED, LedgerRow, Rows
from asrcoref.projection.plain import plain_document
from asrcoref.projection.project import predicted_rows
from asrcoref.resolvers.folder import WEIGHTS, ModelRecord, read_model_record
from asrcoref.resolvers.inputs import find_inputs, texts_in
from asrcoref.resolvers.installed import name_of
from asrcoref.speech.transcriber import Transcriber

Source = str | os.PathLike[str] | Transcript | Document
_SOURCE = "a text as a str, a file as a Path, a Transcript or a Document"


def types_of(record: ModelRecord) -> list[str]:
    return [name for name in record.vocabulary.get("types", ()) if name]


def described(model: Path, digest: Callable[[Path], str] = file_digest) -> dict[str, Any]:
    """What chains say of the model that made them."""
    record = read_model_record(model)
    return {
        "name": name_of(model),
        "architecture": record.architecture,
        "language": record.language,
        "types": types_of(record),
        "sha256": digest(model / WEIGHTS),
        "encoder_revision": record.encoder_revision,
        "settings": record.settings,
    }


def with_origin(
    chains: Chains,
    model: Mapping[str, Any],
    file: Path | None,
    audio: Path | None,
    transcript: Transcript | None,
    parser: str | None = None,
) -> Chains:
    made = dict(transcript.provenance if transcript else {})
    found = file and audio_of(file, made, audio, file_digest)
    made = {key: value for key, value in made.items() if key not in ("audio", "audio_sha256")}
    return replace(
        chains,
        audio=ChainAudio(found[0].as_posix() if found[0] else None, found[1]) if found else None,
        model=model,
        settings={"transcribe": made or None, "reparse": parser and {"model": Path(parser).name}},
    )


class Lister:
    """Takes whatever a caller passes through one loaded resolver."""

    def __init__(
        self,
        folder: Path,
        language: str,
        resolve: Callable[[Document], tuple[Document, list[float]]],
        **place: Any,
    ) -> None:
        self._folder, self._language, self._resolve, self._place = folder, language, resolve, place

    @cached_property
    def _model(self) -> dict[str, Any]:
        return described(self._folder)

    @cached_property
    def _transcriber(self) -> Transcriber:
        return Transcriber(language=self._language, **self._place)

    def one(self, source: Source, transcriber: Transcriber | None) -> Chains:
        if not isinstance(source, str | os.PathLike | Transcript | Document):
            raise ArgumentError.expected(_SOURCE, source)
        texts = self._texts(source, transcriber)
        if (first := next(texts, None)) is None or next(texts, None):
            raise ArgumentError(
                f"{source} does not hold exactly one text. `Resolver.stream` takes any number."
            )
        return self._chains(*first)

    def each(self, sources: Source | Iterable[Source], transcriber: Transcriber | None) -> Iterator[Chains]:
        for source in [sources] if isinstance(sources, str) or not isinstance(sources, Iterable) else sources:
            yield from (self._chains(*own) for own in self._texts(source, transcriber))

    def _texts(
        self, source: Source, transcriber: Transcriber | None
    ) -> Iterator[tuple[Document | Transcript, Path | None, Path | None]]:
        """Each with its file and its audio."""
        if isinstance(source, str):
            yield Transcript.from_text(source, "text"), None, None
        elif isinstance(source, Transcript | Document):
            yield source, None, None
        elif isinstance(source, os.PathLike):
            for own in find_inputs([Path(source)]):
                if is_audio(own.file):
                    heard = (transcriber or self._transcriber).transcribe(own.file)
                    yield replace(heard, name=own.name), own.file, own.audio
                else:
                    yield from ((text, own.file, own.audio) for text in texts_in(own))
        else:
            raise ArgumentError.expected(_SOURCE, source)

    def _chains(self, text: Document | Transcript, file: Path | None, audio: Path | None) -> Chains:
        transcript = text if isinstance(text, Transcript) else None
        document = plain_document(text, self._language) if isinstance(text, Transcript) else text
        document, confidences = self._resolve(document) if document.sentences else (document, [])
        rounded = [round(own, 4) for own in confidences]
        chains = chains_of(document, rounded, self._language, text=transcript.written if transcript else None)
        return with_origin(chains, self._model, file, audio, transcript)


def _rows_of(document: Document, ledger: Rows) -> Iterator[LedgerRow | None]:
    """For each mention. One that a reviewer added has none."""
    # The sentences of a corpus from elsewhere may share their ids.
    known = defaultdict[tuple[str, str], deque[LedgerRow]](deque)
    for row in ledger:
        known[row.target_sentence, row.target_span].append(row)
    for number, sentence in enumerate(document.sentences, 1):
        for mention in sentence.mentions:
            rows = known[sentence.id or str(number), sentence.span_of(mention)]
            yield rows.popleft() if rows else None


def list_chains(
    document: Document, ledger: Rows, language: str, transcript: Transcript | None = None
) -> Made:
    """The stage's function. Once a reviewer has changed a word, the text is no longer the file's."""
    rows = list(_rows_of(document, ledger))
    settled = [
        place
        for place, row in zip(places_of(document), rows, strict=True)
        if is_gold(document) or (row and RELINKED in row.reason.split())
    ]
    text = transcript.written if transcript else None
    if transcript and text is not None and _tokens(plain_document(transcript, language)) != _tokens(document):
        text = None
    confidences = [row.confidence if row else 1.0 for row in rows]
    chains = chains_of(document, confidences, language, settled=settled, text=text)
    return {"chains": chains.to_dict(), "moments": list(moments_of(chains))}


def _tokens(document: Document) -> Sequence[str]:
    return [form for sentence in document.sentences for form, _ in sentence.tokens()]


def link_speakers(document: Document, ledger: Rows, language: str, prefix: str = "") -> Made:
    """The stage that puts the speaker layer into the document itself."""
    layer = with_speaker_entities(document, Lexis(document, get_language(language)), prefix=prefix)
    before = dict(zip(places_of(document), ledger, strict=True))
    places = places_of(layer.document)
    confidences = [layer.confidences.get(place) or before[place].confidence for place in places]
    rows = (
        replace(row, reason=before[place].reason) if place not in layer.confidences else row
        for place, row in zip(places, predicted_rows(layer.document, confidences), strict=True)
    )
    return {"document": layer.document, "ledger": list(rows)}
