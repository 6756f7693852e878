"""Keep Bridge and SplitAnte true after mentions have been dropped."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from asrcoref.core.document import Bridge, Document, Mention
from asrcoref.corpus.strict import map_mentions

log = logging.getLogger(__name__)

DANGLING = ("unknown-bridge-antecedent", "unknown-splitante-antecedent")
"""The validator's codes for what `without_dangling_links` mends."""


class EntityLink(NamedTuple):
    kind: str
    antecedent: str
    entity: str

    def __str__(self) -> str:
        return f"{self.kind}={self.antecedent}<{self.entity}"


def links_of(mention: Mention) -> list[EntityLink]:
    if not mention.bridges and not mention.split_antecedents:
        return []
    return [
        *(EntityLink("Bridge", bridge.antecedent, mention.entity) for bridge in mention.bridges),
        *(EntityLink("SplitAnte", antecedent, mention.entity) for antecedent in mention.split_antecedents),
    ]


def mend_links(before: Document, after: Document) -> tuple[Document, set[EntityLink]]:
    """Return `after` with the links of `before` that still hold, and those that had to go.

    A link whose own mention was dropped passes to the entity's first remaining mention. SplitAnte is
    written once for an entity, as the official validator demands.
    """
    linked = [m for s in before.sentences for m in s.mentions if m.bridges or m.split_antecedents]
    wanted = {link for mention in linked for link in links_of(mention)}
    if not wanted:
        return after, set()
    alive = {mention.entity for _, mention in after.mentions()}
    in_place = {(m.entity, bridge.antecedent) for _, m in after.mentions() for bridge in m.bridges}
    relations: dict[tuple[str, str], str] = {}
    orphans: dict[str, list[Bridge]] = {}
    antecedents: dict[str, dict[str, None]] = {}
    for _, mention in before.mentions():
        for bridge in mention.bridges:
            relations.setdefault((mention.entity, bridge.antecedent), bridge.relation)
            if (mention.entity, bridge.antecedent) not in in_place:
                orphans.setdefault(mention.entity, []).append(bridge)
        antecedents.setdefault(mention.entity, {}).update(dict.fromkeys(mention.split_antecedents))
    carriers = {mention.entity for _, mention in after.mentions() if mention.split_antecedents}

    def mended(mention: Mention) -> Mention:
        entity = mention.entity
        sources = dict.fromkeys(bridge.antecedent for bridge in (*mention.bridges, *orphans.pop(entity, ())))
        bridges = tuple(Bridge(e, relations[entity, e]) for e in sources if e in alive and e != entity)
        is_carrier = mention.split_antecedents or entity not in carriers
        split = (
            tuple(e for e in antecedents.pop(entity, ()) if e in alive and e != entity) if is_carrier else ()
        )
        return replace(mention, bridges=bridges, split_antecedents=split if len(split) > 1 else ())

    after = map_mentions(after, mended)
    return after, wanted - {link for _, mention in after.mentions() for link in links_of(mention)}


def without_dangling_links(document: Document) -> tuple[Document, list[str]]:
    """Remove the links whose antecedent has no mention, and name them. Other documents stay as they are."""
    entities = {mention.entity for _, mention in document.mentions()}
    if all(link.antecedent in entities for _, mention in document.mentions() for link in links_of(mention)):
        return document, []
    mended, removed = mend_links(document, document)
    return mended, sorted(map(str, removed))


def warn_of_removed_links(document: str, links: Sequence[str]) -> None:
    if links:
        log.warning("%s: %s had to be removed, for an antecedent has no mention.", document, ", ".join(links))
