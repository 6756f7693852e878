"""What the review page is told of a document, as JSON data."""

from collections.abc import Sequence
from typing import Any

from asrcoref.document import Sentence
from asrcoref.projection.ledger import Fate
from asrcoref.review.corrections.editor import placed_mentions
from asrcoref.review.corrections.file import Action, Correction
from asrcoref.review.corrections.sentences import times_of
from asrcoref.review.parallel import TextSide
from asrcoref.review.queue.document import DocumentReview
from asrcoref.review.reasons import explain
from asrcoref.syntax.fixed import has_fixed_head

PREVIEW_CHARACTERS = 80
_PHRASES = {
    Action.ADD: "add {0}",
    Action.DELETE: "delete {0}",
    Action.MOVE: "move {0} to {1}",
    Action.HEAD: "make {1} the head of {0}",
    Action.LINK: "link {0} to {1}",
    Action.UNLINK: "give {0} an entity of its own",
    Action.MERGE: "merge the entity of {0} with that of {1}",
    Action.SPLIT: "start a sentence at {0}",
    Action.JOIN: "join {0} to the sentence before",
    Action.ACCEPT: "accept the sentence at {0}",
    Action.SIGN_OFF: "sign off as gold",
}


def overview(review: DocumentReview) -> dict[str, Any]:
    """The document's part of the queue, and its progress."""
    patch, places = review.patch, review.places()
    return {
        "name": review.name,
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


def texts(review: DocumentReview) -> dict[str, Any]:
    """What no edit changes."""
    parallel, human = review.parallel, None
    if parallel:
        rows = {source: row for row, source, _ in review.entries}
        mentions = [
            [m.parts, row.entity, row.fate] if (row := rows.get(m.words)) else [m.parts, m.entity, None]
            for m in placed_mentions(parallel.human.document.sentences)
        ]
        human = {**parallel.human.to_json(), "mentions": mentions}
    return {
        "asr": (parallel.asr if parallel else TextSide(review.silver, review.language)).to_json(),
        "human": human,
        "adjusted": [
            [target, explain(row.reason)] for row, _, target in review.entries if row.fate == Fate.ADJUSTED
        ],
        "hasAudio": review.audio is not None,
        "doubts": [
            {
                "kind": doubt.kind,
                "first": doubt.words[0],
                "last": doubt.words[-1],
                "message": doubt.message,
                "lost": doubt.row.mention if doubt.row and doubt.kind in ("dropped", "merged") else None,
            }
            for doubt in review.doubts
        ],
    }


def state(review: DocumentReview, known: Sequence[Sentence] = ()) -> dict[str, Any]:
    """What an edit may change. Of the sentences that the page has already, it gets only the starts."""
    patch, unchanged = review.patch, set(map(id, known))
    editor = patch.editor
    return {
        "revision": review.revision,
        "overview": overview(review),
        "starts": editor.starts,
        "cuts": review.parallel.human_cuts(editor.starts) if review.parallel else None,
        "accepted": [start for index, start in enumerate(editor.starts) if patch.is_accepted(index)],
        "restored": list(patch.restored.values()),
        "sentences": {
            start: {
                "speaker": sentence.get("speaker"),
                "times": times_of(sentence),
                "mentions": [[m.words, m.entity, m.head, has_fixed_head(m)] for m in sentence.mentions],
            }
            for start, sentence in zip(editor.starts, editor.sentences, strict=True)
            if id(sentence) not in unchanged
        },
    }


def describe(correction: Correction) -> str:
    words, target = (f"“{anchor.text}”" if anchor else "" for anchor in (correction.words, correction.target))
    if correction.words and correction.action in (Action.ACCEPT, Action.JOIN, Action.SPLIT):
        words = f"“{correction.words.opening}”"
    phrase = _PHRASES[correction.action].format(words, target) + f", linked to {target}" * (
        correction.action == Action.ADD and bool(target)
    )
    return "withdraw: " * correction.is_withdrawn + phrase
