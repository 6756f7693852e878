"""The places where projection or a resolver may have gone wrong, and the order in which to read them.

A doubt's weight is a rough guess at the errors that it stands for.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from asrcoref.core.annotated import unannotated
from asrcoref.core.document import Document
from asrcoref.languages.profile import Language, fold
from asrcoref.projection.ledger import DOUBTFUL, Fate, LedgerRow
from asrcoref.review.corrections.anchors import Positions
from asrcoref.review.corrections.editor import placed_mentions
from asrcoref.review.corrections.ledger import LocatedRow
from asrcoref.review.parallel import ParallelText, TextSide, WordMatch
from asrcoref.review.queue.frequencies import MentionFrequencies
from asrcoref.review.reasons import explain

LIKELY, POSSIBLE, REMOTE, NEGLIGIBLE = 0.6, 0.3, 0.05, 0.005
# Going to a sentence costs about as much as reading so many words.
OVERHEAD_WORDS = 3
# So many added words in a row may hold a mention, whatever they look like.
ADDED_RUN = 3


class SecondChoice(NamedTuple):
    target: Positions | None
    """A mention of the entity that a resolver ranked second, or nothing for a new entity."""
    probability: float


@dataclass(frozen=True, slots=True)
class Doubt:
    kind: str
    """`dropped`, `merged`, `adjusted`, `weak`, `added`, `predicted` or `difference`."""
    words: Positions
    weight: float
    message: str
    row: LedgerRow | None = None
    second: SecondChoice | None = None


def find_doubts(
    entries: Sequence[LocatedRow],
    silver: Document,
    parallel: ParallelText | None,
    language: Language,
    frequencies: MentionFrequencies,
) -> list[Doubt]:
    """In the order of the text. Without the human transcript, the added words are those that silver marks."""
    doubts = []
    last: Positions = (0,)
    for row, source, target in entries:
        last = target[-1:] if target else last
        if row.fate == Fate.DROPPED:
            words, weight = _where_dropped(source, parallel) if source and parallel else (last, POSSIBLE)
            # The other copy of a repetition has the words, whatever else stands near.
            weight = NEGLIGIBLE if row.reason.startswith("repetition") else weight
            message = f"“{row.source_text}” was dropped: {explain(row.reason)}"
            doubts.append(Doubt("dropped", words, weight, message, row))
        elif target and row.fate == Fate.MERGED:
            doubts.append(Doubt("merged", target, REMOTE, f"“{row.source_text}”: {explain(row.reason)}", row))
        elif target and row.fate == Fate.ADJUSTED:
            is_safe = source and parallel and _is_word_for_word(source, target, parallel, language)
            least = REMOTE if is_safe else POSSIBLE
            message = f"“{row.source_text}” became “{row.target_text}”: {explain(row.reason)}"
            doubts.append(Doubt("adjusted", target, least + (1 - row.confidence), message, row))
        elif target and row.confidence < DOUBTFUL:
            message = f"“{row.target_text}” may be on the wrong words (confidence {row.confidence:.2f})"
            doubts.append(Doubt("weak", target, 1 - row.confidence, message, row))
    mentions = [mention.words for mention in placed_mentions(silver.sentences)]
    asr = parallel.asr if parallel else _as_marked(silver, language)
    doubts += _added_mentions(mentions, asr, language, frequencies)
    doubts += _added_runs(asr)
    return sorted(doubts, key=lambda doubt: doubt.words)


def _is_word_for_word(
    source: Positions, target: Positions, parallel: ParallelText, language: Language
) -> bool:
    """Whether each word but a filler has its partner. Then only spelling has changed, and no boundary."""
    return all(
        position in side.partners or language.fillers.issuperset(side.keys[position])
        for side, mention in ((parallel.human, source), (parallel.asr, target))
        for position in mention
    )


def _where_dropped(source: Positions, parallel: ParallelText) -> tuple[Positions, float]:
    """What is left of the mention; else what stands in its place; else its neighbour: no word can take it."""
    asr = parallel.asr
    heard = [partner for word in source for partner in parallel.human.partners.get(word, ())]
    gap = parallel.gap_at(source[0])
    instead = [position for position in gap if asr.matches[position] == WordMatch.ALONE]
    found, weight = (heard, LIKELY) if heard else (instead, POSSIBLE)
    if not found:
        return (parallel.beside(source[0]),), NEGLIGIBLE
    first = min(found)
    return tuple(range(first, min(max(found) + 1, asr.sentence_stop(first)))), weight


def _as_marked(silver: Document, language: Language) -> TextSide:
    side = TextSide(silver, language)
    for start, sentence in zip(side.starts, silver.sentences, strict=True):
        for position in unannotated(sentence):
            if side.keys[start + position]:
                side.matches[start + position] = WordMatch.ALONE
    return side


def _added_runs(asr: TextSide) -> Iterator[Doubt]:
    for start, stop in pairwise([*asr.starts, len(asr.words)]):
        spoken = (position for position in range(start, stop) if asr.matches[position] != WordMatch.UNSPOKEN)
        for match, group in groupby(spoken, asr.matches.__getitem__):
            if match == WordMatch.ALONE and len(run := list(group)) >= ADDED_RUN:
                words = tuple(range(run[0], run[-1] + 1))
                yield Doubt("added", words, REMOTE * len(run), f"{len(run)} words have no human counterpart")


def _added_mentions(
    mentions: Collection[Positions], asr: TextSide, language: Language, frequencies: MentionFrequencies
) -> Iterator[Doubt]:
    """Words that only the recogniser wrote, and that look like a mention."""
    covered = {position for mention in mentions for position in mention}
    firsts, openings = {mention[0] for mention in mentions}, set(asr.starts)
    for position, match in enumerate(asr.matches):
        is_free = position not in covered
        if position in firsts or not (match == WordMatch.ALONE or (match == WordMatch.CHANGED and is_free)):
            continue
        forms = [word.form for word in asr.words[position : min(position + 2, asr.sentence_stop(position))]]
        word, following, *_ = map(fold, (*forms, ""))
        key = asr.keys[position][-1]
        is_name = forms[0][0].isupper() and position not in openings and is_free
        is_nominal = is_name or key in language.pronouns or key in language.determiners
        if (weight := frequencies.chance_of_opening(word, following, LIKELY * is_nominal)) > REMOTE:
            forms = forms if key in language.determiners and not frequencies.stands_alone(word) else forms[:1]
            message = f"“{' '.join(forms)}” is not in the human text, and looks like a mention"
            yield Doubt("added", tuple(range(position, position + len(forms))), weight, message)
