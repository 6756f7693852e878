"""A language is data: one profile for French, one for English, and a neutral one for the rest."""

from functools import cache

from asrcoref.languages.english import ENGLISH
from asrcoref.languages.french import FRENCH
from asrcoref.languages.profile import Language

PROFILES = {"fr": FRENCH, "en": ENGLISH}


def language_code(name: str) -> str:
    """`fr` for `fr`, `FR` or `fr-CA`."""
    code = name.lower().replace("_", "-").partition("-")[0]
    return {"french": "fr", "english": "en"}.get(code, code)


@cache
def get_language(name: str) -> Language:
    code = language_code(name)
    return PROFILES.get(code) or Language(code)
