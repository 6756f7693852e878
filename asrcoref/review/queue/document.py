"""One document under review: its doubts, and its sentences as they stand in the queue."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from asrcoref.core.document import Document
from asrcoref.core.memory import without_garbage_collection
from asrcoref.review.agreement.differences import Disagreement
from asrcoref.review.agreement.settling import Disputes
from asrcoref.review.corrections.anchors import Anchor, EditError, Positions
from asrcoref.review.corrections.editor import digest
from asrcoref.review.corrections.journal import Journal
from asrcoref.review.corrections.ledger import LocatedRow
from asrcoref.review.corrections.places import place_of
from asrcoref.review.parallel import ParallelText
from asrcoref.review.queue.doubts import Doubt, find_doubts, urgency
from asrcoref.review.queue.frequencies import MentionFrequencies

_KINDS = {"mention": "a mention", "entity": "an entity", "head": "a head", "break": "a sentence break"}


@dataclass(frozen=True, slots=True)
class QueuedSentence:
    """A sentence, as it stands in the queue."""

    index: int
    start: int
    stop: int
    doubts: Sequence[Doubt]
    is_accepted: bool
    stale: int = 0
    """The corrections here that no longer fit. Each is a known error, so it outweighs any doubt."""

    @property
    def urgency(self) -> float:
        return self.stale + urgency(self.doubts, self.stop - self.start)


class DocumentReview(Journal):
    def __init__(
        self,
        silver: Document,
        folder: Path,
        language: str,
        human: Document | None = None,
        entries: Sequence[LocatedRow] = (),
        frequencies: MentionFrequencies | None = None,
        reviewer: str = "",
    ) -> None:
        super().__init__(silver, folder, language, reviewer)
        self.human, self.entries = human, entries
        self._frequencies = frequencies or MentionFrequencies([human] if human else [])
        self.disputes: Disputes | None = None
        self._places: dict[Anchor, Positions] = {}

    @cached_property
    def parallel(self) -> ParallelText | None:
        return ParallelText(self.human, self.silver, self.language) if self.human else None

    @cached_property
    @without_garbage_collection()
    def doubts(self) -> list[Doubt]:
        """They are those of the silver document, so that the queue keeps its order while it is worked on."""
        if self.disputes:
            return [
                Doubt("difference", d.spans[0], 1, f"The reviewers differ on {_KINDS[d.kind]}")
                for d in self.disputes.differences
            ]
        return find_doubts(self.entries, self.silver, self.parallel, self.language, self._frequencies)

    @cached_property
    def basis(self) -> str:
        """Ids also refer to the ledger, and to the disputes."""
        rows = [(row.mention, row.entity, row.source_text, target) for row, _, target in self.entries]
        return digest((super().basis, rows, self.disputes), 16)

    def open_differences(self) -> list[Disagreement]:
        differences, settled = self.disputes.differences if self.disputes else (), self.patch.settled
        return [each for each in differences if (each.spans[0], each.kind) not in settled]

    def open_questions(self) -> tuple[Counter[int], Counter[int]]:
        """By sentence, the corrections that no longer fit, and the differences that are not settled."""
        patch = self.patch
        spans = (self.place_of(patch.corrections[index].words) for index in patch.stale)
        return (
            Counter(patch.editor.sentence_at(span[0])[0] for span in spans if span),
            Counter(patch.editor.sentence_at(each.position)[0] for each in self.open_differences()),
        )

    def place_of(self, anchor: Anchor | None) -> Positions:
        """Its words, or a word near where they were. Nothing, if even that is unknown."""
        if anchor and anchor not in self._places:
            self._places[anchor] = place_of(anchor, self.patch)
        return self._places[anchor] if anchor else ()

    def places(self) -> list[QueuedSentence]:
        """Every sentence, in the order of the text. One with an open question is not accepted."""
        patch = self.patch
        editor = patch.editor
        doubts: dict[int, list[Doubt]] = {}
        for doubt in self.doubts:
            doubts.setdefault(editor.sentence_at(doubt.words[0])[0], []).append(doubt)
        stale, unsettled = self.open_questions()
        return [
            QueuedSentence(
                index,
                start,
                start + len(sentence.words),
                doubts.get(index, ()),
                patch.is_accepted(index) and index not in stale and index not in unsettled,
                stale.get(index, 0),
            )
            for index, (start, sentence) in enumerate(zip(editor.starts, editor.sentences, strict=True))
        ]

    def human_rows(self) -> list[str]:
        """For each sentence, the human text that goes with it."""
        starts = self.patch.editor.starts
        if not self.parallel:
            return [""] * len(starts)
        words = self.parallel.human.words
        cuts = [*self.parallel.human_cuts(starts), len(words)]
        return [" ".join(word.form for word in words[start:stop]) for start, stop in pairwise(cuts)]

    def partner_for(self, lost: str, near: int) -> Positions | None:
        """The nearest mention of the entity to which a dropped mention belonged, by its id in the ledger."""
        entity = next((row.entity for row, _, _ in self.entries if row.mention == lost), None)
        if entity is None:
            raise EditError("the ledger has no such mention")
        patch, kin = self.patch, [entry for entry in self.entries if entry.row.entity == entity]
        origins, names = {entry.target for entry in kin}, {entry.row.mention for entry in kin}
        spans = [span for span, origin in patch.editor.origins.items() if origin in origins]
        spans += [span for span, name in patch.restored.items() if name in names]
        return min(spans, key=lambda span: abs(span[0] - near), default=None)


def queue(reviews: Sequence[DocumentReview]) -> list[tuple[DocumentReview, QueuedSentence]]:
    """Every sentence of these documents: the most doubtful first, and those with no doubt in text order."""
    places = ((review, place) for review in reviews for place in review.places())
    return sorted(places, key=lambda item: -item[1].urgency)
