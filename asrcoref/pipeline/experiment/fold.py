"""Train one resolver of a leave-one-out experiment, and run it on the transcript that it has not seen."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from asrcoref.formats.corpora import write_corefud
from asrcoref.formats.corpora.corefud.index import Slice
from asrcoref.formats.transcripts import read_transcript
from asrcoref.pipeline.engine.store import Facts, Stored
from asrcoref.pipeline.engine.tasks import Stage
from asrcoref.pipeline.stages.entries import TEXT
from asrcoref.resolvers.folder import read_model_record
from asrcoref.resolvers.resolver import Resolver
from asrcoref.resolvers.training import train
from asrcoref.runtime.devices import claim_device

DEV_SHARE = 0.1
"""No document can be spared, so the end of each training document chooses the epoch."""


def _run(
    folder: Path,
    texts: Sequence[Slice],
    transcript: Stored,
    recording: str | None,
    name: str,
    options: dict[str, Any],
    device: str,
    threads: int,
    **key: object,
) -> Facts:
    device, data, dev = claim_device(device), [], []
    heard = replace(read_transcript(transcript.path, recording=recording), name=name)
    for document in (text.read() for text in texts):
        cut = len(document.sentences) - round(DEV_SHARE * len(document.sentences))
        data.append(replace(document, sentences=document.sentences[:cut]))
        if end := document.sentences[cut:]:
            dev.append(replace(document, id=f"{document.id} end", sentences=end))
    # There are dozens of models, and each has one use.
    with TemporaryDirectory(dir=folder) as model:
        train(data, dev, model, device=device, threads=threads, **options)
        write_corefud(Resolver(model, device=device, threads=threads).resolve(heard), folder / TEXT)
        return read_model_record(Path(model)).summary()


STAGE = Stage("fold", "1", _run, is_costly=True)
