"""Validate files, each alone and then against one another."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path

from asrcoref.corpus.status import is_human
from asrcoref.document import comment_key
from asrcoref.errors import InputError, Problem, StrPath
from asrcoref.formats.corefud_reader import MALFORMED, scan
from asrcoref.validation.coreference import FileChecker, check_links, check_mentions
from asrcoref.validation.general import check_conllu


def find_conllu(paths: Iterable[StrPath]) -> list[Path]:
    """Files as they are named, and the `.conllu` files anywhere under folders; each once."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(path, "no such file. Check the path.")
        if not (files := sorted(filter(Path.is_file, path.rglob("*.conllu"))) if path.is_dir() else [path]):
            raise InputError(path, "no .conllu file in this folder. Check the path.")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def validate(paths: StrPath | Iterable[StrPath], *, language: str = "fr") -> list[Problem]:
    """Every error and warning in the files or folders, in the order of their lines."""
    documents: dict[tuple[str, bool], str] = {}
    problems: list[Problem] = []
    for path in find_conllu([paths] if isinstance(paths, str | PathLike) else paths):
        problems += (
            replace(problem, file=str(path))
            for problem in sorted(set(_check_file(path, language, documents)))
        )
    return problems


def _check_file(path: Path, language: str, documents: dict[tuple[str, bool], str]) -> Iterator[Problem]:
    checker, malformed, is_empty = FileChecker(), [], True
    try:
        for document, faults in scan(path):
            yield from (fault for fault in faults if fault.code != MALFORMED)
            malformed += [fault for fault in faults if fault.code == MALFORMED]
            yield from (*check_mentions(document), *check_links(document), *checker.check(document))
            is_empty = False
            if document.id and document.sentences:
                first = document.sentences[0]
                line = first.lines.start + list(map(comment_key, first.comments)).index("newdoc id")
                place = f"{path}:{line}"
                if (earlier := documents.setdefault((document.id, is_human(document)), place)) != place:
                    yield Problem(
                        line, "duplicate-document", f"the document {document.id} is also at {earlier}"
                    )
    except InputError as error:
        if error.line is None:
            raise
        yield Problem(error.line, "unreadable-file", error.message)
        return
    if is_empty:
        yield Problem(1, "empty-file", "the file holds no sentence")
    general = list(check_conllu(path, language))
    yield from general
    # udtools has its own words for a broken line.
    if not any(problem.severity == "error" for problem in general):
        yield from malformed
