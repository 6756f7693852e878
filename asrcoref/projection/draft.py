"""The target text as one row of nodes, on which a policy places mentions before sentences are fixed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from itertools import accumulate, groupby, repeat
from operator import attrgetter, itemgetter

import numpy as np

from asrcoref.core.document import Document, Mention
from asrcoref.core.trees import parse_deps
from asrcoref.languages.profile import Language
from asrcoref.projection.alignment.aligner import Alignment
from asrcoref.projection.alignment.source import speaker_numbers
from asrcoref.projection.ledger import Fate

# So many unlinked words in a row (a loop, speech that nobody annotated) make a sentence of their own.
UNMATCHED_RUN = 12
_FUNCTION_TAGS = ("DET", "ADP", "INTJ", "PUNCT", "CCONJ")


class WordKind(IntEnum):
    SILENT = 0
    """Punctuation, or a filler."""
    FUNCTION = 1
    LEXICAL = 2


@dataclass(slots=True)
class Node:
    """A word of the transcript, or an empty node brought over from the source."""

    form: str
    token: int
    """Its token; for an empty node, its governor's."""
    sentence: int
    is_spoken: bool
    """False for punctuation."""
    sources: tuple[int, ...] = ()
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


def _grouped(keys: Sequence[int], values: Sequence[int]) -> dict[int, tuple[int, ...]]:
    """Nearly every key has one value."""
    groups: dict[int, tuple[int, ...]] = dict(zip(keys, zip(values), strict=True))
    numbers = np.fromiter(keys, int, len(keys))
    for index in np.flatnonzero(np.bincount(numbers)[numbers] > 1).tolist():
        groups[keys[index]] = tuple(sorted({*groups[keys[index]], values[index]}))
    return groups


class Draft:
    def __init__(
        self, document: Document, alignment: Alignment, language: Language, may_join: bool = True
    ) -> None:
        """Unless it `may_join` sentences, a mention that crosses a break is cut."""
        self.may_join = may_join
        self.document, self.language, self.text = document, language, alignment.text
        self.source = alignment.source
        sizes = [len(sentence.words) for sentence in document.sentences]
        self.offsets = [0, *accumulate(sizes)]
        self.source_sentence: list[int] = np.repeat(np.arange(len(sizes)), sizes).tolist()
        names = [sentence.get("speaker") for sentence in document.sentences]
        self._speakers, self.has_speakers = speaker_numbers(names), any(names)
        self.speaker_names: list[str | None] = np.repeat(np.array(names, object), sizes).tolist()
        """For each source word."""
        self._empty = [position for position, word in enumerate(self.source) if "." in word.id]
        self.kinds = list(
            map(cache(self._kind), *(map(attrgetter(c), self.source) for c in ("form", "upos")))
        )
        for position in self._empty:
            self.kinds[position] = WordKind.LEXICAL

        ours, theirs, confidences = (list(map(itemgetter(column), alignment.links)) for column in range(3))
        self.confidence: dict[int, float] = dict(zip(ours, confidences, strict=True))
        self.partners = _grouped(ours, theirs)
        """The nodes of each source word that was heard."""
        said, heard = [word.form for word in self.source], alignment.target
        self.respelt = {
            a
            for a, b in zip(ours, theirs, strict=True)
            if said[a] != heard[b] and said[a].lower() != heard[b].lower()
        }
        """The source words that have a partner which differs in more than case."""
        forms, sources = alignment.target, _grouped(theirs, ours)
        tokens = np.repeat(np.arange(len(self.text.tokens)), [len(t.words) or 1 for t in self.text.tokens])
        sentences = np.cumsum([0, *self.text.opens_sentence[1:]])[tokens]
        is_spoken = map({form: bool(language.keys(form)) for form in set(forms)}.__getitem__, forms)
        own = map(sources.get, range(len(forms)), repeat(()))
        self.nodes = list(map(Node, forms, tokens.tolist(), sentences.tolist(), is_spoken, own))
        self.breaks: set[int] = set()
        """Nodes that open a sentence, though the transcript has no break there."""
        self.joined: set[int] = set()
        """Sentences that continue the one before."""
        self.removed: set[int] = set()
        self.silent: set[int] = set()
        """Nodes on which the source says nothing."""

    def source_mentions(self) -> Iterator[Mention]:
        """The document's mentions, counting positions from its first word."""
        for offset, sentence in zip(self.offsets, self.document.sentences, strict=False):
            for mention in sentence.mentions:
                yield mention.shifted(offset)

    def source_keys(self, position: int) -> tuple[str, ...]:
        return self.language.keys(self.source[position].form)

    def speaker_of(self, position: int) -> int:
        """A number for the speaker of a source word."""
        return self._speakers[self.source_sentence[position]]

    def _kind(self, form: str, upos: str) -> WordKind:
        keys = self.language.keys(form)
        if not keys or keys[0] in self.language.fillers:
            return WordKind.SILENT
        is_function = upos in _FUNCTION_TAGS or keys[-1] in self.language.determiners
        return WordKind.FUNCTION if is_function else WordKind.LEXICAL

    def link_punctuation(self) -> None:
        """Pair equal marks beside paired words, which places empty nodes exactly."""
        marks = [position for position, node in enumerate(self.nodes) if not node.is_spoken]
        for step in (1, -1):
            for position in marks[::step]:
                mark, beside = self.nodes[position], position - step
                if mark.sources or not 0 <= beside < len(self.nodes) or not self.nodes[beside].sources:
                    continue
                source = (max if step > 0 else min)(self.nodes[beside].sources) + step
                while 0 <= source < len(self.source) and self.source[source].is_empty:
                    source += step
                is_free = 0 <= source < len(self.source) and source not in self.partners
                if is_free and self.source[source].form == mark.form:
                    mark.sources, self.partners[source] = (source,), (position,)

    def isolate_unmatched_runs(self) -> None:
        spoken = [node for node in self.nodes if node.is_spoken]
        if bytes(UNMATCHED_RUN) not in bytes([bool(node.sources) for node in spoken]):
            return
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
        for position in self._empty:
            if (governor := self._governor(position)) is not None:
                host = self.nodes[governor]
                node = Node(
                    self.source[position].form,
                    host.token,
                    host.sentence,
                    True,
                    (position,),
                    self._parents(position),
                )
                inserted[self._place(position, governor)].append(node)
                self.confidence[position] = self.confidence.get(host.sources[0], 1.0)
        if inserted:
            nodes = []
            for place in range(len(self.nodes) + 1):
                nodes += sorted(inserted.get(place, ()), key=lambda node: node.sentence)
                nodes += self.nodes[place : place + 1]
            self.nodes = nodes
            links = [(source, at) for at, node in enumerate(nodes) for source in node.sources]
            self.partners = _grouped(*zip(*links, strict=True))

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
