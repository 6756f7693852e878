"""Resolve CoNLL-U files, transcripts and recordings into one file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from asrcoref.corpus.strict import UniqueIds
from asrcoref.document import Document, Sentence
from asrcoref.errors import InputError
from asrcoref.formats.chains import write_chains
from asrcoref.formats.corefud_reader import read_corefud, survey
from asrcoref.formats.corefud_writer import write_corefud
from asrcoref.formats.files import refuse_overwriting
from asrcoref.formats.suffixes import AUDIO_SUFFIXES
from asrcoref.formats.transcripts import READERS, read_transcript
from asrcoref.pipeline.catalogue import Catalogue
from asrcoref.projection.plain import plain_document
from asrcoref.resolvers.resolver import Resolver
from asrcoref.syntax.parser import Parser
from asrcoref.syntax.trees import PLACEHOLDER, SYNTAX_KEY, placeholder, with_deps
from asrcoref.transcript import Transcript


@dataclass
class PredictionSummary:
    documents: int = 0
    mentions: int = 0
    silent: list[Path] = field(default_factory=list)
    failures: list[InputError] = field(default_factory=list)


def find_inputs(paths: Sequence[Path], output: Path) -> list[Path]:
    """In a folder, a recording's richest transcript stands for it, or else its audio."""
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise InputError(path, "no such file. Check the path.")
        files += Catalogue(path, [*READERS, *AUDIO_SUFFIXES], ignored=[output]).files()
    refuse_overwriting([output], files)
    return list(dict.fromkeys(files))


def predict_files(
    files: Sequence[Path],
    output: Path,
    resolver: Resolver,
    transcribe: Callable[[Path], Transcript],
    parser: Parser | None,
    as_chains: bool,
    on_document: Callable[[str], None],
) -> PredictionSummary:
    """A file that cannot be read is reported, and the rest are written."""
    summary, unique = PredictionSummary(), UniqueIds()
    owners: dict[str, Path] = {}
    fill_deps = any(_has_empty_nodes(file) for file in files)

    def resolved(file: Path) -> Iterator[Document]:
        for document in _documents(file, resolver.language, transcribe):
            if not document.sentences:
                summary.silent.append(file)
                continue
            if document.id and (owner := owners.setdefault(document.id, file)) != file:
                raise InputError(file, f"{owner} has a document named {document.id} too. Rename one.")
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

    (write_chains if as_chains else write_corefud)(everything(), output)
    return summary


def _has_empty_nodes(file: Path) -> bool:
    try:
        return file.suffix.lower() == ".conllu" and survey(file)[1]
    except InputError:
        return False  # It is reported when its turn comes.


def _documents(file: Path, language: str, transcribe: Callable[[Path], Transcript]) -> Iterator[Document]:
    if (suffix := file.suffix.lower()) == ".conllu":
        for document in read_corefud(file, nfc=True):
            yield replace(document, sentences=tuple(map(_with_tree, document.sentences)))
    else:
        yield plain_document(
            transcribe(file) if suffix in AUDIO_SUFFIXES else read_transcript(file), language
        )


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
