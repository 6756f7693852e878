"""What stands in the text and was not said: tags for sounds, and runs of punctuation."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace

from asrcoref.core.transcript import Segment
from asrcoref.formats.transcripts.words import places_in

# Whisper writes English tags in French text too, so the lists are not those of one language.
_SOUND = re.compile(
    r"""(?ix)\b(?:
      musi(?:c|que|k|ca)\w* | música | generique | générique | jingle | chants? | chante(?:nt)?
    | sing(?:s|ing) | rires? | rit | rient | rigole\w* | laugh\w* | chuckl\w+ | giggl\w+ | risas?
    | lachen | gelächter | applau\w+ | aplausos | clap(?:s|ping) | cheer(?:s|ing) | acclamations?
    | brouhaha | chatter\w* | murmur\w* | bruits? | bruitages? | noises? | sounds? | static | silence
    | silent | sil | blank | pause | blanc | toux | touss\w+ | cough\w* | éternu\w+ | sneez\w+
    | sniff\w* | renifl\w+ | racle\w* | throat | soupir\w* | sigh(?:s|ing)? | souffle | respir\w+
    | inspiration | expiration | breath\w* | [ie][nx]hal\w+ | pleur(?:s|e|ent) | sanglot\w* | cris?
    | cr(?:ies|ying) | sob(?:s|bing) | scream\w* | gasp\w* | groan\w* | grunt\w* | gémi\w+ | chuchot\w+
    | whisper(?:s|ing) | mumbl\w+ | bâill\w+ | yawn\w* | siffl\w+ | whistl\w+ | inaudibles?
    | unintelligible | incompréhensibles? | inintelligibles? | indistincts? | crosstalk | unk | spn
    | foreign | étrangère | speaking | no\ (?:audio|speech) | hesitation | hésitation | smack
    | vocalized | sonnerie | sonne | ring(?:s|ing) | bips? | beep\w* | buzz\w* | clic(?:s|ks?|king)?
    | claque\w* | knock\w* | footsteps | typing | bark(?:s|ing) | aboie\w* | klaxons? | sirènes?
    | sirens? | chirp\w* | blowing | door\ (?:open|clos|slam|creak)\w*
    )\b"""
)
# A tag describes from outside: it has no `I` or `you`, no answer and no question.
_SPEECH = re.compile(
    r"""(?ix)[?!]|\b(?:
      je|j|tu|nous|vous|moi|toi|c|ça|est|était|oui|ouais|non|euh|hein|hm+|mm+|ah|bon|ben|voilà|accord
    | i|you|we|it|is|was|yes|yeah|okay|ok|uh|um|oh
    )\b|^\W*no\W*$"""
)
_PHRASE = re.compile(
    r"(?i)\s*(?:l['’]|d['’]|(?:les?|la|une?|des?|du|ce|cette|ces|mon|ma|mes|son|sa|ses|et|ou|mais|pas|sans|avec"
    r"|pour|dans|sur|comme|surtout|the|an?|my|his|her|this|that|and|or|but|not|with|without|for|like)\s)"
)
_SENTENCE = re.compile(r"(?i)\b(?:ils?|elles?|on|he|she|they)\b|\w\.$")
_BRACKETS = "[](){}<>* "
_MAX_TAG_WORDS = 6
# Brackets that touch a letter mark the unspoken part of a word: `e(lle)`.
_BRACKETED = re.compile(
    r"(?<!\w)(?:\[[^\[\]]{0,80}\]|\(\([^()]{0,80}\)\)|\([^()]{1,80}\)|\{[^{}]{1,80}\}|<[^<>\s][^<>]{0,80}>"
    r"|(\*{1,2})[^*]{1,80}\1)(?!\w)"
    r"|\[[A-Z_][A-Z_\d ]{2,40}\]|<\|[^<>|]{1,30}\|>|(?<!\S)%(?i:hesitation)\b|[♪♫♬🎵🎶]+"
)
_RUN = re.compile(r"([^\w\s]|_)(?:\s?\1){5,}")
_SUSPECT = re.compile(r"[\[({<*%♪♫♬🎵🎶]")

_MARKS = re.compile(
    r"(?<!\S)(?:[#+*@_/|•·]+|(?:ipu|gpf|gpd)_\d+|\((?:\.{1,3}|\d+[.,]\d+)\))(?!\S)|\{[^{}]{0,200}\}"
)
_PRONOUNCED = re.compile(r"\[([^\[\],]{1,80}),[^\[\],]{1,80}\]")
_CODE = re.compile(r"\[(?:[=%+*/<>!?:^-][^\[\]]{0,200})?\]|\(\([^()]{0,200}\)\)")


def without_tags(segments: Sequence[Segment]) -> list[Segment]:
    kept, opens_turn = [], False
    for segment in segments:
        opens_turn = opens_turn or segment.opens_turn
        spoken = _without(segment, _BRACKETED, _tag_left) if _SUSPECT.search(segment.text) else segment
        spoken = _without(spoken, _RUN, _run_left)
        text = spoken.text.strip()
        if text and (spoken is segment or any(map(str.isalnum, text))):
            is_same = text == spoken.text and opens_turn == spoken.opens_turn
            kept.append(spoken if is_same else replace(spoken, text=text, opens_turn=opens_turn))
            opens_turn = False
    return kept


def without_conventions(text: str) -> str:
    """For what people transcribed. Their square and angle brackets mostly hold speech that overlaps."""
    spoken = _MARKS.sub(" ", _CODE.sub(" ", _PRONOUNCED.sub(r"\1", text)))
    spoken = _BRACKETED.sub(lambda match: " " if names_a_sound(match[0]) else match[0], spoken)
    return " ".join(re.sub(r"[\[\]]|<(?!<)(?<!<<)|>(?!>)(?<!>>)", "", spoken).split())


def _without(segment: Segment, pattern: re.Pattern[str], left: Callable[[re.Match[str]], str]) -> Segment:
    """`left` says what stays of a match."""
    if not (cuts := [match.span() for match in pattern.finditer(segment.text) if left(match) != match[0]]):
        return segment
    edges, ends = [edge for cut in cuts for edge in cut], {high for _, high in cuts}
    words = tuple(
        word
        for word, place in zip(segment.words, places_in(segment.text, segment.words), strict=True)
        if any(map(str.isalnum, word.text)) and bisect_right(edges, place) % 2 == 0
    )
    text, start = "", 0
    for match in [*pattern.finditer(segment.text), None]:
        piece = segment.text[start : match.start() if match else None]
        text = _joined(text, piece) if start in ends else text + piece
        text, start = (text + left(match), match.end()) if match else (text, 0)
    return replace(segment, text=" ".join(text.split()), words=words)


def _joined(before: str, after: str) -> str:
    """The text on both sides of a tag, whose own comma or full stop goes with it."""
    before = before.rstrip()
    if after[:1] not in (",", "."):
        return f"{before} {after}"
    if before[-1:] in ("", ".", "?", "!", "…"):
        return f"{before} {after.lstrip(',.')}"
    return before.removesuffix(",") + after


def _tag_left(match: re.Match[str]) -> str:
    text = match[0]
    if text[0] not in "[(*{<" or text.startswith("<|") or names_a_sound(text):
        return ""
    inner = text.strip(_BRACKETS)
    words = inner.replace("_", " ").split()
    # People speak in parentheses, so only a known sound is a tag there.
    if text[0] == "(" or _SPEECH.search(inner) or _PHRASE.match(inner) or _SENTENCE.search(inner):
        return text
    if not any(map(str.isalnum, _BRACKETED.sub("", match.string[:200]))):
        return "" if len(words) <= (_MAX_TAG_WORDS if text[0] == "[" else 2) else text
    # Within speech, stars stress a word, and a bracketed name was said.
    is_tag = text[0] != "*" and len(words) <= (1 if text[0] == "<" else 3) and not inner.istitle()
    return "" if is_tag else text


def names_a_sound(bracketed: str) -> bool:
    text = bracketed.strip(_BRACKETS).replace("_", " ")
    is_short = len(text.split()) <= _MAX_TAG_WORDS
    return is_short and bool(_SOUND.search(text)) and not _SPEECH.search(text) and not _PHRASE.match(text)


def _run_left(match: re.Match[str]) -> str:
    """A decoder that is stuck repeats one mark. After a word, the first may be meant."""
    if match[1] not in ".,?!…" or not any(
        map(str.isalnum, match.string[max(0, match.start() - 2) : match.start()])
    ):
        return ""
    return "..." if match[1] == "." else match[1]
