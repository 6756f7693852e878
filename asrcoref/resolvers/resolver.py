"""A trained model, ready to resolve documents."""

from dataclasses import replace
from os import PathLike

from asrcoref.core.document import Document
from asrcoref.core.errors import StrPath, require_extra
from asrcoref.core.transcript import Transcript
from asrcoref.corpus.status import with_status
from asrcoref.formats.corpora import Corpus, as_document, is_corpus
from asrcoref.formats.transcripts import read_transcript
from asrcoref.languages import get_language
from asrcoref.projection.plain import plain_document
from asrcoref.resolvers.decoding import decode
from asrcoref.resolvers.examples import from_articles, without_mentions
from asrcoref.resolvers.folder import read_model_record
from asrcoref.resolvers.installed import find_model
from asrcoref.resolvers.prediction import Prediction, prediction_of
from asrcoref.runtime.devices import start_torch


class Resolver:
    """A trained resolver, by its folder or by the name of an installed model. It needs the `train` extra."""

    def __init__(self, model: StrPath, *, device: str = "auto", threads: int | None = None) -> None:
        require_extra("train", "Prediction")
        record = read_model_record(folder := find_model(model))
        self._device = start_torch(device, threads)
        from asrcoref.resolvers.architectures import load_network
        from asrcoref.resolvers.precision import short_type, shorten_frozen

        self._calibration = record.kept.calibration if record.epochs else None
        self.language = record.language
        self._starts_at_article = record.settings.get("start_at_article", False)
        self._network = load_network(record, folder).to(self._device)
        self._short = short_type(self._device, on_cpu=record.settings.get("bfloat16", False))
        shorten_frozen(self._network, self._short)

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
        import torch

        from asrcoref.resolvers.precision import mixed_precision

        if isinstance(text, str | PathLike) and not is_corpus(text):
            text = read_transcript(text)
        document = plain_document(text, self.language) if isinstance(text, Transcript) else as_document(text)
        with torch.inference_mode(), mixed_precision(self._device, self._short):
            spans = decode(self._network, without_mentions(document))
        if self._starts_at_article:
            spans = from_articles(document, spans, get_language(self.language))
        prediction = prediction_of(document, spans, self._network.blueprint.types, self._calibration)
        return replace(prediction, document=with_status(prediction.document, False))
