"""Train a resolver into a folder."""

import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any

from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError, InputError, StrPath, require_extra
from asrcoref.corpus.language import language_of
from asrcoref.corpus.leaks import refuse_leaks
from asrcoref.files.settings import check_options
from asrcoref.formats.corpora import Corpus, as_documents, corpus_parts
from asrcoref.formats.corpora.corefud.reader import read_corefud
from asrcoref.languages import get_language
from asrcoref.resolvers import tags as tagging
from asrcoref.resolvers.calibration import Calibration
from asrcoref.resolvers.examples import Example, to_example
from asrcoref.resolvers.folder import ModelRecord, read_model_record, weight_files
from asrcoref.resolvers.further import inherit, inherited_settings
from asrcoref.resolvers.installed import find_model
from asrcoref.resolvers.restyle import is_unpunctuated, restyle
from asrcoref.resolvers.runs import CHECKPOINT_MINUTES, new_record, train_into
from asrcoref.resolvers.settings import ARCHITECTURE_NAMES, Architecture, TrainingSettings

if TYPE_CHECKING:
    from asrcoref.resolvers.encoder import Encoder
    from asrcoref.resolvers.objective import CoreferenceObjective

log = logging.getLogger(__name__)

GENRE_KEY = "meta::genre"


def train(
    data: Corpus,
    dev: Corpus,
    output: StrPath,
    *,
    start: StrPath | None = None,
    architecture: Architecture | None = None,
    language: str | None = None,
    allow_shared_recordings: bool = False,
    device: str = "auto",
    threads: int | None = None,
    force: bool = False,
    on_progress: Callable[[float], None] | None = None,
    checkpoint_minutes: float = CHECKPOINT_MINUTES,
    **settings: Any,
) -> list[float]:
    """Train a resolver into a folder, and return the dev CoNLL F1 of each epoch. The best one is kept.

    With `start`, a model's folder or name, that model is trained further, and gives the default settings.
    The same call again resumes a run that was stopped, and does nothing after one that ended.
    """
    require_extra("train", "Training")
    folder, origin = Path(output), None if start is None else find_model(start)
    parent = read_model_record(origin) if origin else None
    given = {name: own for name, own in {"architecture": architecture, **settings}.items() if own is not None}
    if origin and parent:
        if origin.resolve() == folder.resolve():
            raise InputError(folder, "it is the model that training starts from. Give -o a new folder.")
        given = inherited_settings(parent, origin, given)
    if (architecture := given.pop("architecture", "corpipe")) not in ARCHITECTURE_NAMES:
        raise AsrcorefError(f"'{architecture}' is not an architecture. Choose corpipe or wl-coref.")
    chosen = check_options(TrainingSettings, given)
    held_out, documents = _documents(dev, "dev"), _documents(data, "training")
    refuse_leaks({"train": documents, "dev": held_out}, allow_shared_recordings=allow_shared_recordings)
    language = language_of(documents + held_out, language or (parent.language if parent else None))
    examples, described = _examples(documents, held_out, chosen, language)
    favoured = _favoured(documents, examples, chosen)
    record = new_record(architecture, language, chosen, described)
    record.vocabulary = _vocabulary(architecture, [example for styles in examples for example in styles])
    if origin and parent:
        inherit(record, parent, origin)

    def objective_on(encoder: "Encoder") -> "CoreferenceObjective":
        from asrcoref.resolvers.architectures import build_network
        from asrcoref.resolvers.objective import CoreferenceObjective
        from asrcoref.resolvers.weights import start_from

        network, calibration = build_network(record, encoder), parent and parent.calibration
        objective = CoreferenceObjective(network, examples + favoured, held_out, calibration or Calibration())
        if origin:
            start_from(network, weight_files(origin))
        else:
            objective.measure()
        _tell_what_is_left_out(
            record,
            [styles[0] for styles in examples],
            sum(len(t[0].spans) for t in objective.texts[: len(examples)]),
        )
        return objective

    trained = train_into(
        folder,
        record,
        chosen,
        objective_on,
        device=device,
        threads=threads,
        force=force,
        on_progress=on_progress,
        checkpoint_minutes=checkpoint_minutes,
        parent=origin,
    )
    return [epoch.dev for epoch in trained.epochs]


def _documents(data: Corpus, role: str) -> list[Document]:
    documents: list[Document] = []
    for item in corpus_parts(data):
        own = list(as_documents(item, partial(read_corefud, nfc=True)))
        if not isinstance(item, Document) and not any(any(document.mentions()) for document in own):
            raise InputError(item, "it has no mentions. Give an annotated CorefUD file.")
        documents += own
    if not any(len(mentions) > 1 for document in documents for mentions in document.entities().values()):
        raise AsrcorefError(f"the {role} data has no entity with two mentions. Give more of it.")
    return documents


def _examples(
    documents: Sequence[Document], dev: Sequence[Document], settings: TrainingSettings, language: str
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
            # Two epochs in three, since it is the style that the model will be given.
            styles += [to_example(restyled, profile, Counter())] * 2
    digest = hashlib.sha256()
    for example in (*(styles[0] for styles in examples), *(to_example(d, profile, Counter()) for d in dev)):
        digest.update(ascii({**vars(example), "unannotated": sorted(example.unannotated)}).encode())
    return examples, {
        "documents": len(documents),
        "restyled_documents": sum(len(styles) > 1 for styles in examples),
        "words": sum(len(styles[0].forms) for styles in examples),
        "mentions": sum(1 for document in documents for _ in document.mentions()),
        "left_out": dict(left_out),
        "sha256": digest.hexdigest(),
    }


def _favoured(
    documents: Sequence[Document], examples: Sequence[list[Example]], settings: TrainingSettings
) -> list[list[Example]]:
    """The documents that an epoch reads a second time."""
    wanted = set(settings.favoured_genres.replace(",", " ").split())
    genres = [document.get(GENRE_KEY) for document in documents]
    if lacking := sorted(wanted.difference(genres)):
        raise AsrcorefError(f"no training document has `# {GENRE_KEY} = {lacking[0]}`. Favour other genres.")
    return [styles for genre, styles in zip(genres, examples, strict=True) if genre in wanted]


def _vocabulary(architecture: str, examples: Sequence[Example]) -> dict[str, Any]:
    """The types that the data has. For CorPipe also its tags, and how deep its mentions nest."""
    types = {"types": sorted({name for example in examples for name in example.types})}
    if architecture != "corpipe":
        return types
    seen, deepest = {""}, tagging.MIN_DEPTH
    for example in examples:
        tags = tagging.encode((span[:2] for span in example.spans), range(len(example.forms)))
        seen.update(tags)
        deepest = max([deepest, *accumulate(map(tagging.change, tags))])
    return types | {"tags": sorted(seen), "max_depth": deepest}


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
