"""The ledger's reasons, in the words that the pages use."""

from collections.abc import Iterator
from functools import lru_cache

MEANINGS = {
    "same-words": "the same words",
    "words-changed": "some words were heard otherwise",
    "words-missing": "some words were not heard",
    "words-added": "the recogniser added words",
    "determiner": "it grew over a determiner",
    "cut-at-sentence-break": "it was cut at a sentence break",
    "repetition": "said twice, and written once",
    "same-span": "it fell on another mention of its entity",
    "overlap": "it crossed another mention of its entity",
    "not-heard": "none of its words was heard",
    "head-not-heard": "its head was not heard",
    "governor-not-heard": "its governor was not heard",
    "low-confidence": "its confidence was too low",
    "span-taken": "another entity has those words",
    "unbalanced-brackets": "its brackets did not balance",
    "sentence-dropped": "its sentence was dropped",
    "filtered": "its sentence was invalid",
    "stage-removed": "a stage that was added to the recipe removed it",
    "no-transcript": "the document has no transcript",
    "document-failed": "its document failed at a later stage",
    "unreadable-transcript": "the transcript could not be read",
    "document-not-found": "the document was not found in the transcript",
    "predicted": "a resolver found it",
    "second-choice": "the resolver had a second choice",
    "link-removed": "a link between entities lost an end",
    "reviewer-deleted": "a reviewer deleted it",
    "reviewer-moved": "a reviewer moved it",
    "reviewer-relinked": "a reviewer gave it to another entity",
    "reviewer-reworded": "a reviewer corrected its words",
    "reviewer-restored": "a reviewer restored it",
}


def codes(reason: str) -> Iterator[str]:
    return (item.partition(":")[0] for item in reason.split())


@lru_cache
def explain(reason: str) -> str:
    return "; ".join(MEANINGS.get(code, code) for code in codes(reason))
