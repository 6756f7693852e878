"""A new resolver predicts only the documents that nobody has started to correct, so no work goes stale."""

import logging
from copy import deepcopy
from itertools import product, starmap
from pathlib import Path

from asrcoref.files.plain import path_from
from asrcoref.pipeline.engine.store import Entry, Inputs, Store, key_of
from asrcoref.pipeline.engine.tasks import Task
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.recipe.schema import Recipe
from asrcoref.resolvers.stage import PREDICT, TOKENISE
from asrcoref.review.agreement.folders import settled_in
from asrcoref.review.corrections.folder import corrections_file

log = logging.getLogger(__name__)

_SHOWN, _FOLDERS = "the inputs of the silver that was written", "folders of corrections"
_MAY_CHANGE = ("model", "stage version", "formats")

_Shown = dict[str, dict[str, Inputs]]
"""For each document, the inputs of its tasks, by a digest of the stage and of those that may not change."""


def note_folder(work: Path, corrections: Path) -> None:
    """Someone corrects this work folder's silver in a folder that the recipe does not name."""
    store = Store(work.absolute() / "store")
    known, own = store.recall(_FOLDERS) or [], path_from(work.resolve(), corrections.resolve())
    if own not in known:
        store.remember(_FOLDERS, [*known, own])


class StartedSilver:
    """For the tasks of the stages `tokenise` and `predict`."""

    def __init__(self, recipe: Recipe, work: Work) -> None:
        self._settings, self._work = recipe.corrections, work
        self._shown: _Shown = work.store.recall(_SHOWN) or {}
        self._used = deepcopy(self._shown)
        self._folders = self._find_folders()
        self._replaced: set[str] = set()
        self._kept: set[str] = set()

    def __call__(self, task: Task) -> Entry | None:
        stage, name, inputs = task.stage.name, task.subject, task.inputs
        # With another transcript, the old silver would be of another text.
        text = key_of([stage, {key: own for key, own in inputs.items() if key not in _MAY_CHANGE}])
        shown, used = self._shown.get(name, {}).get(text), self._used.setdefault(name, {})
        used[text] = inputs
        if not shown or key_of(shown) == key_of(inputs) or self._work.is_forced(PREDICT.name):
            return None
        if not (entry := self._work.store.find(stage, shown)):
            return None
        if not self._is_started(name):
            self._replaced.add(name)
            return None
        used[text] = shown
        self._kept.add(name)
        return entry

    def has_grown(self) -> bool:
        """Whether someone has started a document while it was being predicted anew."""
        replaced, self._replaced, self._folders = self._replaced, set(), self._find_folders()
        return any(map(self._is_started, replaced))

    def finish(self) -> None:
        """Once the silver is written, for that is what a reviewer will see."""
        if key_of(self._used) != key_of(self._shown):
            self._work.store.remember(_SHOWN, self._used)
        if self._kept:
            log.info("Documents that keep their silver, since someone has started them: %d.", len(self._kept))

    def protect(self) -> None:
        """A transcript may be missing for one run, and `prune` must not take a started document's silver."""
        for name in filter(self._is_started, self._shown):
            found = starmap(
                self._work.store.find, product((TOKENISE.name, PREDICT.name), self._shown[name].values())
            )
            self._work.used.update(entry.folder for entry in found if entry)

    def _is_started(self, name: str) -> bool:
        return any(corrections_file(folder, name).exists() for folder in self._folders)

    def _find_folders(self) -> list[Path]:
        folders = [self._work.folder / own for own in self._work.store.recall(_FOLDERS) or ()]
        if own := self._settings:
            folders += [own.folder, *own.reviewers, *settled_in(own.folder, own.settles).values()]
        return folders
