"""Run a resolver on corpora, transcripts and audio, into one file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from asrcoref.core.document import Document, Sentence
from asrcoref.core.errors import AsrcorefError, InputError
from asrcoref.core.trees import PLACEHOLDER, SYNTAX_KEY, placeholder, with_deps
from asrcoref.corpus.recordings import Catalogue
from asrcoref.corpus.strict import SentenceIds, UniqueIds
from asrcoref.corpus.syntax.settings import ReparseSettings
from asrcoref.corpus.syntax.stage import MOVE_HEADS, REPARSE
from asrcoref.files.plain import refuse_overwriting
from asrcoref.formats.chains.record import Chains
from asrcoref.formats.chains.writers import write_records
from asrcoref.formats.corpora import as_documents, is_corpus, write_corpus
from asrcoref.formats.corpora.corefud.reader import read_corefud, survey
from asrcoref.formats.suffixes import AUDIO_SUFFIXES
from asrcoref.formats.transcripts import TRANSCRIPT_FORMATS, read_transcript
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


def _find_inputs(paths: Sequence[Path], output: Path) -> list[Path]:
    """In a folder, a recording's richest transcript stands for it, or else its audio."""
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise InputError(path, "no such file. Check the path.")
        files += Catalogue(path, [*TRANSCRIPT_FORMATS.suffixes(), *AUDIO_SUFFIXES], ignored=[output]).files()
    refuse_overwriting([output], files)
    return list(dict.fromkeys(files))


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
    files, model = _find_inputs(inputs, output), find_model(settings.model)
    if whisper.diarize and not any(file.suffix.lower() in AUDIO_SUFFIXES for file in files):
        raise InputError(
            files[0], "--diarize needs audio, and this is text. Name the audio files themselves."
        )
    if whisper.diarize:
        whisper.chosen_speaker_model().fetch()  # A missing token must show before Whisper's work.
    predict = Configured(PREDICT, settings.model_copy(update={"model": model}), threads=threads)
    language = predict.model.language
    heard = _heard(files, whisper, language, threads, on_document)
    stages = [predict]
    if stanza:
        parsing = ReparseSettings.given(model=stanza, device=settings.device)
        stages += [Configured(REPARSE, parsing, language, threads), Configured(MOVE_HEADS)]
    summary, unique, ids = PredictionSummary(), UniqueIds(), SentenceIds()
    owners: dict[str, Path] = {}
    kind = "json" if as_chains else _CHAINS.get(output.suffix.lower())

    def texts(file: Path) -> Iterator[Subject]:
        subjects = [heard.pop(file)] if file in heard else _subjects(file)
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
        for file in files:
            try:
                for done in drive(stages, texts(file)):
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
    files: Sequence[Path],
    whisper: TranscribeSettings,
    language: str,
    threads: int | None,
    on_document: Callable[[str], None],
) -> dict[Path, Subject]:
    """The transcripts of the audio among them. Each model is let go before the next one loads."""

    def recordings() -> Iterator[Subject]:
        for file in (file for file in files if file.suffix.lower() in AUDIO_SUFFIXES):
            on_document(file.name)
            yield Subject(file.name, {"audio": file})

    heard: Iterable[Subject] = recordings()
    for stage in (TRANSCRIBE, DIARIZE) if whisper.diarize else (TRANSCRIBE,):
        heard = list(drive([Configured(stage, whisper, language, threads)], heard))
    return {own["audio"]: own for own in heard}


def _subjects(file: Path) -> Iterator[Subject]:
    if is_corpus(file):
        for document in as_documents(file, lambda path: read_corefud(path, nfc=True)):
            with_trees = replace(document, sentences=tuple(map(_with_tree, document.sentences)))
            yield Subject(file.name, {"document": with_trees})
    else:
        for place in Catalogue(file, ()).places():
            yield Subject(file.name, {"transcript": read_transcript(file, recording=place.part)})


def _with_origin(done: Subject, model: dict[str, Any], parser: str | None) -> Chains:
    made, audio = dict(done["transcript"].provenance if done.get("transcript") else {}), None
    if digest := made.pop("audio_sha256", None):
        # A transcript knows only the name of its audio, which is looked for beside it.
        name = made.pop("audio", None)
        audio = {"path": name and (done["file"].parent / str(name)).as_posix(), "sha256": digest}
    settings = {"transcribe": made or None, "reparse": parser and {"model": Path(parser).name}}
    return {**done["chains"], "audio": audio, "model": model, "settings": settings}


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
