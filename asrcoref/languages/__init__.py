"""A language is data: one profile for French, one for English, and a neutral one for the rest."""

import logging
from functools import cache

from asrcoref.languages.english import ENGLISH
from asrcoref.languages.french import FRENCH
from asrcoref.languages.profile import Language, fold

log = logging.getLogger(__name__)

PROFILES = {profile.code: profile for profile in (FRENCH, ENGLISH)}
_FRENCH_NAMES = {"français": "fr", "francais": "fr", "anglais": "en"}


def language_code(name: str) -> str:
    """Its ISO 639 code: `fr` for `FR`, `fr-CA`, `fra`, `fre` or `French`. An unknown one stays."""
    code = fold(name.strip()).replace("_", "-").partition("-")[0]
    if len(code) <= 2 or code in _FRENCH_NAMES:
        return _FRENCH_NAMES.get(code, code)
    from iso639 import Lang, is_language

    found = next((Lang(spelling) for spelling in (code, code.title()) if is_language(spelling)), None)
    return (found and (found.pt1 or found.pt3)) or code


def get_language(name: str) -> Language:
    return PROFILES.get(code := language_code(name)) or _neutral(code)


@cache
def _neutral(code: str) -> Language:
    log.warning(
        "There are no rules for the language '%s', only for %s. Neutral ones are used.",
        code,
        " and ".join(PROFILES),
    )
    return Language(code)
