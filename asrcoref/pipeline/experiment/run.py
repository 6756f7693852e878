"""Run an experiment on the store and the executors of recipes, so that it resumes and spreads as they do."""

from pathlib import Path

from asrcoref.core.errors import StrPath, require_extra
from asrcoref.files.plain import as_path
from asrcoref.files.settings import read_settings
from asrcoref.pipeline.engine.work import OnProgress, RunOptions, Work, work_folder
from asrcoref.pipeline.experiment.coreference import CoreferenceExperiment
from asrcoref.pipeline.experiment.folds import FoldExperiment
from asrcoref.pipeline.experiment.grid import run_grid
from asrcoref.pipeline.experiment.gtm import GtmExperiment
from asrcoref.pipeline.experiment.schema import Experiment, Kind, is_experiment
from asrcoref.pipeline.recipe.download import recipe_downloads
from asrcoref.pipeline.recipe.run import RunSummary, carry_out_recipe
from asrcoref.runtime.downloads import Download, HubModel

KINDS: dict[str, type[Experiment]] = {
    "coreference": CoreferenceExperiment,
    "leave-one-out": FoldExperiment,
    "gtm": GtmExperiment,
}


def read_experiment(path: Path) -> Experiment:
    experiment = read_settings(path, KINDS[read_settings(path, Kind).task])
    require_extra("train", "An experiment")
    return experiment


def run_experiment(
    path: StrPath,
    *,
    work: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    threads: int | None = None,
    dry_run: bool = False,
    on_progress: OnProgress | None = None,
) -> RunSummary:
    """Train each system of an experiment on each training set, and write the tables into its work folder.

    A system that fails is reported, and left out of them. It needs the `train` extra. With `jobs`, a script
    must call this under `if __name__ == "__main__":`.
    """
    options = RunOptions(jobs, scheduler, threads, dry_run, on_progress)
    return carry_out_experiment(as_path(path), work, options)[0]


def carry_out_experiment(path: Path, folder: StrPath | None, options: RunOptions) -> tuple[RunSummary, Work]:
    experiment = read_experiment(path)
    work = Work(work_folder(path, folder or experiment.work), options, experiment.slurm)
    summary = RunSummary(work.folder, work.steps)
    for recipe in experiment.recipes():
        built, _ = carry_out_recipe(recipe, None, options)
        summary.steps += built.steps
        summary.failures |= built.failures
    if summary.failures or (options.dry_run and summary.steps):
        work.lacks_results = True
        return summary, work
    with work.for_recipe(path):
        summary.failures |= run_grid(experiment.grid(path, work), work, experiment.device)
    return summary, work


def downloads_of(path: Path, work: Path | None) -> list[Download]:
    """The models that an experiment needs, or a corpus's recipe."""
    if not is_experiment(path):
        return recipe_downloads(path, work)
    experiment = read_experiment(path)
    needed = [one for recipe in experiment.recipes() for one in recipe_downloads(recipe, None)]
    for name, revision in dict.fromkeys((own.encoder, own.tuning.revision) for own in experiment.encoders()):
        if not Path(name).is_dir():
            model = HubModel(name, revision)
            needed.append(Download("encoder", name, model.is_cached, model.fetch))
    return needed
