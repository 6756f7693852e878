"""From a transcript's segments to tokens and sentences."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import chain, groupby, pairwise
from operator import attrgetter

import regex
from rapidfuzz.distance import Indel

from asrcoref.core.memory import quick
from asrcoref.core.transcript import Segment, TimedWord, Token, Transcript
from asrcoref.languages.profile import UNSPACED, Language

Times = tuple[float | None, float | None]

_INVISIBLE = regex.compile(r"[\p{Cc}\p{Cs}\u200b\ufeff]")
_CURLY = regex.compile(r"(?<=\w)[’ʼ]")
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…]+")
_LETTER_AND_STOP = regex.compile(r"(?<![\w'.-])\p{L}\.(?:-\p{Lu}\.)*+(?:'?s\b)?+(?![\w.])")
_ELISION_APART = regex.compile(
    r"\b((?<!')[cçdjlmnst]|\p{L}{0,5}qu|aujourd) ['’] ?(?=[aeiouyhàâäéèêëîïôöùûœæ])", regex.IGNORECASE
)
_HYPHEN_APART = regex.compile(r"(?<=\p{L}) -(?=\p{Ll})|(?<=\b\p{Lu}\p{Ll}+) -(?=\p{Lu})")
_LAST_LATIN_LETTER = "\u024f"
_CLOSERS = frozenset("»”)]\"'")
# So few words with another speaker's label, inside a sentence, are a slip of the diariser.
MAX_FLICKER = 2

_token = quick(Token)


@dataclass(frozen=True, slots=True)
class Text:
    """A tokenised transcript, as parallel lists with an item for each token."""

    tokens: list[Token]
    opens_sentence: list[bool]
    times: list[Times]
    """The token's own times, or failing that its neighbour's or its segment's."""
    opens_segment: list[bool]
    has_own_sentences: bool = False
    """The transcript came in tokens and sentences, which stay as they are."""

    @property
    def words(self) -> list[str]:
        return [word for token in self.tokens for word in token.words or (token.form,)]

    @property
    def is_timed(self) -> bool:
        return self.times.count((None, None)) < len(self.times)

    def __getitem__(self, part: slice) -> "Text":
        return Text(
            self.tokens[part],
            self.opens_sentence[part],
            self.times[part],
            self.opens_segment[part],
            self.has_own_sentences,
        )


def tokenise(transcript: Transcript, language: Language) -> Text:
    text = Text([], [], [], [], any(segment.tokens for segment in transcript.segments))
    segments = [(s, tokens) for s in transcript.segments if (tokens := _tokens(s, language))]
    # In punctuated text a segment is a subtitle or a wrapped line, and a sentence may run on past it.
    is_punctuated = "." in map(attrgetter("form"), chain.from_iterable(tokens for _, tokens in segments))
    for segment, tokens in segments:
        first = len(text.tokens)
        text.tokens.extend(tokens)
        text.times.extend(_times(tokens, segment))
        text.opens_segment.extend(opens := [True] + [False] * (len(tokens) - 1))
        if not segment.tokens:
            for index in [i for i, token in enumerate(tokens[:-1], 1) if not token.form[0].isalnum()]:
                opens[index] = _follows_stop(text.tokens, first + index)
            if segment.words:
                for index in _speaker_changes(tokens, opens, language):
                    opens[index] = True
            opens[0] = (
                segment.opens_turn
                or not (is_punctuated and _runs_on(text.tokens, first))
                or tokens[0].speaker != text.tokens[first - 1].speaker
                or _follows_stop(text.tokens, first)
            )
        text.opens_sentence.extend(opens)
    return text


def _speaker_changes(tokens: list[Token], opens: list[bool], language: Language) -> Iterator[int]:
    for sentence in sentence_ranges(opens):
        turns = [list(turn) for _, turn in groupby(sentence, lambda index: tokens[index].speaker)]
        if len(turns) == 1:
            continue
        said = [
            [tokens[index].form.lower() for index in turn if tokens[index].form[0].isalnum()]
            for turn in turns
        ]
        if max(map(len, said)) > MAX_FLICKER:
            # At the edge of a sentence, two words are more likely a turn.
            limits = [1, *[MAX_FLICKER] * (len(turns) - 2), 1]
            replies = language.fillers | language.answers
            each = zip(turns, said, limits, strict=True)
            turns = [turn for turn, words, limit in each if len(words) > limit or replies.issuperset(words)]
        real = [turn[0] for turn in turns]
        yield from (b for a, b in pairwise(real) if tokens[a].speaker != tokens[b].speaker)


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


def _follows_stop(tokens: list[Token], index: int) -> bool:
    token, before = tokens[index], tokens[index - 1]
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
        | [nN]° | °[CF]\b | \p{{L}}{{1,2}}[²³]       # symbols of several characters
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
    text = segment.text
    text = _nfc(text if text.isprintable() else _INVISIBLE.sub(" ", text).replace("\xad", ""))
    text = _CURLY.sub("'", text) if "’" in text or "ʼ" in text else text
    text = _rejoined(" ".join(text.split()), language)
    tokens, done, known = list[Token](), 0, _known_chunks(language, segment.speaker)
    for start, stop in (*_initials(text, language), (len(text), len(text))):
        tokens += chain.from_iterable(map(known, text[done:start].split()))
        if form := text[start:stop]:
            if start > done and text[start - 1] != " ":
                tokens[-1] = replace(tokens[-1], space_after=False)
            is_apart = not text[stop : stop + 1].strip()
            tokens.append(Token(form, language.words(form), is_apart, speaker=segment.speaker))
        done = stop
    return list(_timed(tokens, segment.words)) if segment.words else tokens


def _initials(text: str, language: Language) -> Iterator[tuple[int, int]]:
    """Letters whose full stop ends no sentence: `J. R. Marlot` and `the t. v. set`, but not `plan B. It`."""
    previous = None
    for match in _LETTER_AND_STOP.finditer(text) if "." in text else ():
        start, stop = match.span()
        following = text[stop : stop + 20].lstrip()
        word = "".join(language.keys(following.partition(" ")[0])[:1])
        is_word = match[0][0].lower() in language.pronouns or match[0].islower()
        is_last = previous == start - 1 and not following[:1].isupper()
        is_before_name = following[:1].isupper() and word not in language.closed_class and not is_word
        is_before_letter = _LETTER_AND_STOP.match(following) and following[0].isupper() == match[0].isupper()
        if is_last or is_before_name or is_before_letter or following[:1].islower():
            previous = stop
            yield start, stop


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


@lru_cache(16)
def _known_chunks(language: Language, speaker: str | None) -> Callable[[str], list[Token]]:
    return lru_cache(1 << 15)(partial(_chunk_tokens, language, speaker))


def _chunk_tokens(language: Language, speaker: str | None, chunk: str) -> list[Token]:
    """The tokens between two spaces."""
    if chunk.isalpha() and max(chunk) <= _LAST_LATIN_LETTER:
        return [_token(chunk, language.words(chunk), True, None, None, speaker, None)]
    words = _pattern(language).findall(chunk)
    forms = [form for word in words for form in language.cut(word)]
    return [
        _token(form, language.words(form), n == len(forms), None, None, speaker, None)
        for n, form in enumerate(forms, 1)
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
        yield _token(
            token.form, token.words, token.space_after, start, end, speaker or token.speaker, first.score
        )


def sentence_ranges(opens_sentence: Sequence[bool]) -> list[range]:
    starts = [index for index, opens in enumerate(opens_sentence) if opens or index == 0]
    return [range(start, stop) for start, stop in pairwise([*starts, len(opens_sentence)])]


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)
