"""Words as a reviewer types them, and as a correction records them: `l'|eau du{de,le} puits`.

A record is already cut into tokens, so it means the same to every version of the tokeniser.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote, unquote

from asrcoref.core.document import Sentence
from asrcoref.core.transcript import Token, Transcript
from asrcoref.languages.profile import Language
from asrcoref.languages.tokeniser import tokenise
from asrcoref.review.corrections.anchors import EditError

_MARKS = re.compile(r"[\s|{}]|%(?=[0-9A-Fa-f]{2})")
_TOKEN = re.compile(r"([^\s|{}]+)(?:\{([^\s|{}]+)\})?(\||\s+|$)")
_CLINGS_TO_NEXT = re.compile(r".*\w'|[(\[]")
_CLINGS_TO_LAST = re.compile(r"[,.…)\]]+|[-']\w.*")


def typed(text: str, language: Language) -> list[Token]:
    return tokenise(Transcript.from_text(text), language).tokens


def forms_of(tokens: Sequence[Token]) -> list[str]:
    return [form for token in tokens for form in token.words or (token.form,)]


def are_glued(left: str, right: str) -> bool:
    """Whether no space is usual between these two tokens."""
    return bool(_CLINGS_TO_NEXT.fullmatch(left) or _CLINGS_TO_LAST.fullmatch(right))


def joined(left: Sequence[Token], right: Sequence[Token]) -> list[Token]:
    """With the usual space between the two."""
    last = (replace(own, space_after=not (right and are_glued(own.form, right[0].form))) for own in left[-1:])
    return [*left[:-1], *last, *right]


def tokens_in(sentence: Sentence, span: range) -> Iterator[Token]:
    """Of a contraction that reaches outside the span, the words inside are tokens of their own."""
    for form, positions, is_spaced in sentence.spaced_tokens():
        inside = [sentence.words[position].form for position in positions if position in span]
        if len(inside) == len(positions):
            yield Token(form, tuple(inside) if len(inside) > 1 else (), is_spaced)
        else:
            yield from map(Token, inside)


def as_text(tokens: Sequence[Token]) -> str:
    return "".join(token.form + " " * token.space_after for token in tokens).rstrip()


def write_wording(tokens: Sequence[Token]) -> str:
    def quoted(form: str) -> str:
        return _MARKS.sub(lambda mark: quote(mark[0]), form)

    def written(token: Token) -> str:
        words = ",".join(quoted(word).replace(",", "%2C") for word in token.words)
        return quoted(token.form) + f"{{{words}}}" * bool(words) + (" " if token.space_after else "|")

    return "".join(map(written, tokens))[:-1]


def read_wording(text: str) -> list[Token]:
    found = list(_TOKEN.finditer(text := unicodedata.normalize("NFC", text.strip())))
    tokens = [
        Token(unquote(own[1]), tuple(map(unquote, own[2].split(","))) if own[2] else (), own[3] != "|")
        for own in found
    ]
    forms = [*forms_of(tokens), *(token.form for token in tokens)]
    is_whole = "".join(own[0] for own in found) == text and all(len(own.words) != 1 for own in tokens)
    if not is_whole or any(not form or form != " ".join(form.split()) for form in forms):
        raise EditError(f"`{text}` cannot be read as words. Write them as in `l'|eau du{{de,le}} puits`")
    return tokens
