"""The times between which a document is looked for, and what is said when they cannot be right."""

import logging

from asrcoref.core.document import Document
from asrcoref.core.errors import MismatchError
from asrcoref.projection.alignment.aligner import Alignment, checked_alignment
from asrcoref.projection.alignment.recording import Recording

log = logging.getLogger(__name__)

_REMEDY = "Check its start and end: a spreadsheet turns 5:00 into five hours, so seconds are safer."


def aligned_between(
    document: Document, recording: Recording, start: float | None, end: float | None, min_match: float
) -> Alignment:
    """A document that is not found may only have the wrong times, so the error names them."""
    if (last := _last_time(recording, start, end)) is None:
        warn_of_bounds(document, recording, start, end)
        return checked_alignment(document, recording, start, end, min_match)
    try:
        return checked_alignment(document, recording, start, end, min_match)
    except MismatchError as error:
        if start is not None and start >= last:
            raise MismatchError(_past_the_end(recording, start, last)) from None
        searched = f"{_clock(start or 0)} to {_clock(last if end is None else end)}"
        raise MismatchError(f"{error} Only {searched} was searched. {_REMEDY}") from None


def warn_of_bounds(document: Document, recording: Recording, start: float | None, end: float | None) -> None:
    if start is None and end is None:
        return
    if (last := _last_time(recording, start, end)) is None:
        log.warning(
            "%s: the transcript '%s' has no times, so the start and end are not used, and all of it is "
            "searched.",
            document.id,
            recording.name,
        )
    elif start is not None and start >= last:
        log.warning("%s: %s", document.id, _past_the_end(recording, start, last))


def _last_time(recording: Recording, start: float | None, end: float | None) -> float | None:
    """Where the transcript ends, if it has times and there are bounds to hold against them."""
    if start is None and end is None:
        return None
    return max((last or first for first, last in recording.text.times if first is not None), default=None)


def _past_the_end(recording: Recording, start: float, last: float) -> str:
    return (
        f"its start, {_clock(start)}, lies past the end of the transcript '{recording.name}', "
        f"{_clock(last)}. {_REMEDY}"
    )


def _clock(seconds: float) -> str:
    minutes, rest = divmod(seconds, 60)
    return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest // 1:02.0f}"
