"""Score a long document in stretches, so that a corpus of a few documents has enough to resample."""

from bisect import bisect_right
from collections.abc import Sequence

from asrcoref.core.document import Document
from asrcoref.evaluation.matching import MatchSettings
from asrcoref.evaluation.metrics import count
from asrcoref.evaluation.scores import Scores
from asrcoref.evaluation.spans import Span, roots

_AS_THE_PAPER = MatchSettings("exact", False, "dependent")


def score_stretches(
    key: Sequence[Span], response: Sequence[Span], text: Document, words: int | None
) -> Scores:
    """Each stretch of about so many `words` counts as a document, so links between two are not scored."""
    total = sum(len(sentence.words) for sentence in text.sentences)
    number = max(round(total / words), 1) if words else 1
    cuts: list[int] = []
    before = 0
    for root, sentence in roots(text):
        if before >= (len(cuts) + 1) * total / number:
            cuts.append(root)
        before += len(sentence.words)
    sides: list[tuple[list[Span], list[Span]]] = [([], []) for _ in range(len(cuts) + 1)]
    for side, spans in enumerate((key, response)):
        for span in spans:
            sides[bisect_right(cuts, span.nodes[0])][side].append(span)
    names = tuple(f"{text.id} {index}" for index in range(1, len(sides) + 1))
    return Scores(names, tuple(count(ours, theirs, _AS_THE_PAPER) for ours, theirs in sides))
