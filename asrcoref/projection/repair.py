"""The default policy: keep every mention that was heard, and settle clashes one mention at a time."""

from collections import defaultdict
from dataclasses import replace

from asrcoref.document import Mention
from asrcoref.projection.draft import Draft, Outcome
from asrcoref.projection.ledger import Fate
from asrcoref.projection.spans import place

# Mentions on each side among which the other copy of a repetition is looked for, and words between them.
NEIGHBOURS = 6
MAX_REPEAT_DISTANCE = 4


def repair(draft: Draft) -> list[Outcome]:
    draft.link_punctuation()
    draft.isolate_unmatched_runs()
    draft.restore_empty_nodes()
    sources = list(draft.source_mentions())
    outcomes = [place(source, draft) for source in sources]
    settle_clashes(outcomes)
    _merge_repetitions(sources, outcomes, draft)
    for outcome in outcomes:
        if mention := outcome.mention:
            first, last = draft.nodes[mention.words[0]].sentence, draft.nodes[mention.words[-1]].sentence
            draft.joined.update(range(first + 1, last + 1))
    return outcomes


def settle_clashes(outcomes: list[Outcome]) -> None:
    """CorefUD allows one mention on a span, and no crossing within an entity. The surer mention stays."""
    by_span: dict[tuple[int, ...], Outcome] = {}
    by_place: dict[tuple[str, int], list[Outcome]] = defaultdict(list)
    for outcome in sorted(outcomes, key=lambda o: (o.fate != Fate.EXACT, -o.confidence)):
        if not (mention := outcome.mention):
            continue
        places = [(mention.entity, position) for position in range(mention.words[0], mention.words[-1] + 1)]
        rivals = (other for at in places for other in by_place.get(at, ()))
        winner = by_span.get(mention.words) or next(
            (o for o in rivals if o.mention and _clash(mention, o.mention)), None
        )
        if winner is None:
            by_span[mention.words] = outcome
            for at in places:
                by_place[at].append(outcome)
        elif winner.mention and winner.mention.entity == mention.entity:
            _merge(
                outcome, mention, winner, "same-span" if winner.mention.words == mention.words else "overlap"
            )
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

    def said(mention: Mention) -> list[str]:
        keys = (key for word in mention.words for key in draft.source_keys(word))
        return [key for key in keys if key not in draft.language.fillers]

    for index, (source, outcome) in enumerate(zip(sources, outcomes, strict=True)):
        if (
            outcome.fate != Fate.DROPPED
            or not outcome.reasons[0].endswith("not-heard")
            or draft.source[source.words[0]].is_empty
        ):
            continue
        keys = said(source)
        for near in range(max(0, index - NEIGHBOURS), min(len(sources), index + NEIGHBOURS + 1)):
            other = sources[near]
            between = range(min(source.words[-1], other.words[-1]) + 1, max(source.words[0], other.words[0]))
            is_adjacent = (
                len(between) <= 3 * MAX_REPEAT_DISTANCE
                and sum(w in draft.confidence for w in between) <= MAX_REPEAT_DISTANCE
            )
            if outcomes[near].mention and is_adjacent and keys and said(other)[: len(keys)] == keys:
                if other.entity == source.entity:
                    _merge(outcome, source, outcomes[near], "repetition")
                    break
                outcome.reasons = ["repetition"]
