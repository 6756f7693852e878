"""Refuse a text that is in another language than the one whose rules would be applied to it."""

import re
from collections import Counter

from asrcoref.core.errors import MismatchError
from asrcoref.core.transcript import Transcript
from asrcoref.languages import PROFILES, language_code

# In the interviews and the meetings, a language's telltale words are over a fifth of all words.
MIN_SHARE, MIN_TELLTALES = 0.06, 4
# A text that mixes two languages is plainly in one only if that one has so many times more of them.
MIN_LEAD = 4
SAMPLE_CHARACTERS = 10_000
_NO_LANGUAGE = frozenset(("", "auto", "mul", "multi", "und", "unknown", "zxx"))
_REMEDY = "Give the right --language, or the recipe's language. A resolver must be one for that language."


def plain_language(text: str) -> str | None:
    """The code of the profile that the text is plainly in. A short or mixed text is in none."""
    words = Counter(re.findall(r"\w+", text[:SAMPLE_CHARACTERS].lower()))
    counts = {code: sum(words[word] for word in own.telltales) for code, own in PROFILES.items()}
    best, second, *_ = sorted(counts, key=counts.__getitem__, reverse=True)
    is_varied = len(PROFILES[best].telltales.intersection(words)) >= MIN_TELLTALES
    return (
        best
        if is_varied and counts[best] >= max(MIN_SHARE * words.total(), MIN_LEAD * counts[second])
        else None
    )


def check_transcript(transcript: Transcript, language: str) -> None:
    subject = f"the transcript '{transcript.name}'" if transcript.name else "the text"
    refuse_other_language(transcript.text, language, subject, transcript.language)


def refuse_other_language(text: str, language: str, subject: str, stated: str | None = None) -> None:
    """The words count for more than the language that a file has `stated`, which a recogniser may guess."""
    chosen, label = language_code(language), language_code(stated or "")
    if found := plain_language(text):
        if found != chosen:
            raise MismatchError(f"{subject} is in the language '{found}', not '{chosen}'. {_REMEDY}")
    # Two languages that have no profile get the same rules.
    elif label not in _NO_LANGUAGE and label != chosen and (label in PROFILES or chosen in PROFILES):
        raise MismatchError(
            f"{subject} states the language '{label}', not '{chosen}'. {_REMEDY} "
            "If the file is wrong, correct it there."
        )
