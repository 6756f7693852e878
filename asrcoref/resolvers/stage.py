"""The stages that annotate a recording: `tokenise`, `predict`, `link-speakers`, and `list-chains`."""

from dataclasses import replace
from typing import Self
from urllib.parse import quote

from pydantic import Field, model_validator

from asrcoref.core.chains import Chains
from asrcoref.core.document import Document
from asrcoref.core.stage import Identity, Made, Memory, Model, Placement, Recall, Stage
from asrcoref.core.transcript import Transcript
from asrcoref.corpus.strict import with_prefix
from asrcoref.files.settings import Device, Section
from asrcoref.formats.chains.writers import ChainFormat
from asrcoref.projection.ledger import SECOND_CHOICE, LedgerRow, Rows
from asrcoref.projection.plain import plain_document
from asrcoref.projection.project import predicted_rows
from asrcoref.resolvers.folder import encoder_download, read_model_record
from asrcoref.resolvers.installed import ModelFolder
from asrcoref.resolvers.light import exported_files, int8_download
from asrcoref.resolvers.listing import link_speakers, list_chains, types_of
from asrcoref.resolvers.prediction import Antecedent
from asrcoref.resolvers.resolver import Resolver, runs_light
from asrcoref.runtime.downloads import Download

# An antecedent that is less likely than this is not worth a reviewer's key.
_MIN_SECOND_CHOICE = 0.01


class PredictSettings(Section):
    model: ModelFolder = Field(description="An installed model, such as fr-spoken, or a model's folder.")
    device: Device = "auto"
    singletons: bool = Field(
        default=True, description="Keep the unnamed things that are mentioned only once."
    )
    types: list[str] = Field(default=[], description="Keep only the chains of a type. It may be repeated.")
    min_confidence: float = Field(
        default=0.0, ge=0, le=1, description="Leave less sure mentions out of chains."
    )
    link_speakers: bool = Field(
        default=False, description="Give `I` and `you` to the speakers in CorefUD too, as chains always do."
    )
    formats: list[ChainFormat] = Field(default=["json"], min_length=1)

    @model_validator(mode="after")
    def _model_has_types(self) -> Self:
        known = types_of(read_model_record(self.model)) if self.types else []
        for name in sorted(set(self.types).difference(known)):
            remedy = f"Choose among {', '.join(known)}" if known else "It gives no types, so ask for none"
            raise ValueError(f"the model does not know the type '{name}'. {remedy}")
        return self

    def filtered(self, chains: Chains) -> Chains:
        return chains.only(self.types, min_confidence=self.min_confidence, singletons=self.singletons)


def _tokenise(transcript: Transcript, language: str) -> Made:
    document = plain_document(transcript, language)
    named = {key: transcript.provenance.get(key) for key in ("audio", "audio_sha256")}
    if not document.sentences:
        return {"reason": "no-speech"}
    recogniser = transcript.provenance.get("model")
    return {"document": document, "names_audio": named, "recogniser": recogniser and str(recogniser)}


def _predict(document: Document, model: Resolver, prefix: str = "") -> Made:
    """The ledger has a row for each mention, which holds its confidence through the corrections."""
    prediction = model.predict(document)
    resolved = with_prefix(prediction.document, prefix)
    rows = predicted_rows(resolved, prediction.confidences)
    ledger = [
        _with_second_choice(row, other, rows)
        for row, other in zip(rows, prediction.alternatives, strict=True)
    ]
    return {"document": resolved, "ledger": ledger, "resolver": model.credit}


def _with_second_choice(row: LedgerRow, other: Antecedent | None, rows: Rows) -> LedgerRow:
    if not other or other.probability < _MIN_SECOND_CHOICE:
        return row
    place = (
        "new"
        if other.mention is None
        else f"{rows[other.mention].target_sentence}:{rows[other.mention].target_span}"
    )
    return replace(
        row, reason=f"{row.reason} {SECOND_CHOICE}:{other.probability:.2f}:{quote(place, safe=':,')}"
    )


def _load(settings: PredictSettings, language: str, place: Placement) -> Resolver:
    return Resolver(settings.model, device=place.device, threads=place.torch_threads)


def _identify(settings: PredictSettings, language: str, memory: Memory) -> Identity:
    record = read_model_record(settings.model)
    revision = memory.digest(settings.model)
    # To find an exported model's encoder takes a digest of its weights, which a rerun is spared.
    if not (memory.is_dry or memory.recall(checked := ["a resolver that was fetched", revision])):
        for needed in _downloads(settings, language, memory.recall):
            needed.fetch()
        memory.remember(checked, True)
    model = {
        "architecture": record.architecture,
        "encoder": record.settings.get("encoder"),
        "revision": revision,
    }
    return Identity({"model": model}, {"model": model})


def _downloads(settings: PredictSettings, language: str, recall: Recall) -> list[Download]:
    record = read_model_record(settings.model)
    if runs_light(settings.model, settings.device):
        return [int8_download(record, settings.model, exported_files(settings.model))]
    return [] if record.holds_encoder else [encoder_download(record)]


TOKENISE = Stage("tokenise", "5", _tokenise, gives=("document",), section="predict")
PREDICT = Stage(
    "predict",
    "4",
    _predict,
    gives=("document", "ledger"),
    section="predict",
    model=Model(_load, _downloads),
    identify=_identify,
)
LINK_SPEAKERS = Stage("link-speakers", "1", link_speakers, gives=("document", "ledger"), section="predict")
CHAINS = Stage("list-chains", "2", list_chains, gives=("chains", "moments"), section="predict")
