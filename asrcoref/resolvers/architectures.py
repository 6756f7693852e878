"""Build a network by its architecture's name, new or from a model's folder."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError
from safetensors import SafetensorError
from torch import nn

from asrcoref.core.errors import InputError, first_line
from asrcoref.resolvers.blueprint import Blueprint
from asrcoref.resolvers.corpipe import CorPipe
from asrcoref.resolvers.encoder import Encoder
from asrcoref.resolvers.folder import ENCODER, RECORD, ModelRecord, encoder_download, weight_files
from asrcoref.resolvers.network import Network
from asrcoref.resolvers.settings import GTM_ARCHITECTURE
from asrcoref.resolvers.weights import fill
from asrcoref.resolvers.wordlevel import WordLevel

Module = TypeVar("Module", bound=nn.Module)

NETWORKS: dict[str, type[Network]] = {"corpipe": CorPipe, "wl-coref": WordLevel}


def build_network(record: ModelRecord, encoder: Encoder) -> Network:
    return NETWORKS[record.architecture](encoder, Blueprint.of(record))


def load_network(record: ModelRecord, folder: Path, is_fused: bool = True) -> Network:
    if record.architecture == GTM_ARCHITECTURE:
        raise InputError(folder, "it picks between two given candidates. Use it with `asrcoref gtm`.")
    if record.architecture not in NETWORKS:
        raise InputError(
            folder / RECORD, f"'{record.architecture}' is not a resolver of ours. Upgrade asrcoref."
        )
    return load_weights(record, folder, lambda encoder: build_network(record, encoder), is_fused)


def load_weights(
    record: ModelRecord, folder: Path, build: Callable[[Encoder], Module], is_fused: bool = True
) -> Module:
    files = weight_files(folder)
    try:
        encoder = encoder_of(record, folder, is_fused)
        if rank := record.settings.get("adapters"):
            encoder.add_adapters(rank, record.settings.get("frozen_layers") or 0)
        network = build(encoder)
        fill(network, files, has_frozen=not record.holds_encoder)
    except (SafetensorError, RuntimeError, TypeError, ValidationError) as error:
        raise InputError(
            folder, f"it is damaged ({first_line(error)}). Copy the whole folder again."
        ) from None
    if rank:
        encoder.merge_adapters()
    network.eval()
    return network


def encoder_of(record: ModelRecord, folder: Path, is_fused: bool) -> Encoder:
    if record.holds_encoder:
        return Encoder.untrained(folder / ENCODER, is_fused)
    if not record.encoder_revision:
        raise RuntimeError(f"{RECORD} has no encoder_revision")
    layers, dropout = record.settings.get("layers"), record.settings.get("attention_dropout", True)
    return Encoder.pretrained(str(encoder_download(record).fetch()), layers, dropout, is_fused=is_fused)
