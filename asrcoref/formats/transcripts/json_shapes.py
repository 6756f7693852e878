"""What the JSON formats share: a file is parsed once, and its shape says which recogniser wrote it."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from asrcoref.core.errors import InputError
from asrcoref.core.transcript import Transcript
from asrcoref.files.plain import read_lines
from asrcoref.formats.registry import TranscriptFormat
from asrcoref.formats.transcripts.bundle import Bundle

SUFFIXES = [".json", ".jsonl"]
_SPACE = re.compile(r"\s*")

# WhisperX writes NaN for what it could not align.
Number = Annotated[float | None, AfterValidator(lambda x: x if x is not None and abs(x) < 1e9 else None)]


class JsonPart(BaseModel):
    # A run reads one shape, so the others' validators are never built.
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


Part = TypeVar("Part", bound=JsonPart)


class JsonObjects(NamedTuple):
    """The objects of a file: its only one, those of its list, or those that follow one another."""

    path: Path
    values: list[Any]
    lines: list[int | None]
    maker: str = ""

    def each(self, model: type[Part]) -> list[Part]:
        parts = []
        for number, (value, line) in enumerate(zip(self.values, self.lines, strict=True)):
            try:
                parts.append(model.model_validate(value))
            except ValidationError as error:
                fault = error.errors()[0]
                place = ".".join(map(str, [number] * (len(self.values) > 1) + list(fault["loc"])))
                cause = f"not as {self.maker} writes it ({place or 'top level'}: {fault['msg']})"
                raise InputError(self.path, f"{cause}. Export or transcribe it again.", line) from None
        return parts

    def only(self, model: type[Part]) -> Part:
        if len(self.values) > 1:
            message = (
                f"it holds {len(self.values)} results of {self.maker}. Give each recording its own file."
            )
            raise InputError(self.path, message, self.lines[1])
        return self.each(model)[0]


@dataclass(frozen=True)
class JsonShape:
    name: str
    maker: str
    keys: str
    """What tells it from the others, for the message that lists the known shapes."""
    fits: Callable[[dict[str, Any]], bool]
    read: Callable[[JsonObjects], Transcript | Bundle]
    version: str = "1"

    @property
    def format(self) -> TranscriptFormat:
        return TranscriptFormat(self.name, SUFFIXES, partial(_read_as, self), version=self.version)


def _read_as(shape: JsonShape, path: Path) -> Transcript:
    content = read_json(path, [shape])
    return content.whole(path) if isinstance(content, Bundle) else content


def read_json(path: Path, shapes: Sequence[JsonShape]) -> Transcript | Bundle:
    """By the first of the shapes that fits every object of the file."""
    objects = _objects(path)
    if objects.values and all(isinstance(value, dict) for value in objects.values):
        for shape in shapes:
            if all(map(shape.fits, objects.values)):
                return shape.read(objects._replace(maker=shape.maker))
    odd = (
        (value, line)
        for value, line in zip(objects.values, objects.lines, strict=True)
        if not (isinstance(value, dict) and any(shape.fits(value) for shape in shapes))
    )
    if (first := next(odd, None)) is None:
        found = "it mixes several shapes" if objects.values else "it is an empty list"
    elif isinstance(first[0], dict):
        found = f"its keys are {', '.join(key[:30] for key in list(first[0])[:6]) or 'none'}"
    else:
        found = "it holds something other than objects"
    known = "; ".join(f"{shape.maker} ({shape.keys})" for shape in shapes)
    message = f"JSON of an unknown shape: {found}. Export it as SRT or CTM, or in a known shape: {known}."
    raise InputError(path, message, first[1] if first else None)


def _objects(path: Path) -> JsonObjects:
    try:
        found = list(_values("\n".join(line for _, line in read_lines(path))))
        values, lines = [], []
        for value, line in found:
            for item in value if isinstance(value, list) else [value]:
                # Vosk returns each result as a string of JSON, and scripts save the list of them as it is.
                values.append(json.loads(item) if isinstance(item, str) and item.startswith("{") else item)
                lines.append(line if len(found) > 1 else None)
    except json.JSONDecodeError as error:
        message = f"not JSON ({error.msg}). Export or transcribe it again."
        raise InputError(path, message, error.lineno) from None
    except (RecursionError, ValueError):
        raise InputError(path, "not a transcript: it is nested too deep, or a number is too long.") from None
    return JsonObjects(path, values, lines)


def _values(text: str) -> Iterator[tuple[Any, int]]:
    """Each with its first line."""
    decoder, start, line = json.JSONDecoder(), 0, 1
    end = 0
    while space := _SPACE.match(text, end):
        if end and space.end() == len(text):
            return
        line, start = line + text.count("\n", start, space.end()), space.end()
        value, end = decoder.raw_decode(text, start)
        yield value, line


def first_of(value: dict[str, Any], key: str) -> dict[str, Any]:
    """The first object in the list under a key, or an empty one if the file has anything else there."""
    items = value.get(key)
    return items[0] if isinstance(items, list) and items and isinstance(items[0], dict) else {}
