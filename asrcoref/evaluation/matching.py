"""Which response mention stands for which key mention."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Literal, get_args

from asrcoref.core.errors import AsrcorefError
from asrcoref.evaluation.assignment import official_pairs
from asrcoref.evaluation.spans import Entity, Identity, Span

Match = Literal["exact", "partial", "head"]
ZeroMatch = Literal["dependent", "linear"]
Mentions = Mapping[Identity, Span]

# A zero's parents with their relations weigh this much more than its parents alone.
RELATION_WEIGHT = 10


@dataclass(frozen=True)
class MatchSettings:
    match: Match = "head"
    keep_singletons: bool = False
    zero_match: ZeroMatch = "dependent"

    def __post_init__(self) -> None:
        for name, choices in (("match", get_args(Match)), ("zero_match", get_args(ZeroMatch))):
            if (value := getattr(self, name)) not in choices:
                raise AsrcorefError(f"{name} cannot be {value!r}. Choose from {', '.join(choices)}.")


def match_mentions(
    key: list[Entity], response: list[Entity], settings: MatchSettings
) -> dict[Identity, Identity]:
    """Zeros first, then identical mentions, then the rest. Gives the pairs that are not identical."""
    ours, theirs = _mentions(key), _mentions(response)
    pairs = pair_zeros(ours, theirs) if settings.zero_match == "dependent" else {}
    if settings.match != "exact":
        for identity, partner in pairs.items():
            del ours[identity], theirs[partner]
        for identity in ours.keys() & theirs.keys():
            del ours[identity], theirs[identity]
        if settings.match == "head":
            pairs |= _assign(ours, theirs, _head, _head, _coverage)
        else:
            pairs |= _assign(ours, theirs, _head, lambda span: span.nodes, _coverage_from_within)
    return {identity: partner for identity, partner in pairs.items() if identity != partner}


def pair_zeros(key: Mentions, response: Mentions) -> dict[Identity, Identity]:
    """By the words that they depend on, wherever they stand in their sentence."""
    ours, theirs = ({identity: s for identity, s in side.items() if s.is_zero} for side in (key, response))
    return _assign(ours, theirs, _parents, _parents, _dependency_agreement)


def _mentions(entities: list[Entity]) -> dict[Identity, Span]:
    """Of a mention that stands in several entities, the first."""
    return {identity: span for entity in reversed(entities) for identity, span in entity.items()}


def _assign(
    key: Mentions,
    response: Mentions,
    wanted: Callable[[Span], Iterable[int]],
    offered: Callable[[Span], Iterable[int]],
    weigh: Callable[[Span, Span], float],
) -> dict[Identity, Identity]:
    """Only pairs in which the response mention offers a node that the key mention wants are weighed."""
    rows, columns = (sorted(side.items(), key=lambda item: item[1].order) for side in (key, response))
    offers = defaultdict(list)
    for column, (_, span) in enumerate(columns):
        for node in offered(span):
            offers[node].append(column)
    weights = [
        {c: w for node in wanted(span) for c in offers.get(node, ()) if (w := weigh(span, columns[c][1]))}
        for _, span in rows
    ]
    return {rows[row][0]: columns[column][0] for row, column in official_pairs(weights, len(columns)).items()}


def _head(span: Span) -> tuple[int]:
    return (span.head,)


def _parents(span: Span) -> set[int]:
    return {parent for parent, _ in span.parents or ()}


def _coverage(key: Span, response: Span) -> float:
    return len(set(key.nodes).intersection(response.nodes)) / len(key.nodes)


def _coverage_from_within(key: Span, response: Span) -> float:
    return len(response.nodes) / len(key.nodes) if set(key.nodes).issuperset(response.nodes) else 0.0


def _dependency_agreement(key: Span, response: Span) -> float:
    labelled = _f1(key.parents or set(), response.parents or set())
    return RELATION_WEIGHT * labelled + _f1(_parents(key), _parents(response))


def _f1(ours: Set[Hashable], theirs: Set[Hashable]) -> float:
    if not (shared := len(ours & theirs)):
        return 0.0
    recall, precision = shared / len(ours), shared / len(theirs)
    return 2 * recall * precision / (recall + precision)
