"""Train one resolver of an experiment, or take its baseline, and run it on the test texts."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from asrcoref.core.document import Document
from asrcoref.corpus.leaks import find_leaks
from asrcoref.corpus.strict import UniqueIds
from asrcoref.formats.corpora import write_corefud
from asrcoref.formats.corpora.corefud.index import Slice
from asrcoref.pipeline.engine.store import Facts
from asrcoref.pipeline.engine.tasks import TaskKind
from asrcoref.pipeline.experiment.questions import HeardText
from asrcoref.resolvers.baseline import link_same_lemmas
from asrcoref.resolvers.folder import read_model_record
from asrcoref.resolvers.resolver import Resolver
from asrcoref.resolvers.training import train
from asrcoref.runtime.devices import claim_device

DEV_SHARE = 0.1
"""Where no document can be spared, the end of each training document chooses the epoch."""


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
    """They are cut by their words, so that two transcripts of one recording are cut at about one place."""
    starts, ends = [], []
    for document in documents:
        lengths = list(accumulate(len(sentence.words) for sentence in document.sentences))
        cut = max(bisect_right(lengths, (1 - DEV_SHARE) * lengths[-1]), 1)
        starts.append(replace(document, sentences=document.sentences[:cut]))
        if end := document.sentences[cut:]:
            ends.append(replace(document, id=f"{document.id} end", sentences=end))
    learnt = {
        leak.second.id for leak in find_leaks({"train": starts, "dev": ends}, allow_shared_recordings=True)
    }
    return starts, [end for end in ends if end.id not in learnt]


def _baseline(folder: Path, questions: Questions, **key: object) -> Facts:
    _predict(link_same_lemmas, questions, folder)
    return {}


def _predict(resolve: Callable[[Any], Document], questions: Questions, folder: Path) -> None:
    for name, texts in questions.items():
        write_corefud(map(UniqueIds(), (resolve(text.read()) for text in texts)), folder / name)


STAGE = TaskKind("trial", "3", _train, is_costly=True)
FOLD_STAGE = TaskKind("fold", "2", _train, is_costly=True)
BASELINE_STAGE = TaskKind("baseline", "1", _baseline)
