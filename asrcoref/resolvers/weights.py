"""A network's weights on disk. Those that training changes are kept apart from those that it does not."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from asrcoref.core.errors import InputError, first_line
from asrcoref.files.drafts import Drafts

Tensors = Mapping[str, Tensor]


def trained_weights(network: nn.Module) -> dict[str, Tensor]:
    """The parameters that learn, and the buffers. They are the network's own, and not copies."""
    return {name: tensor.detach() for name, tensor in _weights(network).items() if not _is_frozen(tensor)}


def frozen_weights(network: nn.Module) -> dict[str, Tensor]:
    return {name: tensor.detach() for name, tensor in _weights(network).items() if _is_frozen(tensor)}


def _weights(network: nn.Module) -> dict[str, Tensor]:
    """A tensor that two layers share comes once."""
    names = {id(tensor): (name, tensor) for name, tensor in network.state_dict(keep_vars=True).items()}
    return dict(names.values())


def _is_frozen(tensor: Tensor) -> bool:
    return isinstance(tensor, nn.Parameter) and not tensor.requires_grad


def copy_of(tensors: Tensors) -> dict[str, Tensor]:
    """In the main memory, where there is more room than on a GPU."""
    return {name: tensor.to("cpu", copy=True) for name, tensor in tensors.items()}


def fill(network: nn.Module, files: list[Path], *, has_frozen: bool) -> None:
    """Load the files in turn. They must hold every weight, or every trained one if it `has_frozen`."""
    weights, filled = network.state_dict(keep_vars=True), set[int]()
    for file in files:
        tensors = load_file(file)
        if unknown := network.load_state_dict(tensors, strict=False).unexpected_keys:
            raise RuntimeError(f"{file.name} has {unknown[0]}, which is no part of the network")
        filled |= {id(weights[name]) for name in tensors}
    for name, tensor in weights.items():
        if id(tensor) not in filled and not (has_frozen and _is_frozen(tensor)):
            raise RuntimeError(f"{name} is missing")


def start_from(network: nn.Module, files: list[Path]) -> None:
    """Load the weights of a network that may have known fewer classes. The new ones start from nothing."""
    weights = network.state_dict()
    for name in weights:
        if name.startswith("types."):
            weights[name].zero_()
    for file in files:
        for name, tensor in load_file(file).items():
            weights[name].zero_()[: len(tensor)] = tensor


def draft_weights(
    drafts: Drafts, path: Path, tensors: Tensors, metadata: dict[str, str] | None = None
) -> None:
    contiguous = {name: tensor.contiguous() for name, tensor in tensors.items()}
    try:
        save_file(contiguous, drafts.path(path, is_locked=True), metadata)
    except SafetensorError as error:
        raise InputError(path, f"cannot be written ({first_line(error)}). Free some disk space.") from None


def write_weights(path: Path, tensors: Tensors) -> None:
    with Drafts() as drafts:
        draft_weights(drafts, path, tensors)
