"""The files of a work folder that people open. They are put together from the store."""

import json
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from asrcoref.formats.files import concatenate, file_digest, write_whole
from asrcoref.formats.tables import table_writer
from asrcoref.pipeline.building import Build, Item
from asrcoref.pipeline.runner import Runner
from asrcoref.pipeline.store import TRANSCRIPT, Store, Stored, key_of
from asrcoref.version import __version__

log = logging.getLogger(__name__)

SILVER, SILVER_LEDGER, CORPUS, LEDGER = "silver.conllu", "silver-ledger.tsv", "corpus.conllu", "ledger.tsv"
REPORT, PROBLEMS = "report.html", "problems.tsv"


class Output(NamedTuple):
    made_from: object
    write: Callable[[Path], object]


def outputs_of(build: Build, title: str) -> dict[str, Output]:
    """By path within the work folder."""
    items = [item for item in build.items if item.origin == "projected"]
    outputs = {
        f"transcripts/{name}.json": _joined([entry[TRANSCRIPT]]) for name, entry in build.transcripts.items()
    }
    if items:
        outputs |= {
            SILVER: _joined([item.silver for item in items]),
            SILVER_LEDGER: _joined([item.silver_ledger for item in items], has_header=True),
            CORPUS: _joined([item.text for item in items]),
            LEDGER: _joined([item.ledger for item in items], has_header=True),
        }
        sections = [item.section for item in items if item.section]
        made_from = [title, __version__, [section.digest for section in sections]]
        outputs[REPORT] = Output(made_from, partial(_write_report, sections, title))
    outputs |= {
        f"chains/{item.id}.json": _joined([item.chains]) for item in build.items if item.text and item.chains
    }
    for split, members in by_split(build.items).items():
        outputs[f"splits/{split}.conllu"] = _joined([item.text for item in members])
    problems = list(_problems(build.items))
    return outputs | {PROBLEMS: Output(problems, partial(_write_problems, problems))}


def by_split(items: Sequence[Item]) -> dict[str, list[Item]]:
    splits: dict[str, list[Item]] = {}
    for item in (item for item in items if item.text):
        splits.setdefault(item.split, []).append(item)
    return splits


def _joined(parts: Sequence[Stored | None], has_header: bool = False) -> Output:
    files = list(filter(None, parts))
    return Output(
        [f.digest for f in files], partial(concatenate, [f.path for f in files], has_header=has_header)
    )


def _write_report(sections: Sequence[Stored], title: str, path: Path) -> None:
    from asrcoref.review.report import write_report

    write_report((json.loads(section.path.read_bytes()) for section in sections), path, title)


def _problems(items: Sequence[Item]) -> Iterator[tuple[str, str, str]]:
    for item in items:
        if item.failure or item.skipped:
            yield item.subject, "failed" if item.failure else "skipped", item.failure or item.skipped
        yield from ((item.subject, "stale-correction", message) for message in item.facts.get("stale", ()))


def _write_problems(rows: Sequence[tuple[str, str, str]], path: Path) -> None:
    with write_whole(path) as file:
        write = table_writer(file, ("document", "problem", "message"))
        for row in rows:
            write(row)


class Shelf:
    """Writes files into a folder, and never destroys one that it did not write as it stands."""

    def __init__(self, folder: Path, store: Store) -> None:
        self._folder, self._store = folder, store

    def update(self, outputs: Mapping[str, Output], run: Runner) -> None:
        """Write those that are out of date, and remove those that are no longer wanted."""
        is_dry = self._store.is_read_only
        with nullcontext() if is_dry else self._store.lock("outputs"):
            for name, output in outputs.items():
                state = signature(self._folder / name)
                if self._store.recall(["output", name]) != [key_of(output.made_from), state]:
                    run.plan("write", name, "out of date" if state else "new")
                    if not is_dry:
                        self.put(name, output)
            if not is_dry:
                self._keep_only(list(outputs))

    def put(self, name: str, output: Output) -> None:
        target = self._folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        output.write(draft := target.with_name(f".{target.name}.part"))
        self._store.remember(["written", file_digest(draft)], True)
        self._set_aside_if_foreign(target)
        draft.replace(target)
        self._store.remember(["output", name], [key_of(output.made_from), signature(target)])

    def _keep_only(self, names: Sequence[str]) -> None:
        """A split that the recipe no longer has would share documents with those that it has."""
        before = self._store.recall("outputs") or []
        for name in set(before) - set(names):
            self._set_aside_if_foreign(self._folder / name)
            (self._folder / name).unlink(missing_ok=True)
        if before != list(names):
            self._store.remember("outputs", list(names))

    def _set_aside_if_foreign(self, path: Path) -> None:
        if path.exists() and not (path.is_file() and self._store.recall(["written", file_digest(path)])):
            names = (path.with_name(f"{path.name}.kept-{number}") for number in count(1))
            kept = path.rename(next(name for name in names if not name.exists()))
            log.warning("%s is not as asrcoref wrote it, so it is kept as %s.", path, kept.name)


def signature(path: Path) -> list[int] | None:
    if not path.exists():
        return None
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
