"""Train one resolver of an experiment, or take its baseline, and run it on the test texts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from asrcoref.core.document import Document
from asrcoref.core.transcript import Transcript
from asrcoref.corpus.recordings import Stretch
from asrcoref.corpus.strict import UniqueIds
from asrcoref.formats.corpora import write_corefud
from asrcoref.formats.corpora.corefud.index import Slice
from asrcoref.formats.transcripts import read_transcript
from asrcoref.pipeline.engine.store import Facts
from asrcoref.pipeline.engine.tasks import TaskKind
from asrcoref.resolvers.baseline import link_same_lemmas
from asrcoref.resolvers.folder import read_model_record
from asrcoref.resolvers.resolver import Resolver
from asrcoref.resolvers.training import train
from asrcoref.runtime.devices import claim_device

DEV_SHARE = 0.1
"""Where no document can be spared, the end of each training document chooses the epoch."""


class HeardText(NamedTuple):
    """The ASR transcript of a document."""

    id: str
    place: Stretch

    def read(self) -> Transcript:
        return replace(read_transcript(self.place.file, recording=self.place.part), name=self.id)


Questions = Mapping[str, Sequence[Slice | HeardText]]
"""The test texts, by the name of the file that takes their predictions."""


def _train(
    folder: Path,
    training: Sequence[Slice],
    questions: Questions,
    options: dict[str, Any],
    device: str,
    threads: int,
    dev_set: Sequence[Slice] = (),
    model: Path | None = None,
    **key: object,
) -> Facts:
    device, documents = claim_device(device), [text.read() for text in training]
    data, dev = (documents, [text.read() for text in dev_set]) if dev_set else _without_ends(documents)
    with TemporaryDirectory(dir=folder) as scratch:
        model = model or Path(scratch)
        train(data, dev, model, device=device, threads=threads, **options)
        _predict(Resolver(model, device=device, threads=threads).resolve, questions, folder)
        return read_model_record(model).summary()


def _without_ends(documents: Sequence[Document]) -> tuple[list[Document], list[Document]]:
    starts, ends = [], []
    for document in documents:
        cut = len(document.sentences) - round(DEV_SHARE * len(document.sentences))
        starts.append(replace(document, sentences=document.sentences[:cut]))
        if end := document.sentences[cut:]:
            ends.append(replace(document, id=f"{document.id} end", sentences=end))
    return starts, ends


def _baseline(folder: Path, questions: Questions, **key: object) -> Facts:
    _predict(link_same_lemmas, questions, folder)
    return {}


def _predict(resolve: Callable[[Any], Document], questions: Questions, folder: Path) -> None:
    for name, texts in questions.items():
        write_corefud(map(UniqueIds(), (resolve(text.read()) for text in texts)), folder / name)


STAGE = TaskKind("trial", "2", _train, is_costly=True)
FOLD_STAGE = TaskKind("fold", "1", _train, is_costly=True)
BASELINE_STAGE = TaskKind("baseline", "1", _baseline)
