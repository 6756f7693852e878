"""A trained model, ready to resolve documents."""

from os import PathLike
from pathlib import Path

from asrcoref.corpus.status import with_status
from asrcoref.document import Document
from asrcoref.errors import StrPath, require_extra
from asrcoref.formats.corpora import Corpus, as_document, is_corpus
from asrcoref.formats.transcripts import read_transcript
from asrcoref.projection.plain import plain_document
from asrcoref.resolvers.examples import with_spans, without_mentions
from asrcoref.resolvers.folder import read_model_record
from asrcoref.runtime import start_torch
from asrcoref.transcript import Transcript


class Resolver:
    """A trained resolver, from a folder that `train` wrote. It needs the `train` extra, and no network."""

    def __init__(self, model: StrPath, *, device: str = "auto", threads: int | None = None) -> None:
        require_extra("train", "Prediction")
        record = read_model_record(Path(model))
        self._device = start_torch(device, threads)
        from asrcoref.resolvers.architectures import load_network

        self.language = record.language
        self._network = load_network(record, Path(model)).to(self._device)

    def resolve(self, text: Corpus | Transcript) -> Document:
        """One document or transcript, with the model's mentions in place of any that it had.

        Entity ids start from `e1`.
        """
        import torch

        from asrcoref.resolvers.loop import mixed_precision

        if isinstance(text, str | PathLike) and not is_corpus(text):
            text = read_transcript(text)
        document = plain_document(text, self.language) if isinstance(text, Transcript) else as_document(text)
        with torch.inference_mode(), mixed_precision(self._device):
            spans = self._network.resolve(without_mentions(document))
        return with_status(with_spans(document, spans), False)
