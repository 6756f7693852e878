"""The files of a recipe's work folder that people open. They are put together from the store."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.core.version import __version__
from asrcoref.corpus.pairing import audio_beside
from asrcoref.corpus.recordings import has_audio
from asrcoref.files.plain import write_whole
from asrcoref.files.tables import table_writer
from asrcoref.pipeline.engine.outputs import Output, joined
from asrcoref.pipeline.engine.store import Stored
from asrcoref.pipeline.engine.work import work_folder
from asrcoref.pipeline.recipe.build import Build
from asrcoref.pipeline.recipe.schema import Recipe, read_recipe
from asrcoref.pipeline.recipe.started import note_folder
from asrcoref.pipeline.recipe.subjects import Item
from asrcoref.review.corrections.transcript import transcript_file
from asrcoref.review.queue.files import RunFiles
from asrcoref.review.report.html import write_report

SILVER, SILVER_LEDGER, CORPUS, LEDGER = "silver.conllu", "silver-ledger.tsv", "corpus.conllu", "ledger.tsv"
REPORT, PROBLEMS, CORRECTED = "report.html", "problems.tsv", "corrected-transcripts"


def outputs_of(build: Build, title: str) -> dict[str, Output]:
    """By path within the work folder."""
    outputs = {f"transcripts/{own.name}.json": joined([own["transcript"]]) for own in build.transcribed}
    items = [item for item in build.items if item.origin in ("projected", "predicted")]
    for corpus, ledger, own in (
        ((SILVER, SILVER_LEDGER, build.silver), (CORPUS, LEDGER, items)) if items else ()
    ):
        outputs[corpus] = joined([item.get("document") for item in own])
        outputs[ledger] = joined([item.get("ledger") for item in own], has_header=True)
    if sections := [(own["section"], str(own.failure or own.skipped)) for own in items if own.get("section")]:
        made_from = [title, __version__, [(section.digest, failure) for section, failure in sections]]
        outputs[REPORT] = Output(made_from, partial(_write_report, sections, title))
    for item in (item for item in items if item.get("retranscribed") and item.get("document")):
        outputs[transcript_file(Path(CORRECTED), item.id).as_posix()] = joined([item["retranscribed"]])
    for split, members in build.by_split().items():
        outputs[f"splits/{split}.conllu"] = joined([item["document"] for item in members])
    problems = list(_problems(build.items))
    return outputs | {PROBLEMS: Output(problems, partial(_write_problems, problems))}


def _write_report(sections: Sequence[tuple[Stored, str]], title: str, path: Path) -> None:
    """Each with why its document failed, if it did."""
    write_report((json.loads(own.path.read_bytes()) | {"failure": why} for own, why in sections), path, title)


def has_corpus(work: Path) -> bool:
    return any(
        file.stat().st_size for name in (CORPUS, SILVER, "splits/*.conllu") for file in work.glob(name)
    )


def without_corpus(outputs: Mapping[str, Output]) -> dict[str, Output]:
    """What a run in which no document succeeded still has to say."""
    return {name: own for name, own in outputs.items() if name == PROBLEMS or name.startswith("transcripts/")}


def _problems(items: Sequence[Item]) -> Iterator[tuple[str, str, str]]:
    for item in items:
        if item.failure or item.skipped:
            yield item.name, "failed" if item.failure else "skipped", str(item.failure or item.skipped)
        yield from ((item.name, "stale-correction", message) for message in item.facts.get("stale", ()))
        yield from ((item.name, "link-removed", link) for link in item.facts.get("removed_links", ()))


def _write_problems(rows: Sequence[tuple[str, str, str]], path: Path) -> None:
    with write_whole(path) as file:
        write = table_writer(file, ("document", "problem", "message"))
        for row in rows:
            write(row)


def files_of_run(
    path: Path, work: Path | None, is_corrected: bool, corrections: Path | None = None
) -> RunFiles:
    """The files that a run has left: those after every stage, or those that corrections start from.

    `corrections` is a folder to use in place of the recipe's.
    """
    recipe = read_recipe(path)
    folder = work_folder(path, work or recipe.work)
    corpus, ledger = (
        folder / name for name in ((CORPUS, LEDGER) if is_corrected else (SILVER, SILVER_LEDGER))
    )
    if not corpus.is_file():
        raise InputError(corpus, f"no such file. Run `asrcoref run {path}` first, or give --work.")
    own, source = recipe.corrections, recipe.source
    pairing = (source.manifest, source.patterns) if source.audio else (None, None)
    files = RunFiles(corpus, source.human, ledger, corrections, _audio_of(recipe), recipe.language, *pairing)
    if own and (not corrections or corrections.resolve() == own.folder.resolve()):
        return replace(files, corrections=own.folder, settle=own.settles)
    if corrections and recipe.predict:
        note_folder(folder, corrections)
    return files


def _audio_of(recipe: Recipe) -> Path | None:
    """An archive's recordings may lie among their transcripts."""
    source = recipe.source
    if source.audio or not (recipe.predict and source.transcripts):
        return source.audio
    if source.transcripts.is_file():
        return audio_beside(source.transcripts)
    return source.transcripts if has_audio(source.transcripts) else None
