"""`download` and `doctor`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from asrcoref.cli.common import USAGE_ERROR, AsJson, fail_if
from asrcoref.cli.recipes import RecipeFile, WorkOption
from asrcoref.display.terminal import print_json, say


def download(recipe: RecipeFile, work: WorkOption = None, as_json: AsJson = False) -> None:
    """Fetch every model that a recipe or an experiment needs, so that it can run with no network."""
    from asrcoref.display.doctor import tell_download
    from asrcoref.pipeline.experiment.downloads import downloads_of
    from asrcoref.pipeline.recipe.download import fetch_all

    models = []
    for model in fetch_all(downloads_of(recipe, work)):
        tell_download(model)
        models.append(model)
    if as_json:
        print_json(list(map(asdict, models)))
    if any(model.status == "failed" for model in models):
        raise typer.Exit(USAGE_ERROR)
    say(f"{recipe} can now run with no network." if models else f"{recipe} needs no download.")


def doctor(
    recipe: Annotated[
        Path | None,
        typer.Argument(metavar="[RECIPE.toml]", help="Look for its models, not the default ones."),
    ] = None,
    work: WorkOption = None,
    as_json: AsJson = False,
) -> None:
    """Show the versions, devices and caches of this machine, and what is missing.

    With a recipe, the exit status is 1 if there is a problem.
    """
    from asrcoref.display.doctor import print_checkup
    from asrcoref.pipeline.experiment.downloads import downloads_of
    from asrcoref.pipeline.recipe.doctor import check_up

    checkup = check_up(partial(downloads_of, recipe, work) if recipe else None)
    print_json(asdict(checkup)) if as_json else print_checkup(checkup)
    fail_if(recipe and checkup.problems)
