"""The files of a recipe's work folder that people open. They are put together from the store."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.core.version import __version__
from asrcoref.files.plain import write_whole
from asrcoref.files.tables import table_writer
from asrcoref.pipeline.engine.outputs import Output, joined
from asrcoref.pipeline.engine.work import work_folder
from asrcoref.pipeline.recipe.build import Build, Item
from asrcoref.pipeline.recipe.schema import read_recipe
from asrcoref.pipeline.stages.entries import TRANSCRIPT
from asrcoref.pipeline.stages.report import write_sections
from asrcoref.review.queue.files import RunFiles

SILVER, SILVER_LEDGER, CORPUS, LEDGER = "silver.conllu", "silver-ledger.tsv", "corpus.conllu", "ledger.tsv"
REPORT, PROBLEMS = "report.html", "problems.tsv"


def outputs_of(build: Build, title: str) -> dict[str, Output]:
    """By path within the work folder."""
    items = [item for item in build.items if item.origin == "projected"]
    outputs = {
        f"transcripts/{name}.json": joined([entry[TRANSCRIPT]]) for name, entry in build.transcripts.items()
    }
    if items:
        outputs |= {
            SILVER: joined([item.silver for item in items]),
            SILVER_LEDGER: joined([item.silver_ledger for item in items], has_header=True),
            CORPUS: joined([item.text for item in items]),
            LEDGER: joined([item.ledger for item in items], has_header=True),
        }
        sections = [(item.section, item.failure or item.skipped) for item in items if item.section]
        made_from = [title, __version__, [(section.digest, failure) for section, failure in sections]]
        outputs[REPORT] = Output(made_from, partial(write_sections, sections, title))
    for split, members in build.by_split().items():
        outputs[f"splits/{split}.conllu"] = joined([item.text for item in members])
    problems = list(_problems(build.items))
    return outputs | {PROBLEMS: Output(problems, partial(_write_problems, problems))}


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
            yield item.subject, "failed" if item.failure else "skipped", item.failure or item.skipped
        yield from ((item.subject, "stale-correction", message) for message in item.facts.get("stale", ()))
        yield from ((item.subject, "link-removed", link) for link in item.facts.get("removed_links", ()))


def _write_problems(rows: Sequence[tuple[str, str, str]], path: Path) -> None:
    with write_whole(path) as file:
        write = table_writer(file, ("document", "problem", "message"))
        for row in rows:
            write(row)


def files_of_run(path: Path, work: Path | None, is_corrected: bool) -> RunFiles:
    """The files that a run has left: those after every stage, or those that corrections start from."""
    recipe = read_recipe(path)
    folder = work_folder(path, work or recipe.work)
    corpus, ledger = (
        folder / name for name in ((CORPUS, LEDGER) if is_corrected else (SILVER, SILVER_LEDGER))
    )
    if not corpus.is_file():
        raise InputError(corpus, f"no such file. Run `asrcoref run {path}` first, or give --work.")
    corrections, source = recipe.corrections.folder if recipe.corrections else None, recipe.source
    pairing = (source.manifest, source.patterns) if source.audio else (None, None)
    return RunFiles(corpus, source.human, ledger, corrections, source.audio, recipe.language, *pairing)
