"""A transcript made ready for alignment, once, however many documents it holds."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

from asrcoref.alignment.anchors import SeedIndex, index_seeds
from asrcoref.alignment.gaps import Keys
from asrcoref.languages import get_language
from asrcoref.languages.profile import Language
from asrcoref.languages.tokeniser import tokenise
from asrcoref.memory import without_garbage_collection
from asrcoref.transcript import Transcript


def keys_of(forms: Iterable[str], language: Language) -> tuple[Keys, list[int]]:
    """The keys of some tokens, and for each key the index of its token."""
    said = list(map(language.keys, forms))
    owners = [index for index, keys in enumerate(said) for _ in keys]
    return Keys([key for keys in said for key in keys], language), owners


class Recording:
    @without_garbage_collection()
    def __init__(self, transcript: Transcript, language: str = "fr") -> None:
        self.name = transcript.name
        self.language = get_language(language)
        self.has_own_tokens = any(segment.tokens for segment in transcript.segments)
        self.text = tokenise(transcript, self.language)
        self.keys, self.token_of_key = keys_of((token.form for token in self.text.tokens), self.language)

    @cached_property
    def seeds(self) -> SeedIndex:
        return index_seeds(self.keys.keys)

    def keys_between(self, start: float | None, end: float | None) -> range:
        """The keys said between two times; all of them if the transcript has no times."""
        if (start is None and end is None) or all(times[0] is None for times in self.text.times):
            return range(len(self.token_of_key))
        inside = [
            index
            for index, (first, last) in enumerate(self.text.times)
            if first is not None
            and (end is None or first < end)
            and (start is None or (last or first) > start)
        ]
        if not inside:
            return range(0)
        return range(
            bisect_left(self.token_of_key, inside[0]), bisect_left(self.token_of_key, inside[-1] + 1)
        )
