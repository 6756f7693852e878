"""Run a recipe."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from asrcoref.errors import AsrcorefError, InputError, StrPath, require_extra
from asrcoref.formats.files import refuse_overwriting
from asrcoref.pipeline import outputs
from asrcoref.pipeline.building import Build
from asrcoref.pipeline.cluster import Dask
from asrcoref.pipeline.executors import Executor, InProcess, Processes
from asrcoref.pipeline.layout import lay_out
from asrcoref.pipeline.recipe import Recipe, Slurm, read_recipe, work_folder
from asrcoref.pipeline.releasing import release_build
from asrcoref.pipeline.runner import OnProgress, Runner, RunSummary
from asrcoref.pipeline.store import Digests, Store
from asrcoref.release.record import ReleaseError


def run_recipe(
    path: StrPath,
    *,
    work: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    threads: int | None = None,
    dry_run: bool = False,
    on_progress: OnProgress | None = None,
) -> RunSummary:
    """Do what the work folder lacks. A document that fails is reported, and the rest go on.

    `jobs` runs on this machine, even if the recipe has a Slurm section, and shares out `threads`. Its
    workers are spawned, so a script must call this under `if __name__ == "__main__":`.
    """
    recipe = read_recipe(path)
    summary = RunSummary(work_folder(recipe, path, work))
    start = executor_for(jobs, scheduler, threads, recipe.slurm, summary.work)
    _protect_inputs(recipe, summary.work)
    store = Store(summary.work.absolute() / "store", is_read_only=dry_run)
    store.open()
    digests = Digests(store)

    with closing(Runner(store, summary, start, on_progress)) as run:
        build = Build(recipe, lay_out(recipe, store, digests), store, digests, run)
        build.run()
    digests.save()
    _sum_up(build, summary)

    is_built = not (dry_run and summary.steps)
    outputs.Shelf(summary.work, store).update(outputs.outputs_of(build, Path(path).stem), run)
    if recipe.release:
        try:
            summary.release = release_build(build, recipe, recipe.release, store, run, is_built)
        except ReleaseError as error:
            summary.failures["release"] = str(error)
    run.journal.note(f"ended: {len(summary.steps)} steps, {len(summary.failures)} failures")
    return summary


def executor_for(
    jobs: int | None, scheduler: str | None, threads: int | None, slurm: Slurm | None, work: Path
) -> Callable[[], Executor]:
    """What starts it, for it is not needed unless there is work."""
    if jobs and scheduler:
        raise AsrcorefError("give --jobs for this machine, or --scheduler for a cluster, but not both.")
    if where := scheduler or (None if jobs else slurm):
        require_extra("cluster", "A cluster")
        return partial(Dask, where, work.absolute() / "logs")
    return partial(Processes, jobs, threads) if jobs and jobs > 1 else partial(InProcess, threads)


def _protect_inputs(recipe: Recipe, work: Path) -> None:
    if work.exists() and not work.is_dir():
        raise InputError(work, "is a file. Name a folder to work in.")
    names = (outputs.SILVER, outputs.SILVER_LEDGER, outputs.CORPUS, outputs.LEDGER, outputs.PROBLEMS)
    source, ready = recipe.source, (split.file for split in recipe.split.ready.values())
    refuse_overwriting(
        [*(work / name for name in names), *work.glob("splits/*.conllu")],
        [*source.human, *recipe.split.like, *ready, source.manifest, source.patterns],
    )


def _sum_up(build: Build, summary: RunSummary) -> None:
    summary.failures = {item.subject: item.failure for item in build.items if item.failure}
    summary.skipped = {item.subject: item.skipped for item in build.items if item.skipped}
    splits = outputs.by_split(build.items)
    summary.splits = {split: [item.id for item in items] for split, items in splits.items()}
    fates = (Counter[str](item.facts.get("fates", {})) for item in build.items if not item.skipped)
    summary.fates = dict(sum(fates, Counter[str]()))
