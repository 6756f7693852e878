"""What the name of a tier says of its content, and of its speaker."""

import re
from typing import Literal

import regex

Kind = Literal["annotation", "abbreviation", "speakers", "words", "speech", "unknown"]
NOT_SPEECH = ("annotation", "abbreviation")

_ANNOTATION = re.compile(
    r"""(?x)
      phon(?:e|o|es|s|[eè]me?s?|[eé]ti(?:c|cs|que)|emic|ology)? | ipa | sampa | syl(?:l|ls|lables?|labes?)
    | upos | tags? | lemm[ae]s? | morph\w* | gloss\w* | gloses? | translations? | traductions? | trad
    | comments? | commentaires? | notes? | remarks? | remarques? | gestures? | gestes? | gaze
    | regards? | tones? | tons | pitch | intsint | momel | prosod\w+ | prom\w*nences? | stress
    | accents? | breaks | events? | [ée]v[ée]nements? | noises? | bruits? | sounds? | background
    | silences? | pauses? | misc | ref | segnum | sections? | topics? | th[eè]mes? | mentions?
    | entit(?:y|ies|[ée]s?) | coref\w* | chains? | acts | activity | situation | vowels? | unannotated"""
)
# They are people's initials and names too.
_ABBREVIATION = re.compile("pho|api|kan|mas|syl|pos|mor|mb|gls?|ge|ps|ft[er]?|lit|com|nt|tobi|act")
_WORDS = re.compile(r"words?|mots?|tok(?:ens?)?|wrd|wd|ort")
_SPEECH = re.compile(
    r"(?x) ortho\w* | transcri\w+ | trans | trs | trn | tx | txt | texte? | utt(?:erances?)? | sentences?"
    r"| phrases? | [ée]nonc[ée]s? | speech | parole | ipus? | segments? | turns? | tours?"
)
_FILLER = re.compile(r"default|tier|align(?:ed|ment)?|main|lt|cp|mau")
_SPEAKERS = re.compile(r"spk|speakers?|loc|locuteurs?|who|participants?")
_PIECE = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{L}+")


def kind_of(name: str) -> Kind:
    # `tx@POS` is the text of someone whose code is POS.
    pieces = [piece.lower() for piece in _PIECE.findall(name.partition("@")[0])]
    if any(map(_ANNOTATION.fullmatch, pieces)):
        return "annotation"
    if any(map(_ABBREVIATION.fullmatch, pieces)) or pieces == ["mau"]:
        return "abbreviation"
    if _SPEAKERS.fullmatch(name.strip().lower()):
        return "speakers"
    if any(map(_WORDS.fullmatch, pieces)):
        return "words"
    return "speech" if any(map(_SPEECH.fullmatch, pieces)) else "unknown"


def speaker_in(name: str) -> str | None:
    """`Anne` for `Anne - words` and for `tx@Anne`, and nobody for `transcription`."""
    if "@" in name:
        return name.partition("@")[2].strip() or None

    def unless_generic(piece: regex.Match[str]) -> str:
        is_generic = any(pattern.fullmatch(piece[0].lower()) for pattern in (_WORDS, _SPEECH, _FILLER))
        return "" if is_generic else piece[0]

    return _PIECE.sub(unless_generic, name).strip(" -_:./[]()") or None
