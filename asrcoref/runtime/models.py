"""The model that a worker keeps loaded from one task to the next."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

from asrcoref.runtime.devices import claim_device, free_memory

log = logging.getLogger(__name__)

M = TypeVar("M")

_loaded: dict[Callable[..., Any], tuple[dict[str, Any], Any]] = {}


def load_model(kind: Callable[..., M], **options: Any) -> M:
    """This process's one model. Stages follow each other, so the last one's gives up its memory."""
    if _loaded.get(kind, (None,))[0] != options:
        if _loaded:
            unload_models()
            free_memory()
        device = claim_device(options["device"])
        log.info("Loading %s on %s, with %d threads.", options["model"], device, options["threads"])
        _loaded[kind] = options, kind(**options | {"device": device})
    model: M = _loaded[kind][1]
    return model


def unload_models() -> None:
    _loaded.clear()
