"""Which entity of one annotation is which of another, and which mentions they put in different ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from asrcoref.review.corrections.anchors import Positions
from asrcoref.review.corrections.derive import Annotation


@dataclass(frozen=True, eq=False)
class Block:
    """Mentions that every annotation has, and keeps in one entity."""

    entities: tuple[str, ...]
    """That entity in each annotation."""
    spans: tuple[Positions, ...]


class ChainBlocks:
    """The largest block of an entity is its core. A block that is not a core for everyone is in dispute.

    So two chains that one reviewer merged are one dispute, and not one for each mention.
    """

    def __init__(self, annotations: Sequence[Annotation]) -> None:
        self.shared = set(annotations[0].mentions).intersection(*(a.mentions for a in annotations))
        grouped: dict[tuple[str, ...], list[Positions]] = {}
        for span in sorted(self.shared):
            grouped.setdefault(tuple(a.mentions[span].entity for a in annotations), []).append(span)
        # Of two blocks of one size, the one that kept its id is the one that nobody moved.
        self.blocks = sorted(
            (Block(entities, tuple(spans)) for entities, spans in grouped.items()),
            key=lambda block: (-len(block.spans), len(set(block.entities))),
        )
        self.cores: list[dict[str, Block]] = [{} for _ in annotations]
        """For each annotation, by entity."""
        for block in self.blocks:
            for cores, entity in zip(self.cores, block.entities, strict=True):
                cores.setdefault(entity, block)

    def disputed(self) -> Iterator[Block]:
        for block in self.blocks:
            if any(own[entity] is not block for own, entity in zip(self.cores, block.entities, strict=True)):
                yield block
