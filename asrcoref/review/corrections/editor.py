"""The edits that a reviewer can make. One that would leave invalid CorefUD is refused and changes nothing."""

import hashlib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, count

from asrcoref.core.annotated import UNMATCHED_KEY
from asrcoref.core.conllu.brackets import MAX_NESTING, reads_back
from asrcoref.core.document import Bridge, Document, Mention, Sentence, reading_order
from asrcoref.core.transcript import Token
from asrcoref.corpus.links import EntityLink, mend_links
from asrcoref.corpus.strict import map_mentions
from asrcoref.corpus.syntax.fixed import has_fixed_head, with_fixed_head
from asrcoref.languages.profile import Language
from asrcoref.projection.spans import moved_fields
from asrcoref.review.corrections import sentences, words
from asrcoref.review.corrections.anchors import EditError, Positions
from asrcoref.review.labels import entity_label

# Fields on which all the mentions of an entity must agree.
_ENTITY_FIELDS = ("etype", "identity")
ENTITY_TYPES = tuple(
    "person place organization animal plant object substance time number abstract event other".split()
)
"""CorefUD's."""


def digest(value: object, length: int = 12) -> str:
    """Letters only, so that no spreadsheet takes it for a number."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:length].translate(_LETTERS)


_LETTERS = str.maketrans("0123456789", "ghkmnpqrst")


def placed_mentions(sentences: Iterable[Sentence]) -> Iterator[Mention]:
    """With positions that count from the first sentence."""
    start = 0
    for sentence in sentences:
        yield from (mention.shifted(start) for mention in sentence.mentions)
        start += len(sentence.words)


class Editor:
    """Mentions go in and come out with positions that count from the start of the document."""

    def __init__(self, document: Document, language: Language) -> None:
        self.silver, self.language = document, language
        self.sentences = list(document.sentences)
        self.words = [word for sentence in self.sentences for word in sentence.words]
        self.starts = [0, *accumulate(len(sentence.words) for sentence in self.sentences)][:-1]
        self._silver_starts = list(self.starts)
        self.silver_words = self.words
        self.sources: Sequence[int] = range(len(self.words))
        """For each word, the silver word that it stands for, or beside which it was inserted."""
        self.wording = ""
        """A name for the present text, to which positions refer. That of the silver text is empty."""
        self._rewritten: set[int] = set()
        """The silver sentences whose words or speaker have been corrected."""
        self.origins: dict[Positions, Positions] = {}
        """For each mention that is in the silver document too, its words there."""
        self._labels = set()
        for mention in self.mentions():
            self.origins[mention.words] = mention.words
            self._labels.add(entity_label(mention.entity))
        self.suffix = f".{digest(document.id, 10)}"
        """New entity ids end with it, so that they are unique in any file that the document goes into."""
        self._successors: dict[str, str] = {}

    def mentions(self) -> Iterator[Mention]:
        return placed_mentions(self.sentences)

    def sentence_at(self, position: int) -> tuple[int, int, Sentence]:
        """Its index, its start, and the sentence."""
        index = bisect_right(self.starts, position) - 1
        return index, self.starts[index], self.sentences[index]

    def neighbours(self, position: int) -> list[Mention]:
        """The mentions of the sentence at that position."""
        _, start, sentence = self.sentence_at(position)
        return [mention.shifted(start) for mention in sentence.mentions]

    def mentions_within(self, span: range) -> list[Mention]:
        first, last = (self.sentence_at(position)[0] for position in (span[0], span[-1]))
        nearby = (m for start in self.starts[first : last + 1] for m in self.neighbours(start))
        return [mention for mention in nearby if mention.words[0] in span]

    def find(self, span: Positions) -> Mention | None:
        return next((mention for mention in self.neighbours(span[0]) if mention.words == span), None)

    def mention(self, span: Positions) -> Mention:
        if mention := self.find(span):
            return mention
        raise EditError(f"“{self.text(span)}” is not a mention")

    def text(self, span: Iterable[int]) -> str:
        return " ".join(self.words[position].form for position in span)

    def add(self, span: Positions, partner: Positions | None = None) -> None:
        """A mention of the partner's entity, or of a new one."""
        bare = Mention("", span, self._likely_head(span))
        self._swap(None, _in_entity(bare, self.mention(partner) if partner else self._stranger(span)))

    def delete(self, span: Positions) -> None:
        self._swap(self.mention(span), None)
        self.origins.pop(span, None)

    def move(self, span: Positions, target: Positions) -> None:
        old = self.mention(span)
        new = replace(old, words=target, fields=moved_fields(old, target, {word: [word] for word in span}))
        if old.head not in target:
            new = with_fixed_head(replace(new, head=self._likely_head(target)), False)
        self._swap(old, new)
        if span in self.origins:
            self.origins[target] = self.origins.pop(span)

    def set_head(self, span: Positions, head: int) -> None:
        old = self.mention(span)
        if head not in span:
            raise EditError(f"“{self.text([head])}” is not a word of the mention “{self.text(span)}”")
        self._swap(old, with_fixed_head(replace(old, head=head), True))

    def link(self, span: Positions, partner: Positions | None) -> None:
        """Give one mention to the partner's entity, or to a new one."""
        old, model = self.mention(span), self.mention(partner) if partner else self._stranger(span)
        if not partner and "etype" in old.fields:
            # It is another thing, but of the same kind.
            model = replace(model, fields={"etype": old.fields["etype"]})
        if old.entity != model.entity:
            # Bridge and SplitAnte are between entities, and `result` hands them to a mention that stays.
            self._swap(old, _in_entity(replace(old, bridges=(), split_antecedents=()), model))
            self._successors[old.entity] = model.entity

    def merge(self, span: Positions, partner: Positions) -> None:
        """Give every mention of one entity to the partner's."""
        entity, before = self.mention(span).entity, list(self.sentences)
        everywhere = zip(self.starts, before, strict=True)
        spans = [m.shifted(start).words for start, s in everywhere for m in s.mentions if m.entity == entity]
        try:
            for own in spans:
                self.link(own, partner)
        except EditError:
            self.sentences = before
            self._successors.pop(entity, None)
            raise

    @cached_property
    def types(self) -> list[str]:
        """Those that an entity may have: CorefUD's, and any others that the silver document uses."""
        used = {mention.fields.get("etype", "other") for _, mention in self.silver.mentions()}
        return [*ENTITY_TYPES, *sorted(used.difference(ENTITY_TYPES))]

    def set_type(self, span: Positions, name: str) -> None:
        """Of the mention's whole entity. An empty name leaves it with none."""
        if name and name not in self.types:
            raise EditError(f"“{name}” is not a type. Choose among {', '.join(self.types)}")
        entity = self.mention(span).entity

        def retyped(mention: Mention) -> Mention:
            fields = {key: value for key, value in {**mention.fields, "etype": name}.items() if value}
            return replace(mention, fields=fields) if mention.entity == entity else mention

        for index, sentence in enumerate(self.sentences):
            if any(mention.entity == entity for mention in sentence.mentions):
                self.sentences[index] = replace(sentence, mentions=tuple(map(retyped, sentence.mentions)))

    def set_speaker(self, position: int, name: str) -> None:
        index, start, sentence = self.sentence_at(position)
        self._rewritten.update(self._silver_indices(start, len(sentence.words)))
        self.sentences[index] = sentences.with_speaker(sentence, name)

    def reword(self, span: Positions, tokens: Sequence[Token]) -> Callable[[Positions], Positions | None]:
        """Put these tokens in place of the words. It returns a function to each mention's new words."""
        index, start, old = self.sentence_at(span[0])
        stop = start + len(old.words)
        if span[-1] >= stop or span[-1] - span[0] >= len(span):
            raise EditError("the words to correct must follow each other in one sentence")
        new = words.reword(old, range(span[0] - start, span[-1] + 1 - start), tokens)
        size, growth = len(new.sentence.words), len(new.sentence.words) - len(old.words)
        if not size and len(self.sentences) == 1:
            raise EditError("a document needs at least one word")
        self._rewritten.update(self._silver_indices(start, len(old.words)))
        own = [self.sources[start + position] for position in new.moves.origins()]
        self.sources = [*self.sources[:start], *own, *self.sources[stop:]]
        self.words = [*self.words[:start], *new.sentence.words, *self.words[stop:]]
        self.wording = digest((self.wording, span, tokens))
        self.starts[index + 1 :] = (later + growth for later in self.starts[index + 1 :])
        self.sentences[index] = new.sentence
        if not size:
            del self.sentences[index], self.starts[index]
            if index == 0:
                self.sentences[0] = sentences.with_header(self.sentences[0], old)

        def follow(mention: Positions) -> Positions | None:
            if mention[0] < start or (mention[0] >= stop and not growth):
                return mention
            if mention[0] >= stop:
                return tuple([position + growth for position in mention])
            moved = new.mentions.get(tuple(position - start for position in mention))
            return moved.shifted(start).words if moved else None

        self.origins = {now: origin for was, origin in self.origins.items() if (now := follow(was))}
        return follow

    def split(self, position: int) -> None:
        index, start, sentence = self.sentence_at(position)
        if position == start:
            raise EditError(f"a sentence already starts at “{self.text([position])}”")
        taken = {other.id for other in (*self.silver.sentences, *self.sentences)}
        first, own, last = map(self._silver_index, (start, position, start + len(sentence.words) - 1))
        stem = sentence.id if own == first else self.silver.sentences[own].id
        names = (f"{stem or self.silver.id}.{number}" for number in count(2))
        name = next(name for name in names if name not in taken)
        before, after = sentences.split(sentence, position - start, name)
        if first != last:
            before, after = self._as_projected(before, start), self._as_projected(after, position)
        self.sentences[index : index + 1] = before, after
        self.starts.insert(index + 1, position)

    def join(self, position: int) -> None:
        """Join the sentence at that position to the one before."""
        index, _, sentence = self.sentence_at(position)
        if index == 0:
            raise EditError("no sentence comes before this one")
        whole, start = sentences.join(self.sentences[index - 1], sentence), self.starts[index - 1]
        if self._silver_index(start) == self._silver_index(start + len(whole.words) - 1):
            whole = self._as_projected(whole, start)
        self.sentences[index - 1 : index + 1] = [whole]
        del self.starts[index]

    def result(self) -> tuple[Document, set[EntityLink]]:
        """The document, and the links between entities that it has lost."""
        document = replace(self.silver, sentences=tuple(self.sentences))
        if not any(m.bridges or m.split_antecedents for _, m in self.silver.mentions()):
            return document, set()
        alive = {mention.entity for _, mention in document.mentions()}

        def heir(entity: str) -> str:
            """An entity whose mentions all went to another lives on in it."""
            line = [entity]
            while line[-1] not in alive and self._successors.get(line[-1], entity) not in line:
                line.append(self._successors[line[-1]])
            return line[-1]

        def inherited(mention: Mention) -> Mention:
            return replace(
                mention,
                entity=heir(mention.entity),
                bridges=tuple(Bridge(heir(b.antecedent), b.relation) for b in mention.bridges),
                split_antecedents=tuple(map(heir, mention.split_antecedents)),
            )

        return mend_links(map_mentions(self.silver, inherited), map_mentions(document, inherited))

    def fingerprint(self, indices: Sequence[int]) -> str:
        """Of all that a reviewer sees in these sentences."""
        shown = (self.sentences[index] for index in indices)
        rest = [
            (own.get("speaker"), sorted((m.words, m.fields.get("etype", "")) for m in own.mentions))
            for own in shown
        ]
        return digest((self.first_fingerprint(indices), rest))

    def first_fingerprint(self, indices: Iterable[int]) -> str:
        """As corrections of versions 1 and 2 have it: of words, breaks, mentions, chains and fixed heads."""
        numbers: dict[str, int] = {}
        return digest(
            [
                [
                    [word.form for word in self.sentences[index].words],
                    [
                        [m.words, numbers.setdefault(m.entity, len(numbers)), has_fixed_head(m) and [m.head]]
                        for m in sorted(self.sentences[index].mentions, key=lambda m: m.words)
                    ],
                ]
                for index in indices
            ]
        )

    def _silver_index(self, position: int) -> int:
        return bisect_right(self._silver_starts, self.sources[position]) - 1

    def _silver_indices(self, start: int, size: int) -> range:
        return range(self._silver_index(start), self._silver_index(start + size - 1) + 1)

    def _as_projected(self, half: Sentence, start: int) -> Sentence:
        indices = self._silver_indices(start, len(half.words))
        if not self._rewritten.isdisjoint(indices):
            return half
        skipped = self.sources[start] - self._silver_starts[indices.start]
        return sentences.as_projected(half, self.silver.sentences[indices.start : indices.stop], skipped)

    def _stranger(self, span: Positions) -> Mention:
        """A mention of an entity that is not in the document yet."""
        labels = (f"n{span[0] + 1}{'x' * extra}" for extra in count())
        return Mention(next(label for label in labels if label not in self._labels) + self.suffix, span)

    def _likely_head(self, span: Positions) -> int:
        """The first word that says something. `move-heads` will know better."""
        light = self.language.determiners | self.language.connectives | self.language.fillers
        said = ((position, self.language.keys(self.words[position].form)) for position in span)
        return next((position for position, keys in said if keys and keys[-1] not in light), span[0])

    def _swap(self, old: Mention | None, new: Mention | None) -> None:
        """Take one mention out and put another in."""
        if new:
            others = self.neighbours(new.words[0])
            self._check(new, [other for other in others if other != old])
        if old:
            index, start, sentence = self.sentence_at(old.words[0])
            kept = list(sentence.mentions)
            kept.remove(old.shifted(-start))
            self.sentences[index] = replace(sentence, mentions=tuple(kept))
        if new:
            index, start, sentence = self.sentence_at(new.words[0])
            mentions = tuple(sorted((*sentence.mentions, new.shifted(-start)), key=reading_order))
            self.sentences[index] = replace(sentence, mentions=mentions).with_comment(UNMATCHED_KEY, None)
            self._labels.add(entity_label(new.entity))

    def _check(self, new: Mention, others: list[Mention]) -> None:
        text = f"“{self.text(new.words)}”"
        if self.sentence_at(new.words[0])[0] != self.sentence_at(new.words[-1])[0]:
            raise EditError(f"{text} would lie in two sentences. Join them first")
        if any(other.words == new.words for other in others):
            raise EditError(f"{text} is already a mention, and two cannot have the same words")
        siblings = [other for other in others if other.entity == new.entity]
        if crossed := next((other for other in siblings if other.crosses(new)), None):
            raise EditError(f"{text} would cross “{self.text(crossed.words)}”, a mention of the same entity")
        if siblings and not reads_back([*siblings, new]):
            raise EditError(f"the parts of {text} would mix with those of another mention of the same entity")
        if sum(not set(other.words).isdisjoint(new.words) for other in others) >= MAX_NESTING:
            raise EditError(f"{text} would overlap more than {MAX_NESTING} mentions")


def _in_entity(mention: Mention, model: Mention) -> Mention:
    fields = {name: value for name, value in mention.fields.items() if name not in _ENTITY_FIELDS}
    fields |= {name: value for name, value in model.fields.items() if name in _ENTITY_FIELDS}
    return replace(mention, entity=model.entity, fields=fields)
