"""Who and what a text talks about. The JSON, the table, the page and the notebook all draw from this model.

Times are in seconds, and offsets count the characters of `Chains.text` from 0, with the end left out.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Literal, Self

from asrcoref.core import notebook
from asrcoref.core.annotation import abridged
from asrcoref.core.errors import ArgumentError

if TYPE_CHECKING:
    from pandas import DataFrame

ENTITY_TYPES = tuple(
    "person place organization animal plant object substance time number abstract event".split()
)
MentionKind = Literal["name", "noun", "pronoun", "relative"]
_REST_OF_WORD = re.compile(r"(?:(?<=['’ʼ])\w+|['’ʼ-]\w+)*")


@dataclass(frozen=True)
class ChainMention:
    """Words that refer to an entity. A zero has no offsets."""

    text: str
    head: str | None
    sentence: str | None
    span: str
    char_start: int | None
    char_end: int | None
    start: float | None
    end: float | None
    times: Literal["words", "sentence"] | None
    speaker: str | None
    confidence: float | None
    kind: MentionKind


@dataclass(frozen=True, repr=False)
class ChainEntity:
    """A person or a thing. `speaker` says which of the speakers it is, and `speakers` who mentions it."""

    id: str
    label: str
    name: str | None
    type: str | None
    speaker: str | None
    weight: float
    """How much is said of it."""
    mentions: tuple[ChainMention, ...]

    def __repr__(self) -> str:
        return f"<ChainEntity {self.label!r}: {len(self.mentions):,} mentions>"

    @property
    def speakers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(mention.speaker for mention in self.mentions if mention.speaker))

    @property
    def start(self) -> float | None:
        return min((mention.start for mention in self.mentions if mention.start is not None), default=None)


@dataclass(frozen=True)
class ChainSentence:
    """A sentence of the text, with its own part of `Chains.resolved`."""

    id: str | None
    char_start: int
    char_end: int
    start: float | None
    end: float | None
    speaker: str | None
    resolved: str = ""


@dataclass(frozen=True)
class ChainAudio:
    """The recording. Its path is not known where a transcript gives only its digest."""

    path: str | None
    sha256: str


COLUMNS = (
    *"document audio entity label mentions".split(),
    *(own.name for own in fields(ChainMention)),
    *"type name is_speaker weight".split(),
)


@dataclass(frozen=True, repr=False)
class Chains:
    """The entities of one text, from the one of which most is said to the least."""

    id: str | None
    language: str
    text: str
    resolved: str
    """The text, with each pronoun followed by its entity's label in brackets."""
    sentences: tuple[ChainSentence, ...]
    entities: tuple[ChainEntity, ...]
    audio: ChainAudio | None = None
    model: Mapping[str, Any] | None = field(default=None, hash=False)
    settings: Mapping[str, Any] | None = field(default=None, hash=False)

    def __repr__(self) -> str:
        return f"<Chains {self.id!r}, with {len(self.entities):,} entities: {abridged(self.text)!r}>"

    def only(
        self, types: str | Collection[str] = (), *, min_confidence: float = 0.0, singletons: bool = True
    ) -> Self:
        """The entities of some types, and their surer mentions. A singleton that has a name always stays."""
        wanted = {types} if isinstance(types, str) else set(types)
        known = *ENTITY_TYPES, *(self.model or {}).get("types", ()), *(own.type for own in self.entities)
        for name in wanted.difference(known):
            raise ArgumentError(f"'{name}' is not a type. Choose among {', '.join(ENTITY_TYPES)}.")
        if not 0 <= min_confidence <= 1:
            raise ArgumentError(f"min_confidence is {min_confidence}. Give a number from 0 to 1.")
        kept = []
        for entity in self.entities:
            sure = tuple(m for m in entity.mentions if m.confidence is None or m.confidence >= min_confidence)
            if len(sure) >= (1 if singletons or entity.name else 2) and (entity.type in wanted or not wanted):
                kept.append(replace(entity, mentions=sure))
        return self.with_entities(tuple(kept))

    def with_entities(self, entities: tuple[ChainEntity, ...]) -> Self:
        """The resolved text follows from them."""
        labels = sorted(_labels(self.text, entities))
        places = [place for place, _ in labels]

        def resolved(start: int, end: int) -> str:
            pieces: list[str] = []
            for place, label in labels[bisect_right(places, start) : bisect_right(places, end)]:
                pieces += self.text[start:place], f" [{label}]"
                start = place
            return "".join(pieces) + self.text[start:end]

        sentences = tuple(
            replace(own, resolved=resolved(own.char_start, own.char_end)) for own in self.sentences
        )
        return replace(self, resolved=resolved(0, len(self.text)), sentences=sentences, entities=entities)

    def to_dict(self) -> dict[str, Any]:
        """As the JSON has it."""
        entities = [
            vars(own)
            | {"speakers": list(own.speakers), "start": own.start, "mentions": list(map(_copy, own.mentions))}
            for own in self.entities
        ]
        parts = {"sentences": list(map(_copy, self.sentences)), "entities": entities}
        return vars(self) | parts | {"audio": self.audio and _copy(self.audio)}

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Self:
        """From one of the JSON's `documents`."""

        def entity(own: Mapping[str, Any]) -> ChainEntity:
            stored = {key.name: own[key.name] for key in fields(ChainEntity)}
            return replace(ChainEntity(**stored), mentions=tuple(ChainMention(**m) for m in own["mentions"]))

        parts = {
            "sentences": tuple(ChainSentence(**own) for own in record["sentences"]),
            "entities": tuple(map(entity, record["entities"])),
            "audio": record["audio"] and ChainAudio(**record["audio"]),
        }
        return cls(**{**record, **parts})

    def rows(self) -> Iterator[tuple[object, ...]]:
        """One for each mention, with the cells of `COLUMNS`."""
        for entity in self.entities:
            before = self.id, self.audio and self.audio.path, entity.id, entity.label, len(entity.mentions)
            after = entity.type, entity.name, entity.speaker, entity.weight
            yield from ((*before, *vars(mention).values(), *after) for mention in entity.mentions)

    def to_frame(self) -> "DataFrame":
        """A pandas table with a row for each mention, as the CSV file has it."""
        return notebook.frame(COLUMNS, self.rows())

    def _repr_html_(self) -> str:
        rows = (
            (own.label, own.type or "", len(own.mentions), abridged(", ".join(m.text for m in own.mentions)))
            for own in self.entities[: notebook.MAX_ROWS]
        )
        table = notebook.table(("Entity", "Type", "Mentions", "Words"), rows)
        return notebook.box(self, table, notebook.rest(len(self.entities) - notebook.MAX_ROWS, "entities"))


def _copy(part: object) -> dict[str, Any]:
    return dict(vars(part))


def _labels(text: str, entities: tuple[ChainEntity, ...]) -> Iterator[tuple[int, str]]:
    """Each stands after a whole written word, so that a search still finds `j'ai` and `she's`."""
    for entity in entities:
        if entity.speaker or any(mention.kind in ("name", "noun") for mention in entity.mentions):
            for mention in entity.mentions:
                if mention.kind == "pronoun" and mention.char_end:
                    rest = _REST_OF_WORD.match(text, mention.char_end)
                    yield rest.end() if rest else mention.char_end, entity.label
