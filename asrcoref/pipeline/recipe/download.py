"""The models that a recipe or an experiment needs, and their fetching ahead of a run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from asrcoref.core.errors import AsrcorefError, first_line
from asrcoref.pipeline.engine.store import Store
from asrcoref.pipeline.engine.work import work_folder
from asrcoref.pipeline.recipe.schema import read_recipe
from asrcoref.runtime.devices import disable_telemetry
from asrcoref.runtime.downloads import Download


@dataclass(frozen=True)
class ModelStatus:
    what: str
    name: str
    status: Literal["in the cache", "downloaded", "missing", "failed"]
    note: str = ""
    """Its licence, if that limits its use; or why it failed."""


def recipe_downloads(path: Path, work: Path | None) -> list[Download]:
    disable_telemetry()
    recipe = read_recipe(path)
    store = Store(work_folder(path, work or recipe.work).absolute() / "store", is_read_only=True)
    return [
        needed
        for stage, settings in recipe.stages()
        if stage.model
        for needed in stage.model.downloads(settings, recipe.language, store.recall)
    ]


def fetch_all(needed: Iterable[Download]) -> Iterator[ModelStatus]:
    """One that fails does not stop the others."""
    for one in needed:
        try:
            was_there = one.is_there()
            if not was_there:
                one.fetch()
        except AsrcorefError as error:
            yield ModelStatus(one.what, one.name, "failed", str(error))
        except Exception as error:
            why = f"it could not be fetched ({first_line(error)}). Check the name and the network."
            yield ModelStatus(one.what, one.name, "failed", why)
        else:
            yield ModelStatus(one.what, one.name, "in the cache" if was_there else "downloaded", one.note)
