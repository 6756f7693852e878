"""The recipe of Milintsevich (2025), section 3.1, kept for comparison and for rebuilding that corpus.

spacy-alignments pairs the words, each bracket is copied to its word's partner, and a sentence that
is left with invalid annotation is removed with all of its mentions.
"""

from dataclasses import replace
from statistics import fmean

import spacy_alignments

from asrcoref.core.document import Mention
from asrcoref.projection.alignment.aligner import Alignment
from asrcoref.projection.alignment.words import Link
from asrcoref.projection.draft import Draft, Outcome
from asrcoref.projection.ledger import Fate
from asrcoref.projection.repair import drop_doubtful, settle_clashes
from asrcoref.projection.spans import describe_change


def realign(alignment: Alignment) -> Alignment:
    """The same stretch, linked by spacy-alignments. It gives no confidence, so its links all have 1."""
    overt = [position for position, word in enumerate(alignment.source) if not word.is_empty]
    partners, _ = spacy_alignments.get_alignments(
        [alignment.source[p].form for p in overt], list(alignment.target)
    )
    links = [
        Link(position, target, 1.0) for position, own in zip(overt, partners, strict=True) for target in own
    ]
    return replace(alignment, links=links)


def copy_brackets(draft: Draft, min_confidence: float = 0.0) -> list[Outcome]:
    outcomes = [_copy(source, draft) for source in draft.source_mentions()]
    for outcome in outcomes:
        if outcome.mention and draft.nodes[outcome.mention.words[0]].sentence in draft.removed:
            outcome.drop("sentence-dropped")
    settle_clashes(outcomes)
    drop_doubtful(outcomes, min_confidence)
    return outcomes


def _copy(source: Mention, draft: Draft) -> Outcome:
    """Sentences that receive an opener without its closer, or the reverse, are marked for removal."""
    partners = draft.partners
    parts = [(partners.get(first, ())[:1], partners.get(last, ())[-1:]) for first, last in source.parts]
    sentences = {draft.nodes[position].sentence for part in parts for end in part for position in end}
    if not sentences:
        return Outcome.dropped("not-heard")
    if len(sentences) > 1 or not all(first and last for first, last in parts):
        draft.removed |= sentences
        return Outcome.dropped("unbalanced-brackets")
    span = sorted({position for first, last in parts for position in range(first[0], last[0] + 1)})
    head = next(
        (p for p in partners.get(-1 if source.head is None else source.head, ()) if p in span), span[0]
    )
    reasons = describe_change(source, span, draft)
    linked = fmean(word in partners for word in source.words)
    mention = replace(source, words=tuple(span), head=head)
    return Outcome(Fate.ADJUSTED if reasons else Fate.EXACT, reasons, mention, linked)
