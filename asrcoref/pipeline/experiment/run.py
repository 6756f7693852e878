"""Run an experiment on the store and the executors of recipes, so that it resumes and spreads as they do."""

from pathlib import Path

from asrcoref.core.errors import StrPath, require_extra
from asrcoref.files.plain import as_path
from asrcoref.pipeline.engine.work import OnProgress, RunOptions, Work, work_folder
from asrcoref.pipeline.experiment.folds.schema import FoldExperiment
from asrcoref.pipeline.experiment.folds.trials import run_folds
from asrcoref.pipeline.experiment.gtm.schema import GtmExperiment
from asrcoref.pipeline.experiment.gtm.trials import run_gtm_trials
from asrcoref.pipeline.experiment.kinds import read_experiment
from asrcoref.pipeline.experiment.schema import Experiment
from asrcoref.pipeline.experiment.trials import run_trials
from asrcoref.pipeline.recipe.run import RunSummary, carry_out_recipe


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
    require_extra("train", "An experiment")
    work = Work(work_folder(path, folder or experiment.work), options, experiment.slurm)
    summary = RunSummary(work.folder, work.steps)
    for recipe in () if isinstance(experiment, GtmExperiment) else experiment.corpora:
        built, _ = carry_out_recipe(recipe, None, options)
        summary.steps += built.steps
        summary.failures |= built.failures
    if summary.failures or (options.dry_run and summary.steps):
        work.lacks_results = True
        return summary, work
    with work.for_recipe(path):
        if isinstance(experiment, Experiment):
            outputs = run_trials(experiment, path, work, summary.failures)
        elif isinstance(experiment, FoldExperiment):
            outputs = run_folds(experiment, path, work, summary.failures)
        else:
            outputs = run_gtm_trials(experiment, path, work, summary.failures)
        if outputs:
            work.write(outputs)
    return summary, work
