"""One document under review: its doubts, and its sentences as they stand in the queue."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from asrcoref.core.document import Document, Sentence
from asrcoref.core.memory import without_garbage_collection
from asrcoref.review.agreement.settling import Decision
from asrcoref.review.corrections.anchors import Anchor, EditError, Positions
from asrcoref.review.corrections.editor import Editor, digest
from asrcoref.review.corrections.ledger import LocatedRow
from asrcoref.review.corrections.places import place_of
from asrcoref.review.gold.journal import Journal
from asrcoref.review.queue.doubts import OVERHEAD_WORDS, Doubt, find_doubts
from asrcoref.review.queue.frequencies import MentionFrequencies
from asrcoref.review.queue.predicted import is_listed, is_predicted, resolver_doubts
from asrcoref.review.queue.text import PresentText

_KINDS = {
    "mention": "a mention",
    "entity": "an entity",
    "head": "a head",
    "type": "a type",
    "break": "a sentence break",
    "speaker": "the speaker",
    "words": "the words",
}
# The pace of conversation, since a reviewer listens too.
WORDS_A_MINUTE = 180


@dataclass(frozen=True, slots=True)
class QueuedSentence:
    """A sentence, as it stands in the queue."""

    index: int
    start: int
    stop: int
    doubts: Sequence[Doubt]
    is_accepted: bool
    effort: int
    """What it takes to check, in words."""
    stale: int = 0
    """The corrections here that no longer fit. Each is a known error, so it outweighs any doubt."""
    unlisted: float = 0.0
    """The weight of the doubts that are too small to list."""

    @property
    def errors(self) -> float:
        """How many to expect."""
        return self.unlisted + sum(doubt.weight for doubt in self.doubts)

    @property
    def urgency(self) -> float:
        """The errors to expect for each word that is read. The queue is in this order."""
        return self.stale + self.errors / self.effort


def errors_a_minute(places: Sequence[QueuedSentence]) -> float:
    """The errors that a minute of reading the sentences that are not accepted yet should find."""
    unread = [place for place in places if not place.is_accepted]
    words = sum(place.stop - place.start + OVERHEAD_WORDS for place in unread)
    return WORDS_A_MINUTE * sum(place.stale + place.errors for place in unread) / words if words else 0.0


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
        settle: Sequence[Path] = (),
    ) -> None:
        super().__init__(silver, folder, language, reviewer, settle)
        self.human, self.entries = human, entries
        self._frequencies = frequencies or MentionFrequencies([human] if human else [])
        self._text: PresentText | None = None
        self._questions: tuple[object, list[Decision]] = None, []

    @cached_property
    def _untouched(self) -> PresentText:
        return PresentText(Editor(self.silver, self.language), None, self.human)

    @property
    def text(self) -> PresentText:
        """With its corrected words. Every position that a reviewer is shown lies in it."""
        editor = self.patch.editor
        if not editor.wording:
            return self._untouched
        if not self._text or self._text.wording != editor.wording:
            self._text = PresentText(editor, self._untouched.editor, self.human)
        return self._text

    @cached_property
    @without_garbage_collection()
    def _silver_doubts(self) -> list[Doubt]:
        """They are those of the silver document, so that the queue keeps its order while it is worked on."""
        if is_predicted(self.entries):
            return list(resolver_doubts(self.entries, self.silver))
        parallel = self._untouched.parallel
        return find_doubts(self.entries, self.silver, parallel, self.language, self._frequencies)

    @property
    def doubts(self) -> list[Doubt]:
        """In a settlement, there is one for each of its `questions`."""
        return list(filter(is_listed, self._all_doubts()))

    def _all_doubts(self) -> list[Doubt]:
        if self.patch and self.team and len(self.team.reviewers) > 1:
            return list(map(_as_doubt, self.questions))
        return self.text.with_places(self._silver_doubts)

    @property
    def questions(self) -> list[Decision]:
        patch = self.patch
        if self._questions[0] != (state := (patch, self._read, len(patch.corrections))):
            self._questions = state, self.team.questions(patch) if self.team else []
        return self._questions[1]

    @property
    def basis(self) -> str:
        """Ids also refer to the ledger, and to the questions."""
        asked = [(question.name, question.difference.spans) for question in self.questions]
        return digest((super().basis, self._ledger_digest, asked, self.team and self.team.reviewers), 16)

    @cached_property
    def _ledger_digest(self) -> str:
        return digest([(row.mention, row.entity, row.source_text, target) for row, _, target in self.entries])

    def open_questions(self) -> tuple[Counter[int], Counter[int]]:
        """By sentence, the corrections that no longer fit, and the differences that are not settled."""
        patch = self.patch
        spans = (self.place_of(patch.corrections[index].words) for index in patch.stale)
        unsettled = (question.difference for question in self.questions if question.choice is None)
        return (
            Counter(patch.editor.sentence_at(span[0])[0] for span in spans if span),
            Counter(patch.editor.sentence_at(each.position)[0] for each in unsettled),
        )

    def place_of(self, anchor: Anchor | None) -> Positions:
        """Its words, or a word near where they were. Nothing, if even that is unknown."""
        places = self.text.places
        if anchor and anchor not in places:
            places[anchor] = place_of(anchor, self.patch)
        return places[anchor] if anchor else ()

    def places(self) -> list[QueuedSentence]:
        """Every sentence, in the order of the text. One with an open question is not accepted."""
        patch = self.patch
        editor = patch.editor
        doubts: dict[int, list[Doubt]] = {}
        for doubt in self._all_doubts():
            doubts.setdefault(editor.sentence_at(doubt.words[0])[0], []).append(doubt)
        stale, unsettled = self.open_questions()
        effort = _spoken_words if is_predicted(self.entries) else _words_and_overhead
        return [
            QueuedSentence(
                index,
                start,
                start + len(sentence.words),
                list(filter(is_listed, doubts.get(index, ()))),
                patch.is_accepted(index) and index not in stale and index not in unsettled,
                effort(sentence),
                stale.get(index, 0),
                sum(doubt.weight for doubt in doubts.get(index, ()) if not is_listed(doubt)),
            )
            for index, (start, sentence) in enumerate(zip(editor.starts, editor.sentences, strict=True))
        ]

    def human_rows(self) -> list[str]:
        """For each sentence, the human text that goes with it."""
        starts = self.patch.editor.starts
        if not (parallel := self.text.parallel):
            return [""] * len(starts)
        words = parallel.human.words
        cuts = [*parallel.human_cuts(starts), len(words)]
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


def _words_and_overhead(sentence: Sentence) -> int:
    return len(sentence.words) + OVERHEAD_WORDS


def _spoken_words(sentence: Sentence) -> int:
    """For a resolver's doubts. It reached the most errors on four interviews outside the benchmark."""
    return sum(any(map(str.isalnum, word.form)) for word in sentence.words) or 1


def _as_doubt(question: Decision) -> Doubt:
    what = _KINDS[question.difference.kind]
    message = f"The reviewers agree on {what}, and this document has it otherwise"
    message = message if question.is_agreed else f"The reviewers differ on {what}"
    return Doubt("difference", question.difference.spans[0], 1, message)


def queue(reviews: Sequence[DocumentReview]) -> list[tuple[DocumentReview, QueuedSentence]]:
    """Every sentence of these documents: the most doubtful first, and those with no doubt in text order."""
    places = ((review, place) for review in reviews for place in review.places())
    return sorted(places, key=lambda item: -item[1].urgency)
