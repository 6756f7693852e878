"""Validate files, each alone and then against one another."""

import multiprocessing
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from asrcoref.core.document import Document, comment_key
from asrcoref.core.errors import AsrcorefError, InputError, Problem, StrPath
from asrcoref.corpus.status import is_human
from asrcoref.corpus.validation.coreference import FileChecker, check_links, check_mentions
from asrcoref.corpus.validation.general import check_part, join_parts
from asrcoref.files.plain import as_path
from asrcoref.formats.corpora.corefud.reader import MALFORMED, scan
from asrcoref.runtime.cores import choose_threads

# Less than this is checked sooner than a worker starts.
_PART_BYTES = 300_000


def find_conllu(paths: Iterable[StrPath]) -> list[Path]:
    """Files as they are named, and the `.conllu` files anywhere under folders; each once."""
    found: dict[Path, Path] = {}
    for path in map(as_path, paths):
        if not path.exists():
            raise InputError(path, "no such file. Check the path.")
        if not (files := sorted(filter(Path.is_file, path.rglob("*.conllu"))) if path.is_dir() else [path]):
            raise InputError(path, "no .conllu file in this folder. Check the path.")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def validate_files(
    names: Mapping[Path, str],
    language: str,
    jobs: int = 1,
    on_document: Callable[[Path, Document], None] | None = None,
) -> list[Problem]:
    """The problems of each file, under its name, in the order of their lines."""
    documents: dict[tuple[str, bool], str] = {}
    problems: list[Problem] = []
    with _general_checks(names, language, choose_threads(jobs)) as general:
        for path, name in names.items():
            found = set(_check_file(path, name, documents, general, on_document))
            problems += (replace(problem, file=name) for problem in sorted(found))
    return problems


@contextmanager
def _general_checks(
    paths: Collection[Path], language: str, jobs: int
) -> Iterator[Callable[[Path], list[Problem]]]:
    """With several jobs, workers run udtools while this process checks the coreference."""
    sizes = {path: path.stat().st_size for path in paths} if jobs > 1 else {}
    if sum(sizes.values()) < 2 * _PART_BYTES:
        yield lambda path: check_part(path, language).problems
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"))
    try:
        counts = {path: max(1, min(jobs, size // _PART_BYTES)) for path, size in sizes.items()}
        started = {
            path: [pool.submit(check_part, path, language, n, count) for n in range(count)]
            for path, count in counts.items()
        }
        yield lambda path: join_parts([part.result() for part in started.pop(path)], path, language)
    except BrokenExecutor:
        raise AsrcorefError("a worker died while it checked a file. Run again with --jobs 1.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _check_file(
    path: Path,
    name: str,
    documents: dict[tuple[str, bool], str],
    check_generally: Callable[[Path], list[Problem]],
    on_document: Callable[[Path, Document], None] | None,
) -> Iterator[Problem]:
    checker, malformed, is_empty = FileChecker(), [], True
    try:
        for document, faults in scan(path):
            yield from (fault for fault in faults if fault.code != MALFORMED)
            malformed += [fault for fault in faults if fault.code == MALFORMED]
            yield from (*check_mentions(document), *check_links(document), *checker.check(document))
            is_empty = False
            if on_document and document.sentences:
                on_document(path, document)
            if document.id and document.sentences:
                first = document.sentences[0]
                line = first.lines.start + list(map(comment_key, first.comments)).index("newdoc id")
                place = f"{name}:{line}"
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
    yield from (general := check_generally(path))
    # udtools has its own words for a broken line.
    if not any(problem.severity == "error" for problem in general):
        yield from malformed
