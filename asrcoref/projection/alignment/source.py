"""A document made ready for alignment."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, compress

import numpy as np

from asrcoref.core.document import Document, MultiwordToken, Sentence
from asrcoref.languages.profile import Language
from asrcoref.projection.alignment.keys import keys_of


class SourceText:
    """Positions count `words` from the start of the document."""

    def __init__(self, document: Document, language: Language) -> None:
        sizes = [len(sentence.words) for sentence in document.sentences]
        self.words = [word for sentence in document.sentences for word in sentence.words]
        # Every word is a token, but for the empty nodes and those that a multiword token stands for.
        forms, spelt = [word.form for word in self.words], [0 if "." in word.id else 1 for word in self.words]
        self._joined: dict[int, Sequence[int]] = {}
        starts, stops = [], []
        for offset, sentence in zip(accumulate([0, *sizes]), document.sentences, strict=False):
            for token in sentence.multiword_tokens:
                own = _words_of(token, sentence, offset)
                forms[own[-1]], self._joined[own[-1]] = token.form, own
                for position in own:
                    spelt[position] = len(own) * (position == own[-1])
            for mention in sentence.mentions:
                for first, last in mention.parts:
                    starts.append(offset + first)
                    stops.append(offset + last + 1)
        self.boundaries = {*starts, *stops}
        """The words before which a mention opens or closes."""
        self.forms = list(compress(forms, spelt))
        self.last_words = np.flatnonzero(counts := np.array(spelt, int))
        self.sizes = counts[self.last_words]
        """For each token in `forms`, its last word and how many it has."""
        self.keys = keys_of(self.forms, language)
        words = self.last_words[self.keys.tokens]
        opened, closed = (np.bincount(np.array(a, int), minlength=len(forms) + 1) for a in (starts, stops))
        self.annotated = np.cumsum(opened - closed)[words] > 0
        """Whether each key lies in a mention."""
        self.sentences = np.repeat(np.arange(len(sizes)), sizes)[words]
        speakers = speaker_numbers([sentence.get("speaker") for sentence in document.sentences])
        self.speakers = np.array(speakers, int)[self.sentences]
        """The number of each key's speaker."""

    def positions(self, token: int) -> Sequence[int]:
        last = int(self.last_words[token])
        return self._joined.get(last, (last,))


def _words_of(token: MultiwordToken, sentence: Sentence, offset: int) -> Sequence[int]:
    if sentence.words[token.last - 1].id == str(token.last):
        return range(offset + token.first - 1, offset + token.last)
    overt = [position for position, word in enumerate(sentence.words, offset) if not word.is_empty]
    return overt[token.first - 1 : token.last]


def speaker_numbers(names: Iterable[str | None]) -> list[int]:
    """From each sentence's speaker. One that has none goes on with the speaker before it."""
    numbers: dict[str | None, int] = {}
    found, last = [], None
    for name in names:
        last = name or last
        found.append(numbers.setdefault(last, len(numbers)))
    return found
