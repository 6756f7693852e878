"""Find the mentions of new text and link them, with a trained resolver."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from asrcoref.corpus.recordings import Catalogue
from asrcoref.corpus.strict import SentenceIds, UniqueIds, with_prefix
from asrcoref.document import Document, Sentence
from asrcoref.engine.models import load_model
from asrcoref.engine.store import Facts, Stored, key_of
from asrcoref.engine.work import Work
from asrcoref.errors import InputError, require_extra
from asrcoref.formats.corpora import as_documents, is_corpus, write_corefud, write_corpus
from asrcoref.formats.corpora.chains import write_chains
from asrcoref.formats.corpora.corefud.reader import read_corefud, survey
from asrcoref.formats.files import refuse_overwriting
from asrcoref.formats.settings import Device, ExistingPath, Section
from asrcoref.formats.suffixes import AUDIO_SUFFIXES
from asrcoref.formats.transcripts import TRANSCRIPT_FORMATS, read_transcript
from asrcoref.projection.plain import plain_document
from asrcoref.resolvers.folder import read_model_record
from asrcoref.resolvers.resolver import Resolver
from asrcoref.stages.document_stage import ONE_THREAD, DocumentStage, Prepared
from asrcoref.stages.entries import CHAINS, TEXT, read_text
from asrcoref.stages.transcribe import TranscribeSettings
from asrcoref.syntax.parser import Parser
from asrcoref.transcript import Transcript
from asrcoref.trees import PLACEHOLDER, SYNTAX_KEY, placeholder, with_deps


class PredictSettings(Section):
    model: ExistingPath
    device: Device = "auto"


def _run(folder: Path, document: Stored, model: object, path: str, **options: Any) -> Facts:
    resolved = load_model(Resolver, model=path, **options | ONE_THREAD).resolve(read_text(document))
    # Unique in any file that it joins, whatever else is there.
    resolved = with_prefix(resolved, f"d{key_of(resolved.id)[:10]}.")
    write_corefud(resolved, folder / TEXT)
    write_chains([resolved], folder / CHAINS)
    return {}


def _prepare(settings: PredictSettings, language: str, work: Work) -> Prepared:
    require_extra("train", "Prediction")
    record = read_model_record(settings.model)
    model = {
        "architecture": record.architecture,
        "encoder": record.settings.get("encoder"),
        "revision": work.digests.of_folder(settings.model),
    }
    hints = {"path": str(settings.model.absolute()), "device": settings.device}
    return Prepared({"model": model}, {"model": model}, hints)


STAGE = DocumentStage("predict", "1", _run, is_costly=True, settings=PredictSettings, prepare=_prepare)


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
    files = _find_inputs(inputs, output)
    resolver = Resolver(settings.model, device=settings.device, threads=threads)
    parser = (
        Parser(stanza, language=resolver.language, device=settings.device, threads=threads)
        if stanza
        else None
    )
    transcriber = cache(lambda: whisper.transcriber(resolver.language, threads))
    summary, unique, ids = PredictionSummary(), UniqueIds(), SentenceIds()
    owners: dict[str, Path] = {}
    fill_deps = any(_has_empty_nodes(file) for file in files)

    def resolved(file: Path) -> Iterator[Document]:
        for document in _documents(file, resolver.language, lambda audio: transcriber().transcribe(audio)):
            if not document.sentences:
                summary.silent.append(file)
                continue
            if document.id and (owner := owners.setdefault(document.id, file)) != file:
                raise InputError(file, f"{owner} has a document named {document.id} too. Rename one.")
            if not as_chains:
                ids.checked(document, file, owner=str(file))
            on_document(document.id or file.name)
            document = unique(resolver.resolve(parser.parse(document) if parser else document))
            summary.documents += 1
            summary.mentions += sum(len(sentence.mentions) for sentence in document.sentences)
            yield (
                replace(document, sentences=tuple(map(with_deps, document.sentences)))
                if fill_deps
                else document
            )

    def everything() -> Iterator[Document]:
        for file in files:
            try:
                yield from resolved(file)
            except InputError as error:
                summary.failures.append(error)
        if summary.failures and (not summary.documents or len(files) == 1):
            raise summary.failures[0]
        if not summary.documents and output.is_file() and output.stat().st_size:
            raise InputError(files[0], f"it has no words, so {output} is left as it was. Check the input.")

    (write_chains if as_chains else write_corpus)(everything(), output)
    return summary


def _has_empty_nodes(file: Path) -> bool:
    try:
        return file.suffix.lower() == ".conllu" and survey(file)[1]
    except InputError:
        return False  # It is reported when its turn comes.


def _documents(file: Path, language: str, transcribe: Callable[[Path], Transcript]) -> Iterator[Document]:
    if is_corpus(file):
        for document in as_documents(file, lambda path: read_corefud(path, nfc=True)):
            yield replace(document, sentences=tuple(map(_with_tree, document.sentences)))
    elif file.suffix.lower() in AUDIO_SUFFIXES:
        yield plain_document(transcribe(file), language)
    else:
        for place in Catalogue(file, ()).places():
            yield plain_document(read_transcript(file, recording=place.part), language)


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
