"""Subtitles show the same words in several cues, for the viewer's sake. Here each is said once."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from asrcoref.core.transcript import TimedWord

STAMP = re.compile(r"<((?:\d+:)?\d+:\d+[.,]\d+)>")
_MARKUP = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt)\b[^<>]*>|<[\d:.,]+>|\{\\[^{}]*\}", re.IGNORECASE)
_HIGHLIGHT = re.compile(r"<(u|b|font|c)\b[^<>]*>([^<>]+)</\1>", re.IGNORECASE)
_TOUCHING_SECONDS = 0.1


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]
    words: tuple[TimedWord, ...] = ()

    @property
    def shown(self) -> list[str]:
        return [" ".join(plain(line).split()) for line in self.lines]


def plain(text: str) -> str:
    return html.unescape(_MARKUP.sub("", text))


def said_once(cues: Sequence[Cue]) -> list[Cue]:
    """A way of repeating is undone only if it shows in the file as a whole, since people repeat lines too."""
    cues = [cue for cue in cues if any(cue.shown)]
    pairs = list(pairwise(cues))
    if any(_highlight_moves(*pair) for pair in pairs):
        return list(_without_highlighting(cues))
    rolled = sum(0 < _rolled_lines(before, cue) < len(cue.lines) for before, cue in pairs)
    has_signs = any(c.end - c.start < _TOUCHING_SECONDS or STAMP.search("".join(c.lines)) for c in cues)
    held = sum(_rolled_lines(b, c) > 0 and c.end - c.start < _TOUCHING_SECONDS for b, c in pairs)
    if (rolled + held) * 4 >= len(pairs) and rolled + held >= (1 if has_signs else 2):
        return list(_without_rolling(cues))
    if 2 * sum(_grows(*pair) for pair in pairs) > max(len(pairs), 4):
        return list(_without_growing(cues))
    return list(cues)


def _highlight(cue: Cue) -> tuple[int, str] | None:
    """The place and the text of the one word that stands out."""
    text = " ".join(cue.lines)
    matches = list(_HIGHLIGHT.finditer(text))
    return (len(plain(text[: matches[0].start()])), plain(matches[0][2])) if len(matches) == 1 else None


def _highlight_moves(before: Cue, cue: Cue) -> bool:
    first, second = _highlight(before), _highlight(cue)
    if not (first or second) or " ".join(before.shown) != " ".join(cue.shown):
        return False
    if first and second:
        return first[0] < second[0]
    # Between two words, the line is shown with none underlined.
    return "<u>" in "".join(before.lines) and abs(cue.start - before.end) < _TOUCHING_SECONDS


def _without_highlighting(cues: Sequence[Cue]) -> Iterator[Cue]:
    """A line is said again only when the highlight goes back."""
    runs: list[list[Cue]] = []
    place = -1
    for cue in cues:
        highlight = _highlight(cue)
        is_same = bool(runs) and " ".join(runs[-1][0].shown) == " ".join(cue.shown)
        if not is_same or (highlight[0] <= place if highlight else place < 0):
            runs.append([])
            place = -1
        runs[-1].append(cue)
        place = highlight[0] if highlight else place
    for run in runs:
        words: list[TimedWord] = []
        for cue in run:
            if highlight := _highlight(cue):
                word = TimedWord(highlight[1].strip(), cue.start, cue.end)
                # French sets `?` apart, and its share of the line's time is the last word's.
                if words and not any(map(str.isalnum, word.text)):
                    word = replace(words.pop(), end=cue.end)
                words.append(word)
        yield Cue(run[0].start, run[-1].end, run[0].lines, tuple(words))


def _rolled_lines(before: Cue, cue: Cue) -> int:
    """How many of its first lines were the last ones of the cue before. A line with word times is new."""
    if cue.start - before.end > _TOUCHING_SECONDS and len(cue.lines) == 1:
        return 0
    old, new = before.shown, cue.shown
    counts = [n for n in range(1, min(len(old), len(new), 4) + 1) if old[-n:] == new[:n]]
    counts = [n for n in counts if not STAMP.search("".join(cue.lines[:n]))]
    return max([n for n in counts if n < len(new)] or counts, default=0)


def _without_rolling(cues: Sequence[Cue]) -> Iterator[Cue]:
    yield cues[0]
    was_held = False
    for before, cue in pairwise(cues):
        lines = cue.lines[_rolled_lines(before, cue) :]
        # A line is held on the screen for one cue. If it comes once more, it was said again.
        if not lines and was_held and cue.end - cue.start >= _TOUCHING_SECONDS:
            lines = cue.lines
        was_held = not lines
        if lines:
            yield cue._replace(lines=lines)


def _grows(before: Cue, cue: Cue) -> bool:
    is_next = abs(cue.start - before.end) < _TOUCHING_SECONDS
    return is_next and " ".join(cue.shown).startswith(" ".join(before.shown) + " ")


def _without_growing(cues: Sequence[Cue]) -> Iterator[Cue]:
    """Live captions add a word at a time to the same line."""
    run: list[Cue] = []
    for cue, following in zip(cues, [*cues[1:], None], strict=True):
        run.append(cue)
        if not (following and _grows(cue, following)):
            texts = ["", *(" ".join(one.shown) for one in run)]
            added = (new[len(old) :].strip() for old, new in pairwise(texts))
            words = tuple(TimedWord(text, one.start, one.end) for text, one in zip(added, run, strict=True))
            yield Cue(run[0].start, cue.end, cue.lines, words if len(run) > 1 else ())
            run = []
