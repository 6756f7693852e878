"""A document made ready for alignment."""

from collections.abc import Sequence

from asrcoref.alignment.keys import keys_of
from asrcoref.document import Document, Word
from asrcoref.languages.profile import Language


class Source:
    """Positions count `words` from the start of the document."""

    def __init__(self, document: Document, language: Language) -> None:
        self.words: list[Word] = []
        self.forms: list[str] = []
        self.positions: list[Sequence[int]] = []
        """For each token in `forms`, its words."""
        self.boundaries: set[int] = set()
        """The words before which a mention opens or closes."""
        in_mentions: set[int] = set()
        for sentence in document.sentences:
            offset = len(self.words)
            self.words += sentence.words
            for form, positions in sentence.tokens(offset):
                self.forms.append(form)
                self.positions.append(positions)
            for first, last in (part for mention in sentence.mentions for part in mention.parts):
                in_mentions.update(range(offset + first, offset + last + 1))
                self.boundaries.update((offset + first, offset + last + 1))
        self.keys, self.token_of_key = keys_of(self.forms, language)
        self.annotated = [self.positions[token][-1] in in_mentions for token in self.token_of_key]
        """Whether each key lies in a mention."""
