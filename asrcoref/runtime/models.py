"""The model that a worker keeps loaded from one task to the next."""

import logging
from typing import Any

from asrcoref.core.stage import Model, Placement
from asrcoref.runtime.devices import claim_device, free_memory

log = logging.getLogger(__name__)

_loaded: dict[Model, tuple[object, Any]] = {}


def load_model(kind: Model, settings: Any, language: str, threads: int | None) -> Any:
    """This process's one model. Stages follow each other, so the last one's gives up its memory."""
    if _loaded.get(kind, (None,))[0] != (options := (settings, language, threads)):
        if _loaded:
            unload_models()
            free_memory()
        place = Placement(claim_device(settings.device), threads, is_reproducible=True)
        log.info("Loading %s on %s, with up to %d threads.", settings.model, place.device, place.threads)
        _loaded[kind] = options, kind.load(settings, language, place)
    return _loaded[kind][1]


def unload_models() -> None:
    _loaded.clear()
