"""Many programs imitate Whisper's `segments`, each with its own names for the times and the speaker."""

import re
from functools import lru_cache
from typing import NamedTuple

from asrcoref.formats.json_nodes import JsonNode

_UNIT = r"(?:time|at|ts|timestamp|offset)?(?:in)?(?:(?P<ms>ms|msec|millis|milliseconds)|s|secs?|seconds)?"
# They are matched against a key in lower case, with nothing between its words. The first that fits counts.
_START = (rf"(?:time|ts|t)?(?:start|begin|from){_UNIT}", rf"(?:offset|time|timestamp|t0){_UNIT}")
_END = (rf"(?:time|ts|t)?(?:end|stop|finish|to){_UNIT}", "t1")
_DURATION = (rf"(?:duration|dur){_UNIT}",)
_SPEAKER = (r"(?:speaker|spk|locuteur|participant|talker|who)(?:id|label|name|tag|index|idx|no|number)?",)
# These hold both times, as a pair or as an object.
_HOLDERS = ("timestamp", "timestamps", "time", "times", "timing", "span")
_LIKE_A_TIME = re.compile("time|stamp|start|begin|offset")
_LIKE_A_SPEAKER = re.compile("^(?!.*(?:turn|change|conf|score|prob|count|embed)).*(?:speaker|spk|diari)")


class Dialect(NamedTuple):
    """The places of an object's values."""

    start: str
    end: str
    duration: str
    speaker: str
    unread: str | None
    """A key that seems to hold the times or the speaker, where none was found."""


def dialect_of(node: JsonNode) -> Dialect:
    items = node.value.items() if isinstance(node.value, dict) else ()
    return _dialect(
        tuple((key, isinstance(value, dict | list)) for key, value in items if value not in (None, "", []))
    )


@lru_cache(maxsize=256)
def _dialect(keys: tuple[tuple[str, bool], ...]) -> Dialect:
    """From its keys, each with whether it holds a list or an object."""
    nested = [key for key, is_nested in keys if is_nested]
    holders = [key for key in nested if key.lower() in _HOLDERS]
    names = {key: re.sub("[-_]", "", key.lower()) for key, _ in keys if key not in holders}

    def named(patterns: tuple[str, ...]) -> list[str]:
        matches = ((key, re.fullmatch(pattern, name)) for pattern in patterns for key, name in names.items())
        return [f"{key}/1000" if match.lastgroup else key for key, match in matches if match]

    def time(patterns: tuple[str, ...], steps: str) -> str:
        if "offsets" in nested:
            return " ".join(f"offsets.{step}/1000" for step in steps.split())
        return " ".join([*named(patterns), *(f"{key}.{step}" for key in holders for step in steps.split())])

    start, end = time(_START, "0 start from begin"), time(_END, "1 end to")
    speaker = " ".join(
        f"{key}.name {key}.label {key}.id" if key in nested else key for key in named(_SPEAKER)
    )
    hints = [hint for hint, found in ((_LIKE_A_TIME, start), (_LIKE_A_SPEAKER, speaker)) if not found]
    unread = next((key for key, _ in keys for hint in hints if hint.search(key.lower())), None)
    return Dialect(start, end, " ".join(named(_DURATION)), speaker, unread)
