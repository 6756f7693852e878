"""The order of the steps in all the documents, so that undo finds the last one in any tab."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from asrcoref.core.errors import InputError
from asrcoref.review.corrections.file import Correction, read_history, reviewer_name
from asrcoref.review.corrections.undo import number_of, tab_of
from asrcoref.review.queue.files import Stamp, file_stamp


class Trail:
    def __init__(self, files: Sequence[Path], reviewer: str) -> None:
        self._files, self._reviewer = files, reviewer_name(reviewer)
        self._read: dict[int, tuple[Stamp, list[Correction]]] = {}

    def numbered(self, step: str) -> str:
        """The name under which a new step is written."""
        return f"{step}-{max((number_of(line.step) for _, line in self._lines()), default=0) + 1}"

    def last(self, tab: str, is_undone: bool) -> tuple[int, Correction] | None:
        """The document and the line of the last step from that tab, or else of the reviewer's last."""
        own = [(number, line) for number, line in self._lines() if line.is_undone == is_undone]
        own = [(number, line) for number, line in own if tab_of(line.step) == tab] or own
        return max(own, key=lambda item: number_of(item[1].step), default=None)

    def _lines(self) -> list[tuple[int, Correction]]:
        for number, file in enumerate(self._files):
            if (stamp := file_stamp(file)) != self._read.get(number, (None,))[0]:
                self._read[number] = stamp, self._last_of_each_tab(file)
        return [(number, line) for number, (_, lines) in self._read.items() for line in lines]

    def _last_of_each_tab(self, file: Path) -> list[Correction]:
        last: dict[tuple[str, bool], Correction] = {}
        # A file that cannot be read is reported when its document is.
        with suppress(InputError):
            for line in sorted(read_history(file), key=lambda line: number_of(line.step)):
                if line.reviewer == self._reviewer and number_of(line.step):
                    last[tab_of(line.step), line.is_undone] = line
        return list(last.values())
