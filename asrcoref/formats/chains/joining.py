"""Join the entities that an index takes for one: those of one name, and a name with its apposition."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from asrcoref.core.chains import ChainMention
from asrcoref.core.document import Mention
from asrcoref.formats.chains.wording import Lexis, name_key

_ENDS = frozenset(", . ; : ! … ... ) — –".split())
_MAX_APPOSITION_WORDS = 4


@dataclass(eq=False)
class Member:
    """A mention on its way into an entity."""

    sentence: int
    mention: Mention
    record: ChainMention
    label: str
    name: str
    is_settled: bool
    """A person has said which entity it is in."""


def main_name(members: Collection[Member]) -> str | None:
    """The commonest, and among equals the longest."""
    names = Counter(member.name for member in members if member.name)
    return max(names, key=lambda name: (names[name], len(name)), default=None)


def joined(
    members: list[Member], speakers: Mapping[str, str | None], lexis: Lexis
) -> dict[str, list[Member]]:
    """`speakers` has the entities of those who speak, with their names. Two of them are never joined."""
    parents: dict[str, str] = {}

    def root(entity: str) -> str:
        while entity in parents:
            entity = parents[entity]
        return entity

    def join(one: str, other: str) -> None:
        kept, absorbed = sorted((root(one), root(other)), key=lambda entity: entity not in speakers)
        if kept != absorbed and absorbed not in speakers:
            parents[absorbed] = kept

    entities: dict[str, list[Member]] = {entity: [] for entity in speakers}
    for member in members:
        entities.setdefault(member.mention.entity, []).append(member)
    keys = {
        entity: name_key((speakers[entity] if entity in speakers else main_name(own)) or "")
        for entity, own in entities.items()
    }
    holders: dict[str, str] = {}
    for entity, own in entities.items():
        if keys[entity] and (entity in speakers or not any(m.name and m.is_settled for m in own)):
            join(holders.setdefault(keys[entity], entity), entity)
    for _, own in ((index, list(own)) for index, own in groupby(members, lambda member: member.sentence)):
        for name, noun in _appositions(own, lexis):
            if keys[noun.mention.entity] in ("", name_key(name.name)):
                join(name.mention.entity, noun.mention.entity)

    found: dict[str, list[Member]] = {}
    for member in members:
        entity, key = member.mention.entity, name_key(member.name) if member.name else ""
        # A model may put one `Paris` in the chain of Orléans, which must not join the two towns.
        if key in holders and not member.is_settled and set(key.split()).isdisjoint(keys[entity].split()):
            entity = holders[key]
        found.setdefault(root(entity), []).append(member)
    return found


def _appositions(members: list[Member], lexis: Lexis) -> Iterator[tuple[Member, Member]]:
    """Among those of one sentence: `son mari Pierre`, `son mari, Pierre,` and `Pierre, son mari,`."""
    forms = lexis.forms[members[0].sentence]
    free = [own for own in members if own.record.kind in ("name", "noun") and not own.is_settled]
    starting = {own.mention.words[0]: own for own in reversed(free)}
    ends = {own.mention.words[-1] for own in free}
    for one in free:
        first, last = one.mention.words[0], one.mention.words[-1]
        has_comma = forms[last + 1 : last + 2] == [","]
        if not (other := starting.get(last + 1 + has_comma)) or bool(one.name) == bool(other.name):
            continue
        name, noun = (one, other) if one.name else (other, one)
        nouns = [forms[at] for at in noun.mention.words]
        is_role = not lexis.reference.roles.isdisjoint(nouns[:3] if has_comma else nouns[-1:])
        types = {own.mention.fields.get("etype") for own in (one, other)}
        after = other.mention.words[-1] + 1
        if has_comma:
            is_closed = forms[after : after + 1] == [] or forms[after] in _ENDS
            is_in_list = (first - 2 in ends and forms[first - 1] == ",") or after + 1 in starting
            is_alike = (is_role and types <= {"person", None}) or (len(types) == 1 and None not in types)
            is_definite = nouns[0] in lexis.determiners and len(nouns) <= 2 * _MAX_APPOSITION_WORDS
            if is_closed and is_alike and is_definite and not is_in_list and "?" not in forms:
                yield name, noun
        elif is_role and name is other and len(nouns) <= _MAX_APPOSITION_WORDS and types <= {"person", None}:
            yield name, noun
