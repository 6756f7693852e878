"""A sentence with its mentions in one cell of the sheet: `[#e1 le voisin] vend [#e2 sa maison] .`"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from urllib.parse import unquote

from asrcoref.core.document import Mention, Word
from asrcoref.corpus.syntax.fixed import with_fixed_head
from asrcoref.languages.profile import fold
from asrcoref.review.corrections.anchors import EditError, items, spell
from asrcoref.review.corrections.derive import Annotation
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.labels import entity_label

SPLIT, JOIN = "//", "<<"
# It parts a mention's label from the number that its pieces share. No entity id holds one.
_PIECE = "-"


def plain(text: str) -> str:
    """The text without what a spreadsheet's autocorrection changes."""
    return fold(unicodedata.normalize("NFKC", text)).translate(_QUOTES)


_QUOTES = str.maketrans("“”«»–—", '""""--')


def write_cell(editor: Editor, index: int) -> str:
    """A mention with a gap, or one that crosses another, is written in pieces: `[#e1-1 a] b [#e1-1 c]`."""
    sentence = editor.sentences[index]
    text: list[str | Mention] = []
    stack: list[Mention] = []
    holders = _holders(sentence.mentions)
    for position, word in enumerate((*sentence.words, None)):
        inside = holders.get(position, [])
        while stack != inside[: len(stack)]:
            stack.pop()
            text.append("]")
        text += inside[len(stack) :]
        stack = inside
        text += [spell(word)] if word else []
    pieces = Counter(item for item in text if isinstance(item, Mention))
    tags = {m: f"{_PIECE}{n}" for n, m in enumerate((m for m in pieces if pieces[m] > 1), 1)}
    written = (
        item if isinstance(item, str) else f"[#{entity_label(item.entity)}{tags.get(item, '')}"
        for item in text
    )
    return " ".join(written).replace(" ]", "]")


def _holders(mentions: Iterable[Mention]) -> dict[int, list[Mention]]:
    """The mentions that hold each word, in the order given."""
    holders: dict[int, list[Mention]] = {}
    for mention in mentions:
        for position in mention.words:
            holders.setdefault(position, []).append(mention)
    return holders


@dataclass
class _Bracket:
    label: str | None = None
    words: list[int] = field(default_factory=list)
    head: int | None = None


def read_cell(text: str, words: Sequence[Word], span: range) -> Annotation:
    """The annotation of these words. A mention's entity is its label; one with no label gets its own."""
    found = items(text)
    starts = {span.start}
    if found[:1] == [JOIN]:
        found, starts = found[1:], set()
    brackets: list[_Bracket] = []
    stack: list[_Bracket] = []
    position = span.start
    for previous, item in zip(["", *found], found, strict=False):
        if item == "[":
            stack.append(_Bracket())
            brackets.append(stack[-1])
        elif item == "]":
            if not stack or not stack.pop().words:
                raise EditError("a `]` closes no words. Remove it, or add its `[`")
        elif item.startswith("#"):
            if previous != "[" or not item[1:].partition(_PIECE)[0]:
                raise EditError(f"the label `{item}` must be a name just after a `[`, as in `[#e1 le chat]`")
            stack[-1].label = item[1:]
        elif item == SPLIT:
            if stack or not span.start < position < span.stop:
                raise EditError(f"`{SPLIT}` must stand between two words, and outside every mention")
            starts.add(position)
        else:
            form = item.lstrip("*")
            if stars := len(item) - len(form):
                if stars > len(stack) or stack[-stars].head is not None:
                    raise EditError(f"`{item}` must mark the one head of a mention around it")
                stack[-stars].head = position
            if form:
                _check_word(form, words[position] if position < span.stop else None)
                for bracket in stack:
                    bracket.words.append(position)
                position += 1
    if position < span.stop:
        raise EditError(f"the word “{words[position].form}” is missing. Put it back")
    if stack:
        raise EditError("a `[` is not closed. Add its `]`")
    mentions = _mentions(brackets, words)
    if any(m.words[0] < start <= m.words[-1] for m in mentions for start in starts):
        raise EditError(f"`{SPLIT}` stands between the pieces of a mention. Move it")
    return Annotation({mention.words: mention for mention in mentions}, starts)


def _check_word(form: str, word: Word | None) -> None:
    if word is None or plain(unquote(form)) != plain(unquote(spell(word))):
        expected = f"“{spell(word)}”" if word else "the end"
        raise EditError(f"“{form}” stands where the transcript has {expected}. Export the sheet again")


def _mentions(brackets: Sequence[_Bracket], words: Sequence[Word]) -> list[Mention]:
    groups: dict[str | int, list[_Bracket]] = {}
    for number, bracket in enumerate(brackets):
        label = bracket.label or ""
        groups.setdefault(label if _PIECE in label else number, []).append(bracket)
    mentions = []
    for pieces in groups.values():
        span = tuple(sorted({position for piece in pieces for position in piece.words}))
        heads = [piece.head for piece in pieces if piece.head is not None]
        if len(heads) > 1 or (heads and heads[0] not in span):
            raise EditError("a mention has one head, which is one of its words. Remove a `*`")
        mention = Mention((pieces[0].label or f"[{span}]").partition(_PIECE)[0], span)
        mentions.append(with_fixed_head(replace(mention, head=heads[0]), True) if heads else mention)
    for a, b in (pair for own in _holders(mentions).values() for pair in combinations(own, 2)):
        if a.words == b.words or (a.entity == b.entity and a.crosses(b)):
            text = " ".join(words[position].form for position in a.words)
            fault = "is a mention twice" if a.words == b.words else "crosses a mention of the same entity"
            raise EditError(f"“{text}” {fault}. Change or remove one of them")
    return mentions
