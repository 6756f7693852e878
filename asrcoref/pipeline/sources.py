"""The documents of a recipe's corpus files. The files are scanned once, and then known by their digests."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from asrcoref.core.document import Document
from asrcoref.core.errors import InputError
from asrcoref.core.version import __version__
from asrcoref.corpus.convert import convert
from asrcoref.corpus.strict import Conventions, UniqueIds, with_prefix
from asrcoref.formats.corpora import corefud, corpus_format
from asrcoref.formats.corpora.corefud.index import Slice, index_corefud
from asrcoref.pipeline.engine.store import Facts, Stored, key_of
from asrcoref.pipeline.engine.tasks import Task, TaskKind
from asrcoref.pipeline.engine.work import Work


@dataclass(frozen=True)
class SourceDocument:
    text: Slice
    conventions: dict[str, Any]
    """What lets it stand in one file with the others: `fields`, `fill_deps`, and a `prefix` for its ids."""

    @property
    def digest(self) -> str:
        """It stands for the document in a task's key."""
        return key_of([self.text.digest, self.text.id, self.conventions])

    @property
    def size(self) -> int:
        return self.text.size

    def read(self) -> Document:
        return with_prefix(self.text.read(), self.conventions["prefix"])

    @property
    def alike(self) -> Conventions:
        return Conventions(self.conventions["fields"], self.conventions["fill_deps"])


def source_documents(paths: Sequence[Path], work: Work) -> dict[str, SourceDocument]:
    files, store = [_in_corefud(path, work) for path in paths], work.store
    name = ["index", __version__, [(file.path.stem, file.digest) for file in files]]
    if (index := store.recall(name)) is None:
        store.remember(name, index := _index(files))
    return {
        text["id"]: SourceDocument(
            Slice(**text | {"path": files[number].path}), index["alike"] | {"prefix": prefix}
        )
        for number, text, prefix in index["documents"]
    }


def _index(files: Sequence[Stored]) -> dict[str, Any]:
    alike = Conventions.of(file.path for file in files)._asdict()
    unique = UniqueIds()
    documents: list[tuple[int, dict[str, Any], str]] = []
    seen: dict[str, Slice] = {}
    for number, file in enumerate(files):
        before = len(documents)
        for text, entities in index_corefud(file.path):
            if (first := seen.setdefault(text.id, text)) is not text:
                message = f"the document {text.id} is already at {first.path}:{first.line}. Rename one."
                raise InputError(text.path, message, text.line)
            documents.append((number, asdict(text) | {"path": None}, unique.prefix_for(entities)))
        if len(documents) == before:
            raise InputError(file.path, "it holds no sentence. Give a CorefUD file.")
    return {"documents": documents, "alike": alike}


def _convert(folder: Path, corpus: Stored, name: str, formats: object) -> Facts:
    convert(corpus.path, folder / name)
    return {}


CONVERT = TaskKind("convert", "1", _convert)


def _in_corefud(path: Path, work: Work) -> Stored:
    """The file itself, or a copy that keeps its stem, which may name a split."""
    file, name = work.digests(path), f"{path.stem}.conllu"
    if (found := corpus_format(path)) is corefud.FORMAT:
        return file
    # A format may take part of a document's id from them, as ANCOR's does.
    folders = [folder.name for folder in file.path.parents[:2]]
    arguments = {"corpus": file, "name": name, "formats": [found.name, found.version, *folders]}
    return work.run_now(Task(CONVERT, path.name, arguments))[name]
