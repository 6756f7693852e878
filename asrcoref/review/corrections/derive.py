"""Find the corrections that turn a document's annotation into another."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from asrcoref.core.document import Mention, Word
from asrcoref.corpus.syntax.fixed import has_fixed_head
from asrcoref.review.corrections.anchors import EditError, Positions
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.file import Action, reviewer_name
from asrcoref.review.corrections.patch import Patch


@dataclass
class Annotation:
    mentions: dict[Positions, Mention]
    starts: set[int]
    """Where each sentence starts."""
    speakers: dict[int, str] = field(default_factory=dict)
    """By the start of each sentence."""
    words: Sequence[Word] = ()

    @classmethod
    def of(cls, editor: Editor) -> "Annotation":
        speakers = (sentence.get("speaker") or "" for sentence in editor.sentences)
        mentions = {mention.words: mention for mention in editor.mentions()}
        return cls(
            mentions, set(editor.starts), dict(zip(editor.starts, speakers, strict=True)), editor.words
        )

    @cached_property
    def members(self) -> dict[str, list[Positions]]:
        """Each entity's mentions, in the order of the text. It does not follow a change to `mentions`."""
        members: dict[str, list[Positions]] = {}
        for span in sorted(self.mentions):
            members.setdefault(self.mentions[span].entity, []).append(span)
        return members

    def speaker_at(self, position: int) -> str:
        return self.speakers[
            position if position in self.speakers else max(filter(position.__gt__, self.speakers))
        ]


def type_of(mention: Mention) -> str:
    return mention.fields.get("etype", "")


def derive_type(patch: Patch, span: Positions, name: str) -> None:
    if type_of(patch.editor.mention(span)) != name:
        patch.edit(Action.TYPE, span, detail=name)


def derive_speaker(patch: Patch, position: int, name: str) -> None:
    if (patch.editor.sentence_at(position)[2].get("speaker") or "") != reviewer_name(name):
        patch.edit(Action.SPEAKER, (position,), detail=reviewer_name(name))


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
