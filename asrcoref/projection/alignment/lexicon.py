"""The keys of two texts as numbers, with what is known of each."""

from collections.abc import Collection

import numpy as np

from asrcoref.languages.profile import Language
from asrcoref.projection.alignment.arrays import Flags, Floats, Integers, Strings

# The chance that a word is recognised, against which the chance of meeting it by accident is set.
RECOGNISED = 0.6
# In a short text, a key's frequency is guessed from its length. The guess weighs as much as so many keys.
GUESS_WEIGHT = 300


class Lexicon:
    def __init__(self, source: list[str], target: list[str], language: Language) -> None:
        self.language = language
        self.keys = list(dict.fromkeys(source + target))
        self._numbers = dict(zip(self.keys, range(len(self.keys)), strict=True))
        self.source, self.target = (
            np.fromiter(map(self._numbers.__getitem__, keys), int, len(keys)) for keys in (source, target)
        )
        self.spellings, self._sounds = np.array(self.keys, object), np.full(len(self.keys), " ", object)
        self.lengths = np.fromiter(map(len, self.keys), int, len(self.keys))
        self.is_filler = self.among(language.fillers)
        self.is_spoken = ~self.among(language.fillers | language.unstressed)
        """False for what a transcriber may simply leave out."""
        guess = np.select([self.lengths < 3, self.lengths < 5], [0.02, 0.005], 0.0005)
        counts = np.bincount(np.append(self.source, self.target), minlength=len(self.keys))
        frequency = (counts + GUESS_WEIGHT * guess) / (counts.sum() + GUESS_WEIGHT)
        self.information: Floats = np.clip(np.log(RECOGNISED / frequency), 1.5, 8.0)
        """The log odds that an equal key adds to a pairing: frequent keys are often equal by chance."""

    def sounds(self, wanted: Integers) -> Strings:
        """The sound of each key. Only those that are ever wanted are worked out, once."""
        is_new = (np.bincount(wanted, minlength=len(self.keys)) > 0) & (self._sounds == " ")
        self._sounds[is_new] = self.language.sounds_of(self.spellings[is_new].tolist())
        return self._sounds

    def among(self, words: Collection[str]) -> Flags:
        found = np.zeros(len(self.keys), bool)
        found[[self._numbers[word] for word in words if word in self._numbers]] = True
        return found
