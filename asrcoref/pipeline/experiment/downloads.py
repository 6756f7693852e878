"""The models that an experiment needs: its encoders, and those of the recipes that it runs first."""

from pathlib import Path

from asrcoref.core.errors import require_extra
from asrcoref.pipeline.experiment.gtm.schema import GtmExperiment
from asrcoref.pipeline.experiment.kinds import read_experiment
from asrcoref.pipeline.experiment.schema import Experiment, is_experiment
from asrcoref.pipeline.recipe.download import recipe_downloads
from asrcoref.resolvers.settings import EncoderSettings
from asrcoref.runtime.downloads import Download, HubModel


def downloads_of(path: Path, work: Path | None) -> list[Download]:
    """`path` is an experiment's file, or a corpus's recipe."""
    if not is_experiment(path):
        return recipe_downloads(path, work)
    require_extra("train", "An experiment")
    needed: list[Download] = []
    experiment = read_experiment(path)
    settings: list[EncoderSettings] = []
    if isinstance(experiment, GtmExperiment):
        for training in experiment.train.values():
            settings += (
                experiment.settings_of(training, v)[0] for v in training.variants or experiment.variants
            )
    else:
        needed += (one for recipe in experiment.corpora for one in recipe_downloads(recipe, None))
        if isinstance(experiment, Experiment):
            settings += map(experiment.settings_of, experiment.train.values())
        else:
            settings.append(experiment.settings)
    for name, revision in dict.fromkeys((own.encoder, own.tuning.revision) for own in settings):
        if not Path(name).is_dir():
            model = HubModel(name, revision)
            needed.append(Download("encoder", name, model.is_cached, model.fetch))
    return needed
