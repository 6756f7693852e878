"""After an upgrade, keep the silver that a sign-off or a release rests on."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress

from asrcoref.core.errors import InputError
from asrcoref.pipeline.engine.store import Entry, Inputs, Store, key_of
from asrcoref.pipeline.engine.tasks import Task
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.recipe.schema import Recipe
from asrcoref.pipeline.recipe.subjects import Item
from asrcoref.review.corrections.file import Action, read_corrections
from asrcoref.review.corrections.folder import corrections_file

log = logging.getLogger(__name__)

# What the first release did not record, with the values that it worked by.
_LATER_INPUTS = {"part": None, "speakers": None, "min_confidence": 0.0}
# The digest of `human` covers `alike`.
_IGNORED = ("stage version", "formats", "alike")


class KeptSilver:
    """For the tasks of the stage `project`. Only an upgrade is ignored: any other change projects anew."""

    def __init__(self, recipe: Recipe, work: Work) -> None:
        self._is_released = bool(recipe.release and recipe.release.is_released(recipe.language))
        self._recipe, self._work, self._kept = recipe, work, list[str]()

    def __call__(self, task: Task) -> Entry | None:
        store, inputs = self._work.store, task.inputs
        history = _history(task, store, forgets=self._work.is_forced(task.stage.name))
        others = [
            (own, entry) for own in history if own != inputs and (entry := store.find(task.stage.name, own))
        ]
        if not others or not (self._is_released or _was_signed_off(task.subject, self._recipe)):
            return None
        # A transcript may be broken or missing for one run, and `prune` must not take the silver then.
        self._work.used.update(entry.folder for _, entry in others)
        earlier = next((entry for own, entry in others if _is_same_task(own, inputs)), None)
        if not earlier or store.find(task.stage.name, inputs):
            return None
        self._kept.append(task.subject)
        return earlier

    def marked(self, items: Iterable[Item]) -> Iterator[Item]:
        if kept := self._kept:
            log.warning(
                "An earlier asrcoref projected %s. That silver is kept, since %s rests on it. "
                "Give --force project to project anew.",
                kept[0] if len(kept) == 1 else f"{kept[0]} and {len(kept) - 1:,} more",
                "the release" if self._is_released else "a sign-off",
            )
        for own in items:
            if own.name in kept:
                # What an earlier version laid out is not what today's report can draw.
                own = own.made_from(projected_by="an earlier asrcoref").with_values(pairs=None)
            yield own


def _history(task: Task, store: Store, forgets: bool) -> list[Inputs]:
    """The inputs of each version's last projection of the document that succeeded, the newest first."""
    known = store.recall(note := ["silver", task.subject]) or []
    history, last = known, store.recall([task.stage.name, task.subject])
    if last and (entry := store.find(task.stage.name, last)) and "reason" not in entry.facts:
        history = [last, *(own for own in known if own["stage version"] != last["stage version"])]
    if (history := [] if forgets else history) != known:
        store.remember(note, history)
    return history


def _is_same_task(last: Inputs, inputs: Inputs) -> bool:
    """But for the version of asrcoref that did it."""
    known = {**_LATER_INPUTS, "human": last.get("document"), **last}
    if "conventions" in last:
        known["human"] = key_of([last["document"], last["name"], last["conventions"]])
    return last["stage version"] != inputs["stage version"] and _key(known, inputs) == _key(inputs, inputs)


def _key(inputs: Inputs, names: Iterable[str]) -> str:
    return key_of({name: inputs.get(name) for name in names if name not in _IGNORED})


def _was_signed_off(document: str, recipe: Recipe) -> bool:
    """A file that cannot be read may hold a sign-off too. The stage `correct` reports it."""
    if not recipe.corrections:
        return False
    with suppress(InputError):
        corrections = read_corrections(corrections_file(recipe.corrections.folder, document))
        return any(correction.action == Action.SIGN_OFF for correction in corrections)
    return True
