"""The models that an experiment needs: its encoders, and those of the recipes that it runs first."""

from pathlib import Path

from asrcoref.downloads import Download, HubModel
from asrcoref.errors import require_extra
from asrcoref.experiment.gtm.schema import GtmExperiment
from asrcoref.experiment.schema import Experiment, Kind, is_experiment
from asrcoref.formats.settings import read_settings
from asrcoref.recipe.download import recipe_downloads


def downloads_of(path: Path, work: Path | None) -> list[Download]:
    """`path` is an experiment's file, or a corpus's recipe."""
    if not is_experiment(path):
        return recipe_downloads(path, work)
    require_extra("train", "An experiment")
    needed: list[Download] = []
    if read_settings(path, Kind).task == "gtm":
        gtm = read_settings(path, GtmExperiment)
        encoders = [
            gtm.settings_of(training, variant)[0].encoder
            for training in gtm.train.values()
            for variant in training.variants or gtm.variants
        ]
    else:
        experiment = read_settings(path, Experiment)
        needed += (one for recipe in experiment.corpora for one in recipe_downloads(recipe, None))
        encoders = [experiment.settings_of(training).encoder for training in experiment.train.values()]
    for model in (HubModel(name) for name in dict.fromkeys(encoders) if not Path(name).is_dir()):
        needed.append(Download("encoder", model.name, model.is_cached, model.fetch))
    return needed
