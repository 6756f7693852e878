"""What the review page is told of a document, as JSON data."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import regex

from asrcoref.core.document import Sentence, Word
from asrcoref.corpus.syntax.fixed import has_fixed_head
from asrcoref.formats.clock import word_times
from asrcoref.projection.ledger import Fate
from asrcoref.review.agreement.differences import in_words
from asrcoref.review.corrections.anchors import EditError, Positions
from asrcoref.review.corrections.derive import type_of
from asrcoref.review.corrections.editor import digest, placed_mentions
from asrcoref.review.corrections.file import Action, Correction
from asrcoref.review.corrections.sentences import times_of
from asrcoref.review.corrections.wording import as_text, read_wording
from asrcoref.review.labels import entity_label
from asrcoref.review.parallel import TextSide
from asrcoref.review.queue.document import DocumentReview, QueuedSentence, errors_a_minute
from asrcoref.review.queue.doubts import Doubt
from asrcoref.review.reasons import explain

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
    Action.REPLACE: "correct {0} to “{2}”",
    Action.SPEAKER: "give the sentence at {0} the speaker “{2}”",
    Action.TYPE: "give {0} the type “{2}”",
    Action.FOLLOW: "follow the reviewers",
    Action.ACCEPT: "accept the sentence at {0}",
    Action.SETTLE: "settle the difference at {0}",
    Action.SIGN_OFF: "sign off as gold",
}
_WITH_NOTHING = {
    Action.REPLACE: "delete the words {0}",
    Action.SPEAKER: "remove the speaker of the sentence at {0}",
    Action.TYPE: "remove the type of {0}",
}


def overview(review: DocumentReview, places: Sequence[QueuedSentence] = ()) -> dict[str, Any]:
    """The document's part of the queue, and its progress."""
    patch, revision = review.patch, review.revision
    is_gold, places = review.is_gold, places or review.places()
    lapsed = None if is_gold else patch.last_sign_off
    return {
        "name": review.name,
        "revision": revision,
        "isGold": is_gold,
        "lapsed": lapsed and {"reviewer": lapsed.reviewer},
        "stale": [_stale(review, patch.corrections[index], why) for index, why in patch.stale.items()],
        "sentences": len(places),
        "accepted": sum(place.is_accepted for place in places),
        "errorsPerMinute": 0 if is_gold else round(errors_a_minute(places), 2),
        # As tuples, since a large corpus has hundreds of thousands.
        "places": [
            (
                place.start,
                round(place.urgency, 6),
                place.is_accepted or is_gold,
                patch.editor.sentences[place.index].text[:PREVIEW_CHARACTERS],
                " ".join(["stale"] * bool(place.stale) + sorted({doubt.kind for doubt in place.doubts})),
            )
            for place in places
            if place.doubts or place.stale
        ],
    }


def _stale(review: DocumentReview, line: Correction, why: str) -> dict[str, Any]:
    return {
        "key": line_key(line),
        "what": describe(line),
        "why": why,
        "reviewer": line.reviewer,
        "context": unquote(str(line.words)),
        "words": review.place_of(line.words),
    }


def line_key(line: Correction) -> str:
    """A name for a correction that stays the same when others come and go."""
    return digest(line.content)


def is_punctuation(word: Word) -> bool:
    return not word.is_empty and bool(regex.fullmatch(r"[\p{P}--[%‰#&@§]]+", word.form, regex.V1))


def texts(review: DocumentReview, has_audio: bool) -> dict[str, Any]:
    """What stays the same for as long as the review's `basis` does."""
    text, human = review.text, None
    parallel, asr = text.parallel, text.side
    if parallel:
        rows = {source: row for row, source, _ in review.entries}
        mentions = [
            [m.parts, entity_label(((row := rows.get(m.words)) and row.entity) or m.entity), row and row.fate]
            for m in placed_mentions(parallel.human.document.sentences)
        ]
        human = {**parallel.human.to_json(), "mentions": mentions}
    doubts = [_doubt(doubt, asr) for doubt in review.doubts]
    for number, question in enumerate(review.questions):
        each, reviewers = question.difference, review.team.reviewers if review.team else ()
        readings = (in_words(review.patch.editor, each, reading) for reading in each.readings)
        doubts[number] |= {"difference": number, "readings": list(zip(reviewers, readings, strict=True))}
    return {
        "asr": asr.to_json(),
        "human": human,
        "adjusted": [
            [text.span(target), explain(row.reason)]
            for row, _, target in review.entries
            if target and row.fate == Fate.ADJUSTED
        ],
        "hasAudio": has_audio,
        "doubts": doubts,
        "types": review.patch.editor.types,
    }


def _doubt(doubt: Doubt, asr: TextSide) -> dict[str, Any]:
    """A dropped mention is shown on words that could take it, so never on punctuation if there is a word."""
    words = list(doubt.words)
    if doubt.kind == "dropped":
        start = asr.starts[bisect_right(asr.starts, words[0]) - 1]
        sentence = range(start, asr.sentence_stop(start))
        spoken = [position for position in sentence if not is_punctuation(asr.words[position])]
        nearest = sorted(spoken, key=lambda position: abs(position - words[0]))[:1]
        words = [position for position in spoken if words[0] <= position <= words[-1]] or nearest or words
    return {
        "kind": doubt.kind,
        "first": words[0],
        "last": words[-1],
        "words": doubt.words,
        "second": doubt.second and doubt.second._asdict(),
        "message": doubt.message,
        "lost": doubt.row.mention if doubt.row and doubt.kind in ("dropped", "merged") else None,
    }


def state(review: DocumentReview, known: Sequence[Sentence] = ()) -> dict[str, Any]:
    """What an edit may change. Of the sentences that the page has already, it gets only the starts."""
    # Should the file change meanwhile, the revision is the older one, and the next edit is refused.
    patch, revision, places = review.patch, review.revision, review.places()
    editor, unchanged = patch.editor, set(map(id, known))
    return {
        "revision": revision,
        "overview": overview(review, places),
        "starts": editor.starts,
        "cuts": parallel.human_cuts(editor.starts) if (parallel := review.text.parallel) else None,
        "accepted": [place.start for place in places if place.is_accepted],
        "restored": list(patch.restored.values()),
        "settled": [question.choice for question in review.questions],
        "sentences": {
            start: {
                "speaker": sentence.get("speaker"),
                "times": times_of(sentence),
                "hasWordTimes": any(word_times(sentence)),
                "mentions": [
                    [m.words, entity_label(m.entity), m.head, has_fixed_head(m), type_of(m)]
                    for m in sentence.mentions
                ],
            }
            for start, sentence in zip(editor.starts, editor.sentences, strict=True)
            if id(sentence) not in unchanged
        },
    }


def outcome(review: DocumentReview, lines: Sequence[Correction], action: object = None) -> dict[str, Any]:
    """What a step did, and the words at which that shows."""
    line = lines[-1]
    verb = "Undone" if line.is_undone else "Redone" if action == "redo" else "Saved"
    is_moved = line.action == Action.MOVE and not line.is_undone and not line.is_withdrawn
    anchor = line.target if is_moved else line.words
    return {"done": f"{verb}: {describe(line)}", "place": _new_words(review, line) or review.place_of(anchor)}


def _new_words(review: DocumentReview, line: Correction) -> Positions:
    """Of a correction of words that is in force. Where it only deleted, they are the word beside."""
    if line.action != Action.REPLACE or line.is_undone or line.is_withdrawn:
        return ()
    return review.patch.last_reworded


def describe(correction: Correction) -> str:
    words, target = (f"“{anchor.text}”" if anchor else "" for anchor in (correction.words, correction.target))
    if correction.words and correction.action in (Action.ACCEPT, Action.JOIN, Action.SPLIT, Action.SPEAKER):
        words = f"“{correction.words.opening}”"
    detail = correction.detail
    if correction.action == Action.REPLACE:
        with suppress(EditError):
            detail = as_text(read_wording(detail))
    template = _WITH_NOTHING.get(correction.action) if not detail else None
    phrase = (template or _PHRASES[correction.action]).format(
        words, target, detail
    ) + f", linked to {target}" * (correction.action == Action.ADD and bool(target))
    if correction.action == Action.SETTLE:
        who = correction.detail.partition(" ")[2]
        phrase += f" as {who} has it" if who else " as it stands"
    return "withdraw: " * correction.is_withdrawn + phrase
