"""Undo and redo, in a file that several people write. Each takes back only their own steps."""

import re
from collections.abc import Sequence
from dataclasses import replace

from asrcoref.review.corrections.anchors import EditError
from asrcoref.review.corrections.file import Action, Correction
from asrcoref.review.corrections.patch import Patch


def tab_of(step: str) -> str:
    """The review page names a step `TAB-KEY`, and its server adds `-NUMBER`."""
    return step.partition("-")[0]


def number_of(step: str) -> int:
    """A reviewer's steps are numbered through all the documents. One with no number is older than any."""
    found = re.fullmatch(r"\w+-\w+-(\d{1,12})", step)
    return int(found[1]) if found else 0


def last_step(lines: Sequence[Correction], reviewer: str, step: str) -> list[Correction]:
    """The lines of the last step that was made in this step's tab, or else of the reviewer's last."""
    own = [line for line in lines if line.reviewer == reviewer and (line.step or not line.taken_from)]
    own = [line for line in own if line.step and tab_of(line.step) == tab_of(step)] or own
    return [line for line in own if line.step == own[-1].step] if own and own[-1].step else own[-1:]


def without(lines: Sequence[Correction], step: Sequence[Correction]) -> list[Correction]:
    """Two lines may be equal, and only one of them be the step's."""
    gone = set(map(id, step))
    return [line for line in lines if id(line) not in gone]


def taken_back(patch: Patch, step: Sequence[Correction]) -> Patch:
    """The document without these lines. A later correction that builds on them forbids it."""
    returned = [replace(line, is_withdrawn=False) for line in step if line.is_withdrawn]
    kept = without(patch.corrections, step)
    result = Patch(patch.editor.silver, patch.editor.language, kept + returned, earlier=patch)
    first = next(index for index, line in enumerate(patch.corrections) if line is step[0])
    touched = {anchor for line in step if _is_active(line) for anchor in (line.words, line.target) if anchor}
    stale = {id(patch.corrections[index]) for index in patch.stale}
    for index, line in enumerate(kept[first:], first):
        builds_on_it = index in result.stale or not touched.isdisjoint((line.words, line.target))
        if builds_on_it and _is_active(line) and id(line) not in stale:
            whose = f"{line.reviewer} made" if line.reviewer else "was made"
            raise EditError(f"an edit that {whose} later builds on that one. Make a new edit instead")
    return result


def make_again(patch: Patch, step: Sequence[Correction]) -> None:
    for line in step:
        if line.is_withdrawn:
            same = (i for i in patch.stale if patch.corrections[i].content == line.content)
            patch.withdraw(next(same, -1))
            continue
        patch.replay(replace(line, is_undone=False))
        if why := patch.stale.get(len(patch.corrections) - 1) or _why_void(line, patch):
            raise EditError(f"that edit no longer fits: {why}")


def _why_void(line: Correction, patch: Patch) -> str | None:
    if line.action == Action.SIGN_OFF and not patch.is_as_signed:
        return "the document has changed since"
    if line.action == Action.ACCEPT and line.words:
        index, _, _ = patch.editor.sentence_at(patch.locate(line.words)[0])
        return None if patch.is_accepted(index) else "the sentence has changed since"
    return None


def _is_active(line: Correction) -> bool:
    return line.action.is_edit and not line.is_withdrawn
