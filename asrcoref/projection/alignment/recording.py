"""A transcript made ready for alignment, once, however many documents it holds."""

from bisect import bisect_left
from functools import cached_property
from math import inf

import numpy as np

from asrcoref.core.memory import without_garbage_collection
from asrcoref.core.transcript import Transcript
from asrcoref.languages import get_language
from asrcoref.languages.tokeniser import tokenise
from asrcoref.projection.alignment.arrays import Flags, Floats, changes, run_starts, run_stops
from asrcoref.projection.alignment.keys import keys_of
from asrcoref.projection.alignment.seeds import SeedIndex

# Times from a manifest are rough, and so are a recogniser's for single words.
WORD_MARGIN_SECONDS = 1.0
# A loop has so many copies of a passage that is no longer than this, and repeats so many keys.
LOOP_COPIES, MAX_LOOP_KEYS, MIN_LOOP = 4, 60, 10


class Recording:
    @without_garbage_collection()
    def __init__(self, transcript: Transcript, language: str) -> None:
        self.name = transcript.name
        self.language = get_language(language)
        self.text = tokenise(transcript, self.language)
        self.keys = keys_of([token.form for token in self.text.tokens], self.language)
        self.token_of_key: list[int] = self.keys.tokens.tolist()
        self.lines = np.cumsum(np.logical_or(self.text.opens_sentence, self.text.opens_segment))[
            self.keys.tokens
        ]
        """The number of each key's line: a sentence, or the part of one that a segment holds."""
        names = [token.speaker for token in self.text.tokens]
        numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
        self.labels = np.fromiter(map(numbers.__getitem__, names), int, len(names))[self.keys.tokens]
        """A number for the speaker that the transcript gives each key."""

    @cached_property
    def seeds(self) -> SeedIndex:
        return SeedIndex(self.keys.keys)

    @cached_property
    def is_looped(self) -> Flags:
        """Whether each key lies in a passage that a recogniser wrote over and over."""
        keys = self.seeds.numbers
        found = np.zeros(len(keys), bool)
        for period in range(1, min(MAX_LOOP_KEYS + 1, len(keys) // LOOP_COPIES)):
            repeats = (keys[period:] == keys[:-period]).tobytes() + b"\0"
            least, stop = b"\1" * max(MIN_LOOP, (LOOP_COPIES - 1) * period), 0
            while (start := repeats.find(least, stop)) >= 0:
                stop = repeats.index(0, start)
                found[start : stop + period] = True
        return found

    @cached_property
    def key_times(self) -> Floats:
        """When each key was said, or NaN. Keys that share their times are spread evenly between them."""
        if not self.text.is_timed:
            return np.full(len(self.keys.keys), np.nan)
        starts, ends = np.array(self.text.times, float).reshape(-1, 2)[self.keys.tokens].T
        opens = changes(starts) | changes(ends) | changes(self.lines)
        first, stop = run_starts(opens), run_stops(opens)
        times: Floats = starts + np.nan_to_num(ends - starts) * (np.arange(len(starts)) - first) / (
            stop - first
        )
        return times

    def keys_between(self, start: float | None, end: float | None) -> range:
        """The keys said between two times; all of them if the transcript has no times."""
        if (start is None and end is None) or not self.text.is_timed:
            return range(len(self.token_of_key))
        low, high = -inf if start is None else start, inf if end is None else end
        inside = []
        for index, (token, (first, last)) in enumerate(zip(self.text.tokens, self.text.times, strict=True)):
            margin = 0.0 if token.start is None else WORD_MARGIN_SECONDS
            if first is not None and first - margin < high and (last or first) + margin > low:
                inside.append(index)
        if not inside:
            return range(0)
        return range(
            bisect_left(self.token_of_key, inside[0]), bisect_left(self.token_of_key, inside[-1] + 1)
        )
