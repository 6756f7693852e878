"""The default policy: keep every mention that was heard, and settle clashes one mention at a time."""

from collections import defaultdict
from dataclasses import replace

from asrcoref.core.document import Mention
from asrcoref.projection.breaks import break_unpunctuated
from asrcoref.projection.confidence import rate
from asrcoref.projection.draft import Draft, Outcome
from asrcoref.projection.ledger import Fate
from asrcoref.projection.silence import silent_nodes
from asrcoref.projection.spans import place

# Mentions on each side among which the other copy of a repetition is looked for, and words between them.
NEIGHBOURS = 6
MAX_REPEAT_DISTANCE = 4


def repair(draft: Draft, min_confidence: float = 0.0) -> list[Outcome]:
    sources, outcomes = place_all(draft)
    rate(sources, outcomes, draft)
    drop_doubtful(outcomes, min_confidence)
    _merge_repetitions(sources, outcomes, draft)
    mentions = [outcome.mention for outcome in outcomes if outcome.mention]
    for mention in mentions:
        first, last = draft.nodes[mention.words[0]].sentence, draft.nodes[mention.words[-1]].sentence
        if first < last:
            draft.joined.update(range(first + 1, last + 1))
    break_unpunctuated(draft, mentions)
    draft.silent = silent_nodes(sources, outcomes, draft)
    return outcomes


def place_all(draft: Draft) -> tuple[list[Mention], list[Outcome]]:
    """The source's mentions, and the place of each. Until it is rated, one has its head's confidence."""
    draft.link_punctuation()
    draft.isolate_unmatched_runs()
    draft.restore_empty_nodes()
    sources = list(draft.source_mentions())
    outcomes = [place(source, draft) for source in sources]
    settle_clashes(outcomes)
    return sources, outcomes


def drop_doubtful(outcomes: list[Outcome], min_confidence: float) -> None:
    """By the two decimals that the ledger shows. A merged mention has its winner's, and so goes with it."""
    for outcome in outcomes if min_confidence else ():
        if outcome.fate != Fate.DROPPED and round(confidence := outcome.confidence, 2) < min_confidence:
            outcome.drop("low-confidence")
            outcome.merged_into, outcome.confidence = None, confidence


def settle_clashes(outcomes: list[Outcome]) -> None:
    """CorefUD allows one mention on a span, and no crossing within an entity. An exact or surer one stays."""
    by_span: dict[tuple[int, ...], Outcome] = {}
    # A mention of one word crosses no other.
    by_place: dict[tuple[str, int], list[Outcome]] = defaultdict(list)
    for outcome in sorted(outcomes, key=lambda o: (bool(o.reasons), -o.confidence)):
        if not (mention := outcome.mention):
            continue
        words, winner = mention.words, by_span.get(mention.words)
        places = [(mention.entity, at) for at in range(words[0], words[-1] + 1)] if len(words) > 1 else []
        if not winner and not by_place.keys().isdisjoint(places):
            rivals = (other for at in places for other in by_place.get(at, ()))
            winner = next((o for o in rivals if o.mention and _clash(mention, o.mention)), None)
        if winner is None:
            by_span[words] = outcome
            for at in places:
                by_place[at].append(outcome)
        elif winner.mention and winner.mention.entity == mention.entity:
            _merge(outcome, mention, winner, "same-span" if winner.mention.words == words else "overlap")
        else:
            outcome.drop("span-taken")


def _clash(a: Mention, b: Mention) -> bool:
    # Readers cannot tell whose a part is where two discontinuous mentions of one entity interleave.
    return a.crosses(b) or (a.is_discontinuous and b.is_discontinuous)


def _merge(outcome: Outcome, source: Mention, winner: Outcome, reason: str) -> None:
    if winner.mention:
        winner.mention = replace(winner.mention, bridges=winner.mention.bridges + source.bridges)
    outcome.fate, outcome.reasons, outcome.mention = Fate.MERGED, [reason], None
    outcome.merged_into, outcome.confidence = winner, winner.confidence


def _merge_repetitions(sources: list[Mention], outcomes: list[Outcome], draft: Draft) -> None:
    """`[elle] [elle] part` is written `[elle] part`. Across two entities that is a loss, never a merger."""

    def said(index: int) -> list[str]:
        keys = (key for word in sources[index].words for key in draft.source_keys(word))
        return [key for key in keys if key not in draft.language.fillers]

    for index, (source, outcome) in enumerate(zip(sources, outcomes, strict=True)):
        is_unheard = not outcome.mention and outcome.reasons[0].endswith("not-heard")
        if not is_unheard or draft.source[source.words[0]].is_empty or not (keys := said(index)):
            continue
        for near in range(max(0, index - NEIGHBOURS), min(len(sources), index + NEIGHBOURS + 1)):
            other = sources[near]
            # Most neighbours open with another word.
            if draft.kinds[other.words[0]] and draft.source_keys(other.words[0])[:1] not in ((), (keys[0],)):
                continue
            if (
                outcomes[near].mention
                and _is_beside(source, other, draft)
                and said(near)[: len(keys)] == keys
            ):
                if other.entity == source.entity:
                    _merge(outcome, source, outcomes[near], "repetition")
                    break
                outcome.reasons = ["repetition"]


def _is_beside(a: Mention, b: Mention, draft: Draft) -> bool:
    """In the speech of one speaker, with few words between them that were heard."""
    between = range(min(a.words[-1], b.words[-1]) + 1, max(a.words[0], b.words[0]))
    return (
        len(between) <= 3 * MAX_REPEAT_DISTANCE
        and draft.speaker_of(a.words[0]) == draft.speaker_of(b.words[0])
        and sum(map(draft.confidence.__contains__, between)) <= MAX_REPEAT_DISTANCE
    )
