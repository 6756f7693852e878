"""What TEI for spoken language (ISO 24624) and ANCOR's TEI share: their namespaces and their timeline."""

from pathlib import Path
from xml.etree.ElementTree import Element

from asrcoref.core.errors import InputError
from asrcoref.formats.times import parse_seconds

_SECONDS = {"s": 1, "ms": 0.001, "cs": 0.01, "min": 60, "h": 3600}


def without_namespaces(root: Element) -> Element:
    """Files differ in what they prefix, and ANCOR's prefix their attributes too."""
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    return root


def pointers(element: Element, attribute: str) -> list[str]:
    """The ids that an attribute such as `who="#a #b"` points at."""
    return [pointer.removeprefix("#") for pointer in element.get(attribute, "").split()]


class Timeline:
    def __init__(self, root: Element, path: Path) -> None:
        self._path = path
        self._times: dict[str, float | None] = {}
        self._origin = 0.0
        for timeline in root.iter("timeline"):
            for point in timeline.iter("when"):
                self._times[point.get("id", "")] = self._seconds(point, timeline)

    def _seconds(self, point: Element, timeline: Element) -> float | None:
        if (interval := point.get("interval")) is None:
            absolute = parse_seconds(point.get("absolute", ""))
            if not self._times:
                # An origin of an hour or more is the time of day at which the recording starts.
                self._origin = absolute if absolute and absolute >= _SECONDS["h"] else 0.0
                absolute = absolute or 0.0
            return None if absolute is None else absolute - self._origin
        unit, length = point.get("unit") or timeline.get("unit", "s"), parse_seconds(interval)
        if interval in ("unknown", "regular", "irregular") or interval.startswith("-"):
            return None
        if length is None or unit not in _SECONDS:
            cause = f"the point {point.get('id')} is at '{interval[:20]} {unit[:20]}', which is not a time"
            raise InputError(self._path, f"{cause}. Write it in seconds.")
        since = self.at(point, "since") if point.get("since") else 0.0
        return None if since is None else round(since + length * _SECONDS[unit], 6)

    def at(self, element: Element, attribute: str) -> float | None:
        """The time that an attribute points at. Some programs write the time itself there."""
        name = next(iter(pointers(element, attribute)), "")
        if name and name not in self._times and parse_seconds(name) is None:
            cause = f"<{element.tag}> points at '{name[:40]}', which the timeline does not have"
            raise InputError(self._path, f"{cause}. Export it again.")
        return self._times.get(name, parse_seconds(name)) if name else None
