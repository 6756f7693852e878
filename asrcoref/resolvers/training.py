"""Train a resolver into a folder."""

import hashlib
import logging
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from asrcoref.document import Document
from asrcoref.errors import AsrcorefError, InputError, StrPath, require_extra
from asrcoref.formats.corefud_reader import read_corefud
from asrcoref.formats.settings import check_options
from asrcoref.languages import get_language, language_code
from asrcoref.resolvers.examples import Example, to_example
from asrcoref.resolvers.folder import (
    ENCODER,
    RECORD,
    STATE,
    WEIGHTS,
    ModelRecord,
    read_model_record,
    write_model_record,
)
from asrcoref.resolvers.restyle import is_unpunctuated, restyle
from asrcoref.resolvers.settings import ARCHITECTURE_NAMES, Architecture, Settings
from asrcoref.runtime import choose_device, choose_threads, disable_telemetry

log = logging.getLogger(__name__)

Data = StrPath | Iterable[StrPath | Document]


def train(
    data: Data,
    dev: Data,
    output: StrPath,
    *,
    architecture: Architecture = "corpipe",
    language: str = "fr",
    device: str = "auto",
    threads: int | None = None,
    force: bool = False,
    on_progress: Callable[[float], None] | None = None,
    **settings: Any,
) -> list[float]:
    """Train on files or documents, and return the dev CoNLL F1 of each epoch. The best one is kept.

    The same call again resumes a run that was stopped, and does nothing after one that ended.
    """
    require_extra("train", "Training")
    if architecture not in ARCHITECTURE_NAMES:
        raise AsrcorefError(f"'{architecture}' is not an architecture. Choose corpipe or wl-coref.")
    chosen, folder = check_options(Settings, settings), Path(output)
    held_out = _documents(dev, "dev")
    examples, described = _examples(_documents(data, "training"), held_out, chosen, language)
    # A folder's path says nothing on another machine.
    encoder = Path(chosen.encoder).name if Path(chosen.encoder).is_absolute() else chosen.encoder
    record = ModelRecord(
        architecture=architecture,
        language=language_code(language),
        settings=chosen.model_dump() | {"encoder": encoder},
        data=described,
    )
    if not force and (earlier := _earlier_run(folder, record)) and earlier.is_finished:
        log.info("%s is trained already, on this data and with these settings.", folder)
        return [epoch.dev for epoch in earlier.epochs]
    _train(
        examples, held_out, record, chosen, folder, device, threads, force, on_progress or (lambda _: None)
    )
    return [epoch.dev for epoch in record.epochs]


def _train(
    examples: list[list[Example]],
    dev: list[Document],
    record: ModelRecord,
    settings: Settings,
    folder: Path,
    device: str,
    threads: int | None,
    force: bool,
    progress: Callable[[float], None],
) -> None:
    disable_telemetry()
    import torch

    from asrcoref.resolvers import architectures, corpipe, loop
    from asrcoref.resolvers.encoder import Encoder
    from asrcoref.resolvers.lesson import CoreferenceLesson

    device = choose_device(device)
    torch.set_num_threads(choose_threads(threads))
    torch.manual_seed(settings.seed)
    encoder = Encoder.pretrained(settings.encoder, settings.layers, settings.attention_dropout)
    if settings.frozen_layers is not None:
        encoder.freeze(settings.frozen_layers)
    if record.architecture == "corpipe":
        record.vocabulary = corpipe.vocabulary(example for styles in examples for example in styles)
    lesson = CoreferenceLesson(architectures.build_network(record, encoder, settings), examples, dev)
    _tell_what_is_left_out(
        record, [styles[0] for styles in examples], sum(len(t[0].spans) for t in lesson.texts)
    )
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", blocking=False):
            for name in (STATE, WEIGHTS) if force else ():
                (folder / name).unlink(missing_ok=True)
            write_model_record(record, folder)
            shutil.rmtree(folder / ENCODER, ignore_errors=True)
            encoder.save_definition(folder / ENCODER)
            loop.fit(lesson, settings, record, folder, device, progress)
    except Timeout:
        raise InputError(
            folder, "another run is training this model. Wait for it, or give -o another."
        ) from None


def _documents(data: Data, role: str) -> list[Document]:
    documents: list[Document] = []
    for item in [data] if isinstance(data, str | PathLike) else data:
        own = [item] if isinstance(item, Document) else list(read_corefud(item, nfc=True))
        if not isinstance(item, Document) and not any(any(document.mentions()) for document in own):
            raise InputError(item, "it has no mentions. Give an annotated CorefUD file.")
        documents += own
    if not any(len(mentions) > 1 for document in documents for mentions in document.entities().values()):
        raise AsrcorefError(f"the {role} data has no entity with two mentions. Give more of it.")
    return documents


def _examples(
    documents: Sequence[Document], dev: Sequence[Document], settings: Settings, language: str
) -> tuple[list[list[Example]], dict[str, Any]]:
    """Each document in its styles, and what to record of them all."""
    profile, left_out = get_language(language), Counter[str]()
    examples = [[to_example(document, profile, left_out)] for document in documents]
    for document, styles in zip(documents, examples, strict=True):
        if (
            settings.restyle
            and is_unpunctuated(document)
            and (restyled := restyle(document, profile)).sentences
        ):
            styles.append(to_example(restyled, profile, Counter()))
    if shared := {document.id for document in documents} & {document.id for document in dev} - {None}:
        log.warning(
            "%d dev documents, such as %s, are trained on, so dev scores are too high.",
            len(shared),
            min(map(str, shared)),
        )
    digest = hashlib.sha256()
    for example in (*(styles[0] for styles in examples), *(to_example(d, profile, Counter()) for d in dev)):
        digest.update(ascii((example.forms, example.sentences, example.spans)).encode())
    return examples, {
        "documents": len(documents),
        "restyled_documents": sum(len(styles) > 1 for styles in examples),
        "words": sum(len(styles[0].forms) for styles in examples),
        "mentions": sum(1 for document in documents for _ in document.mentions()),
        "left_out": dict(left_out),
        "sha256": digest.hexdigest(),
    }


def _earlier_run(folder: Path, record: ModelRecord) -> ModelRecord | None:
    if not (folder / RECORD).exists():
        if folder.exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
            raise InputError(folder, "it exists, and is not a model. Give -o a new folder.")
        return None
    earlier = read_model_record(folder)
    ours, theirs = (
        {"architecture": r.architecture, "data": r.data.get("sha256"), **r.settings}
        for r in (record, earlier)
    )
    if (changed := [key for key in ours if ours[key] != theirs.get(key)]) and (folder / WEIGHTS).exists():
        raise InputError(
            folder, f"its model differs in {', '.join(changed)}. Give -o a new folder, or --force."
        )
    return earlier if not changed else None


def _tell_what_is_left_out(record: ModelRecord, examples: Sequence[Example], whole: int) -> None:
    data, spans = record.data, [span for example in examples for span in example.spans]
    causes = {"longer than a window": len(spans) - whole}
    if record.architecture == "wl-coref":
        causes["on another's head word"] = sum(span.anchor is None for span in spans)
    data["left_out"] |= {cause: number for cause, number in causes.items() if number}
    log.info(
        "Training on %s documents, %s words and %s mentions.",
        *(f"{data[k]:,}" for k in ("documents", "words", "mentions")),
    )
    if data["left_out"]:
        log.info(
            "Mentions left out: %s.", ", ".join(f"{n:,} {cause}" for cause, n in data["left_out"].items())
        )
    if record.settings["restyle"]:
        log.info(
            "%d documents had no sentence punctuation, and are also restyled.", data["restyled_documents"]
        )
