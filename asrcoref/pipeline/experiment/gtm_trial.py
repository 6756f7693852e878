"""Train one Coref-MTL model of an experiment, and run it on its test sets."""

import json
import shutil
from pathlib import Path
from typing import Any

from asrcoref.gtm.curves import CURVES
from asrcoref.gtm.examples import GtmExample
from asrcoref.gtm.resolver import GtmResolver
from asrcoref.gtm.training import train_gtm
from asrcoref.pipeline.engine.store import Facts
from asrcoref.pipeline.engine.tasks import Stage
from asrcoref.resolvers.folder import read_model_record
from asrcoref.runtime.devices import claim_device


def _run(
    folder: Path,
    training: list[GtmExample],
    dev_set: list[GtmExample] | None,
    questions: list[list[GtmExample]],
    options: dict[str, Any],
    model: Path,
    device: str,
    threads: int,
    **key: object,
) -> Facts:
    """The model has a folder outside the store, from which its training resumes."""
    device = claim_device(device)
    train_gtm(training, model, dev=dev_set, device=device, threads=threads, **options)
    resolver = GtmResolver(model, device=device, threads=threads)
    for number, examples in enumerate(questions):
        probabilities = [choice.probabilities for choice in resolver.predict(examples)]
        (folder / str(number)).write_text(json.dumps(probabilities), encoding="utf-8")
    shutil.copyfile(model / CURVES, folder / CURVES)
    return read_model_record(model).summary()


STAGE = Stage("gtm_trial", "1", _run, is_costly=True)
