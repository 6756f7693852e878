"""The numerators and denominators of each metric, for one document.

The link metrics follow from how many mentions each key entity shares with each response entity, so no
pair of mentions is ever listed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from math import comb
from typing import NamedTuple

from asrcoref.evaluation.assignment import best_total
from asrcoref.evaluation.matching import MatchSettings, match_mentions
from asrcoref.evaluation.spans import Entity, Identity, Span, entities_of


class Tally(NamedTuple):
    recalled: float
    in_key: float
    precise: float
    in_response: float


class Counts(NamedTuple):
    muc: Tally
    bcub: Tally
    ceafe: Tally
    ceafm: Tally
    links: Tally
    non_links: Tally
    lea: Tally
    mor: Tally
    zero: Tally


class _Side:
    """The entities of the key or of the response, and what each shares with those of the other side."""

    def __init__(
        self, entities: list[Entity], other: list[Entity], aliases: Mapping[Identity, Identity]
    ) -> None:
        self.sizes = list(map(len, entities))
        self.other_sizes = list(map(len, other))
        # A mention that stands in several entities counts for the last.
        self.homes = {identity: index for index, entity in enumerate(other) for identity in entity}
        self.shared: list[dict[int, int]] = []
        for entity in entities:
            row: dict[int, int] = {}
            for identity in entity:
                if (home := self.homes.get(aliases.get(identity, identity))) is not None:
                    row[home] = row.get(home, 0) + 1
            self.shared.append(row)

    def muc(self) -> tuple[float, float]:
        return sum(sum(row.values()) - len(row) for row in self.shared), sum(self.sizes) - len(self.sizes)

    def bcub(self) -> tuple[float, float]:
        rows = zip(self.sizes, self.shared, strict=True)
        return sum(n * n / size for size, row in rows for n in row.values()), sum(self.sizes)

    def lea(self) -> tuple[float, float]:
        """A singleton has one link, to itself, which only another singleton resolves."""
        total = 0.0
        for size, row in zip(self.sizes, self.shared, strict=True):
            if size > 1:
                total += size * _pairs(row.values()) / comb(size, 2)
            else:
                total += any(self.other_sizes[home] == 1 for home in row)
        return total, sum(self.sizes)


def count(key_spans: Iterable[Span], response_spans: Iterable[Span], settings: MatchSettings) -> Counts:
    key, response = (
        entities_of(spans, by_head=settings.match == "head", keep_singletons=settings.keep_singletons)
        for spans in (key_spans, response_spans)
    )
    pairs = match_mentions(key, response, settings)
    # The official scorer keeps both directions in one table, the response's last. So where a zero is paired
    # in the key with one place and in the response with another, the key's loses its partner.
    aliases = pairs | {partner: identity for identity, partner in pairs.items()}
    ours, theirs = _Side(key, response, aliases), _Side(response, key, aliases)
    return Counts(
        Tally(*ours.muc(), *theirs.muc()),
        Tally(*ours.bcub(), *theirs.bcub()),
        *_ceaf(key, response, aliases),
        *_blanc(ours),
        Tally(*ours.lea(), *theirs.lea()),
        _mention_overlap(key, response),
        _zero_anaphors(key, response, aliases, ours.homes),
    )


def _pairs(sizes: Iterable[int]) -> int:
    return sum(size * (size - 1) for size in sizes) // 2


def _ceaf(
    key: list[Entity], response: list[Entity], aliases: Mapping[Identity, Identity]
) -> tuple[Tally, Tally]:
    homes = defaultdict(list)
    for index, entity in enumerate(response):
        for identity in entity:
            homes[identity].append(index)
    shared = [Counter(home for m in entity for home in homes.get(aliases.get(m, m), ())) for entity in key]
    dice = [
        {home: 2 * n / (len(entity) + len(response[home])) for home, n in row.items()}
        for entity, row in zip(key, shared, strict=True)
    ]
    by_entity, by_mention = best_total(dice), best_total(shared)
    return (
        Tally(by_entity, len(key), by_entity, len(response)),
        Tally(by_mention, sum(map(len, key)), by_mention, sum(map(len, response))),
    )


def _blanc(key: _Side) -> tuple[Tally, Tally]:
    rows = [sum(row.values()) for row in key.shared]
    columns: Counter[int] = Counter()
    for row in key.shared:
        columns.update(row)
    links = _pairs(n for row in key.shared for n in row.values())
    non_links = comb(sum(rows), 2) - _pairs(rows) - _pairs(columns.values()) + links
    ours, theirs = _pairs(key.sizes), _pairs(key.other_sizes)
    return (
        Tally(links, ours, links, theirs),
        Tally(non_links, comb(sum(key.sizes), 2) - ours, non_links, comb(sum(key.other_sizes), 2) - theirs),
    )


def _mention_overlap(key: list[Entity], response: list[Entity]) -> Tally:
    """The words that mentions share, under the pairing that shares most, whatever the kind of matching."""
    ours, theirs = (Counter(s.nodes for entity in side for s in entity.values()) for side in (key, response))
    # No pairing gains by parting two equal spans, so only the others need an assignment.
    equal, ours_left, theirs_left = ours & theirs, ours - theirs, theirs - ours
    holders = defaultdict(list)
    for column, nodes in enumerate(theirs_left.elements()):
        for node in nodes:
            holders[node].append(column)
    overlaps = [Counter(c for node in nodes for c in holders.get(node, ())) for nodes in ours_left.elements()]
    shared = sum(map(len, equal.elements())) + best_total(overlaps)
    return Tally(shared, sum(map(len, ours.elements())), shared, sum(map(len, theirs.elements())))


def _zero_anaphors(
    key: list[Entity],
    response: list[Entity],
    aliases: Mapping[Identity, Identity],
    homes: Mapping[Identity, int],
) -> Tally:
    """A zero that is not first in its entity is right if the response links it to any of its antecedents."""
    if not any(span.is_zero for entity in (*key, *response) for span in entity.values()):
        return Tally(0, 0, 0, 0)
    openers = {_in_order(entity)[0] for entity in response}
    right = in_key = linked = 0
    judged = set()
    for entity in key:
        antecedent_homes = set()
        for place, identity in enumerate(_in_order(entity)):
            # As in the official scorer, a mention on the same nodes comes before the one that was paired.
            partner = identity if identity in homes else aliases.get(identity, ())
            if place and entity[identity].is_zero:
                in_key += 1
                judged.add(partner)
                if partner in homes and partner not in openers:
                    linked += 1
                    right += homes[partner] in antecedent_homes
            antecedent_homes.add(homes.get(partner))
    settled = openers | judged
    spurious = sum(s.is_zero and m not in settled for entity in response for m, s in entity.items())
    return Tally(right, in_key, right, linked + spurious)


def _in_order(entity: Entity) -> list[Identity]:
    return sorted(entity, key=lambda identity: entity[identity].order)
