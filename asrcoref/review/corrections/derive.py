"""Find the corrections that turn a document's annotation into another."""

from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass

from asrcoref.core.document import Mention
from asrcoref.corpus.syntax.fixed import has_fixed_head
from asrcoref.review.corrections.anchors import EditError, Positions
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.file import Action
from asrcoref.review.corrections.patch import Patch


@dataclass
class Annotation:
    mentions: dict[Positions, Mention]
    starts: set[int]
    """Where each sentence starts."""

    @classmethod
    def of(cls, editor: Editor) -> "Annotation":
        return cls({mention.words: mention for mention in editor.mentions()}, set(editor.starts))


def derive(patch: Patch, wanted: Annotation, keep_ids: bool = False) -> None:
    """Add the corrections to the patch. A wanted mention with no head leaves the head as it comes.

    With `keep_ids`, an entity keeps its id even where fewer corrections would do without it.
    """
    editor = patch.editor
    for start in sorted(set(editor.starts) - wanted.starts):
        patch.edit(Action.JOIN, (start,))
    for span, copies in Counter(mention.words for mention in editor.mentions()).items():
        for _ in range(copies - 1):
            patch.edit(Action.DELETE, span)

    spans = Annotation.of(editor).mentions.keys()
    extra = sorted(spans - wanted.mentions.keys())
    moves = _pair_overlapping(extra, wanted.mentions.keys() - spans)
    for span in extra:
        if span not in moves:
            patch.edit(Action.DELETE, span)
    for span, target in sorted(moves.items()):
        try:
            patch.edit(Action.MOVE, span, target)
        except EditError:
            # It would cross a mention that is yet to move, or to leave its entity.
            patch.edit(Action.UNLINK, span)
            patch.edit(Action.MOVE, span, target)

    _relink(patch, wanted.mentions, keep_ids)
    current = Annotation.of(editor).mentions
    for span, mention in sorted(wanted.mentions.items()):
        is_newly_fixed = has_fixed_head(mention) and not has_fixed_head(current[span])
        if mention.head is not None and (mention.head != current[span].head or is_newly_fixed):
            patch.edit(Action.HEAD, span, (mention.head,))
    for start in sorted(wanted.starts - set(editor.starts)):
        patch.edit(Action.SPLIT, (start,))


def _pair_overlapping(
    extra: Collection[Positions], missing: Collection[Positions]
) -> dict[Positions, Positions]:
    """An extra mention and a missing one that share words are one that moved. The closest pair first."""
    holders: dict[int, list[Positions]] = {}
    for target in missing:
        for position in target:
            holders.setdefault(position, []).append(target)
    pairs = {(span, target) for span in extra for position in span for target in holders.get(position, ())}
    moves: dict[Positions, Positions] = {}
    taken = set()
    for span, target in sorted(pairs, key=lambda pair: (len({*pair[0]} ^ {*pair[1]}), pair)):
        if span not in moves and target not in taken:
            moves[span] = target
            taken.add(target)
    return moves


def _relink(patch: Patch, wanted: Mapping[Positions, Mention], keep_ids: bool) -> None:
    """Each wanted entity keeps the present one that has most of its mentions. The rest move, or are added."""
    present = {span: mention.entity for span, mention in Annotation.of(patch.editor).mentions.items()}
    shared = Counter((wanted[span].entity, entity) for span, entity in present.items())
    kept: dict[str, str] = {}
    taken = set()
    ranked = sorted(shared, key=lambda pair: (-shared[pair], pair[0] != pair[1], pair))
    for label, entity in sorted(ranked, key=lambda pair: keep_ids and pair[0] != pair[1]):
        if label not in kept and entity not in taken:
            kept[label] = entity
            taken.add(entity)
    settled: dict[str, list[Positions]] = {}
    for span, entity in present.items():
        if kept.get(wanted[span].entity) == entity:
            settled.setdefault(wanted[span].entity, []).append(span)

    def partner(span: Positions) -> Positions | None:
        """The nearest mention of its entity, which is the likeliest to survive with it."""
        return min(settled.get(wanted[span].entity, ()), key=lambda o: abs(o[0] - span[0]), default=None)

    def link(span: Positions) -> None:
        target = partner(span)
        action = Action.ADD if span not in present else Action.LINK if target else Action.UNLINK
        patch.edit(action, span, target)
        settled.setdefault(wanted[span].entity, []).append(span)

    blocked = []
    for span in sorted(span for span, entity in present.items() if kept.get(wanted[span].entity) != entity):
        with suppress(EditError):
            link(span)
            continue
        patch.edit(Action.UNLINK, span)
        blocked.append(span)
    for span in blocked + sorted(wanted.keys() - present.keys()):
        link(span)
