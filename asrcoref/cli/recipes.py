"""`init`, `run` and `experiment`."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from asrcoref.cli.common import (
    DATA_FAILED,
    AsJson,
    LanguageCode,
    Threads,
    count,
    printable,
    progress_bar,
    say,
)
from asrcoref.cli.projecting import describe_fates

if TYPE_CHECKING:
    from asrcoref.pipeline.runner import RunSummary

# More skipped documents than this are left to problems.tsv.
MAX_LISTED = 20

Recipe = Annotated[Path, typer.Argument(metavar="RECIPE.toml")]
Work = Annotated[Path | None, typer.Option(help="The work folder. work/RECIPE beside the recipe by default.")]
Jobs = Annotated[int | None, typer.Option("--jobs", "-j", min=1, help="Workers on this machine.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run on.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be done and why.")]


def init(
    recordings: Annotated[
        Path, typer.Argument(metavar="AUDIO", help="A folder of audio, or of transcripts.")
    ],
    human: Annotated[list[Path], typer.Argument(help="The annotated human transcripts, in CorefUD.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The recipe to write, or a folder for recipe.toml.")
    ] = Path("recipe.toml"),
    patterns: Annotated[Path | None, typer.Option(help="A CSV that maps ids to recordings' names.")] = None,
    name: Annotated[str, typer.Option(help="The corpus's name, in letters and digits.")] = "ASR",
    language: LanguageCode = "fr",
) -> None:
    """Write a commented recipe, and a manifest that pairs documents with recordings."""
    from asrcoref.pipeline.starting import start_recipe

    started = start_recipe(recordings, human, output, patterns, name, language)
    for document in started.unpaired[:MAX_LISTED]:
        say(f"warning: {document} matches no recording.")
    say(f"{started.manifest}: {count(started.documents, 'document')}, {len(started.unpaired):,} unpaired.")
    say(f"Check both files, and then: asrcoref run {started.recipe}")


def run(
    recipe: Recipe,
    work: Work = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    threads: Threads = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Build a corpus from a recipe. Only what has changed is done again."""
    from asrcoref.pipeline.running import run_recipe

    summary = _with_progress(
        run_recipe, recipe, work=work, jobs=jobs, scheduler=scheduler, threads=threads, dry_run=dry_run
    )
    if as_json:
        print(json.dumps(asdict(summary), indent=2, default=str))
    _finish(summary, dry_run, lists_steps=dry_run and not as_json)


def experiment(
    recipe: Recipe,
    work: Work = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    threads: Threads = None,
    dry_run: DryRun = False,
) -> None:
    """Train each system on each training set, and write the tables of their scores. It resumes."""
    from asrcoref.experiment.results import TEXT
    from asrcoref.experiment.running import run_experiment

    summary = _with_progress(
        run_experiment, recipe, work=work, jobs=jobs, scheduler=scheduler, threads=threads, dry_run=dry_run
    )
    if not dry_run and not summary.failures:
        print((summary.work / TEXT).read_text(encoding="utf-8"), end="")
        say(f"{summary.work} has the models, their predictions, these tables and plots.")
    _finish(summary, dry_run, lists_steps=dry_run)


def _with_progress(work: Callable[..., "RunSummary"], recipe: Path, /, **options: Any) -> "RunSummary":
    with progress_bar() as bar:
        task = bar.add_task("Checking", total=None)

        def advance(stage: str, done: int, total: int) -> None:
            bar.update(task, description=stage, completed=done, total=total)

        return work(recipe, on_progress=advance, **options)


def _finish(summary: "RunSummary", dry_run: bool, lists_steps: bool) -> None:
    for step in summary.steps if lists_steps else ():
        print(printable(f"{step.stage:<10} {step.subject}: {step.reason}"))
    tell(summary, dry_run)
    if summary.failures:
        raise typer.Exit(DATA_FAILED)


def tell(summary: "RunSummary", dry_run: bool = False) -> None:
    for name, why in list(summary.skipped.items())[:MAX_LISTED]:
        say(f"skipped: {name}: {why}")
    if len(summary.skipped) > MAX_LISTED:
        where = "--json" if dry_run else summary.work / "problems.tsv"
        say(f"{count(len(summary.skipped), 'document')} skipped in all: {where} lists them.")
    for name, why in summary.failures.items():
        say(f"error: {name}: {why}")
    steps = ", ".join(
        f"{stage} {number:,}" for stage, number in Counter(s.stage for s in summary.steps).items()
    )
    say(f"{'To do' if dry_run else 'Ran'}: {steps}." if steps else "Nothing to do: everything is up to date.")
    if dry_run:
        return
    if summary.fates:
        say(describe_fates(summary.fates))
    for split, documents in summary.splits.items():
        say(f"{summary.work / 'splits' / split}.conllu: {count(len(documents), 'document')}.")
    if summary.release:
        say(f"The release is {summary.release}.")
