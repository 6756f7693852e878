"""From a transcript's segments to tokens and sentences."""

import logging
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise

import regex
from rapidfuzz.distance import Indel

from asrcoref.languages import language_code
from asrcoref.languages.profile import UNSPACED, Language
from asrcoref.transcript import Segment, TimedWord, Token, Transcript

log = logging.getLogger(__name__)

Times = tuple[float | None, float | None]

_INVISIBLE = regex.compile(r"[\p{Cc}\p{Cs}\u200b\ufeff]")
_CURLY = regex.compile(r"(?<=\w)[’ʼ]")
_SENTENCE_END = regex.compile(r"[.?!…。？！]+")
_ELISION_APART = regex.compile(
    r"\b((?<!')[cçdjlmnst]|\p{L}{0,5}qu|aujourd) ['’] ?(?=[aeiouyhàâäéèêëîïôöùûœæ])", regex.IGNORECASE
)
_HYPHEN_APART = regex.compile(r"(?<=\p{L}) -(?=\p{Ll})|(?<=\b\p{Lu}\p{Ll}+) -(?=\p{Lu})")
_NO_LANGUAGE = frozenset(("", "auto", "mul", "multi", "und", "unknown", "zxx"))
_CLOSERS = frozenset("»”)]\"'")


@dataclass(frozen=True, slots=True)
class Text:
    """A tokenised transcript, as parallel lists with an item for each token."""

    tokens: list[Token]
    opens_sentence: list[bool]
    times: list[Times]
    """The token's own times, or failing that its neighbour's or its segment's."""

    def __getitem__(self, part: slice) -> "Text":
        return Text(self.tokens[part], self.opens_sentence[part], self.times[part])


def tokenise(transcript: Transcript, language: Language) -> Text:
    if (stated := language_code(transcript.language or "")) not in _NO_LANGUAGE and stated != language.code:
        log.warning(
            "%s states the language '%s', and is read as '%s'. Check --language, or the recipe's language.",
            f"The transcript '{transcript.name}'" if transcript.name else "The transcript",
            stated,
            language.code,
        )
    text = Text([], [], [])
    segments = [(s, tokens) for s in transcript.segments if (tokens := _tokens(s, language))]
    # In punctuated text a segment is a subtitle or a wrapped line, and a sentence may run on past it.
    is_punctuated = any(token.form == "." for _, tokens in segments for token in tokens)
    for segment, tokens in segments:
        first = len(text.tokens)
        text.tokens.extend(tokens)
        text.times.extend(_times(tokens, segment))
        if segment.tokens:
            text.opens_sentence.extend(index == 0 for index in range(len(tokens)))
            continue
        text.opens_sentence.extend(_opens_sentence(text.tokens, i) for i in range(first, len(text.tokens)))
        if segment.opens_turn or not (is_punctuated and _runs_on(text.tokens, first)):
            text.opens_sentence[first] = True
    return text


def _times(tokens: list[Token], segment: Segment) -> list[Times]:
    """Among timed words, an untimed token is a point at the end of the one before."""
    last = next((token.start for token in tokens if token.start is not None), None)
    if last is None:
        return [(segment.start, segment.end)] * len(tokens)
    times: list[Times] = []
    for token in tokens:
        last = token.end or last
        times.append((last if token.start is None else token.start, last))
    return times


def _runs_on(tokens: list[Token], index: int) -> bool:
    before, after = tokens[index - 1].form, tokens[index].form
    return index > 0 and not _SENTENCE_END.fullmatch(before) and (before == "," or not after[0].isupper())


def _opens_sentence(tokens: list[Token], index: int) -> bool:
    token, before = tokens[index], tokens[index - 1]
    if index == 0 or token.speaker != before.speaker:
        return True
    if before.form[0].isalnum():
        return False
    if not (token.form[0].isalnum() or token.form in "«“(-—–¿¡") or token.form[0].islower():
        return False
    stop = tokens[index - 2] if before.form in _CLOSERS and index > 1 else before
    return bool(_SENTENCE_END.fullmatch(stop.form)) and (before.space_after or not stop.form.isascii())


@cache
def _pattern(language: Language) -> regex.Pattern[str]:
    letters = rf"[\w--{UNSPACED}]+"
    return regex.compile(
        rf"""(?i:\L<abbreviations>)
        | (?:\p{{Lu}}\.){{2,}}                       # initials
        | \d+(?:[.,:]\d+)+\w*                        # 3,5 and 10:30
        | (?<!')(?:(?<!\S)-(?=\p{{Ll}}))?            # `est -ce`, as transcribers write it
          {letters}(?:[-']{letters})*
          (?:-(?!\S)|(?<=\b(?i:[cçdjlmnst])|(?i:qu))')?  # a broken-off word, or an elided one
        | {letters}(?:[-']{letters})*                # the same after a quote, where a last ' closes it
        | \.{{2,}} | -{{2,}} | \X""",
        regex.VERBOSE | regex.V1,
        abbreviations=language.abbreviations or ["\0"],
    )


def _tokens(segment: Segment, language: Language) -> list[Token]:
    if segment.tokens:
        return [replace(t, form=_nfc(t.form), words=tuple(map(_nfc, t.words))) for t in segment.tokens]
    text = _CURLY.sub("'", _nfc(_INVISIBLE.sub(" ", segment.text).replace("\xad", "")))
    chunks = _rejoined(" ".join(text.split()), language).split()
    tokens = [token for chunk in chunks for token in _chunk_tokens(chunk, language, segment.speaker)]
    return list(_timed(tokens, segment.words)) if segment.words else tokens


def _rejoined(text: str, language: Language) -> str:
    """Text that was built from a recogniser's words has spaces where it cut them: `l 'eau`, `peut -être`."""
    if " -" in text:
        text = _HYPHEN_APART.sub("-", text)
    if " '" not in text and " ’" not in text:
        return text
    text = _ELISION_APART.sub(r"\1'", text)
    for match in reversed(list(regex.finditer(r"(\p{L}+) ['’](\p{L}{1,2})(?![\w'’])", text))):
        if language.words(joined := f"{match[1]}'{match[2]}"):
            text = text[: match.start()] + joined + text[match.end() :]
    return text


@lru_cache(1 << 16)
def _chunk_tokens(chunk: str, language: Language, speaker: str | None) -> list[Token]:
    """The tokens between two spaces."""
    words = [chunk] if chunk.isascii() and chunk.isalpha() else _pattern(language).findall(chunk)
    forms = [form for word in words for form in language.cut(word)]
    return [
        Token(form, language.words(form), n == len(forms), speaker=speaker) for n, form in enumerate(forms, 1)
    ]


def _timed(tokens: list[Token], words: Sequence[TimedWord]) -> Iterator[Token]:
    """Recognisers cut words in their own way (`d` `'avoir`), so times pass through the letters."""
    ours = [(c, index) for index, token in enumerate(tokens) for c in token.form.lower() if c.isalnum()]
    theirs = [(c, word) for word in words for c in _nfc(word.text).lower() if c.isalnum()]
    heard: dict[int, list[TimedWord]] = {}
    for block in Indel.opcodes([c for c, _ in ours], [c for c, _ in theirs]).as_matching_blocks():
        for offset in range(block.size):
            heard.setdefault(ours[block.a + offset][1], []).append(theirs[block.b + offset][1])
    # Punctuation and untimed words stay with the last speaker.
    speaker = next((word.speaker for word in words if word.speaker), None)
    for index, token in enumerate(tokens):
        first, last = (heard[index][0], heard[index][-1]) if index in heard else (TimedWord(""),) * 2
        speaker = first.speaker or speaker
        start, end = first.start, last.end
        if start is None or end is None or start > end:
            start = end = None
        yield Token(token.form, token.words, token.space_after, start, end, speaker or token.speaker)


def sentence_ranges(opens_sentence: Sequence[bool]) -> list[range]:
    starts = [index for index, opens in enumerate(opens_sentence) if opens or index == 0]
    return [range(start, stop) for start, stop in pairwise([*starts, len(opens_sentence)])]


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)
