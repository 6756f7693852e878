"""Run a recipe."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from asrcoref.core.errors import AsrcorefError, StrPath
from asrcoref.corpus.leaks import LeakError
from asrcoref.files.plain import as_path, refuse_overwriting
from asrcoref.formats.registry import added_formats, register_formats
from asrcoref.pipeline.engine.work import OnProgress, RunOptions, Step, Work, work_folder
from asrcoref.pipeline.recipe import outputs
from asrcoref.pipeline.recipe.build import Build, build_recipe
from asrcoref.pipeline.recipe.chains import chain_outputs
from asrcoref.pipeline.recipe.leaks import refuse_shared_text
from asrcoref.pipeline.recipe.plan import plan_recipe
from asrcoref.pipeline.recipe.release import release_build
from asrcoref.pipeline.recipe.schema import Recipe, read_recipe
from asrcoref.pipeline.recipe.started import StartedSilver
from asrcoref.pipeline.sources import CONVERT
from asrcoref.pipeline.stage_list import all_stages
from asrcoref.release.record import ReleaseError

log = logging.getLogger(__name__)


@dataclass(repr=False)
class RunSummary:
    """What a run did, what failed, and where its results are."""

    work: Path
    steps: list[Step] = field(default_factory=list)
    """What was done and why; in a dry run, what would be."""
    failures: dict[str, str] = field(default_factory=dict)
    """By document; under `splits` or `release`, why there is none; under `corrections`, those left out."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Documents that match no recording, or whose split is a ready one."""
    splits: dict[str, list[str]] = field(default_factory=dict)
    fates: dict[str, int] = field(default_factory=dict)
    release: Path | None = None

    def __repr__(self) -> str:
        counts = f"{len(self.steps):,} steps, {len(self.failures):,} failures, {len(self.skipped):,} skipped"
        return f"<RunSummary of {self.work}: {counts}>"


def run_recipe(
    path: StrPath,
    *,
    work: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    threads: int | None = None,
    dry_run: bool = False,
    on_progress: OnProgress | None = None,
    force: str | Iterable[str] = (),
) -> RunSummary:
    """Build a corpus, doing only what its work folder lacks. A document that fails does not stop the rest.

    `jobs` runs on this machine, even if the recipe has a Slurm section, and shares out `threads`. Its
    workers are spawned, so a script must call this under `if __name__ == "__main__":`.

    `force` names the stages whose stored results are made anew.
    """
    options = RunOptions(jobs, scheduler, threads, dry_run, on_progress, _stages_named(force))
    summary, _ = carry_out_recipe(as_path(path), work, options)
    for stage in sorted(options.force - {step.stage for step in summary.steps}):
        log.warning("The stage %s was to be done again, but this recipe gives it nothing to do.", stage)
    return summary


def _stages_named(names: str | Iterable[str]) -> frozenset[str]:
    chosen = frozenset([names] if isinstance(names, str) else names)
    known = [CONVERT.name, *(stage.name for stage in all_stages())]
    for name in sorted(chosen.difference(known)):
        raise AsrcorefError(f"'{name}' is not a stage that can be forced. Choose among {', '.join(known)}.")
    return chosen


def carry_out_recipe(
    path: Path, folder: StrPath | None, options: RunOptions, releases: bool = True
) -> tuple[RunSummary, Work]:
    recipe = read_recipe(path)
    folder = work_folder(path, folder or recipe.work)
    _protect_inputs(recipe, folder)
    work = Work(folder, options, recipe.slurm, partial(register_formats, added_formats()))
    with work.for_recipe(path):
        (started := StartedSilver(recipe, work)).protect()
        build = build_recipe(recipe, plan_recipe(recipe, work), work, started)
        summary = _summary(build, work)
        if recipe.corrections and (lost := _lost_corrections(build, recipe.corrections.folder)):
            summary.failures["corrections"] = lost
        files = outputs.outputs_of(build, path.stem)
        if recipe.predict:
            files |= chain_outputs(build, recipe.predict, path.parent, work)
        if leak := _leak(build, recipe, work):
            summary.failures["splits"], summary.splits = leak, {}
            work.write({name: own for name, own in files.items() if not name.startswith("splits/")})
        elif summary.splits or not outputs.has_corpus(folder):
            work.write(files)
        else:
            log.warning("No document succeeded, so the corpus in %s is left as it was.", folder)
            work.write(outputs.without_corpus(files), keeps_others=True)
        started.finish()
        if recipe.release and releases and not leak:
            try:
                summary.release = release_build(build, recipe, recipe.release, work)
            except ReleaseError as error:
                summary.failures["release"] = str(error)
    work.journal.note(f"ended: {len(summary.steps)} steps, {len(summary.failures)} failures")
    return summary, work


def _lost_corrections(build: Build, folder: Path) -> str:
    """The corpus is written without them, so the run has failed."""
    lost = [str(folder / message) for item in build.items for message in item.facts.get("stale", ())]
    lost += (
        f"{path}: no document has that name. Rename the file, or move it away."
        for path in build.strays(folder)
    )
    return "\n".join(lost)


def _leak(build: Build, recipe: Recipe, work: Work) -> str:
    documents = [(own.split, own.id, own["findings"]) for own in build.items if own.get("document")]
    try:
        refuse_shared_text(documents, recipe.split, work)
    except LeakError as error:
        return str(error)
    return ""


def _protect_inputs(recipe: Recipe, work: Path) -> None:
    names = (outputs.SILVER, outputs.SILVER_LEDGER, outputs.CORPUS, outputs.LEDGER, outputs.PROBLEMS)
    source, ready = recipe.source, (split.file for split in recipe.split.ready.values())
    refuse_overwriting(
        [*(work / name for name in names), *work.glob("splits/*.conllu")],
        [*source.human, *recipe.split.like, *ready, source.manifest, source.patterns],
    )


def _summary(build: Build, work: Work) -> RunSummary:
    projected = (item for item in build.items if item.origin == "projected")
    fates = (Counter[str](item.facts.get("fates", {})) for item in projected)
    return RunSummary(
        work.folder,
        work.steps,
        failures={item.name: str(item.failure) for item in build.items if item.failure},
        skipped={item.name: item.skipped for item in build.items if item.skipped},
        splits={split: [item.id for item in items] for split, items in build.by_split().items()},
        fates=dict(sum(fates, Counter[str]())),
    )
