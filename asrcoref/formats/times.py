"""Times as people and subtitle files write them."""

import re

_TIME = re.compile(r"(?:(?:(\d{1,4}):)?(\d{1,4}):)?(\d{1,9}(?:[.,]\d*)?|[.,]\d+|\d(?:[.,]\d+)?[eE][-+]?0?\d)")


def parse_seconds(text: str) -> float | None:
    """Read `83.5`, `83,5`, `1:23.5` or `00:01:23,500`."""
    if not (match := _TIME.fullmatch(text.strip())):
        return None
    return int(match[1] or 0) * 3600 + int(match[2] or 0) * 60 + float(match[3].replace(",", "."))
