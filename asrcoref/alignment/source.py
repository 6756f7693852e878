"""A document made ready for alignment."""

from collections.abc import Sequence

from asrcoref.alignment.keys import keys_of
from asrcoref.document import Document, Word
from asrcoref.languages.profile import Language


class SourceText:
    """Positions count `words` from the start of the document."""

    def __init__(self, document: Document, language: Language) -> None:
        self.words: list[Word] = []
        tokens: list[tuple[str, Sequence[int]]] = []
        self.boundaries: set[int] = set()
        """The words before which a mention opens or closes."""
        in_mentions = bytearray(sum(len(sentence.words) for sentence in document.sentences))
        for sentence in document.sentences:
            offset = len(self.words)
            self.words += sentence.words
            tokens += sentence.tokens(offset)
            for mention in sentence.mentions:
                for position in mention.words:
                    in_mentions[offset + position] = True
                for first, last in mention.parts:
                    self.boundaries.update((offset + first, offset + last + 1))
        self.forms = [form for form, _ in tokens]
        self.positions = [positions for _, positions in tokens]
        """For each token in `forms`, its words."""
        self.keys, self.token_of_key = keys_of(self.forms, language)
        self.annotated = [bool(in_mentions[self.positions[token][-1]]) for token in self.token_of_key]
        """Whether each key lies in a mention."""
