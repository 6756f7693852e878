"""Train a resolver into a folder."""

import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any

from asrcoref.core.defaults import DEFAULT_LANGUAGE
from asrcoref.core.document import Document
from asrcoref.core.errors import AsrcorefError, InputError, StrPath, require_extra
from asrcoref.files.settings import check_options
from asrcoref.formats.corpora import Corpus, as_documents, corpus_parts
from asrcoref.formats.corpora.corefud.reader import read_corefud
from asrcoref.languages import get_language
from asrcoref.resolvers import tags as tagging
from asrcoref.resolvers.calibration import Calibration
from asrcoref.resolvers.examples import Example, to_example
from asrcoref.resolvers.folder import ModelRecord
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
    architecture: Architecture = "corpipe",
    language: str = DEFAULT_LANGUAGE,
    device: str = "auto",
    threads: int | None = None,
    force: bool = False,
    on_progress: Callable[[float], None] | None = None,
    checkpoint_minutes: float = CHECKPOINT_MINUTES,
    **settings: Any,
) -> list[float]:
    """Train a resolver into a folder, and return the dev CoNLL F1 of each epoch. The best one is kept.

    The same call again resumes a run that was stopped, and does nothing after one that ended.
    """
    require_extra("train", "Training")
    if architecture not in ARCHITECTURE_NAMES:
        raise AsrcorefError(f"'{architecture}' is not an architecture. Choose corpipe or wl-coref.")
    chosen, folder = check_options(TrainingSettings, settings), Path(output)
    held_out, documents = _documents(dev, "dev"), _documents(data, "training")
    examples, described = _examples(documents, held_out, chosen, language)
    record = new_record(architecture, language, chosen, described)

    record.vocabulary = _vocabulary(architecture, [example for styles in examples for example in styles])

    def objective_on(encoder: "Encoder") -> "CoreferenceObjective":
        from asrcoref.resolvers.architectures import build_network
        from asrcoref.resolvers.objective import CoreferenceObjective

        network = build_network(record, encoder)
        objective = CoreferenceObjective(
            network, examples + _favoured(documents, examples, chosen), held_out, Calibration()
        )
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
    if shared := {document.id for document in documents} & {document.id for document in dev} - {None}:
        log.warning(
            "%d dev documents, such as %s, are trained on, so dev scores are too high.",
            len(shared),
            min(map(str, shared)),
        )
    digest = hashlib.sha256()
    for example in (*(styles[0] for styles in examples), *(to_example(d, profile, Counter()) for d in dev)):
        digest.update(ascii(example).encode())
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
