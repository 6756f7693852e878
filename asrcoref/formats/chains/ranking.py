"""An entity's label, and how much is said of it."""

from collections import Counter
from collections.abc import Sequence

import regex

from asrcoref.formats.chains.joining import Member
from asrcoref.formats.chains.wording import Lexis
from asrcoref.formats.names import is_name

# A longer mention is a description, and makes a poor label.
_LABEL_WORDS, _MAX_LABEL_WORDS = 6, 10
_ANONYMOUS = regex.compile(
    r"(?i).*[\d_].*|.{1,2}|(?-i:\p{Lu}{3})|unknown|inconnu|speech"
    r"|(?:speaker|locut|interv|enqu[eê]t)\w*(?: \w)?"
)
# A name says more than a noun. A pronoun says as much of a thing that is known, and nothing otherwise.
_WEIGHTS = {"name": 1.5, "noun": 1.0, "pronoun": 1.0, "relative": 0.5}
_SLIGHT = 0.1
_MEASURES = ("time", "number")


def speaker_name(speaker: str) -> str | None:
    """`Anne Roux` is a name, and `SPEAKER_01`, `spk2` and `Interviewer` are not."""
    return speaker if is_name(speaker) and not _ANONYMOUS.fullmatch(speaker) else None


def best_label(members: Sequence[Member], name: str | None, lexis: Lexis) -> str:
    """Its name, then a short noun phrase, a longer one and a pronoun. Among equals, the commonest wins."""
    uses = Counter(member.label.lower() for member in members)

    def merit(member: Member) -> tuple[object, ...]:
        words, first = member.mention.words, lexis.forms[member.sentence][member.mention.words[0]]
        if member.name == name:
            return (
                3,
                -len(words) if len(words) > len(member.name.split()) + 1 else 0,
                uses[member.label.lower()],
            )
        if member.record.kind in ("pronoun", "relative"):
            return (0, member.record.kind == "pronoun", uses[member.label.lower()])
        # `ceux qui voyagent` says less than `les voyageurs`, and `de gens` less than `les gens`.
        is_plain = first not in lexis.reference.pro_forms | lexis.language.connectives
        is_short = len(words) <= _LABEL_WORDS
        return (1 + is_short, is_plain, uses[member.label.lower()] if is_short else -len(words))

    best = max(members, key=merit)
    words = best.label.split()
    if best.name == name and len(words) > len(best.name.split()) + 1:
        return best.name
    return " ".join(words[:_MAX_LABEL_WORDS]) + "…" * (len(words) > _MAX_LABEL_WORDS)


def weight_of(members: Sequence[Member], kind: str | None, is_speaker: bool, lexis: Lexis) -> float:
    """A set phrase counts for little, and so does a noun that returns between the same words."""
    total, settings = 0.0, set[tuple[str, ...]]()
    is_known = is_speaker
    for member in members:
        words, weight = member.mention.words, _WEIGHTS[member.record.kind]
        if member.record.kind == "noun":
            setting = tuple(lexis.forms[member.sentence][max(0, words[0] - 1) : words[-1] + 1])
            is_set = lexis.set_phrases(member.sentence).issuperset(lexis.content(member.sentence, words))
            weight *= _SLIGHT if is_set or setting in settings else 1
            settings.add(setting)
            is_known |= not is_set
        is_known |= member.record.kind == "name"
        total += weight
    if not is_known:
        # However often it comes, it stays below a noun that is said once.
        return round(total / (total + 1) / 2, 2)
    return round(total / 2 if kind in _MEASURES else total, 2)
