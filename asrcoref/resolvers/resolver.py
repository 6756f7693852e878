"""A trained model, ready to resolve documents."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

from asrcoref.core.annotation import abridged
from asrcoref.core.chains import Chains
from asrcoref.core.document import Document
from asrcoref.core.errors import InputError, StrPath, require_extra
from asrcoref.core.transcript import Transcript
from asrcoref.corpus.language import language_of
from asrcoref.corpus.status import vouched_for, with_status
from asrcoref.files.plain import file_digest
from asrcoref.formats.corpora import Corpus, as_document, is_corpus
from asrcoref.formats.transcripts import read_transcript
from asrcoref.languages import get_language
from asrcoref.projection.plain import plain_document
from asrcoref.resolvers.decoding import Runner, decode
from asrcoref.resolvers.examples import from_articles, without_mentions
from asrcoref.resolvers.folder import GRAPHS, WEIGHTS, read_model_record
from asrcoref.resolvers.installed import find_model, name_of
from asrcoref.resolvers.light import LightNetwork, exported_files
from asrcoref.resolvers.listing import Lister, Source
from asrcoref.resolvers.prediction import Prediction, prediction_of
from asrcoref.runtime.cores import choose_threads
from asrcoref.runtime.devices import choose_device, start_torch
from asrcoref.speech.transcriber import Transcriber


def runs_light(folder: Path, device: str) -> bool:
    """Whether a model predicts through its exported graphs. The extra that it needs must be there."""
    is_light = (folder / GRAPHS).is_dir() and choose_device(device) == "cpu"
    if is_light:
        require_extra("predict", "Prediction")
    else:
        require_extra("train", "Prediction on a GPU, or with a model that was not exported,")
    return is_light


def export(model: StrPath) -> None:
    """Add graphs to a model's folder. On a CPU it then predicts in int8, with only the `predict` extra."""
    require_extra("train", "Exporting")
    start_torch("cpu", 1)
    from asrcoref.resolvers.export import export_graphs

    export_graphs(find_model(model))


class Resolver:
    """A trained resolver, by its folder or by the name of an installed model.

    On a CPU, an exported model runs in int8, and needs only the `predict` extra. Any other needs `train`.
    """

    def __init__(self, model: StrPath, *, device: str = "auto", threads: int | None = None) -> None:
        record = read_model_record(folder := find_model(model))
        self._folder, self._licence = folder, record.settings.get("licence")
        self.language, self._calibration = record.language, record.calibration
        self._context: Callable[[], AbstractContextManager[Any]] = nullcontext
        self._lister = Lister(
            folder, self.language, self.resolve_with_confidence, device=device, threads=threads
        )
        self._runner: Runner
        if runs_light(folder, device):
            self._runner = LightNetwork(record, folder, exported_files(folder), choose_threads(threads))
            return
        device = start_torch(device, threads)
        from asrcoref.resolvers.architectures import load_network
        from asrcoref.resolvers.precision import predicting, short_type, shorten_frozen

        self._runner = network = load_network(record, folder).to(device)
        short = short_type(device, on_cpu=record.settings.get("bfloat16", False))
        shorten_frozen(network, short)
        self._context = partial(predicting, device, short)

    @cached_property
    def credit(self) -> dict[str, str | None]:
        """Its `name`, the `sha256` of its weights and its `licence`, as a release states them."""
        sha256 = file_digest(self._folder / WEIGHTS)
        return {"name": name_of(self._folder), "sha256": sha256, "licence": self._licence}

    def chains(self, source: Source, *, transcriber: Transcriber | None = None) -> Chains:
        """Who and what one text talks about. A `str` is the text itself, and a `Path` is a file.

        Audio is transcribed first, by `transcriber` or with the defaults of `Transcriber`.
        """
        return self._lister.one(source, transcriber)

    def stream(
        self, sources: Source | Iterable[Source], *, transcriber: Transcriber | None = None
    ) -> Iterator[Chains]:
        """The `chains` of many texts, each as soon as it is ready. A `Path` may be a corpus or a folder."""
        return self._lister.each(sources, transcriber)

    def resolve(self, text: Corpus | Transcript) -> Document:
        """One document or transcript, with the model's mentions in place of any that it had.

        Entity ids start from `e1`.
        """
        return self.resolve_with_confidence(text)[0]

    def resolve_with_confidence(self, text: Corpus | Transcript) -> tuple[Document, list[float]]:
        """What `resolve` gives, and a confidence from 0 to 1 for each of its `mentions()`, in their order.

        It is the network's probability that the words are a mention, and that it belongs to its entity.
        """
        prediction = self.predict(text)
        return prediction.document, prediction.confidences

    def predict(self, text: Corpus | Transcript) -> Prediction:
        """What `resolve_with_confidence` gives, and each mention's two likeliest antecedents."""
        if isinstance(text, str) and " " in text and not os.path.lexists(text):
            remedy = "If it is the text itself, call `chains`, or pass `Transcript.from_text(text)`."
            raise InputError(abridged(text), f"no such file. {remedy}")
        if isinstance(text, str | PathLike) and not is_corpus(text):
            text = read_transcript(text)
        document = plain_document(text, self.language) if isinstance(text, Transcript) else as_document(text)
        language_of(document, self.language)
        blueprint = self._runner.blueprint
        with self._context():
            spans = decode(self._runner, without_mentions(document))
        if blueprint.settings.start_at_article:
            spans = from_articles(document, spans, get_language(self.language))
        # The model has judged every word, whatever an earlier annotation left open.
        document = replace(document, sentences=tuple(map(vouched_for, document.sentences)))
        prediction = prediction_of(document, spans, blueprint.types, self._calibration)
        return replace(prediction, document=with_status(prediction.document, False))
