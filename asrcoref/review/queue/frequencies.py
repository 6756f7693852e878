"""What a corpus's annotators treat as a mention, which says more than any list of pronouns."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from asrcoref.core.document import Document
from asrcoref.languages.profile import fold


class MentionFrequencies:
    """Words are folded. A pair is a word and the next, so that `il faut` differs from `il part`."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._seen: Counter[str | tuple[str, str]] = Counter()
        self._opens: Counter[str | tuple[str, str]] = Counter()
        self._alone: Counter[str] = Counter()
        folded = cache(fold)
        for sentence in (sentence for document in documents for sentence in document.sentences):
            forms = [*(folded(word.form) for word in sentence.words), ""]
            self._seen.update(forms)
            self._seen.update(pairwise(forms))
            for first in {mention.words[0] for mention in sentence.mentions}:
                self._opens.update((forms[first], (forms[first], forms[first + 1])))
            self._alone.update(forms[m.words[0]] for m in sentence.mentions if len(m.words) == 1)

    def chance_of_opening(self, word: str, following: str, prior: float) -> float:
        """The prior counts as one sighting of the word, and the word's rate as one of the pair."""
        for key in (word, (word, following)):
            prior = (self._opens[key] + prior) / (self._seen[key] + 1)
        return prior

    def stands_alone(self, word: str) -> bool:
        return 2 * self._alone[word] > self._opens[word]
