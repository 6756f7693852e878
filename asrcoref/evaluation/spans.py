"""Mentions as the scorer sees them: nodes numbered through the document, alike in key and response."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from asrcoref.core.document import Document, Mention, Sentence
from asrcoref.core.trees import parse_deps

# Words are this far apart, so that they keep their numbers whichever empty nodes a file puts between them.
STEP = 1 << 32

Identity = tuple[int, ...]


@dataclass(slots=True, eq=False)
class Span:
    nodes: tuple[int, ...]
    head: int
    parents: frozenset[tuple[int, str]] | None
    """For a zero, the enhanced dependencies of its head. `None` for an overt mention."""
    sentence: int
    mention: Mention

    @property
    def is_zero(self) -> bool:
        return self.parents is not None

    @property
    def order(self) -> tuple[int, int, int]:
        return self.nodes[0], self.nodes[-1], len(self.nodes)


Entity = dict[Identity, Span]


def roots(document: Document) -> Iterator[tuple[int, Sentence]]:
    """Each sentence with the number of its root, the node 0 that its ids count from."""
    root = 0
    for sentence in document.sentences:
        yield root, sentence
        root += STEP * (1 + (int(sentence.words[-1].id.partition(".")[0]) if sentence.words else 0))


def node_number(root: int, word_id: str) -> int:
    word, _, empty = word_id.partition(".")
    return root + STEP * int(word) + (int(empty) if empty else 0)


def spans_of(document: Document) -> list[Span]:
    """A mention without a head takes its first word, as in the official scorer."""
    spans = []
    for index, (root, sentence) in enumerate(roots(document)):
        words = sentence.words
        for mention in sentence.mentions:
            nodes = tuple([node_number(root, words[position].id) for position in mention.words])
            head = words[mention.words[0] if mention.head is None else mention.head]
            parents = None
            if head.is_empty:
                parents = frozenset((node_number(root, id_), name) for id_, name in parse_deps(head.deps))
            spans.append(Span(nodes, node_number(root, head.id), parents, index, mention))
    return spans


def entities_of(spans: Iterable[Span], *, by_head: bool, keep_singletons: bool) -> list[Entity]:
    """In the order of their first mentions. A mention that an entity repeats counts once.

    With `by_head`, the same words with two heads are two mentions.
    """
    entities: dict[str, Entity] = {}
    for span in sorted(spans, key=lambda s: (s.nodes[0], -len(s.nodes), s.nodes[-1], s.mention.entity)):
        identity = (*span.nodes, span.head) if by_head else span.nodes
        entities.setdefault(span.mention.entity, {}).setdefault(identity, span)
    return [entity for entity in entities.values() if keep_singletons or len(entity) > 1]
