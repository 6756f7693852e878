"""Read an experiment's file, of whichever kind it is."""

from pathlib import Path

from asrcoref.files.settings import read_settings
from asrcoref.pipeline.experiment.folds.schema import FoldExperiment
from asrcoref.pipeline.experiment.gtm.schema import GtmExperiment
from asrcoref.pipeline.experiment.schema import Experiment, Kind


def read_experiment(path: Path) -> Experiment | GtmExperiment | FoldExperiment:
    match read_settings(path, Kind).task:
        case "gtm":
            return read_settings(path, GtmExperiment)
        case "leave-one-out":
            return read_settings(path, FoldExperiment)
    return read_settings(path, Experiment)
