"""Look for a document between two times, and say why it is not found."""

from asrcoref.core.document import Document
from asrcoref.core.errors import MismatchError
from asrcoref.projection.alignment.aligner import Alignment, align_document
from asrcoref.projection.alignment.recording import Recording

_REMEDY = "Check its start and end: a spreadsheet turns 5:00 into five hours, so seconds are safer."


def aligned_between(
    document: Document, recording: Recording, start: float | None, end: float | None
) -> Alignment:
    """Times that cannot bound this transcript are refused: the whole of it may hold the wrong passage."""
    if start or end is not None:
        if (last := _last_time(recording)) is None:
            raise MismatchError(
                f"it has a start or an end, and the transcript '{recording.name}' has no times. "
                "Give a transcript with times, or leave the start and end out."
            )
        if start and start >= last:
            raise MismatchError(
                f"its start, {_clock(start)}, lies past the end of the transcript '{recording.name}', "
                f"{_clock(last)}. {_REMEDY}"
            )
    return align_document(document, recording, start, end)


def found_between(
    document: Document, recording: Recording, start: float | None, end: float | None, min_match: float
) -> Alignment:
    """A document that is not found may only have the wrong times, so the error names them."""
    alignment = aligned_between(document, recording, start, end)
    if not (fault := alignment.fit.fault(min_match)):
        return alignment
    message = (
        f"match rate {alignment.match_rate:.0%} with the transcript '{recording.name}', and {fault}. "
        "Check that it is the right recording, or lower --min-match."
    )
    if start or end is not None:
        last = _last_time(recording) if end is None else end
        message += f" Only {_clock(start or 0)} to {_clock(last or 0)} was searched. {_REMEDY}"
    raise MismatchError(message)


def _last_time(recording: Recording) -> float | None:
    return max((last or first for first, last in recording.text.times if first is not None), default=None)


def _clock(seconds: float) -> str:
    minutes, rest = divmod(seconds, 60)
    return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest // 1:02.0f}"
