"""The page of chains: each entity with its mentions, and the whole text with its marks."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

from asrcoref.core.chains import ChainEntity, ChainMention, Chains, ChainSentence

if TYPE_CHECKING:
    from jinja2 import Template

_CONTEXT_CHARACTERS = 50


class Context(NamedTuple):
    before: str
    after: str


def sentence_of(chains: Chains, mention: ChainMention) -> ChainSentence:
    place = bisect_right(chains.sentences, mention.char_start or 0, key=attrgetter("char_start"))
    return chains.sentences[max(0, place - 1)]


def context_of(chains: Chains, mention: ChainMention) -> Context:
    """Whole words of its sentence."""
    sentence, start, end = sentence_of(chains, mention), mention.char_start or 0, mention.char_end or 0
    low, high = start - _CONTEXT_CHARACTERS, end + _CONTEXT_CHARACTERS
    before = chains.text[max(low, sentence.char_start) : start]
    after = chains.text[end : min(high, sentence.char_end)]
    return Context(
        re.sub(r"^\S*(?=\s)|^", "…", before, count=1) if low > sentence.char_start else before,
        re.sub(r"(?<=\s)\S*\Z|\Z", "…", after, count=1) if high < sentence.char_end else after,
    )


def anchor_of(mention: ChainMention, document: int = 1) -> str:
    return f"d{document}-{mention.char_start}-{mention.char_end}"


def _marked(chains: Chains) -> Iterator[tuple[ChainSentence, list[Any]]]:
    """Each sentence in pieces: text, an entity and its mention to open a mark, and `None` to end it."""
    marks: dict[int, list[tuple[ChainEntity, ChainMention]]] = {}
    for entity in chains.entities:
        for mention in entity.mentions:
            if mention.char_start is not None:
                marks.setdefault(sentence_of(chains, mention).char_start, []).append((entity, mention))
    for sentence in chains.sentences:
        pieces, done, ends = list[Any](), sentence.char_start, [sentence.char_end]
        own = sorted(marks.get(done, ()), key=lambda mark: (mark[1].char_start, -len(mark[1].text)))
        for mark in (*own, None):
            start = (mark[1].char_start or 0) if mark else sentence.char_end
            while ends[1:] and ends[-1] <= start:
                pieces += chains.text[done : ends[-1]], None
                done = ends.pop()
            pieces.append(chains.text[done:start])
            done = start
            if mark:
                pieces.append(mark)
                ends.append(min(mark[1].char_end or 0, ends[-1]))
        yield sentence, pieces


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


@cache
def template(name: str) -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    pages = Environment(
        loader=PackageLoader(__package__, "pages"), autoescape=True, undefined=StrictUndefined
    )
    pages.filters |= {"clock": clock, "anchor": anchor_of, "context_of": context_of, "marked": _marked}
    return pages.get_template(name)


def write_page(documents: Iterable[Chains], file: TextIO, address_of: Callable[[Chains], str | None]) -> None:
    file.writelines(template("chains.html").generate(documents=((own, address_of(own)) for own in documents)))
