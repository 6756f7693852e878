"""The words on which an annotation says nothing. Such a word may be a mention though none is marked."""

from asrcoref.core.document import Sentence

UNANNOTATED = "Annotated=No"
"""An item of a word's MISC."""
UNMATCHED_KEY = "unmatched"


def unannotated(sentence: Sentence) -> set[int]:
    """Positions in `sentence.words`. Older silver marks no word, only the sentences that had no source."""
    if sentence.get(UNMATCHED_KEY) is not None:
        return set(range(len(sentence.words)))
    return {position for position, word in enumerate(sentence.words) if UNANNOTATED in word.misc}
