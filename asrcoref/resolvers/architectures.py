"""Build a network by its architecture's name, new or from a model's folder."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_model
from torch import nn

from asrcoref.errors import InputError, first_line
from asrcoref.resolvers.corpipe import CorPipe
from asrcoref.resolvers.encoder import Encoder
from asrcoref.resolvers.folder import ENCODER, RECORD, WEIGHTS, ModelRecord
from asrcoref.resolvers.gtm.settings import ARCHITECTURE
from asrcoref.resolvers.network import Network
from asrcoref.resolvers.settings import TrainingSettings
from asrcoref.resolvers.wordlevel import WordLevel

Module = TypeVar("Module", bound=nn.Module)

NETWORKS: dict[str, type[Network]] = {"corpipe": CorPipe, "wl-coref": WordLevel}


def build_network(record: ModelRecord, encoder: Encoder, settings: TrainingSettings) -> Network:
    return NETWORKS[record.architecture](encoder, settings, **record.vocabulary)


def load_network(record: ModelRecord, folder: Path) -> Network:
    if record.architecture == ARCHITECTURE:
        raise InputError(folder, "it picks between two given candidates. Use it with `asrcoref gtm`.")
    if record.architecture not in NETWORKS:
        raise InputError(
            folder / RECORD, f"'{record.architecture}' is not a resolver of ours. Upgrade asrcoref."
        )
    return load_weights(
        folder, lambda encoder: build_network(record, encoder, TrainingSettings(**record.settings))
    )


def load_weights(folder: Path, build: Callable[[Encoder], Module]) -> Module:
    if not (folder / WEIGHTS).is_file():
        raise InputError(
            folder, f"it has no {WEIGHTS}. Let `train` finish an epoch, or copy the folder again."
        )
    encoder = Encoder.untrained(folder / ENCODER)
    try:
        network = build(encoder)
        load_model(network, folder / WEIGHTS)
    except (SafetensorError, RuntimeError, TypeError, ValidationError) as error:
        raise InputError(
            folder, f"it is damaged ({first_line(error)}). Copy the whole folder again."
        ) from None
    network.eval()
    return network
