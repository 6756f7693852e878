"""Annotated text. A mention is a set of words of one sentence: brackets exist only in files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from asrcoref.core.memory import quick

STANDARD_FIELDS: tuple[str, ...] = ("eid", "etype", "head", "other")
LANGUAGE_KEY = "meta::language"


@dataclass(frozen=True, slots=True)
class Word:
    """A syntactic word or an empty node, with its CoNLL-U columns as they are written.

    `misc` holds every MISC item but Entity, Bridge and SplitAnte, which belong to mentions.
    """

    id: str
    form: str
    lemma: str = "_"
    upos: str = "_"
    xpos: str = "_"
    feats: str = "_"
    head: str = "_"
    deprel: str = "_"
    deps: str = "_"
    misc: tuple[str, ...] = ()

    @property
    def is_empty(self) -> bool:
        return "." in self.id


@dataclass(frozen=True, slots=True)
class MultiwordToken:
    """A written token such as `du`, which stands for the words whose ids run from `first` to `last`."""

    first: int
    last: int
    form: str
    misc: tuple[str, ...] = ()
    columns: tuple[str, ...] = ("_",) * 7
    """LEMMA to DEPS. UD leaves them blank, apart from `Typo=Yes`."""


@dataclass(frozen=True, slots=True)
class Bridge:
    """A bridging link from a mention to the entity that it depends on."""

    antecedent: str
    relation: str = ""


@dataclass(frozen=True, slots=True)
class Mention:
    """Words of one sentence that refer to an entity.

    `words` (ascending) and `head` are positions in `Sentence.words`, counted from 0.
    """

    entity: str
    words: tuple[int, ...]
    head: int | None = None
    fields: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The non-empty fields of `global.Entity` other than the id and the head, by name."""
    bridges: tuple[Bridge, ...] = ()
    split_antecedents: tuple[str, ...] = ()
    line: int = field(default=0, compare=False)

    @property
    def is_discontinuous(self) -> bool:
        return self.words[-1] - self.words[0] >= len(self.words)

    @property
    def parts(self) -> list[tuple[int, int]]:
        """The first and last position of each unbroken stretch."""
        if self.words[-1] - self.words[0] < len(self.words):
            return [(self.words[0], self.words[-1])]
        gaps = [(a, b) for a, b in pairwise(self.words) if b > a + 1]
        firsts, lasts = [self.words[0], *(b for _, b in gaps)], [*(a for a, _ in gaps), self.words[-1]]
        return list(zip(firsts, lasts, strict=True))

    def shifted(self, offset: int) -> "Mention":
        head = None if self.head is None else self.head + offset
        words = (self.words[0] + offset,) if len(self.words) == 1 else tuple([w + offset for w in self.words])
        return new_mention(
            self.entity, words, head, self.fields, self.bridges, self.split_antecedents, self.line
        )

    def crosses(self, other: "Mention") -> bool:
        """Whether the two share words while neither holds the other."""
        if self.words[-1] < other.words[0] or other.words[-1] < self.words[0]:
            return False
        return 0 < len(set(self.words) & set(other.words)) < min(len(self.words), len(other.words))


new_mention = quick(Mention)


def reading_order(mention: Mention) -> tuple[int, int, int]:
    """Sort key: by first word, and the longer mention first."""
    return mention.words[0], -mention.words[-1], -len(mention.words)


@dataclass(frozen=True, slots=True, repr=False)
class Sentence:
    """Words, with the empty nodes, and their mentions. `comments` are whole lines, from their `#`."""

    words: tuple[Word, ...]
    mentions: tuple[Mention, ...] = ()
    multiword_tokens: tuple[MultiwordToken, ...] = ()
    comments: tuple[str, ...] = ()
    lines: range = field(default=range(0), compare=False)
    """Where it was read from."""

    def __repr__(self) -> str:
        return f"<Sentence {self.id!r}, with {len(self.mentions):,} mentions: {abridged(self.text)!r}>"

    def get(self, key: str) -> str | None:
        """The value of the comment `# key = value`."""
        word, usual = key.partition(" ")[0], f"# {key} ="
        for comment in self.comments:
            if word in comment and (comment.startswith(usual) or comment_key(comment) == key):
                return comment.partition("=")[2].strip()
        return None

    def with_comment(self, key: str, value: str | None) -> "Sentence":
        """A copy with the comment set where it stood, or at the end; `None` removes it."""
        new = [] if value is None else [f"# {key} = {value}"]
        at = next((i for i, c in enumerate(self.comments) if comment_key(c) == key), len(self.comments))
        rest = (c for c in self.comments[at:] if comment_key(c) != key)
        return replace(self, comments=(*self.comments[:at], *new, *rest))

    @property
    def id(self) -> str | None:
        return self.get("sent_id")

    @property
    def text(self) -> str:
        return self.get("text") or " ".join(form for form, _ in self.tokens())

    def tokens(self, offset: int = 0) -> Iterator[tuple[str, Sequence[int]]]:
        """Each token as it is written, with the positions of its words, counted from `offset`."""
        overt = [(word.form, (at,)) for at, word in enumerate(self.words, offset) if "." not in word.id]
        done = 0
        for token in self.multiword_tokens:
            yield from overt[done : token.first - 1]
            yield token.form, tuple(at for _, (at,) in overt[token.first - 1 : token.last])
            done = token.last
        yield from overt[done:]

    def spaced_tokens(self) -> Iterator[tuple[str, Sequence[int], bool]]:
        """Each written token, the positions of its words, and whether a space follows it."""
        ranges = {str(token.first): token.misc for token in self.multiword_tokens}
        for form, positions in self.tokens():
            word = self.words[positions[0]]
            yield form, positions, "SpaceAfter=No" not in ranges.get(word.id, word.misc)

    def text_of(self, mention: Mention) -> str:
        if len(mention.words) == 1:
            return self.words[mention.words[0]].form
        return " ".join([self.words[position].form for position in mention.words])

    def span_of(self, mention: Mention) -> str:
        """The mention's word ids, such as `3-5,8`."""
        first, last = mention.words[0], mention.words[-1]
        if last - first < len(mention.words):
            return self.words[first].id if first == last else f"{self.words[first].id}-{self.words[last].id}"
        ids = ((self.words[first].id, self.words[last].id) for first, last in mention.parts)
        return ",".join(first if first == last else f"{first}-{last}" for first, last in ids)


def abridged(text: str, length: int = 60) -> str:
    return text[:length] + "…" * (len(text) > length)


def comment_key(comment: str) -> str:
    return " ".join(comment[1:].partition("=")[0].split())


@dataclass(frozen=True, slots=True, repr=False)
class BareDocument:
    """The fields of a `Document`, which are all that reading and writing CoNLL-U need of one."""

    id: str | None
    sentences: tuple[Sentence, ...]
    entity_fields: tuple[str, ...] = STANDARD_FIELDS
