"""The stages that annotate a recording: `tokenise`, `predict`, and at the end `list-chains`."""

from collections import defaultdict, deque
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pydantic import Field

from asrcoref.core.document import Document
from asrcoref.core.stage import Identity, Made, Memory, Model, Placement, Recall, Stage
from asrcoref.core.transcript import Transcript
from asrcoref.corpus.strict import with_prefix
from asrcoref.files.plain import file_digest
from asrcoref.files.settings import Device, Section
from asrcoref.formats.chains.record import chains_of
from asrcoref.formats.chains.writers import ChainFormat
from asrcoref.projection.ledger import SECOND_CHOICE, LedgerRow, Rows
from asrcoref.projection.plain import plain_document
from asrcoref.projection.project import predicted_rows
from asrcoref.resolvers.folder import WEIGHTS, encoder_download, read_model_record
from asrcoref.resolvers.installed import ModelFolder, name_of
from asrcoref.resolvers.light import exported_files, int8_download
from asrcoref.resolvers.prediction import Antecedent
from asrcoref.resolvers.resolver import Resolver, runs_light
from asrcoref.runtime.downloads import Download

# An antecedent that is less likely than this is not worth a reviewer's key.
_MIN_SECOND_CHOICE = 0.01


class PredictSettings(Section):
    model: ModelFolder = Field(description="An installed model, such as fr-spoken, or a model's folder.")
    device: Device = "auto"
    singletons: bool = Field(default=True, description="Keep the entities that are mentioned only once.")
    formats: list[ChainFormat] = Field(default=["json"], min_length=1)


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


def _chains(document: Document, ledger: Rows, language: str) -> Made:
    # The sentences of a corpus from elsewhere may share their ids.
    known = defaultdict[tuple[str, str], deque[float]](deque)
    for row in ledger:
        known[row.target_sentence, row.target_span].append(row.confidence)
    found = (
        known[sentence.id or str(number), sentence.span_of(mention)]
        for number, sentence in enumerate(document.sentences, 1)
        for mention in sentence.mentions
    )
    return {"chains": chains_of(document, [own.popleft() if own else None for own in found], language)}


def _load(settings: PredictSettings, language: str, place: Placement) -> Resolver:
    return Resolver(settings.model, device=place.device, threads=place.torch_threads)


def _identify(settings: PredictSettings, language: str, memory: Memory) -> Identity:
    record = read_model_record(settings.model)
    downloads = _downloads(settings, language, memory.recall)
    for needed in () if memory.is_dry else downloads:
        needed.fetch()
    model = {
        "architecture": record.architecture,
        "encoder": record.settings.get("encoder"),
        "revision": memory.digest(settings.model),
    }
    return Identity({"model": model}, {"model": model})


def _downloads(settings: PredictSettings, language: str, recall: Recall) -> list[Download]:
    record = read_model_record(settings.model)
    if runs_light(settings.model, settings.device):
        return [int8_download(record, settings.model, exported_files(settings.model))]
    return [] if record.holds_encoder else [encoder_download(record)]


def described(model: Path) -> dict[str, Any]:
    """What chains say of the model that made them."""
    record = read_model_record(model)
    return {
        "name": name_of(model),
        "architecture": record.architecture,
        "language": record.language,
        "sha256": file_digest(model / WEIGHTS),
        "encoder_revision": record.encoder_revision,
        "settings": record.settings,
    }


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
CHAINS = Stage("list-chains", "1", _chains, gives=("chains",), section="predict")
