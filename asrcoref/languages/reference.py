"""The words with which a language points at people and things, for the chains of an index."""

from dataclasses import dataclass

_NEVER = "(?!)"


@dataclass(frozen=True)
class Reference:
    """A pattern is matched against whole words of a sentence, folded, with one space between them."""

    first_person: frozenset[str] = frozenset()
    second_person: frozenset[str] = frozenset()
    """The forms that can stand for one person, with their possessives."""
    not_personal: str = _NEVER
    """Phrases in which such a form stands for nobody, or for several people."""
    quotative: str = _NEVER
    """What opens reported speech, which then runs to the end of the sentence."""
    own_quotative: str = _NEVER
    """The same, where the words were the speaker's own, so that the first person is still the speaker."""
    generic: str = _NEVER
    """Outside a question, it shows that the second person means anyone, to the end of the sentence."""
    addressing: str = _NEVER
    """Phrases whose second person is the listener, even after that."""
    introduction: str = _NEVER
    """What speakers say just before their own name."""
    relatives: frozenset[str] = frozenset()
    pro_forms: frozenset[str] = frozenset()
    """Words beside the pronouns and the determiners that say nothing of what is meant."""
    indefinites: frozenset[str] = frozenset()
    """Determiners that never stand before a name."""
    possessives: frozenset[str] = frozenset()
    titles: frozenset[str] = frozenset()
    particles: frozenset[str] = frozenset()
    """Words with no capital that stand inside names."""
    roles: frozenset[str] = frozenset()
    """Nouns for a person, which a name may follow."""
    set_phrases: str = _NEVER
    """Phrases whose noun is not what the talk is about."""
