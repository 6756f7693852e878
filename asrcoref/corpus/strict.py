"""Bring annotation from any dialect of CorefUD to the strict one that the official validator takes."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from asrcoref.core.document import STANDARD_FIELDS, Bridge, Document, Mention
from asrcoref.core.errors import InputError, StrPath
from asrcoref.core.trees import is_parsed, with_deps
from asrcoref.formats.corpora.corefud.reader import survey

ENTITY_TYPES = frozenset(
    "person place organization animal plant object substance time number abstract event other".split()
)
_OLD_NAMES = {"GRP": "eid", "entity": "etype"}


def strict_fields(fields: Iterable[str]) -> tuple[str, ...]:
    """The four standard fields, then the further ones."""
    return tuple(dict.fromkeys((*STANDARD_FIELDS, *map(_field_name, fields))))


def _field_name(name: str) -> str:
    return _OLD_NAMES.get(name) or re.sub("[^a-z]", "", name.lower()) or "field"


def map_mentions(document: Document, change: Callable[[Mention], Mention]) -> Document:
    sentences = (
        replace(s, mentions=tuple(map(change, s.mentions))) if s.mentions else s for s in document.sentences
    )
    return replace(document, sentences=tuple(sentences))


def standardise(document: Document) -> Document:
    """Standard fields, one type and identity for each entity, and heads from the trees where they lack.

    A type or an identity that has to give way is kept in the mention's `other` field.
    """
    agreed: dict[tuple[str, str], str] = {}
    for _, mention in document.mentions():
        for name, value in mention.fields.items():
            if (name := _field_name(name)) in ("etype", "identity"):
                agreed.setdefault(
                    (mention.entity, name),
                    "other" if name == "etype" and value not in ENTITY_TYPES else value,
                )

    def strict(mention: Mention) -> Mention:
        fields = {_field_name(name): value for name, value in mention.fields.items()}
        for name in ("etype", "identity"):
            if value := agreed.get((mention.entity, name)):
                if (own := fields.get(name, value)) != value:
                    fields["other"] = ",".join(filter(None, (fields.get("other"), f"orig_{name}:{own}")))
                fields[name] = value
        return mention if fields == mention.fields else replace(mention, fields=fields)

    sentences = []
    has_fields = any(mention.fields for sentence in document.sentences for mention in sentence.mentions)
    for sentence in (map_mentions(document, strict) if has_fields else document).sentences:
        if any(mention.head is None for mention in sentence.mentions) and is_parsed(sentence):
            from asrcoref.corpus.syntax.heads import with_tree_heads

            both = zip(sentence.mentions, with_tree_heads(sentence).mentions, strict=True)
            sentence = replace(
                sentence, mentions=tuple(new if old.head is None else old for old, new in both)
            )
        sentences.append(sentence)
    return Document(document.id, tuple(sentences), strict_fields(document.entity_fields))


class Conventions(NamedTuple):
    """What must be alike in all the documents of one file."""

    fields: Sequence[str]
    fill_deps: bool
    """A file with an empty node anywhere needs DEPS on every word."""

    @classmethod
    def of(cls, paths: Iterable[StrPath]) -> Self:
        surveys = list(map(survey, paths))
        fields = strict_fields(name for own, _ in surveys for name in own)
        return cls(fields, any(has_empty_nodes for _, has_empty_nodes in surveys))

    def apply(self, document: Document) -> Document:
        sentences = tuple(map(with_deps, document.sentences)) if self.fill_deps else document.sentences
        return Document(document.id, sentences, tuple(self.fields))


class UniqueIds:
    """Keeps entity ids unique in a file. A document that reuses any gets `dN.` before all of its own."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._documents = 0

    def __call__(self, document: Document) -> Document:
        return with_prefix(document, self.prefix_for({mention.entity for _, mention in document.mentions()}))

    def prefix_for(self, ids: Collection[str]) -> str:
        """For the next document, which has these ids."""
        self._documents += 1
        prefix = ""
        while any(prefix + entity in self._seen for entity in ids):
            prefix += f"d{self._documents}."
        self._seen.update(prefix + entity for entity in ids)
        return prefix


class SentenceIds:
    """Those of one file. They are made from documents' ids, where `a b`, `a/b` and `a_b` come out alike."""

    def __init__(self) -> None:
        self._owners: dict[str, str] = {}

    def clash(self, owner: str, ids: Iterable[str | None]) -> str:
        """Why a document with these ids cannot join the earlier ones, if it cannot."""
        names = list(filter(None, ids))
        for name in names:
            if self._owners.get(name, owner) != owner:
                return (
                    f"the sentence id {name} would be in both '{self._owners[name]}' and '{owner}'. "
                    "Rename one of these documents, or its sentences."
                )
        self._owners.update(dict.fromkeys(names, owner))
        return ""

    def checked(self, document: Document, path: StrPath, owner: str = "") -> Document:
        if clash := self.clash(owner or document.id or "", (sentence.id for sentence in document.sentences)):
            raise InputError(path, clash)
        return document


def with_prefix(document: Document, prefix: str) -> Document:
    def renamed(mention: Mention) -> Mention:
        return replace(
            mention,
            entity=prefix + mention.entity,
            bridges=tuple(Bridge(prefix + b.antecedent, b.relation) for b in mention.bridges),
            split_antecedents=tuple(prefix + entity for entity in mention.split_antecedents),
        )

    return map_mentions(document, renamed) if prefix else document
