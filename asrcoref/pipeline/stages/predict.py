"""Find the mentions of new text and link them, with a trained resolver."""

from pathlib import Path
from typing import Any

from asrcoref.core.errors import require_extra
from asrcoref.corpus.strict import with_prefix
from asrcoref.files.plain import file_digest
from asrcoref.formats.chains.record import chains_of
from asrcoref.formats.chains.writers import write_records
from asrcoref.formats.corpora import write_corefud
from asrcoref.pipeline.engine.store import Facts, Stored, key_of
from asrcoref.pipeline.engine.work import Work
from asrcoref.pipeline.predict_settings import PredictSettings
from asrcoref.pipeline.stages.document_stage import ONE_THREAD, DocumentStage, Prepared
from asrcoref.pipeline.stages.entries import CHAINS, TEXT, read_text
from asrcoref.resolvers.folder import WEIGHTS, encoder_download, read_model_record
from asrcoref.resolvers.installed import name_of
from asrcoref.resolvers.resolver import Resolver
from asrcoref.runtime.downloads import Download
from asrcoref.runtime.models import load_model


def _run(folder: Path, document: Stored, model: dict[str, Any], path: str, **options: Any) -> Facts:
    resolver = load_model(Resolver, model=path, **options | ONE_THREAD)
    resolved, confidences = resolver.resolve_with_confidence(read_text(document))
    # Unique in any file that it joins, whatever else is there.
    resolved = with_prefix(resolved, f"d{key_of(resolved.id)[:10]}.")
    write_corefud(resolved, folder / TEXT)
    write_records([chains_of(resolved, confidences, resolver.language)], folder / CHAINS)
    return {}


def _prepare(settings: PredictSettings, language: str, work: Work) -> Prepared:
    require_extra("train", "Prediction")
    record = read_model_record(settings.model)
    if not work.store.is_read_only:
        for needed in _downloads(settings, language):
            needed.fetch()
    model = {
        "architecture": record.architecture,
        "encoder": record.settings.get("encoder"),
        "revision": work.digests.of_folder(settings.model),
    }
    hints = {"path": str(settings.model.absolute()), "device": settings.device}
    return Prepared({"model": model}, {"model": model}, hints)


def _downloads(settings: PredictSettings, language: str) -> list[Download]:
    record = read_model_record(settings.model)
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


STAGE = DocumentStage(
    "predict", "2", _run, is_costly=True, settings=PredictSettings, prepare=_prepare, downloads=_downloads
)
