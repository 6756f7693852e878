"""Run a resolver on corpora, transcripts and audio, into one file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from asrcoref.core.chains import Chains
from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError, InputError
from asrcoref.core.trees import with_deps
from asrcoref.corpus.strict import SentenceIds, UniqueIds
from asrcoref.corpus.syntax.settings import ReparseSettings
from asrcoref.corpus.syntax.stage import MOVE_HEADS, REPARSE
from asrcoref.formats.chains.writers import write_records
from asrcoref.formats.corpora import eaf, format_by_suffix, write_corpus
from asrcoref.formats.corpora.corefud.reader import survey
from asrcoref.formats.suffixes import is_audio
from asrcoref.formats.transcripts import read_transcript
from asrcoref.pipeline.driver import Configured, Subject, drive
from asrcoref.resolvers.inputs import InputFile, find_inputs, texts_in
from asrcoref.resolvers.listing import described, with_origin
from asrcoref.resolvers.stage import CHAINS, LINK_SPEAKERS, PREDICT, TOKENISE, PredictSettings
from asrcoref.speech.settings import TranscribeSettings
from asrcoref.speech.speakers.stage import DIARIZE
from asrcoref.speech.stage import TRANSCRIBE

_CHAINS = {".json": "json", ".csv": "csv", ".html": "html", ".htm": "html"}


@dataclass
class PredictionSummary:
    documents: int = 0
    mentions: int = 0
    silent: list[Path] = field(default_factory=list)
    failures: list[AsrcorefError] = field(default_factory=list)


def predict_files(
    inputs: Sequence[Path],
    output: Path,
    settings: PredictSettings,
    *,
    whisper: TranscribeSettings,
    stanza: str | None,
    threads: int | None,
    as_chains: bool,
    on_document: Callable[[str], None],
) -> PredictionSummary:
    """Resolve corpora, transcripts and audio into one file. An unreadable one does not stop the rest."""
    found = find_inputs(inputs, output)
    files, kind = [own.file for own in found], "json" if as_chains else _CHAINS.get(output.suffix.lower())
    if not kind and (settings.types or settings.min_confidence):
        cause = "--types and --min-confidence choose among chains, and this is a corpus"
        raise InputError(output, f"{cause}. Remove them, or end its name in .json, .csv or .html.")
    if whisper.diarize and not any(own.audio for own in found):
        raise InputError(files[0], "--diarize needs audio, and this is text. Give the audio too.")
    if whisper.model_fields_set & {"model", "backend"} and not any(map(is_audio, files)):
        cause = "it is a transcript, so --whisper and --backend do nothing"
        raise InputError(files[0], f"{cause}. Remove them, or name the audio files themselves.")
    if whisper.diarize:
        whisper.chosen_speaker_model().check()
    predict = Configured(PREDICT, settings, threads=threads)
    language = predict.model.language
    heard = _heard(found, whisper, language, threads, on_document)
    stages = [predict, *[Configured(LINK_SPEAKERS, language=language)] * settings.link_speakers]
    if stanza:
        parsing = ReparseSettings.given(model=stanza, device=settings.device)
        stages += [Configured(REPARSE, parsing, language, threads), Configured(MOVE_HEADS)]
    summary, unique, ids = PredictionSummary(), UniqueIds(), SentenceIds()
    owners: dict[str, Path] = {}

    def texts(given: InputFile) -> Iterator[Subject]:
        subjects = [heard.pop(file)] if (file := given.file) in heard else _subjects(given)
        for own in drive([Configured(TOKENISE, language=language)], subjects):
            if own.failure:
                raise own.failure
            if not (document := own.get("document")):
                summary.silent.append(file)
                continue
            if document.id and (owner := owners.setdefault(document.id, file)) != file:
                raise InputError(file, f"{owner} has a document named {document.id} too. Rename one.")
            if not kind:
                ids.checked(document, file, owner=str(file))
            on_document(document.id or file.name)
            yield own

    def resolved() -> Iterator[Subject]:
        for given in found:
            try:
                for done in drive(stages, texts(given)):
                    summary.documents += 1
                    yield done.with_values(document=unique(done["document"]), file=given.file)
            except InputError as error:
                summary.failures.append(error)
        if summary.failures and (not summary.documents or len(files) == 1):
            raise summary.failures[0]
        if not summary.documents and output.is_file() and output.stat().st_size:
            raise InputError(files[0], f"it has no words, so {output} is left as it was. Check the input.")

    def listed() -> Iterator[Chains]:
        about = described(settings.model)
        for done in drive([Configured(CHAINS, language=language)], resolved()):
            origin = done["file"], done.get("audio"), done.get("transcript"), stanza
            chains = settings.filtered(with_origin(Chains.from_dict(done["chains"]), about, *origin))
            summary.mentions += sum(len(entity.mentions) for entity in chains.entities)
            yield chains

    def documents() -> Iterator[Document]:
        has_zeros, is_eaf = any(map(_has_empty_nodes, files)), format_by_suffix(output) is eaf.FORMAT
        for done in resolved():
            document = done["document"] if settings.singletons else _linked_only(done["document"])
            summary.mentions += sum(1 for _ in document.mentions())
            if has_zeros:
                document = replace(document, sentences=tuple(map(with_deps, document.sentences)))
            if is_eaf:
                document = eaf.with_media(document, done.get("audio"))
            yield document

    if kind:
        write_records(listed(), output, kind)
    else:
        write_corpus(documents(), output)
    return summary


def _heard(
    found: Sequence[InputFile],
    whisper: TranscribeSettings,
    language: str,
    threads: int | None,
    on_document: Callable[[str], None],
) -> dict[Path, Subject]:
    """The transcripts of the audio among them. Each model is let go before the next one loads."""

    def recordings() -> Iterator[Subject]:
        for file, audio, name in found:
            if is_audio(file):
                on_document(file.name)
                yield Subject(name, {"audio": file, "file": file})
            elif audio and whisper.diarize:
                with suppress(InputError):  # It is reported when its turn comes.
                    yield Subject(name, {"audio": audio, "file": file, "transcript": read_transcript(file)})

    heard: Iterable[Subject] = recordings()
    for stage in (TRANSCRIBE, DIARIZE) if whisper.diarize else (TRANSCRIBE,):
        with Configured(stage, whisper, language, threads) as chosen:
            heard = list(drive([chosen], heard))
    return {own["file"]: own if own.failure else _named(own) for own in heard}


def _named(heard: Subject) -> Subject:
    return heard.with_values(transcript=replace(heard["transcript"], name=heard.name))


def _subjects(given: InputFile) -> Iterator[Subject]:
    for text in texts_in(given):
        key = "document" if isinstance(text, Document) else "transcript"
        yield Subject(given.name, {key: text}).with_values(audio=given.audio)


def _linked_only(document: Document) -> Document:
    linked = {entity for entity, mentions in document.entities().items() if mentions[1:]}
    sentences = (
        replace(sentence, mentions=tuple(own for own in sentence.mentions if own.entity in linked))
        for sentence in document.sentences
    )
    return replace(document, sentences=tuple(sentences))


def _has_empty_nodes(file: Path) -> bool:
    try:
        return file.suffix.lower() == ".conllu" and survey(file)[1]
    except InputError:
        return False  # It is reported when its turn comes.
