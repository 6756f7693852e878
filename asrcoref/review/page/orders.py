"""Carry out what a key or a click of the review page asks for."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from flask import abort

from asrcoref.review.corrections.anchors import EditError, Positions
from asrcoref.review.corrections.derive import derive_speaker, derive_type
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.file import Action, Correction
from asrcoref.review.corrections.patch import Patch
from asrcoref.review.corrections.undo import tab_of
from asrcoref.review.gold import status
from asrcoref.review.page import views
from asrcoref.review.page.trail import Trail
from asrcoref.review.queue.document import DocumentReview

_STEP = re.compile(r"(?:[a-z0-9]{1,32}-[a-z0-9]{1,32})?")


class ForeignStepError(EditError):
    """The step to undo or redo comes from another tab, so it may be another person's."""

    def __init__(self, line: Correction) -> None:
        super().__init__("that edit was not made in this tab")
        self.line = line


def origin_of(line: Correction) -> str:
    """The tab that made it, or a mark for the commands, which have none."""
    return tab_of(line.step) or "-"


def carry_out(order: dict[str, Any], review: DocumentReview, trail: Trail) -> list[Correction]:
    """The lines that it wrote, once they are on disk. An order that arrives twice is carried out once."""
    name, revision, step = order.get("action"), str(order.get("revision")), order.get("step", "")
    if not (isinstance(step, str) and _STEP.fullmatch(step)):
        abort(400, "A step is named TAB-KEY.")
    if lines := review.lines_of(step):
        return lines
    step = step and trail.numbered(step)

    def check(line: Correction) -> None:
        # Only lines with no name can be someone else's. The page asks once for each tab that made them.
        trusted = tab_of(step), *str(order.get("trusted", "")).split()
        if not (review.reviewer or origin_of(line) in trusted):
            raise ForeignStepError(line)

    if name in ("undo", "redo"):
        return (review.undo if name == "undo" else review.redo)(revision, step, check)
    with review.editing(revision, step) as patch:
        _edit(order, review, patch)
    return patch.corrections[-1:]


def _edit(order: dict[str, Any], review: DocumentReview, patch: Patch) -> None:
    name, size = order.get("action"), len(patch.editor.words)
    if name == "withdraw":
        same = (i for i in patch.stale if views.line_key(patch.corrections[i]) == order.get("key"))
        patch.withdraw(next(same, -1))
    elif name == Action.SIGN_OFF:
        if review.is_gold:
            raise EditError("this document is gold already")
        status.sign_off(patch, review.team)
    elif name in (Action.REPLACE, Action.SPEAKER, Action.TYPE):
        if not isinstance(text := order.get("text"), str):
            abort(400, "This edit needs a text.")
        _write(Action(name), _span(order.get("words"), size), text, patch)
    elif name == Action.SETTLE:
        _settle(order, review, patch)
    elif name == "restore":
        span, lost = _span(order.get("words"), size), str(order.get("lost"))
        if lost in patch.restored.values():
            raise EditError("that mention has been restored already")
        if all(views.is_punctuation(patch.editor.words[position]) for position in span):
            raise EditError(f"“{patch.editor.text(span)}” is only punctuation. Select the mention's words")
        patch.edit(Action.ADD, span, review.partner_for(lost, span[0]), lost)
    elif name in list(Action) and name != Action.FOLLOW:
        span = _span(order.get("words"), size)
        if name == Action.ACCEPT:
            _check_nothing_is_open(review, patch.editor.sentence_at(span[0])[0])
        target = _span(order.get("target"), size) if Action(name).needs_target else None
        _check_it_changes(Action(name), span, target, patch.editor)
        patch.edit(Action(name), span, target)
    else:
        abort(400, "No such action.")


def _write(action: Action, span: Positions, text: str, patch: Patch) -> None:
    count = len(patch.corrections)
    if action == Action.REPLACE:
        patch.retype(span, text)
    elif action == Action.SPEAKER:
        derive_speaker(patch, span[0], text)
    else:
        derive_type(patch, span, text.strip())
    if len(patch.corrections) == count:
        raise EditError(f"that is its {action} already")


def _check_it_changes(action: Action, span: Positions, target: Positions | None, editor: Editor) -> None:
    if action in (Action.LINK, Action.MERGE) and target:
        if span == target:
            raise EditError("a mention cannot be linked to itself. Pick a mention of another entity")
        if editor.mention(span).entity == editor.mention(target).entity:
            raise EditError(f"“{editor.text(span)}” and “{editor.text(target)}” are in one entity already")


def _check_nothing_is_open(review: DocumentReview, index: int) -> None:
    stale, unsettled = review.open_questions()
    if stale[index]:
        raise EditError("a correction here no longer fits. Make it again or not, then withdraw it")
    if unsettled[index]:
        raise EditError("the reviewers differ here. Settle that first")


def _settle(order: dict[str, Any], review: DocumentReview, patch: Patch) -> None:
    """With no `reading`, the place stays as the third person has made it."""
    if not review.team:
        abort(400, "This document has nothing to settle.")
    who = "" if order.get("reading") is None else _item(review.team.reviewers, order["reading"])
    review.team.choose(patch, _item(review.questions, order.get("difference")), who)


def _item(items: Sequence[Any], index: object) -> Any:
    return items[index] if type(index) is int and 0 <= index < len(items) else abort(400, "No such choice.")


def _span(value: object, size: int) -> Positions:
    span = tuple(value) if isinstance(value, list) else ()
    if {type(item) for item in span} != {int} or any(a >= b for a, b in pairwise((-1, *span, size))):
        abort(400, "Words are ascending positions in the document.")
    return span
