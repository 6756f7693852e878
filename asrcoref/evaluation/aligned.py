"""Score a response on one transcript against a key on another, and divide the loss."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count as count_from

from asrcoref.core.defaults import MIN_MATCH
from asrcoref.core.document import Document
from asrcoref.core.errors import MismatchError
from asrcoref.core.memory import without_garbage_collection
from asrcoref.core.transcript import Segment, Token, Transcript
from asrcoref.corpus.language import language_of
from asrcoref.evaluation.inputs import Input, forms, same_recordings
from asrcoref.evaluation.matching import Match, MatchSettings, ZeroMatch
from asrcoref.evaluation.metrics import count
from asrcoref.evaluation.scores import Scores
from asrcoref.evaluation.spans import STEP, Span, node_number, roots, spans_of
from asrcoref.formats.corpora import Corpus
from asrcoref.projection.alignment.aligner import Alignment, align_document
from asrcoref.projection.alignment.recording import Recording
from asrcoref.projection.ledger import Fate, LedgerRow
from asrcoref.projection.project import Policy, project_aligned


@dataclass(frozen=True)
class AlignedScores:
    """The scores of a response on another transcript than the key's. They add, like `Scores`."""

    scores: Scores = field(default_factory=Scores)
    """The response against the whole key, in which no response can match the `lost` mentions."""
    ceiling: Scores = field(default_factory=Scores)
    """A faultless resolver on the response's transcript, against the whole key."""
    surviving: Scores = field(default_factory=Scores)
    """The response against the key without its lost mentions."""
    key_mentions: int = 0
    lost: tuple[LedgerRow, ...] = field(default=(), repr=False)
    """The key's mentions, singletons included, that the response's transcript lacks."""
    _perfect: Scores = field(default_factory=Scores, repr=False)
    """The key against itself: 100, but 0 in a metric that finds nothing to count."""

    def __add__(self, other: "AlignedScores") -> "AlignedScores":
        return AlignedScores(*(value + vars(other)[name] for name, value in vars(self).items()))

    def asr_loss(self, metric: str = "conll") -> float:
        """Points of F1 that the lost mentions put out of any resolver's reach."""
        return self._perfect[metric].f1 - self.ceiling[metric].f1

    def resolver_loss(self, metric: str = "conll") -> float:
        """Points of F1 between the ceiling and the response."""
        return self.ceiling[metric].f1 - self.scores[metric].f1


@without_garbage_collection()
def score_aligned(
    key: Corpus,
    response: Corpus,
    *,
    match: Match | None = None,
    keep_singletons: bool = False,
    zero_match: ZeroMatch = "dependent",
    language: str | None = None,
    min_match: float = MIN_MATCH,
) -> AlignedScores:
    """Like `score`, after the key is projected onto the words of the response.

    Raises `MismatchError` if a smaller share of a key document's words than `min_match` is found there.
    """
    settings, total = MatchSettings(match or "head", keep_singletons, zero_match), AlignedScores()
    for name, ours, theirs in same_recordings(
        Input(key, "key", needs_heads=match is None), Input(response, "response", needs_heads=match is None)
    ):
        language = language_of(ours, language)
        placed, unheard, lost = _project(replace(ours, id=name), theirs, language, min_match)
        whole, answer = placed + unheard, spans_of(theirs)
        scores, ceiling, surviving, perfect = (
            Scores((name,), (count(a, b, settings),))
            for a, b in ((whole, answer), (whole, placed), (placed, answer), (whole, whole))
        )
        total += AlignedScores(scores, ceiling, surviving, len(whole), tuple(lost), perfect)
    return total


def key_spans_on(key: Document, response: Document, language: str) -> list[Span]:
    """The whole key, as `score_aligned` holds it against any response on that text."""
    placed, unheard, _ = _project(key, response, language, MIN_MATCH)
    return placed + unheard


def _project(
    key: Document, response: Document, language: str, min_match: float
) -> tuple[list[Span], list[Span], list[LedgerRow]]:
    """The key's mentions on the response's nodes; then those that are lost, as spans and as rows."""
    if list(map(forms, key.sentences)) == list(map(forms, response.sentences)):
        return spans_of(key), [], []
    placed, unheard, lost = [], [], []
    # Halfway to the next word no file has a node, so a lost mention keeps its length and its turn there.
    nearest, vacant = 0, count_from(STEP // 2)
    for span, (place, row) in zip(spans_of(key), carry(key, response, language, min_match), strict=True):
        if place:
            placed.append(place)
            nearest = place.nodes[0] // STEP * STEP
            continue
        nodes = tuple(nearest + next(vacant) for _ in span.nodes)
        parents = frozenset({(nodes[0], "")}) if span.is_zero else None
        unheard.append(replace(span, nodes=nodes, head=nodes[0], parents=parents))
        lost.append(replace(row, target_sentence="", target_span=""))
    return placed, unheard, lost


def carry(
    key: Document, response: Document, language: str, min_match: float
) -> list[tuple[Span | None, LedgerRow]]:
    """For each of the key's mentions, its place on the response's nodes if it has one, and its fate."""
    recording = Recording(_transcript(response), language)
    alignment = align_document(key, recording)
    if fault := alignment.fit.fault(min_match):
        raise MismatchError(
            f"{key.id}: {alignment.match_rate:.0%} of its words are in the response's document "
            f"'{response.id or key.id}', and {fault}. Check that both are transcripts of "
            "one recording, or lower --min-match."
        )
    projection = project_aligned(
        key, alignment, recording.language, "", Policy.REPAIR, drop_unmatched=False, may_join=False
    )
    numbers = _renumbering(projection.document, response, _words_before(alignment, recording))
    placed = {}
    for span in spans_of(projection.document):
        sentence = projection.document.sentences[span.sentence]
        placed[sentence.id, sentence.span_of(span.mention)] = _renumbered(span, numbers)
    kept = (Fate.EXACT, Fate.ADJUSTED)
    return [
        (placed[row.target_sentence, row.target_span] if row.fate in kept else None, row)
        for row in projection.ledger
    ]


def _transcript(document: Document) -> Transcript:
    segments = []
    for sentence in document.sentences:
        tokens = (
            Token(form, tuple(sentence.words[at].form for at in words if len(words) > 1))
            for form, words in sentence.tokens()
        )
        segments.append(Segment("", tokens=tuple(tokens)))
    return Transcript(tuple(segments))


def _words_before(alignment: Alignment, recording: Recording) -> int:
    tokens = recording.text.tokens
    start = next(index for index, token in enumerate(tokens) if token is alignment.text.tokens[0])
    return sum(len(token.words) or 1 for token in tokens[:start])


def _renumbering(projected: Document, response: Document, skipped: int) -> dict[int, int]:
    """The response's number for each node of the projection, whose words are a stretch of the response's."""
    theirs = list(_overt_nodes(response))
    numbers, place = {}, skipped
    for root, sentence in roots(projected):
        numbers[root], first = theirs[place]
        previous = first - STEP
        for word in sentence.words:
            previous = previous + 1 if word.is_empty else theirs[place][1]
            place += not word.is_empty
            numbers[node_number(root, word.id)] = previous
    return numbers


def _overt_nodes(document: Document) -> Iterator[tuple[int, int]]:
    """Each word's root, and its own number."""
    for root, sentence in roots(document):
        yield from ((root, node_number(root, word.id)) for word in sentence.words if not word.is_empty)


def _renumbered(span: Span, numbers: dict[int, int]) -> Span:
    parents = span.parents and frozenset((numbers[parent], relation) for parent, relation in span.parents)
    nodes = tuple(numbers[node] for node in span.nodes)
    return replace(span, nodes=nodes, head=numbers[span.head], parents=parents)
