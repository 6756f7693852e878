"""The places where a resolver may have gone wrong. A weight is the chance of an error."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from urllib.parse import unquote

from asrcoref.core.document import Document
from asrcoref.projection.ledger import PREDICTED, SECOND_CHOICE, LedgerRow
from asrcoref.review.corrections.anchors import Positions
from asrcoref.review.corrections.ledger import LocatedRow, spans_by_place
from asrcoref.review.queue.doubts import Doubt, SecondChoice

# A smaller doubt still counts for the order of the queue, and is not listed.
MIN_LISTED = 0.25


def is_predicted(entries: Sequence[LocatedRow]) -> bool:
    return any(PREDICTED in entry.row.reason.split() for entry in entries)


def is_listed(doubt: Doubt) -> bool:
    return doubt.kind != PREDICTED or doubt.weight >= MIN_LISTED


def resolver_doubts(entries: Sequence[LocatedRow], silver: Document) -> Iterator[Doubt]:
    """One for each mention, in the order of the text."""
    spans = spans_by_place(silver)
    rows = {target: row for row, _, target in entries if target}
    last: dict[str, str] = {}
    for words, row in rows.items():
        choice = f"goes with “{last[row.entity]}”" if row.entity in last else "starts an entity"
        message = f"“{row.target_text}” {choice} (confidence {row.confidence:.2f})"
        if second := _second_choice(row, spans):
            other = rows.get(second.target or ())
            named = f"with “{other.target_text}”" if other else "an entity of its own"
            message += f"; second choice: {named} ({second.probability:.2f})"
        last[row.entity] = row.target_text
        yield Doubt(PREDICTED, words, 1 - row.confidence, message, row, second)


def _second_choice(row: LedgerRow, spans: Mapping[tuple[str, str], Positions]) -> SecondChoice | None:
    for code, _, rest in (reason.partition(":") for reason in row.reason.split()):
        probability, _, place = rest.partition(":")
        sentence, _, span = unquote(place).rpartition(":")
        # A filter may have removed that mention since.
        with suppress(ValueError, KeyError):
            if code == SECOND_CHOICE:
                return SecondChoice(spans[sentence, span] if sentence else None, float(probability))
    return None
