"""Entities, for the formats that link their mentions two by two."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from asrcoref.core.document import Bridge, Mention

SPLIT = "split"
"""The `bridging` of a link to one of several antecedents."""


class Relation(NamedTuple):
    """Between two mentions, by their names. With no `bridging`, they are of one entity."""

    anaphor: str
    antecedent: str
    bridging: str | None = None


def with_relations(
    mentions: Mapping[str, Mention], relations: Iterable[Relation], losses: Counter[str]
) -> list[Mention]:
    chains, links = {name: [name] for name in mentions}, dict[str, list[Relation]]()
    for relation in relations:
        if relation.anaphor not in chains or relation.antecedent not in chains:
            losses["relations left out, because they lack a mention"] += 1
        elif relation.bridging is not None:
            links.setdefault(relation.anaphor, []).append(relation)
        elif chains[relation.anaphor] is not chains[relation.antecedent]:
            smaller, larger = sorted((chains[relation.anaphor], chains[relation.antecedent]), key=len)
            larger += smaller
            chains |= dict.fromkeys(smaller, larger)

    def linked(name: str) -> Mention:
        own = [(chains[link.antecedent][0], link.bridging or "") for link in links.get(name, ())]
        return replace(
            mentions[name],
            entity=chains[name][0],
            bridges=tuple(Bridge(e, re.sub("[^a-z]", "", kind.lower())) for e, kind in own if kind != SPLIT),
            split_antecedents=tuple(entity for entity, kind in own if kind == SPLIT),
        )

    return list(map(linked, mentions))
