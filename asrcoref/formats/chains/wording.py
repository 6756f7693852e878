"""What the words of a mention show: a name, a noun phrase or a pronoun. No tags or trees are needed."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, dropwhile

import regex

from asrcoref.core.document import Document, Mention, Sentence
from asrcoref.languages.profile import Language, fold

Place = tuple[int, tuple[int, ...]]
"""A mention, by the index of its sentence and its words."""

_MAX_NAME_WORDS = 8
_UNTAGGED = ("X", "_")


def phrases(pattern: str, forms: Sequence[str]) -> list[range]:
    """The words of each match of a profile's pattern."""
    matches = list(_compiled(pattern).finditer(f" {' '.join(forms)} ", overlapped=True))
    starts = list(accumulate((len(form) + 1 for form in forms), initial=1)) if matches else []
    return [range(bisect_left(starts, match.start()), bisect_left(starts, match.end())) for match in matches]


def words_in(pattern: str, forms: Sequence[str]) -> set[int]:
    return {position for phrase in phrases(pattern, forms) for position in phrase}


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(f"(?<= )(?:{pattern})(?= )")


def name_key(name: str) -> str:
    """What two spellings of one name share: `Saint-Étienne` and `saint Etienne`."""

    bare = regex.sub(r"\p{M}|['.]", "", unicodedata.normalize("NFKD", fold(name)))
    return " ".join(regex.findall(r"\w+", bare))


def _folded(sentence: Sentence) -> list[str]:
    """French writes `-vous` after a verb."""
    forms = (fold(word.form).replace(" ", "_") for word in sentence.words)
    return [form.removeprefix("-t-").removeprefix("-") or form for form in forms]


def _with_elided(words: frozenset[str], language: Language) -> frozenset[str]:
    return words | {form for form, whole in language.spoken.items() if form[-1] == "'" and whole in words}


class Lexis:
    """The words of one document, as its language's profile has them."""

    def __init__(self, document: Document, language: Language) -> None:
        self.language, self.reference = language, (reference := language.reference)
        self.forms = list(map(_folded, document.sentences))
        self._sentences, self._set_phrases = document.sentences, dict[int, set[int]]()
        self.determiners = _with_elided(language.determiners, language)
        self._empty = _with_elided(language.closed_class, language).union(
            language.anaphors,
            reference.first_person,
            reference.second_person,
            reference.relatives,
            _with_elided(reference.pro_forms, language),
            reference.indefinites,
        )
        written = {word.form for sentence in document.sentences for word in sentence.words}
        self._in_lower_case = {fold(form) for form in written if form.islower()}
        self.has_capitals = any(map(str.istitle, written))

    def set_phrases(self, index: int) -> set[int]:
        if index not in self._set_phrases:
            self._set_phrases[index] = words_in(self.reference.set_phrases, self.forms[index])
        return self._set_phrases[index]

    def content(self, index: int, words: Iterable[int]) -> list[int]:
        """Those that say something of what is meant."""
        sentence, forms = self._sentences[index], self.forms[index]
        return [
            at
            for at in words
            if (forms[at] not in self._empty or self.is_capitalised(index, at))
            and any(map(str.isalnum, forms[at]))
            and not (sentence.words[at].is_empty or sentence.words[at].upos == "PRON")
        ]

    def is_capitalised(self, index: int, at: int) -> bool:
        """As a name is. At the start of a sentence, a word that is elsewhere in lower case is not."""
        word, form = self._sentences[index].words[at], self.forms[index][at]
        if word.upos == "PROPN":
            return True
        if not word.form[:1].isupper() or word.upos == "PRON" or word.is_empty:
            return False
        if form in self._empty:
            return word.form.isupper() and form.isalpha() and len(form) > 1  # `US`
        is_first = not any(map(str.isalnum, "".join(self.forms[index][max(0, at - 2) : at])))
        return not is_first or (word.upos in _UNTAGGED and form not in self._in_lower_case)

    def name_from(self, index: int, start: int, stop: int) -> range:
        """The name that starts at a word, with its titles. It is empty if none does."""
        forms, end = self.forms[index], start
        for at in range(start, min(stop, start + _MAX_NAME_WORDS)):
            is_title = forms[at] in self.reference.titles
            if self.is_capitalised(index, at) and not is_title:
                end = at + 1
            elif not (is_title and end == start) and not (
                forms[at] in self.reference.particles and at > start
            ):
                break
        return range(start, end)

    def name_in(self, index: int, mention: Mention) -> range:
        """`EDF` in `l'EDF`, `Pierre` in `mon frère Pierre` and `rue Bannier` in `la rue Bannier`.

        A mention such as `le maire d'Orléans` holds a name, and is none.
        """
        forms, language, reference = self.forms[index], self.language, self.reference
        openers = self.determiners | language.fillers | language.partitives
        words = list(dropwhile(lambda at: forms[at] in openers, mention.words))
        before = forms[mention.words[0] : words[0]] if words else []
        if not words or mention.is_discontinuous or (before and before[-1] in reference.indefinites - {"de"}):
            return range(0)
        first, stop = words[0], words[-1] + 1
        name = self.name_from(index, first, stop)
        if not name and forms[first] not in self._empty and first + 1 < stop:
            is_role = forms[first] in reference.roles
            name = self.name_from(index, first + 1 + (is_role and forms[first + 1] == ","), stop)
            if name and not is_role:
                is_article = bool(before) and reference.possessives.isdisjoint(before)
                name = range(first, name.stop) if is_article else range(0)
        is_whole = name.stop == stop or (
            name and forms[name.stop] in {",", "(", "'s", "'", *reference.relatives}
        )
        is_owner = name and name.stop < stop - 1 and forms[name.stop] in ("'s", "'")
        return name if is_whole and not is_owner else range(0)
