"""When each word of a sentence was said, and by whom, as far as the sentence tells."""

from asrcoref.core.document import Sentence
from asrcoref.formats.times import parse_seconds

Interval = tuple[float, float]


def word_items(sentence: Sentence) -> list[dict[str, str]]:
    """The MISC of each word, with that of the multiword token that it is in."""
    inherited = {
        str(number): [item for item in token.misc if item != "SpaceAfter=No" or number == token.last]
        for token in sentence.multiword_tokens
        for number in range(token.first, token.last + 1)
    }
    return [
        dict(item.partition("=")[::2] for item in (*inherited.get(w.id, ()), *w.misc)) for w in sentence.words
    ]


def word_speakers(sentence: Sentence) -> list[str | None]:
    """A word that someone else said has a `Speaker` of its own."""
    speaker = sentence.get("speaker")
    return [items.get("Speaker") or speaker for items in word_items(sentence)]


def word_times(sentence: Sentence) -> list[Interval | None]:
    pairs = ((own.get("AlignBegin", ""), own.get("AlignEnd", "")) for own in word_items(sentence))
    return [
        (int(start) / 1000, int(end) / 1000) if start.isdecimal() and end.isdecimal() else None
        for start, end in pairs
    ]


def turn_time(sentence: Sentence) -> Interval | None:
    times = [
        time for time in map(parse_seconds, (sentence.get("turn_time") or "").split()) if time is not None
    ]
    return (times[0], times[1]) if len(times) == 2 else None


def covering(intervals: list[Interval | None]) -> Interval | None:
    known = list(filter(None, intervals))
    return (min(start for start, _ in known), max(end for _, end in known)) if known else None
