"""What the report shows of one document."""

import base64
import json
import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from asrcoref.core.annotated import UNMATCHED_KEY
from asrcoref.core.document import Document, Mention
from asrcoref.core.memory import without_garbage_collection
from asrcoref.corpus.status import is_gold
from asrcoref.languages import get_language
from asrcoref.projection.afterwards import error_rates_afterwards
from asrcoref.projection.alignment.wer import ErrorRate, ErrorRates
from asrcoref.projection.ledger import DOUBTFUL, RELINKED, Fate, LedgerRow
from asrcoref.projection.project import WordLinks
from asrcoref.review.corrections.editor import placed_mentions
from asrcoref.review.corrections.ledger import locate_rows
from asrcoref.review.labels import entity_label
from asrcoref.review.parallel import ParallelText, TextSide
from asrcoref.review.reasons import codes, explain

# Where each bar of the chart starts. Most mentions are near 1, so the bars are narrower there.
CONFIDENCE_BANDS = (0.0, 0.5, 0.8, 0.9, 0.95, DOUBTFUL, 0.98, 0.99, 1.0)


@without_garbage_collection()
def report_section(
    human: Document,
    projected: Document | None,
    ledger: Sequence[LedgerRow],
    language: str,
    links: WordLinks | None = None,
    rates: ErrorRates | None = None,
) -> dict[str, Any]:
    """What `write_report` needs of one document, as JSON data. `ledger` holds that document's rows.

    `links` and `rates` are the projection's own. Without them they are worked out from the two texts.
    """
    profile = get_language(language)
    if projected and projected.sentences:
        parallel = ParallelText(human, projected, profile, links)
        rates = rates or error_rates_afterwards(human, projected, ledger, profile)[0]
        sides, cuts = (parallel.human, parallel.asr), parallel.human_cuts(parallel.asr.starts)
        rows = [
            [cut, start, sentence.get("speaker") or "", sentence.get(UNMATCHED_KEY) or ""]
            for cut, start, sentence in zip(cuts, parallel.asr.starts, projected.sentences, strict=True)
        ]
    else:
        projected, rates = Document(human.id, ()), (ErrorRate(), ErrorRate())
        sides = TextSide(human, profile), TextSide(projected, profile)
        turns = zip(sides[0].starts, human.sentences, strict=True)
        rows = [[start, 0, sentence.get("speaker") or "", ""] for start, sentence in turns]
    mentions = _mentions(human, projected, ledger)
    detail = {
        "rows": rows,
        "turns": _turns(sides[0]),
        "human": {**sides[0].to_json(), "mentions": mentions[0]},
        "asr": {**sides[1].to_json(), "mentions": mentions[1]},
    }
    bands = Counter(
        bisect_right(CONFIDENCE_BANDS, r.confidence) - 1 for r in ledger if r.fate != Fate.DROPPED
    )
    reasons = Counter(f"{row.fate} {code}" for row in ledger for code in codes(row.reason))
    return {
        "document": human.id or "",
        "status": "not projected" if not projected.sentences else "gold" if is_gold(projected) else "silver",
        "words": len(sides[0].words),
        "fates": {fate.value: sum(row.fate == fate for row in ledger) for fate in Fate},
        "reasons": dict(sorted(reasons.items())),
        "confidence": [bands[index] for index in range(len(CONFIDENCE_BANDS))],
        "wer": [[rate.errors, rate.words] for rate in rates],
        "detail": base64.b64encode(
            zlib.compress(json.dumps(detail, separators=(",", ":")).encode())
        ).decode(),
    }


def _turns(side: TextSide) -> list[tuple[int, str]]:
    """Where each change of speaker is, and to whom."""
    speakers = zip(side.starts, (s.get("speaker") or "" for s in side.document.sentences), strict=True)
    return [next(run) for _, run in groupby(speakers, key=lambda turn: turn[1])]


def _mentions(human: Document, projected: Document, ledger: Sequence[LedgerRow]) -> list[list[list[object]]]:
    """For each side: a mention's parts, its entity's label, and its fate, reason and confidence."""
    sources, targets = ({m.words: m for m in placed_mentions(side.sentences)} for side in (human, projected))
    # Where mentions were merged, the row of the one that stayed comes last, and wins.
    entries = sorted(locate_rows(ledger, human, projected), key=lambda entry: entry.row.fate != Fate.MERGED)
    # Projection may have renamed the entities, and the ledger has the ids that it gave them.
    renamed = {
        sources[source].entity: row.entity
        for row, source, _ in entries
        if source and not {RELINKED, "reviewer-restored"}.intersection(codes(row.reason))
    }

    def described(mention: Mention, entity: str, row: LedgerRow | None) -> list[object]:
        fate = [row.fate.value, explain(row.reason), row.confidence] if row else []
        return [mention.parts, entity_label(entity), *fate]

    by_source, by_target = {e.source: e.row for e in entries}, {e.target: e.row for e in entries}
    return [
        [described(m, renamed.get(m.entity, m.entity), by_source.get(span)) for span, m in sources.items()],
        [described(m, m.entity, by_target.get(span)) for span, m in targets.items()],
    ]
