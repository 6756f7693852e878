"""Load the transcript that serves each document."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from asrcoref.alignment.recording import Recording
from asrcoref.errors import AsrcorefError, StrPath
from asrcoref.formats.transcripts import READERS, read_transcript
from asrcoref.pipeline.catalogue import Catalogue


class Pairing(NamedTuple):
    recording: Recording
    start: float | None
    end: float | None


class Transcripts:
    """A transcript, or a folder of them. Only the one last used stays in memory."""

    def __init__(
        self,
        path: StrPath,
        manifest: StrPath | None,
        language: str,
        source: StrPath,
        outputs: Sequence[StrPath | None],
    ) -> None:
        self._language = language
        self._outputs = {Path(output).resolve() for output in outputs if output}
        self._catalogue = Catalogue(path, list(READERS), manifest=manifest, ignored=[source])
        self._last: tuple[Path, Recording] | None = None
        if not Path(path).is_dir():
            self._load(Path(path))

    def find(self, document: str) -> Pairing:
        file, start, end = self._catalogue.find(document)
        return Pairing(self._load(file), start, end)

    def _load(self, file: Path) -> Recording:
        if self._last is None or self._last[0] != file:
            if file.resolve() in self._outputs:
                raise AsrcorefError(f"{file}: a transcript would be overwritten. Choose another output.")
            self._last = file, Recording(read_transcript(file), self._language)
        return self._last[1]
