"""Train one resolver of an experiment, or take its baseline, and run it on the test sets."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from asrcoref.core.document import Document
from asrcoref.corpus.strict import UniqueIds
from asrcoref.formats.corpora import write_corefud
from asrcoref.formats.corpora.corefud.index import Slice
from asrcoref.pipeline.engine.store import Facts
from asrcoref.pipeline.engine.tasks import Stage
from asrcoref.resolvers.baseline import link_same_lemmas
from asrcoref.resolvers.folder import read_model_record
from asrcoref.resolvers.resolver import Resolver
from asrcoref.resolvers.training import train
from asrcoref.runtime.devices import claim_device


def _train(
    folder: Path,
    texts: dict[str, Any],
    options: dict[str, Any],
    model: Path,
    device: str,
    threads: int,
    **key: object,
) -> Facts:
    """The model has a folder outside the store, from which its training resumes."""
    device = claim_device(device)
    data, dev = ([text.read() for text in texts[role]] for role in ("data", "dev"))
    train(data, dev, model, device=device, threads=threads, **options)
    _predict(Resolver(model, device=device, threads=threads).resolve, texts["tests"], folder)
    return read_model_record(model).summary()


def _baseline(folder: Path, texts: dict[str, Any], **key: object) -> Facts:
    _predict(link_same_lemmas, texts["tests"], folder)
    return {}


def _predict(resolve: Callable[[Document], Document], tests: Sequence[Sequence[Slice]], folder: Path) -> None:
    for number, texts in enumerate(tests):
        write_corefud(map(UniqueIds(), (resolve(text.read()) for text in texts)), folder / str(number))


STAGE = Stage("trial", "2", _train, is_costly=True)
BASELINE_STAGE = Stage("baseline", "1", _baseline)
