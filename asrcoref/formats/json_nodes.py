"""The objects of a JSON file, and the values at given places in them.

A place is written `alternatives.0.content`, and `.` is the object itself. Of several places with spaces
between them, the first that holds something counts. `offset/1000` is a number of thousandths.
"""

import json
import math
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from asrcoref.core.errors import InputError
from asrcoref.files.plain import read_lines
from asrcoref.formats.times import parse_seconds

_SPACE = re.compile(r"\s*")
_ISO_DURATION = re.compile(r"PT(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
# In a French locale, Vosk writes `"end" : 2,35`, which is never JSON.
_DECIMAL_COMMA = re.compile(r'("(?:conf|confidence|start|end)\\?" ?: ?-?\d+),(?=\d)')


class JsonNode(NamedTuple):
    value: Any
    path: Path
    line: int | None = None
    place: str = ""
    maker: str = ""

    def get(self, places: str) -> Any:
        for steps in _steps(places):
            value = self.value
            try:
                for step in steps:
                    value = value[step]
            except (LookupError, TypeError):
                continue
            if value is not None:
                return value
        return None

    def shows(self, signs: str) -> bool:
        """Whether one of the signs, which have commas between them, holds.

        A sign is one or more of `place` (it has a value), `!place` (it has none) and `place=pattern`.
        """
        return any(all(map(self._meets, sign.split())) for sign in signs.split(",") if sign)

    def _meets(self, condition: str) -> bool:
        place, _, pattern = condition.removeprefix("!").partition("=")
        value = self.get(place)
        is_met = value is not None and (not pattern or re.fullmatch(pattern, str(value), re.DOTALL))
        return bool(is_met) != condition.startswith("!")

    def each(self, places: str) -> list["JsonNode"]:
        """The objects in a list, or the one object that stands there."""
        for place in places.split():
            if isinstance(found := self.get(place), dict):
                return [self._replace(value=found, place=f"{self.place}{place}.".removesuffix(".."))]
            if isinstance(found, list) and found:
                inner = f"{self.place}{place}"
                return [
                    JsonNode(v, self.path, self.line, f"{inner}.{n}.", self.maker)
                    for n, v in enumerate(found)
                ]
            if found:
                raise self.fault(place, "a list is expected")
        return []

    def text(self, places: str) -> str | None:
        if isinstance(value := self.get(places), dict | list):
            raise self.fault(places, "a text is expected")
        if isinstance(value, float) and value.is_integer():
            # A table that was saved as JSON has the speaker 1 as 1.0.
            value = int(value)
        return None if value is None else str(value)

    def number(self, places: str) -> float | None:
        """From `1.5`, `"1.5s"`, `"0:01.5"`, `"PT1.5S"` or `{"seconds": "1", "nanos": 500000000}`."""
        if self.get(places) is None:
            return None
        place = next(own for own in places.split() if self.get(own) is not None) if "/" in places else places
        value = self.get(place)
        try:
            if isinstance(value, dict) and value.keys() <= {"seconds", "nanos"}:
                value = round(float(value.get("seconds", 0)) + float(value.get("nanos", 0)) / 1e9, 6)
            elif isinstance(value, str) and (parts := _ISO_DURATION.fullmatch(value)):
                value = sum(
                    float(part) * unit for part, unit in zip(parts.groups("0"), (3600, 60, 1), strict=True)
                )
            elif isinstance(value, str):
                value = value.removesuffix("s") if (clock := parse_seconds(value)) is None else clock
            number = float(value) / float(place.partition("/")[2] or 1)
        except (TypeError, ValueError, OverflowError):
            raise self.fault(place, "a number is expected") from None
        # WhisperX writes NaN for what it could not align.
        return number if math.isfinite(number) else None

    def fault(self, places: str, cause: str) -> InputError:
        place = max(places.split(), key=lambda own: self.get(own) is not None).partition("/")[0]
        message = f"not as {self.maker} writes it ({self.place}{place}: {cause})"
        return InputError(self.path, f"{message}. Export or transcribe it again.", self.line)


@cache
def _steps(places: str) -> list[list[str | int]]:
    return [
        [int(step) if re.fullmatch(r"-?\d+", step) else step for step in steps if step]
        for steps in (place.partition("/")[0].split(".") for place in places.split())
    ]


def read_nodes(path: Path) -> list[JsonNode]:
    """The file's only object, those of its list, or those that follow one another."""
    try:
        found = list(_values(_DECIMAL_COMMA.sub(r"\1.", "\n".join(line for _, line in read_lines(path)))))
        # Vosk returns each result as a string of JSON, and scripts save the list of them as it is.
        return [
            JsonNode(
                json.loads(item) if isinstance(item, str) and item.startswith("{") else item,
                path,
                line if len(found) > 1 else None,
                f"{number}." if isinstance(value, list) else "",
            )
            for value, line in found
            for number, item in enumerate(value if isinstance(value, list) else [value])
        ]
    except json.JSONDecodeError as error:
        message = f"not JSON ({error.msg}). Export it again."
        raise InputError(path, message, error.lineno) from None
    except (RecursionError, ValueError):
        raise InputError(path, "it is nested too deep, or a number is too long. Export it again.") from None


def _values(text: str) -> Iterator[tuple[Any, int]]:
    """Each with its first line."""
    decoder, start, end, line = json.JSONDecoder(), 0, 0, 1
    while (space := _SPACE.match(text, end)) and not (end and space.end() == len(text)):
        line, start = line + text.count("\n", start, space.end()), space.end()
        value, end = decoder.raw_decode(text, start)
        yield value, line
