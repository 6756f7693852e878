"""Write the experiment that asks whether a recipe's silver trains a better resolver than its human text."""

from functools import partial
from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.files.plain import write_whole
from asrcoref.pipeline.engine.work import work_folder
from asrcoref.pipeline.experiment.schema import is_experiment
from asrcoref.pipeline.recipe.init import new_file, recipe_text, relative_name
from asrcoref.pipeline.recipe.outputs import CORPUS, SILVER
from asrcoref.pipeline.recipe.schema import read_recipe


def init_experiment(path: Path, output: Path | None) -> Path:
    if is_experiment(path):
        raise InputError(path, "it is an experiment already. Give the recipe of a corpus.")
    recipe = read_recipe(path)
    if not recipe.source.human or not (recipe.source.audio or recipe.source.transcripts):
        raise InputError(
            path, "it projects no human annotation, so there is no key. Give a recipe that does."
        )
    file, work = new_file(output or path.parent, "experiment.toml"), work_folder(path, recipe.work)
    relative = partial(relative_name, file)
    text = recipe_text(
        "experiment",
        language=recipe.language,
        recipe=relative(path),
        human=list(map(relative, recipe.source.human)),
        corpus=relative(work / CORPUS),
        silver=relative(work / SILVER),
    )
    with write_whole(file) as out:
        out.write(text)
    return file
