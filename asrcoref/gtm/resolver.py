"""A trained Coref-MTL model, ready to choose between two candidates."""

from collections.abc import Callable, Iterable
from pathlib import Path

from asrcoref.core.errors import InputError, StrPath, require_extra
from asrcoref.gtm.examples import CharacterSpan, Choice, GtmExample
from asrcoref.gtm.settings import GtmSettings
from asrcoref.resolvers.folder import read_model_record
from asrcoref.resolvers.settings import GTM_ARCHITECTURE
from asrcoref.runtime.devices import start_torch


class GtmResolver:
    """Picks a pronoun's antecedent, with a model that `gtm train` wrote. It needs no network."""

    def __init__(self, model: StrPath, *, device: str = "auto", threads: int | None = None) -> None:
        require_extra("train", "Prediction")
        record = read_model_record(folder := Path(model))
        if record.architecture != GTM_ARCHITECTURE:
            message = (
                f"it is a {record.architecture} model. Name one that `gtm train` wrote, or use `predict`."
            )
            raise InputError(folder, message)
        self._device = start_torch(device, threads)
        from asrcoref.gtm.network import CorefMtl
        from asrcoref.resolvers.architectures import load_weights

        self._network = load_weights(
            record, folder, lambda encoder: CorefMtl(encoder, GtmSettings(**record.settings))
        )
        self._network.to(self._device)

    def resolve(
        self, text: str, pronoun: str | CharacterSpan, a: str | CharacterSpan, b: str | CharacterSpan
    ) -> Choice:
        """The pronoun and the candidates are words of the text, or slices of it such as `(4, 7)`."""
        return self.predict([GtmExample.from_words(text, pronoun, a, b)])[0]

    def predict(
        self, examples: Iterable[GtmExample], on_progress: Callable[[float], None] | None = None
    ) -> list[Choice]:
        from asrcoref.resolvers.precision import predicting

        given = list(examples)
        with predicting(self._device):
            found = self._network.probabilities(self._network.windows(given), on_progress)
        return [Choice(*pair) for pair in zip(given, found, strict=True)]
