"""Train Coref-MTL into a folder."""

import logging
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

from asrcoref.core.errors import AsrcorefError, StrPath, require_extra
from asrcoref.corpus.leaks import find_leaks, refuse_leaks
from asrcoref.files.settings import check_options
from asrcoref.gtm.curves import CURVES, plot_curves
from asrcoref.gtm.examples import GtmExample, digest, fingerprints, groups
from asrcoref.gtm.files import Examples, answered
from asrcoref.gtm.scores import main_measure
from asrcoref.gtm.settings import GtmSettings
from asrcoref.resolvers.runs import new_record, train_into
from asrcoref.resolvers.settings import GTM_ARCHITECTURE

if TYPE_CHECKING:
    from asrcoref.gtm.objective import GtmObjective
    from asrcoref.resolvers.encoder import Encoder

log = logging.getLogger(__name__)


def train_gtm(
    data: Examples,
    output: StrPath,
    *,
    dev: Examples | None = None,
    device: str = "auto",
    threads: int | None = None,
    force: bool = False,
    on_progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> list[float]:
    """Train on files or examples, and return the dev score of each epoch. The best one is kept.

    Without `dev`, some of the data is held out. The same call again resumes a run that was stopped.
    """
    require_extra("train", "Training")
    chosen, examples = check_options(GtmSettings, settings), answered(data)
    examples, held_out = hold_out(examples, chosen.held_out) if dev is None else (examples, answered(dev))
    refuse_leaks({"train": fingerprints(examples), "dev": fingerprints(held_out)})
    described = {
        "examples": len(examples),
        "dev_examples": len(held_out),
        "dev_is_held_out": dev is None,
        "dev_measure": main_measure(held_out),
        "sha256": digest(examples, held_out),
    }

    def objective_on(encoder: "Encoder") -> "GtmObjective":
        from asrcoref.gtm.network import CorefMtl
        from asrcoref.gtm.objective import GtmObjective

        log.info(
            "Training on %s examples, at the rates %.2g (encoder) and %.2g. %s %s pick the epoch.",
            f"{len(examples):,}",
            chosen.schedule.encoder_learning_rate,
            chosen.schedule.learning_rate,
            f"{len(held_out):,}",
            "held-out ones" if dev is None else "dev examples",
        )
        return GtmObjective(CorefMtl(encoder, chosen), examples, held_out)

    # `und` is the code for no language in particular: the model reads characters, and needs no profile.
    record = new_record(GTM_ARCHITECTURE, "und", chosen, described)
    trained = train_into(
        Path(output),
        record,
        chosen,
        objective_on,
        device=device,
        threads=threads,
        force=force,
        on_progress=on_progress,
    )
    plot_curves(trained, Path(output, CURVES))
    return [epoch.dev for epoch in trained.epochs]


def hold_out(examples: Sequence[GtmExample], share: float) -> tuple[list[GtmExample], list[GtmExample]]:
    """Whole groups, and the same ones whatever the seed, so that runs compare."""
    units = groups(examples)
    if len(units) < 2:
        raise AsrcorefError("the examples are all of one group, so none can be held out. Give --dev.")
    random.Random(0).shuffle(units)
    wanted, held = share * len(examples), set[int]()
    for unit in units[1:]:
        if len(held) + len(unit) / 2 <= wanted:
            held.update(unit)
    if not held:
        smallest = min(units, key=len)
        held.update(smallest)
    kept, dev = [e for i, e in enumerate(examples) if i not in held], [examples[i] for i in sorted(held)]
    # Two groups may have much the same text. Its examples then only pick the epoch.
    while leaks := list(find_leaks({"train": fingerprints(kept), "dev": fingerprints(dev)})):
        copies = {leak.first.text for leak in leaks}
        kept = [example for example in kept if normalize("NFC", example.text) not in copies]
    if not kept:
        raise AsrcorefError("the examples all have much the same text, so none can be held out. Give --dev.")
    return kept, dev
