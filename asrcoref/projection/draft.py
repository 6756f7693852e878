"""The target text as one row of nodes, on which a policy places mentions before sentences are fixed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, groupby

from asrcoref.alignment.aligner import Alignment
from asrcoref.document import Document, Mention
from asrcoref.languages.profile import Language
from asrcoref.projection.ledger import Fate
from asrcoref.trees import parse_deps

# So many unlinked words in a row (a loop, speech that nobody annotated) make a sentence of their own.
UNMATCHED_RUN = 12


@dataclass(slots=True)
class Node:
    """A word of the transcript, or an empty node brought over from the source."""

    form: str
    token: int
    """Its token; for an empty node, its governor's."""
    sentence: int
    is_spoken: bool
    """False for punctuation."""
    sources: list[int] = field(default_factory=list)
    parents: list[tuple[int | None, str]] | None = None
    """For an empty node only: the source position of each parent (`None` is the root), and the relation."""


@dataclass(slots=True)
class Outcome:
    """What becomes of one source mention. Its `mention` counts positions in `Draft.nodes`."""

    fate: Fate
    reasons: list[str]
    mention: Mention | None = None
    confidence: float = 0.0
    merged_into: "Outcome | None" = None

    @classmethod
    def dropped(cls, reason: str) -> "Outcome":
        return cls(Fate.DROPPED, [reason])

    def drop(self, reason: str) -> None:
        self.fate, self.reasons, self.mention, self.confidence = Fate.DROPPED, [reason], None, 0.0


class Draft:
    def __init__(self, document: Document, alignment: Alignment, language: Language) -> None:
        self.document, self.language, self.text = document, language, alignment.text
        self.source = alignment.source
        self.offsets = [0, *accumulate(len(sentence.words) for sentence in document.sentences)]
        self.source_sentence = [n for n, sentence in enumerate(document.sentences) for _ in sentence.words]
        self.nodes = [
            Node(form, index, sentence - 1, bool(language.keys(form)))
            for index, (token, sentence) in enumerate(
                zip(self.text.tokens, accumulate([1, *self.text.opens_sentence[1:]]), strict=True)
            )
            for form in token.words or (token.form,)
        ]
        self.confidence: dict[int, float] = {}
        for source, target, confidence in alignment.links:
            self.nodes[target].sources.append(source)
            self.confidence[source] = confidence
        self.partners = self._partners()
        self.joined: set[int] = set()
        """Sentences that continue the one before."""
        self.removed: set[int] = set()

    def source_mentions(self) -> Iterator[Mention]:
        """The document's mentions, counting positions from its first word."""
        for offset, sentence in zip(self.offsets, self.document.sentences, strict=False):
            yield from (mention.shifted(offset) for mention in sentence.mentions)

    def source_keys(self, position: int) -> tuple[str, ...]:
        return self.language.keys(self.source[position].form)

    def _partners(self) -> dict[int, list[int]]:
        partners = defaultdict(list)
        for position, node in enumerate(self.nodes):
            for source in node.sources:
                partners[source].append(position)
        return dict(partners)

    def link_punctuation(self) -> None:
        """Pair equal marks beside paired words, which places empty nodes exactly."""
        for step in (1, -1):
            for position in range(len(self.nodes))[::step]:
                node, following = self.nodes[position], position + step
                if not node.sources or not 0 <= following < len(self.nodes):
                    continue
                mark = self.nodes[following]
                if mark.is_spoken or mark.sources:
                    continue
                source = (max if step > 0 else min)(node.sources) + step
                while 0 <= source < len(self.source) and self.source[source].is_empty:
                    source += step
                if (
                    0 <= source < len(self.source)
                    and source not in self.partners
                    and self.source[source].form == mark.form
                ):
                    mark.sources.append(source)
                    self.partners[source] = [following]

    def isolate_unmatched_runs(self) -> None:
        spoken = (node for node in self.nodes if node.is_spoken)
        opening = set()
        previous_was_long = False
        for (sentence, is_linked), group in groupby(spoken, lambda node: (node.sentence, bool(node.sources))):
            run = list(group)
            is_long = not is_linked and len(run) >= UNMATCHED_RUN
            if is_long or previous_was_long:
                opening.add((sentence, run[0].token))
            previous_was_long = is_long
        number, last = -1, None
        has_spoken = False
        for node in self.nodes:
            place = node.sentence, node.token
            if last is None or place[0] != last[0] or (place != last and has_spoken and place in opening):
                number, has_spoken = number + 1, False
            node.sentence, last, has_spoken = number, place, has_spoken or node.is_spoken

    def restore_empty_nodes(self) -> None:
        """An empty node follows its governor, and keeps its place among its neighbours."""
        inserted: dict[int, list[Node]] = defaultdict(list)
        for position, word in enumerate(self.source):
            if word.is_empty and (governor := self._governor(position)) is not None:
                host = self.nodes[governor]
                node = Node(word.form, host.token, host.sentence, True, [position], self._parents(position))
                inserted[self._place(position, governor)].append(node)
                self.confidence[position] = self.confidence.get(host.sources[0], 1.0)
        if inserted:
            nodes = []
            for place in range(len(self.nodes) + 1):
                nodes += sorted(inserted.get(place, ()), key=lambda node: node.sentence)
                nodes += self.nodes[place : place + 1]
            self.nodes = nodes
            self.partners = self._partners()

    def _sentence_span(self, position: int) -> range:
        number = self.source_sentence[position]
        return range(self.offsets[number], self.offsets[number + 1])

    def _parents(self, position: int) -> list[tuple[int | None, str]]:
        by_id = {self.source[other].id: other for other in self._sentence_span(position)}
        edges = parse_deps(self.source[position].deps)
        return [(by_id.get(head), relation) for head, relation in edges if head == "0" or head in by_id]

    def _governor(self, position: int) -> int | None:
        """The node of its nearest overt parent that was heard; of its nearest neighbour, if it has none."""
        queue, has_spoken_parent = [position], False
        for current in queue:
            for parent, _ in self._parents(current):
                if parent in self.partners:
                    return self.partners[parent][0]
                if parent is not None and parent not in queue:
                    if self.source[parent].is_empty:
                        queue.append(parent)
                    else:
                        has_spoken_parent |= bool(self.source_keys(parent))
        heard = [other for other in self._sentence_span(position) if other in self.partners]
        if has_spoken_parent or not heard:
            return None
        return self.partners[min(heard, key=lambda other: abs(other - position))][0]

    def _place(self, position: int, governor: int) -> int:
        """The node before which it goes."""
        span, sentence = self._sentence_span(position), self.nodes[governor].sentence
        for other in sorted(span, key=lambda other: (abs(other - position), other)):
            if (partners := self.partners.get(other)) and self.nodes[partners[0]].sentence == self.nodes[
                partners[-1]
            ].sentence == sentence:
                return partners[-1] + 1 if other < position else partners[0]
        return governor
