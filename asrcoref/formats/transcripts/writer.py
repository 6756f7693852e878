"""The JSON that we write, which has WhisperX's shape."""

import json
import math

from asrcoref.core.errors import StrPath
from asrcoref.core.transcript import Transcript
from asrcoref.files.plain import write_whole

FORMAT_VERSION = 1


def write_json_transcript(transcript: Transcript, path: StrPath) -> None:
    segments = [
        _known(text=s.text, start=s.start, end=s.end, speaker=s.speaker)
        | {
            "words": [
                _known(word=w.text, start=w.start, end=w.end, score=w.score, speaker=w.speaker)
                for w in s.words
            ]
        }
        for s in transcript.segments
    ]
    provenance = {"format_version": FORMAT_VERSION, **transcript.provenance}
    with write_whole(path) as file:
        content = {"asrcoref": provenance, "language": transcript.language, "segments": segments}
        json.dump(content, file, ensure_ascii=False, indent=1)
        file.write("\n")


def _known(**values: str | float | None) -> dict[str, str | float]:
    return {
        key: value if isinstance(value, str) else round(float(value), 3)
        for key, value in values.items()
        if isinstance(value, str) or (value is not None and math.isfinite(value))
    }
