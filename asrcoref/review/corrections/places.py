"""Where to look for a correction, even one whose words are gone."""

from contextlib import suppress

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from asrcoref.languages.profile import fold
from asrcoref.review.corrections.anchors import Anchor, EditError, Positions, spell
from asrcoref.review.corrections.patch import Patch

# Under this likeness, in percent, a passage shares little with the anchor but small words.
_MIN_LIKENESS = 50


def place_of(anchor: Anchor, patch: Patch) -> Positions:
    """Its words, or else the word that stands where they stood in the passage most like its context.

    This is for showing a reviewer the place. No correction is applied by it.
    """
    with suppress(EditError):
        return patch.locate(anchor)
    wanted, words = list(map(fold, anchor.words)), patch.editor.words
    folded = {word.form: fold(spell(word)) for word in {word.form: word for word in words}.values()}
    text = [folded[word.form] for word in words]
    if not (found := fuzz.partial_ratio_alignment(wanted, text, score_cutoff=_MIN_LIKENESS)):
        return ()
    first = anchor.marked[0]
    for step in Levenshtein.opcodes(wanted, text[found.dest_start : found.dest_end]):
        if step.src_start <= first < step.src_end:
            offset = min(step.dest_start + first - step.src_start, step.dest_end)
            return (min(found.dest_start + offset, len(text) - 1),)
    return ()
