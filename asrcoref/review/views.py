"""What the review page is told of a document, as JSON data."""

from typing import Any

from asrcoref.projection.ledger import Fate
from asrcoref.review.comparison import Side
from asrcoref.review.desk import Desk
from asrcoref.review.ledger import mentions_by_place
from asrcoref.review.log import Correction
from asrcoref.review.reasons import explain
from asrcoref.review.sentences import times_of
from asrcoref.syntax.fixed import has_fixed_head

PREVIEW_CHARACTERS = 80


def overview(desk: Desk) -> dict[str, Any]:
    """The document's part of the queue, and its progress."""
    patch, places = desk.patch, desk.places()
    return {
        "name": desk.name,
        "isGold": patch.is_gold,
        "stale": [
            {"index": index, "what": describe(patch.corrections[index]), "why": why}
            for index, why in patch.stale.items()
        ],
        "sentences": len(places),
        "accepted": sum(place.is_accepted for place in places),
        "places": [
            {
                "start": place.start,
                "urgency": place.urgency,
                "isAccepted": place.is_accepted,
                "preview": patch.editor.sentences[place.index].text[:PREVIEW_CHARACTERS],
                "kinds": sorted({doubt.kind for doubt in place.doubts}),
            }
            for place in places
            if place.doubts
        ],
    }


def texts(desk: Desk) -> dict[str, Any]:
    """What no edit changes."""
    comparison, human = desk.comparison, None
    if comparison:
        rows = {(row.source_sentence, row.source_span): row for row in desk.ledger}
        mentions = [
            {"parts": mention.parts, "fate": row.fate if (row := rows.get(place)) else None}
            for place, mention in mentions_by_place(comparison.human.document).items()
        ]
        human = {**comparison.human.to_json(), "mentions": mentions}
    return {
        "asr": (comparison.asr if comparison else Side(desk.silver, desk.language)).to_json(),
        "human": human,
        "hasAudio": desk.audio is not None,
        "doubts": [
            {
                "kind": doubt.kind,
                "first": doubt.words[0],
                "last": doubt.words[-1],
                "message": doubt.message,
                "lost": doubt.row.mention if doubt.row and doubt.kind in ("dropped", "merged") else None,
            }
            for doubt in desk.doubts
        ],
    }


def state(desk: Desk) -> dict[str, Any]:
    """What an edit may change."""
    patch = desk.patch
    editor, silver = patch.editor, mentions_by_place(desk.silver)
    adjusted = {
        mention.words: explain(row.reason)
        for row in desk.ledger
        if row.fate == Fate.ADJUSTED and (mention := silver.get((row.target_sentence, row.target_span)))
    }
    return {
        "revision": desk.revision,
        "overview": overview(desk),
        "cuts": desk.comparison.human_cuts(editor.starts) if desk.comparison else None,
        "restored": list(patch.restored.values()),
        "sentences": [
            [start, sentence.get("speaker"), times_of(sentence), patch.is_accepted(index)]
            for index, (start, sentence) in enumerate(zip(editor.starts, editor.sentences, strict=True))
        ],
        "mentions": [
            [m.parts, m.entity, m.head, has_fixed_head(m), adjusted.get(m.words)] for m in editor.mentions()
        ],
    }


def describe(correction: Correction) -> str:
    anchors = (f"“{anchor.text}”" for anchor in (correction.words, correction.target) if anchor)
    return f"{'withdraw ' * correction.is_withdrawn}{correction.action} {' → '.join(anchors)}".strip()
