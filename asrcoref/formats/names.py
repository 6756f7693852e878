"""Whether some words are a person's name, as people and video calls write them."""

import regex

from asrcoref.languages import PROFILES

_WORD = r"[\w'’.-]{0,30}"
_ASIDE = r"(?: ?\([^():]{1,40}\)| \[[^\[\]:]{1,40}\])"
_CAPITALISED = rf"\p{{Lu}}{_WORD}(?:(?:,| [-–|/@])? (?:\p{{Ll}}{{2,3}} ){{0,2}}[\p{{Lu}}\d]{_WORD}){{0,4}}"
_ACCOUNT = r"\p{L}[\w-]{0,30}(?:[._@][\w-]{1,30}){1,5}"
NAME = rf"(?:{_CAPITALISED}|{_ACCOUNT}){_ASIDE}{{0,2}}"
"""`Anne de Brie`, `Roux, Anne (Radio)` or `anne.roux`."""

_NAME = regex.compile(NAME)
_PRONOUNS = regex.compile(r" ?\(\p{L}{1,6}(?: ?/ ?\p{L}{1,6})+\)")
_SPOKEN = frozenset(
    """je j tu il elle on nous vous ils elles moi c ça oui ouais non bon ben alors donc voilà bonjour bonsoir
    merci attention d'accord exactement salut pardon très bien peut-être jamais rien pourquoi comment
    i you we he she it they yes yeah no okay ok right well so hello hi thanks sure exactly sorry
    good why what""".split()
).union(*(profile.fillers for profile in PROFILES.values()))
_MAX_WORDS = 6


def may_be_name(text: str) -> bool:
    """People call themselves anything in a call, `iPhone de luc` too. But it is no sentence."""
    bare = regex.sub(_ASIDE, "", text).strip()
    words = regex.findall(r"d'accord|peut-être|\w+", bare.lower())
    is_sentence = bool(regex.search(r"[?!…:]|[,;]$|\p{Ll}{3}\.$", bare))
    # An initial may look like a word: `J. Roux`, `Speaker I`.
    is_spoken = any(word in _SPOKEN and (word[1:] or not _NAME.fullmatch(bare)) for word in words[:2])
    is_full_name = len(words) > 1 and bare.istitle() and "," not in bare and words[0] in ("ben", "on", "so")
    return 0 < len(words) <= _MAX_WORDS and not is_sentence and (is_full_name or not is_spoken)


def is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and may_be_name(text)


def speaker_named(label: str) -> str:
    """Without the `(she/her)` that follows a name."""
    return " ".join(_PRONOUNS.sub("", label).split())
