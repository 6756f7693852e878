"""The tables and the HTML with which results show themselves in a notebook. Users' text stays text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from markupsafe import Markup

from asrcoref.core.annotation import Sentence

if TYPE_CHECKING:
    from pandas import DataFrame


MAX_ROWS, MAX_WORDS = 30, 600
# The golden angle keeps neighbouring numbers' colours apart.
_HUE_STEP = 137.5
_NOTHING = Markup()


def frame(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(list(rows), columns=list(columns))


def marked(sentence: Sentence, numbers: Mapping[str, int]) -> Markup:
    before, after = defaultdict[int, Markup](Markup), defaultdict[int, Markup](Markup)
    for mention in sentence.mentions:
        number = numbers.get(mention.entity)
        style = f"color:hsl({number * _HUE_STEP % 360:.0f},75%,42%)" if number else "opacity:.45"
        closer = Markup('<b style="{}" title="{}">]<sub>{}</sub></b>').format(
            style, mention.entity, number or ""
        )
        for first, last in mention.parts:
            before[first] += Markup('<b style="{}">[</b>').format(style)
            after[last] = closer + after[last]
    joined = {positions[-1] for _, positions, is_spaced in sentence.spaced_tokens() if not is_spaced}
    words = (
        before[at] + ("∅" if word.is_empty else word.form) + after[at] + " " * (at not in joined)
        for at, word in enumerate(sentence.words[:MAX_WORDS])
    )
    return _NOTHING.join(words) + "…" * (len(sentence.words) > MAX_WORDS)


def table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Markup:
    def line(cells: Iterable[object], tag: str) -> Markup:
        cell = Markup(f'<{tag} style="text-align:left">{{}}</{tag}>')
        return Markup("<tr>{}</tr>").format(_NOTHING.join(map(cell.format, cells)))

    body = _NOTHING.join(line(row, "td") for row in rows)
    return Markup("<table><thead>{}</thead><tbody>{}</tbody></table>").format(line(header, "th"), body)


def rest(number: int, noun: str) -> Markup:
    return Markup("<p>And {:,} more {}.</p>").format(number, noun) if number > 0 else _NOTHING


def box(result: object, *parts: Markup) -> str:
    # The classes keep a notebook from reading `$` as the start of a formula.
    box = Markup('<div class="tex2jax_ignore mathjax_ignore"><p><b>{}</b></p>{}</div>')
    return str(box.format(repr(result)[1:-1], _NOTHING.join(parts)))
