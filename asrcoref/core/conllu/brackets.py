"""Mentions to and from the Entity, Bridge and SplitAnte items of one sentence's MISC column."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from asrcoref.core.annotation import Bridge, Mention, reading_order
from asrcoref.core.errors import Problem

PREFIXES = ("Entity=", "Bridge=", "SplitAnte=")
ID_FIELDS = ("eid", "GRP")
MAX_NESTING = 200

_BRACKET = re.compile(r"\([^() ]+\)?|[^() ]+\)")
_ID = re.compile(r"([^\[\]]+)(?:\[([1-9]\d{0,3})/([1-9]\d{0,3})\])?")
_HEAD = re.compile(r"[1-9][0-9]{0,8}")
_LINK = {
    "Bridge": re.compile(r"([^(<: >)]+)<([^(<: >)]+)(?::([^ :]+))?"),
    "SplitAnte": re.compile(r"([^(<: >)]+)<([^(<: >)]+)()"),
}
# Closers, openers, one-word mentions; with no opener, the one-word mentions come before the closers.
_ORDER = re.compile(r"c*o+s*|s*c*")


@dataclass(slots=True)
class _Unfinished:
    entity: str
    values: dict[str, str]
    line: int
    parts: int
    parts_closed: int = 0
    is_open: bool = True
    words: list[int] = field(default_factory=list)
    links: list[tuple[str, str, str]] = field(default_factory=list)


class Decoder:
    """Takes a sentence's items word by word, and gives its mentions with every fault that it met."""

    def __init__(self, fields: Sequence[str]) -> None:
        self._fields = fields
        self._id_field = next((name for name in fields if name in ID_FIELDS), "eid")
        self._open: list[tuple[str, int, _Unfinished]] = []
        self._started: list[_Unfinished] = []
        self._problems: list[Problem] = []
        self._line = 0

    def add(self, position: int, line: int, items: Iterable[str]) -> None:
        self._line = line
        values: dict[str, str] = {}
        for item in items:
            name, _, value = item.partition("=")
            if name in values:
                self._report(f"multiple-{name.lower()}-statements", f"{name}= stands twice on one word")
            values.setdefault(name, value)
        before = len(self._started)
        if "Entity" in values:
            self._add_brackets(position, values.pop("Entity"))
        for name, value in values.items():
            self._add_links(name, value, self._started[before:])

    def finish(self) -> tuple[tuple[Mention, ...], list[Problem]]:
        mentions = []
        for found in self._started:
            self._line = found.line
            if found.is_open:
                message = f"a mention of {found.entity} opens here and is not closed in its sentence"
                self._report("unclosed-mention", message)
            elif found.parts_closed < found.parts:
                message = f"part {found.parts_closed + 1}/{found.parts} of this mention of {found.entity}"
                self._report("missing-mention-part", f"{message} is not in its sentence")
            else:
                mentions.append(self._mention(found))
        return tuple(sorted(mentions, key=reading_order)), self._problems

    def _report(self, code: str, message: str) -> None:
        self._problems.append(Problem(self._line, code, message))

    def _add_brackets(self, position: int, value: str) -> None:
        brackets = _BRACKET.findall(value)
        if not brackets or "".join(brackets) != value:
            self._report("spurious-entity-statement", f"'Entity={value}' is not a row of brackets")
            return
        kinds = ""
        for bracket in brackets:
            opens, closes, label = bracket[0] == "(", bracket[-1] == ")", bracket.strip("()")
            kinds += "s" if opens and closes else "o" if opens else "c"
            if opens and not (label := self._open_part(position, label)):
                continue
            if closes:
                self._close_part(position, label)
        if len(kinds) > 1 and not _ORDER.fullmatch(kinds):
            rule = "closers, openers, one-word mentions; with no opener, one-word mentions come first"
            self._report("misordered-brackets", f"the order in 'Entity={value}' must be: {rule}")

    def _open_part(self, position: int, content: str) -> str:
        """Return the label that will close the part, or nothing if it cannot be opened."""
        cells = content.split("-")
        if len(cells) > len(self._fields):
            message = f"'{content}' has {len(cells)} fields, and global.Entity declares {len(self._fields)}"
            self._report("too-many-entity-attributes", message)
        values = dict(zip(self._fields, cells, strict=False))
        label = values.pop(self._id_field, "")
        match = _ID.fullmatch(label)
        part, parts = (int(match[2]), int(match[3])) if match and match[2] else (1, 1)
        if not match or part > parts or (match[2] and parts == 1):
            self._report("spurious-entity-id", f"'{label}' is not an entity id such as e1 or e1[1/2]")
            return ""
        if len(self._open) >= MAX_NESTING:
            self._report("nesting-too-deep", f"more than {MAX_NESTING} mentions are open at once")
            return ""
        found = self._awaiting(match[1], part, parts, position) if part > 1 else None
        if found is None:
            found = _Unfinished(match[1], values, self._line, parts)
            if part == 1:
                self._started.append(found)
            else:
                self._report("misplaced-mention-part", f"{label} does not follow part {part - 1}/{parts}")
        elif found.values != values:
            self._report("mention-attribute-mismatch", f"{label} has other fields than its first part")
        found.is_open = True
        self._open.append((label, position, found))
        return label

    def _awaiting(self, entity: str, part: int, parts: int, position: int) -> _Unfinished | None:
        for found in reversed(self._started):
            if (found.entity, found.parts, found.parts_closed) == (entity, parts, part - 1):
                return None if found.is_open or found.words[-1] >= position else found
        return None

    def _close_part(self, position: int, label: str) -> None:
        for depth in reversed(range(len(self._open))):
            if self._open[depth][0] == label:
                _, first, found = self._open.pop(depth)
                found.words += range(first, position + 1)
                found.parts_closed += 1
                found.is_open = False
                return
        self._report("unopened-mention", f"'{label})' closes a mention that is not open in its sentence")

    def _add_links(self, name: str, value: str, starting: list[_Unfinished]) -> None:
        for link in value.split(","):
            if not (match := _LINK[name].fullmatch(link)):
                self._report(f"spurious-{name.lower()}-statement", f"'{link}' is not a link such as e1<e2")
            elif owner := next((found for found in starting if found.entity == match[2]), None):
                owner.links.append((name, match[1], match[3] or ""))
            else:
                message = f"{name}={link} must stand on the first word of a mention of {match[2]}"
                self._report(f"misplaced-{name.lower()}-statement", message)

    def _mention(self, found: _Unfinished) -> Mention:
        head = None
        if (index := found.values.get("head")) is not None:
            if not index:
                self._report("empty-mention-head", f"the head field of {found.entity} is empty")
            elif not _HEAD.fullmatch(index):
                self._report("spurious-mention-head", f"the head '{index}' is not a position from 1")
            elif int(index) > len(found.words):
                message = f"the head is word {index} of a mention of {found.entity} that has only"
                self._report("mention-head-out-of-range", f"{message} {len(found.words)}")
            else:
                head = found.words[int(index) - 1]
        return Mention(
            found.entity,
            tuple(found.words),
            head,
            {name: value for name, value in found.values.items() if value and name != "head"},
            tuple(Bridge(entity, relation) for name, entity, relation in found.links if name == "Bridge"),
            tuple(entity for name, entity, _ in found.links if name == "SplitAnte"),
            found.line,
        )


def encode(mentions: Iterable[Mention], fields: Sequence[str]) -> dict[int, list[str]]:
    """The MISC items for each position that has any."""
    parts = []
    links: dict[tuple[int, str], list[str]] = defaultdict(list)
    for mention in sorted(mentions, key=reading_order):
        spans = mention.parts
        for number, (first, last) in enumerate(spans, 1):
            label = mention.entity if len(spans) == 1 else f"{mention.entity}[{number}/{len(spans)}]"
            parts.append((first, last, label, _content(mention, label, fields)))
        for bridge in mention.bridges:
            link = f"{bridge.antecedent}<{mention.entity}:{bridge.relation}"
            links[mention.words[0], "Bridge"].append(link.removesuffix(":"))
        for antecedent in mention.split_antecedents:
            links[mention.words[0], "SplitAnte"].append(f"{antecedent}<{mention.entity}")

    openers, closers, singles = (
        defaultdict[int, str](str),
        defaultdict[int, str](str),
        defaultdict[int, str](str),
    )
    for first, last, label, content in sorted(parts, key=lambda part: (part[0], -part[1])):
        if first == last:
            singles[first] += f"({content})"
        else:
            openers[first] += f"({content}"
            closers[last] = f"{label}){closers[last]}"
    items = {}
    for at in {*openers, *closers, *singles}:
        row = closers[at] + openers[at] + singles[at] if openers[at] else singles[at] + closers[at]
        items[at] = [f"Entity={row}"]
    for (at, name), values in links.items():
        items[at].append(f"{name}={','.join(values)}")
    return items


def _content(mention: Mention, label: str, fields: Sequence[str]) -> str:
    head = "" if mention.head is None else str(mention.words.index(mention.head) + 1)
    values = {**mention.fields, "eid": label, "GRP": label, "head": head}
    return "-".join(values.get(name, "") for name in fields).rstrip("-")


def reads_back(mentions: Sequence[Mention]) -> bool:
    """Whether brackets can tell these spans apart: 1-3 and 2-4 of one entity read back as 1-4 and 2-3."""
    bare = [replace(m, bridges=(), split_antecedents=()) for m in mentions]
    decoder = Decoder(["eid"])
    for position, items in sorted(encode(bare, ["eid"]).items()):
        decoder.add(position, 0, items)
    decoded, problems = decoder.finish()
    spans = sorted((m.entity, m.words) for m in mentions)
    return not problems and sorted((m.entity, m.words) for m in decoded) == spans
