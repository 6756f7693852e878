"""A document. Its parts are importable from here too, so that one import gives the whole model."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from asrcoref.core import notebook
from asrcoref.core.annotation import LANGUAGE_KEY as LANGUAGE_KEY
from asrcoref.core.annotation import STANDARD_FIELDS as STANDARD_FIELDS
from asrcoref.core.annotation import BareDocument
from asrcoref.core.annotation import Bridge as Bridge
from asrcoref.core.annotation import Mention as Mention
from asrcoref.core.annotation import MultiwordToken as MultiwordToken
from asrcoref.core.annotation import Sentence as Sentence
from asrcoref.core.annotation import Word as Word
from asrcoref.core.annotation import abridged as abridged
from asrcoref.core.annotation import comment_key as comment_key
from asrcoref.core.annotation import new_mention as new_mention
from asrcoref.core.annotation import reading_order as reading_order

if TYPE_CHECKING:
    from conllu import SentenceList, TokenList
    from pandas import DataFrame

_COLUMNS = ("document", "sentence", "span", "text", "head", "entity", "entity_size", "etype", "speaker")


@dataclass(frozen=True, slots=True, repr=False)
class Document(BareDocument):
    """An annotated text. `id` is its `newdoc id`, if it has one, and `entity_fields` its `global.Entity`."""

    def __repr__(self) -> str:
        words = sum(not word.is_empty for sentence in self.sentences for word in sentence.words)
        mentions = sum(len(sentence.mentions) for sentence in self.sentences)
        counts = f"{len(self.sentences):,} sentences, {words:,} words, {mentions:,} mentions"
        return f"<Document {self.id!r}: {counts}>"

    @property
    def text(self) -> str:
        """The text of its sentences, one on each line."""
        return "\n".join(sentence.text for sentence in self.sentences)

    def get(self, key: str) -> str | None:
        """The value of the comment `# key = value` on its first sentence."""
        return self.sentences[0].get(key) if self.sentences else None

    def mentions(self) -> Iterator[tuple[Sentence, Mention]]:
        """Each mention with its sentence, in the order of the text."""
        return ((sentence, mention) for sentence in self.sentences for mention in sentence.mentions)

    def entities(self) -> dict[str, list[tuple[Sentence, Mention]]]:
        """The mentions of each entity, in the order of the text."""
        found: dict[str, list[tuple[Sentence, Mention]]] = {}
        for sentence, mention in self.mentions():
            found.setdefault(mention.entity, []).append((sentence, mention))
        return found

    def to_frame(self) -> "DataFrame":
        """A pandas table with a row for each mention."""
        sizes = Counter(mention.entity for _, mention in self.mentions())
        rows = (
            (
                self.id,
                sentence.id,
                sentence.span_of(mention),
                sentence.text_of(mention),
                None if mention.head is None else sentence.words[mention.head].form,
                mention.entity,
                sizes[mention.entity],
                mention.fields.get("etype"),
                sentence.get("speaker"),
            )
            for sentence, mention in self.mentions()
        )
        return notebook.frame(_COLUMNS, rows)

    def to_conllu(self) -> "SentenceList":
        """Its sentences as the `conllu` package holds them, with the mentions in each word's `misc`."""
        from asrcoref.core.conllu.token_lists import to_token_lists

        return to_token_lists(self)

    @classmethod
    def from_conllu(cls, sentences: "TokenList | Iterable[TokenList]") -> "Document":
        """From the `conllu` package's sentences of one document."""
        from asrcoref.core.conllu.token_lists import from_token_lists

        return from_token_lists(sentences, cls)

    def _repr_html_(self) -> str:
        """An entity of several mentions has a number and a colour."""
        chains = (entity for entity, mentions in self.entities().items() if len(mentions) > 1)
        numbers = {entity: number for number, entity in enumerate(chains, 1)}
        shown, words = [], 0
        for sentence in self.sentences:
            if words >= notebook.MAX_WORDS:
                break
            shown.append([sentence.get("speaker") or "", notebook.marked(sentence, numbers)])
            words += len(sentence.words)
        return notebook.box(
            self, notebook.table((), shown), notebook.rest(len(self.sentences) - len(shown), "sentences")
        )
