"""What we know of a language, and the spoken form of a token that follows from it."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import regex

from asrcoref.languages.numerals import Numerals
from asrcoref.languages.reference import Reference

# Scripts that are written without spaces are compared character by character.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}--\p{P}]"
_PIECE = regex.compile(rf"{UNSPACED}|[\w--{UNSPACED}--_]+'?|[%€$£&+=°]", regex.V1)
_SPELT_OUT = regex.compile(r"\p{L}(?:[._]\p{L})+[._]?")
_LATIN_WORD = re.compile("[A-Za-zà-öø-ÿ][a-zà-öø-ÿœ]*")
_MARKS = re.compile("[\u0300-\u036f]")
_APOSTROPHES = re.compile("[’ʼ‘`´]")
_TYPESET = str.maketrans({"‐": "-", "‑": "-", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
# A profile lives as long as the process, so a cache that holds it leaks nothing.
_remembered = lru_cache(1 << 16)
# Anything longer is a decoding loop, on which the patterns would take quadratic time.
MAX_WORD_CHARACTERS = 100


def fold(text: str) -> str:
    """The text without the differences of case, Unicode form, ligature, hyphen and apostrophe."""
    return _plain(text).lower()


def _plain(text: str) -> str:
    if text.isascii():
        return text.replace("`", "'")
    return _APOSTROPHES.sub("'", unicodedata.normalize("NFC", text)).translate(_TYPESET)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@dataclass(frozen=True, eq=False)
class Language:
    """Every word in a profile is folded. The defaults make the neutral profile."""

    code: str
    telltales: frozenset[str] = frozenset()
    """Frequent words that are rare in any other language."""
    abbreviations: frozenset[str] = frozenset()
    """Words whose full stop does not end a sentence."""
    token_boundary: str = r"(?!)"
    """A pattern that matches, with no width, where a word with a hyphen or an apostrophe is cut."""
    unbroken: frozenset[str] = frozenset()
    """Words that are never cut."""
    contractions: Mapping[str, str] = field(default_factory=dict)
    """Tokens that always stand for several words."""
    clitic: str = r"(?!)"
    """A pattern for an ending with an apostrophe that is a word of its own within a multiword token."""
    spoken: Mapping[str, str] = field(default_factory=dict)
    """How elided forms, abbreviations, symbols and variants are compared."""
    units: Mapping[str, str] = field(default_factory=dict)
    """How symbols are compared after a number, where they mean something else on their own."""
    magnitudes: frozenset[str] = frozenset()
    """Words that are said between a number and its currency, as in `$5 million`."""
    regional: Mapping[str, str] = field(default_factory=dict)
    """Series of keys, and the keys that they are compared as."""
    numerals: Numerals = field(default_factory=Numerals)
    sounds: tuple[tuple[str, str], ...] = ()
    """Rewriting rules, applied in order, that give homophones one spelling."""
    fillers: frozenset[str] = frozenset()
    verbs: frozenset[str] = frozenset()
    """Short verb forms, which may sound like a pronoun or an article and are neither."""
    unstressed: frozenset[str] = frozenset()
    """Words that one transcriber writes and another does not, such as the French `ne`."""
    determiners: frozenset[str] = frozenset()
    standalone: frozenset[str] = frozenset()
    """Determiners that are often a pronoun or a conjunction, even before a noun."""
    partitives: frozenset[str] = frozenset()
    """Prepositions that can take the place of an article."""
    connectives: frozenset[str] = frozenset()
    """Prepositions and conjunctions, on which a mention does not end."""
    coordinators: frozenset[str] = frozenset()
    clause_openers: frozenset[str] = frozenset()
    """Words before which a writer puts a comma or a full stop."""
    answers: frozenset[str] = frozenset()
    """Words that get a comma after them when they open a clause."""
    doubled: frozenset[str] = frozenset()
    """Words that stand twice in a row in fluent speech."""
    pronouns: frozenset[str] = frozenset()
    anaphors: frozenset[str] = frozenset()
    """Pronouns that point back into the text, and not at a speaker or at the noun next to them."""
    masculine: frozenset[str] = frozenset()
    feminine: frozenset[str] = frozenset()
    """Pronouns that show their gender."""
    alike: tuple[frozenset[str], ...] = ()
    """Groups of short words that a recogniser puts for one another."""
    credits: tuple[str, ...] = ()
    """Phrases from subtitle files that Whisper writes over silence and music."""
    reference: Reference = field(default_factory=Reference)

    @_remembered
    def cut(self, word: str) -> list[str]:
        """The tokens of a written word: `qu'` and `il` for `qu'il`."""
        tokens, start = [], 0
        if not word.isalpha() and len(word) <= MAX_WORD_CHARACTERS and fold(word) not in self.unbroken:
            for boundary in regex.finditer(self.token_boundary, word, regex.IGNORECASE):
                if start < boundary.start() < len(word) and fold(word[start:]) not in self.unbroken:
                    tokens.append(word[start : boundary.start()])
                    start = boundary.start()
        return [*tokens, word[start:]]

    @_remembered
    def words(self, token: str) -> tuple[str, ...]:
        """The words of a multiword token, or nothing if it is one word."""
        if expansion := self.contractions.get(fold(token)):
            return tuple((expansion.capitalize() if token[0].isupper() else expansion).split())
        if "'" in token and (match := regex.fullmatch(rf"(?i)(.{{1,40}}?)({self.clitic}){{1,3}}", token)):
            return (match[1], *match.captures(2))
        return ()

    @_remembered
    def keys(self, token: str) -> tuple[str, ...]:
        """The token as it is said, in the smallest units: `dix` and `neuf` for `19` and for `Dix-neuf`."""
        if _LATIN_WORD.fullmatch(token):
            word = token.lower()
            if word not in self.spoken and word not in self.contractions and token[0] not in "IVX":
                return (word,)
        # ANCOR writes the unspoken end of a word in brackets: `e(lle)`.
        token = _plain(token).replace("(", "").replace(")", "")
        keys: list[str] = []
        for piece in self.cut(token):
            for word in self.words(piece) or (piece,):
                if _SPELT_OUT.fullmatch(word):
                    keys.append(word.lower().replace(".", "").replace("_", ""))
                    continue
                said = self.spoken.get(word.lower()) or self.numerals.spell(word, self.code).lower()
                for part in _PIECE.findall(said):
                    keys += (self.spoken.get(part) or part.rstrip("'")).split()
        return tuple(keys)

    def sounds_of(self, keys: Sequence[str]) -> list[str]:
        """A spelling of each key that homophones share. The rules run once, over all the keys as lines."""
        lines = "\n".join(keys)
        for pattern, replacement in self.sounds:
            lines = re.sub(pattern, replacement, lines, flags=re.MULTILINE)
        sounds = _MARKS.sub("", unicodedata.normalize("NFD", lines)).split("\n")
        return [sound or key for sound, key in zip(sounds, keys, strict=False)]

    @cached_property
    def closed_class(self) -> frozenset[str]:
        """Words that are no name, even with a capital."""
        groups = self.determiners, self.pronouns, self.connectives, self.clause_openers, self.answers
        return self.fillers.union(*groups)
