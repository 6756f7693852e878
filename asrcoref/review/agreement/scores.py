"""The three measures of agreement. No reviewer is the key, so each measure is the same both ways round."""

from bisect import bisect_right
from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import combinations

from asrcoref.evaluation.matching import MatchSettings
from asrcoref.evaluation.metrics import Counts, count
from asrcoref.evaluation.scores import JSON_DIGITS, Scores
from asrcoref.evaluation.spans import Span
from asrcoref.review.agreement.alpha import Chain, Coincidences
from asrcoref.review.agreement.differences import disagreements
from asrcoref.review.corrections.anchors import Positions
from asrcoref.review.corrections.derive import Annotation

# Before parsing, most heads are guesses, so mentions match by their words.
_EXACT = MatchSettings("exact", keep_singletons=False, zero_match="linear")


@dataclass(frozen=True)
class AgreementScores:
    """`mention_f1` and `conll` are in percent. `mentions` counts those that any reviewer has."""

    mention_f1: float
    conll: float
    alpha: float
    mentions: int


class Measures:
    """Adds documents up. With more than two reviewers, the F1 scores pool the counts of every pair."""

    def __init__(self) -> None:
        self._shared = self._held = self._mentions = 0
        self._counts: list[Counts] = []
        self._coincidences = Coincidences()

    def add(self, annotations: Sequence[Annotation], only: Set[Positions] | None = None) -> None:
        """`only` has the mentions that count."""
        spans = {span for own in annotations for span in own.mentions} if only is None else only
        members = [annotation.members for annotation in annotations]
        # The link from a mention that counts to the rest of its chain needs one mention of that rest.
        linked = set(spans)
        for chain in (chain for own in members for chain in own.values() if not spans.isdisjoint(chain)):
            linked.update([span for span in chain if span not in spans][:1])
        for a, b in combinations(annotations, 2):
            ours, theirs = a.mentions.keys() & spans, b.mentions.keys() & spans
            self._shared += 2 * len(ours & theirs)
            self._held += len(ours) + len(theirs)
            self._counts.append(count(_spans(a, linked), _spans(b, linked), _EXACT))
        chains: list[dict[Positions, Chain]] = [
            {span: chain for spans in own.values() for chain in [frozenset(spans)] for span in spans}
            for own in members
        ]
        self._coincidences += Coincidences.of([own.get(s, frozenset()) for own in chains] for s in spans)
        self._mentions += len(spans)

    def scores(self) -> AgreementScores:
        """Reviewers who have nothing that a measure counts agree in full."""
        mention_f1 = 100 * self._shared / self._held if self._held else 100.0
        has_links = any(counts.muc.in_key or counts.muc.in_response for counts in self._counts)
        conll = Scores(("",) * len(self._counts), tuple(self._counts)).conll if has_links else 100.0
        rounded = (round(score, JSON_DIGITS) for score in (mention_f1, conll, self._coincidences.alpha))
        return AgreementScores(next(rounded), next(rounded), next(rounded), self._mentions)


def _spans(annotation: Annotation, wanted: Set[Positions]) -> list[Span]:
    return [Span(span, span[0], None, 0, m) for span, m in annotation.mentions.items() if span in wanted]


def changed_mentions(before: Annotation, annotations: Sequence[Annotation]) -> set[Positions]:
    """The reviewers' mentions in the silver sentences whose annotation any of them changed."""
    starts = sorted(before.starts)
    changed = {
        bisect_right(starts, span[0])
        for annotation in annotations
        for change in disagreements([before, annotation])
        for span in change.spans
    }
    return {span for own in annotations for span in own.mentions if bisect_right(starts, span[0]) in changed}
