"""The edits that every reviewer made, and that a settlement no longer has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from asrcoref.corpus.syntax.fixed import has_fixed_head
from asrcoref.review.agreement.chains import Block
from asrcoref.review.agreement.differences import Disagreement, Readings
from asrcoref.review.agreement.readings import holds
from asrcoref.review.corrections.anchors import Positions
from asrcoref.review.corrections.derive import Annotation, type_of


def overruled(silver: Annotation, reviewers: Readings, standing: Annotation) -> Iterator[Disagreement]:
    """A third person's own edit may undo one, and so may two choices that are each right alone."""
    theirs, shared = reviewers.annotations, reviewers.chains.shared
    deleted = set(silver.mentions).difference(*(own.mentions for own in theirs))
    added, present = shared - silver.mentions.keys(), standing.mentions.keys()
    yield from (reviewers.on_mentions((span,)) for span in (added - present) | (deleted & present))
    for block in reviewers.chains.blocks:
        if strays := _unlinked(silver, block, standing):
            yield reviewers.on_entity(strays)
    yield from (reviewers.on_entity(block.spans) for block in _linked_again(silver, reviewers, standing))
    starts = [own.starts for own in theirs]
    split, joined = set.intersection(*starts) - silver.starts, silver.starts.difference(*starts)
    yield from map(reviewers.on_break, (split - standing.starts) | (joined & standing.starts))
    for place in _other_edits(silver, reviewers, standing):
        if len(set(place.readings)) == 1 and not holds(standing, place, place.readings[0]):
            yield place


def _entity(annotation: Annotation, span: Positions) -> object:
    """A mention that it lacks is with no other."""
    return mention.entity if (mention := annotation.mentions.get(span)) else span


def _unlinked(silver: Annotation, block: Block, standing: Annotation) -> tuple[Positions, ...]:
    """Of mentions that the reviewers brought together, those that have left the rest."""
    before = {span: _entity(silver, span) for span in block.spans}
    if len(set(before.values())) == 1:
        return ()
    present = [span for span in block.spans if span in standing.mentions]
    main = max(
        counts := Counter(_entity(standing, span) for span in present), key=counts.__getitem__, default=None
    )
    represented = {before[span] for span in present}
    strays = [span for span in present if _entity(standing, span) != main]
    # A mention that they added is reported as missing, and not here too.
    gone = (span for span in block.spans if before[span] not in represented and span in silver.mentions)
    return tuple(sorted((*strays, *gone)))


def _linked_again(silver: Annotation, reviewers: Readings, standing: Annotation) -> set[Block]:
    """Mentions that the reviewers took out of an entity, and that are back in it."""
    together: dict[tuple[object, object], dict[Block, None]] = {}
    for block in reviewers.chains.blocks:
        for span in block.spans:
            together.setdefault((_entity(silver, span), _entity(standing, span)), {})[block] = None
    pairs = (pair for blocks in together.values() for pair in combinations(blocks, 2))
    return {small for large, small in pairs if _differ_throughout(large.entities, small.entities)}


def _differ_throughout(first: Sequence[str], second: Sequence[str]) -> bool:
    return all(one != other for one, other in zip(first, second, strict=True))


def _other_edits(silver: Annotation, reviewers: Readings, standing: Annotation) -> Iterator[Disagreement]:
    """The heads, types and speakers that the first reviewer changed."""
    first, retyped = reviewers.annotations[0], set()
    for span in sorted(reviewers.chains.shared & standing.mentions.keys()):
        mention, old, now = first.mentions[span], silver.mentions.get(span), standing.mentions[span]
        if has_fixed_head(mention) and not (old and old.head == mention.head):
            yield reviewers.on_head(span)
        if (type_of(old) if old else "") != type_of(mention) != type_of(now):
            # A type is the whole entity's, so one place stands for them all.
            place = reviewers.on_type(span)
            if len(set(place.readings)) == 1 and now.entity not in retyped:
                retyped.add(now.entity)
                yield place
    for start in set.intersection(*(own.starts for own in reviewers.annotations)):
        if first.speakers[start] != silver.speaker_at(start):
            yield reviewers.on_speaker(start)
