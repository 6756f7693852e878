"""Run a resolver on corpora, transcripts and audio, into one file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from asrcoref.core.document import Document, Sentence
from asrcoref.core.errors import AsrcorefError, InputError
from asrcoref.core.transcript import Transcript
from asrcoref.core.trees import PLACEHOLDER, SYNTAX_KEY, placeholder, with_deps
from asrcoref.corpus.pairing import Paired, audio_of, is_audio, paired
from asrcoref.corpus.recordings import Catalogue, any_suffixes, recording_stem
from asrcoref.corpus.strict import SentenceIds, UniqueIds
from asrcoref.corpus.syntax.settings import ReparseSettings
from asrcoref.corpus.syntax.stage import MOVE_HEADS, REPARSE
from asrcoref.files.plain import file_digest, refuse_overwriting
from asrcoref.formats.chains.record import Chains
from asrcoref.formats.chains.writers import holds_chains, write_records
from asrcoref.formats.corpora import as_documents, is_corpus, write_corpus
from asrcoref.formats.corpora.corefud.reader import read_corefud, survey
from asrcoref.formats.transcripts import read_transcript
from asrcoref.pipeline.driver import Configured, Subject, drive
from asrcoref.resolvers.installed import find_model
from asrcoref.resolvers.stage import CHAINS, PREDICT, TOKENISE, PredictSettings, described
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


def _find_inputs(paths: Sequence[Path], output: Path) -> list[Paired]:
    """A file that is named is read as it is. In a folder, a recording is paired with its transcript."""
    groups: list[list[Path]] = []
    for path in paths:
        if not path.exists():
            raise InputError(path, "no such file. Check the path.")
        # Chains are no input, so those of an earlier run may lie in the folder.
        groups += Catalogue(path, any_suffixes(), ignored=[output] * holds_chains(output)).groups()
    refuse_overwriting([output], (file for own in groups for file in own))
    named = [Paired(path, path if is_audio(path) else None) for path in paths if path.is_file()]
    found = paired(own for own in groups if own[0] not in paths)
    return sorted(dict.fromkeys([*named, *found]), key=lambda own: _place_among(paths, own.file))


def _place_among(paths: Sequence[Path], file: Path) -> int:
    return next(place for place, path in enumerate(paths) if file.is_relative_to(path))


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
    pairs, model = _find_inputs(inputs, output), find_model(settings.model)
    files = [own.file for own in pairs]
    if whisper.diarize and not any(own.audio for own in pairs):
        raise InputError(files[0], "--diarize needs audio, and this is text. Give the audio too.")
    if whisper.model_fields_set & {"model", "backend"} and not any(map(is_audio, files)):
        cause = "it is a transcript, so --whisper and --backend do nothing"
        raise InputError(files[0], f"{cause}. Remove them, or name the audio files themselves.")
    if whisper.diarize:
        whisper.chosen_speaker_model().fetch()  # A missing token must show before Whisper's work.
    predict = Configured(PREDICT, settings.model_copy(update={"model": model}), threads=threads)
    language = predict.model.language
    heard = _heard(pairs, whisper, language, threads, on_document)
    stages = [predict]
    if stanza:
        parsing = ReparseSettings.given(model=stanza, device=settings.device)
        stages += [Configured(REPARSE, parsing, language, threads), Configured(MOVE_HEADS)]
    summary, unique, ids = PredictionSummary(), UniqueIds(), SentenceIds()
    owners: dict[str, Path] = {}
    kind = "json" if as_chains else _CHAINS.get(output.suffix.lower())

    def texts(file: Path, audio: Path | None) -> Iterator[Subject]:
        subjects = [heard.pop(file)] if file in heard else _subjects(file, audio)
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
        for file, audio in pairs:
            try:
                for done in drive(stages, texts(file, audio)):
                    document = done["document"] if settings.singletons else _linked_only(done["document"])
                    summary.documents += 1
                    summary.mentions += sum(1 for _ in document.mentions())
                    yield done.with_values(document=unique(document), file=file)
            except InputError as error:
                summary.failures.append(error)
        if summary.failures and (not summary.documents or len(files) == 1):
            raise summary.failures[0]
        if not summary.documents and output.is_file() and output.stat().st_size:
            raise InputError(files[0], f"it has no words, so {output} is left as it was. Check the input.")

    if kind:
        about, listed = described(model), drive([Configured(CHAINS, language=language)], resolved())
        write_records((_with_origin(own, about, stanza) for own in listed), output, kind)
    else:
        documents = (own["document"] for own in resolved())
        if any(map(_has_empty_nodes, files)):
            documents = (replace(own, sentences=tuple(map(with_deps, own.sentences))) for own in documents)
        write_corpus(documents, output)
    return summary


def _heard(
    pairs: Sequence[Paired],
    whisper: TranscribeSettings,
    language: str,
    threads: int | None,
    on_document: Callable[[str], None],
) -> dict[Path, Subject]:
    """The transcripts of the audio among them. Each model is let go before the next one loads."""

    def recordings() -> Iterator[Subject]:
        for file, audio in pairs:
            if is_audio(file):
                on_document(file.name)
                yield Subject(file.name, {"audio": file, "file": file})
            elif audio and whisper.diarize:
                with suppress(InputError):  # It is reported when its turn comes.
                    yield Subject(file.name, {"audio": audio, "file": file, "transcript": _read(file, None)})

    heard: Iterable[Subject] = recordings()
    for stage in (TRANSCRIBE, DIARIZE) if whisper.diarize else (TRANSCRIBE,):
        with Configured(stage, whisper, language, threads) as chosen:
            heard = list(drive([chosen], heard))
    return {own["file"]: own for own in heard}


def _subjects(file: Path, audio: Path | None) -> Iterator[Subject]:
    if is_corpus(file):
        for document in as_documents(file, lambda path: read_corefud(path, nfc=True)):
            with_trees = replace(document, sentences=tuple(map(_with_tree, document.sentences)))
            yield Subject(file.name, {"document": with_trees})
    else:
        for place in Catalogue(file, ()).places():
            yield Subject(file.name, {"transcript": _read(file, place.part)}).with_values(audio=audio)


def _read(file: Path, part: str | None) -> Transcript:
    return replace(read_transcript(file, recording=part), name=part or recording_stem(file))


def _with_origin(done: Subject, model: dict[str, Any], parser: str | None) -> Chains:
    made = dict(done["transcript"].provenance if done.get("transcript") else {})
    audio = audio_of(done["file"], made, done.get("audio"), file_digest)
    made = {key: value for key, value in made.items() if key not in ("audio", "audio_sha256")}
    settings = {"transcribe": made or None, "reparse": parser and {"model": Path(parser).name}}
    return {
        **done["chains"],
        "audio": audio and {"path": audio[0] and audio[0].as_posix(), "sha256": audio[1]},
        "model": model,
        "settings": settings,
    }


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


def _with_tree(sentence: Sentence) -> Sentence:
    """Bare tokens are not valid CorefUD."""
    if any(word.head != "_" for word in sentence.words):
        return sentence
    words = []
    for word in sentence.words:
        if not word.is_empty:
            head, relation = placeholder(int(word.id))
            word = replace(word, upos=word.upos.replace("_", "X"), head=head, deprel=relation)
        words.append(word)
    return replace(sentence, words=tuple(words)).with_comment(SYNTAX_KEY, PLACEHOLDER)
