"""Run a resolver on corpora, transcripts and audio, into one file."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from asrcoref.core.document import Document, Sentence
from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Transcript
from asrcoref.core.trees import PLACEHOLDER, SYNTAX_KEY, placeholder, with_deps
from asrcoref.corpus.recordings import Catalogue
from asrcoref.corpus.strict import SentenceIds, UniqueIds
from asrcoref.corpus.syntax.parser import Parser
from asrcoref.files.plain import refuse_overwriting
from asrcoref.formats.chains.record import Chains, chains_of
from asrcoref.formats.chains.writers import write_records
from asrcoref.formats.corpora import as_documents, is_corpus, write_corpus
from asrcoref.formats.corpora.corefud.reader import read_corefud, survey
from asrcoref.formats.suffixes import AUDIO_SUFFIXES
from asrcoref.formats.transcripts import TRANSCRIPT_FORMATS, read_transcript
from asrcoref.pipeline.predict_settings import PredictSettings
from asrcoref.pipeline.stages.predict import described
from asrcoref.projection.plain import plain_document
from asrcoref.resolvers.installed import find_model
from asrcoref.resolvers.resolver import Resolver
from asrcoref.speech.settings import TranscribeSettings

_CHAINS = {".json": "json", ".csv": "csv", ".html": "html", ".htm": "html"}


class _Resolved(NamedTuple):
    document: Document
    confidences: list[float]
    file: Path
    provenance: Mapping[str, Any]

    def chains(self, language: str, model: dict[str, Any], parser: str | None) -> Chains:
        made, audio = dict(self.provenance), None
        if digest := made.pop("audio_sha256", None):
            # A transcript knows only the name of its audio, which is looked for beside it.
            name = made.pop("audio", None)
            audio = {"path": name and (self.file.parent / str(name)).as_posix(), "sha256": digest}
        settings = {"transcribe": made or None, "reparse": parser and {"model": Path(parser).name}}
        chains = chains_of(self.document, self.confidences, language)
        return chains | {"audio": audio, "model": model, "settings": settings}


@dataclass
class PredictionSummary:
    documents: int = 0
    mentions: int = 0
    silent: list[Path] = field(default_factory=list)
    failures: list[InputError] = field(default_factory=list)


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
    # A diariser that cannot be had must show before Whisper's work, and not after.
    diariser = whisper.diariser(threads)
    resolver = Resolver(model, device=settings.device, threads=threads)
    language, device = resolver.language, settings.device
    parser = Parser(stanza, language=language, device=device, threads=threads) if stanza else None
    transcriber = cache(lambda: whisper.transcriber(language, threads))
    summary, unique, ids = PredictionSummary(), UniqueIds(), SentenceIds()
    owners: dict[str, Path] = {}
    kind = "json" if as_chains else _CHAINS.get(output.suffix.lower())

    def hear(audio: Path) -> Transcript:
        on_document(audio.name)
        transcript = transcriber().transcribe(audio)
        return diariser.diarise(transcript, audio) if diariser else transcript

    def resolved(file: Path) -> Iterator[_Resolved]:
        for document, provenance in _documents(file, language, hear):
            if not document.sentences:
                summary.silent.append(file)
                continue
            if document.id and (owner := owners.setdefault(document.id, file)) != file:
                raise InputError(file, f"{owner} has a document named {document.id} too. Rename one.")
            if not kind:
                ids.checked(document, file, owner=str(file))
            on_document(document.id or file.name)
            document, scores = resolver.resolve_with_confidence(
                parser.parse(document) if parser else document
            )
            if not settings.singletons:
                document, scores = _linked_only(document, scores)
            summary.documents += 1
            summary.mentions += len(scores)
            yield _Resolved(unique(document), scores, file, provenance)

    def everything() -> Iterator[_Resolved]:
        for file in files:
            try:
                yield from resolved(file)
            except InputError as error:
                summary.failures.append(error)
        if summary.failures and (not summary.documents or len(files) == 1):
            raise summary.failures[0]
        if not summary.documents and output.is_file() and output.stat().st_size:
            raise InputError(files[0], f"it has no words, so {output} is left as it was. Check the input.")

    if kind:
        about = described(model)
        write_records((own.chains(language, about, stanza) for own in everything()), output, kind)
    else:
        documents = (own.document for own in everything())
        if any(map(_has_empty_nodes, files)):
            documents = (replace(own, sentences=tuple(map(with_deps, own.sentences))) for own in documents)
        write_corpus(documents, output)
    return summary


def _linked_only(document: Document, scores: list[float]) -> tuple[Document, list[float]]:
    linked = {entity for entity, mentions in document.entities().items() if mentions[1:]}
    kept = [
        score for (_, own), score in zip(document.mentions(), scores, strict=True) if own.entity in linked
    ]
    sentences = (
        replace(sentence, mentions=tuple(own for own in sentence.mentions if own.entity in linked))
        for sentence in document.sentences
    )
    return replace(document, sentences=tuple(sentences)), kept


def _has_empty_nodes(file: Path) -> bool:
    try:
        return file.suffix.lower() == ".conllu" and survey(file)[1]
    except InputError:
        return False  # It is reported when its turn comes.


def _documents(
    file: Path, language: str, hear: Callable[[Path], Transcript]
) -> Iterator[tuple[Document, Mapping[str, Any]]]:
    """Each with the provenance of its transcript."""
    if is_corpus(file):
        for document in as_documents(file, lambda path: read_corefud(path, nfc=True)):
            yield replace(document, sentences=tuple(map(_with_tree, document.sentences))), {}
        return
    is_audio = file.suffix.lower() in AUDIO_SUFFIXES
    for part in [None] if is_audio else [place.part for place in Catalogue(file, ()).places()]:
        transcript = hear(file) if is_audio else read_transcript(file, recording=part)
        yield plain_document(transcript, language), transcript.provenance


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
