"""Export a trained network's steps as ONNX graphs, with which it predicts where there is no torch."""

import io
import json
import lzma
import warnings
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from asrcoref.core.errors import InputError, ModelError, first_line
from asrcoref.files.drafts import Drafts
from asrcoref.resolvers.architectures import load_network
from asrcoref.resolvers.examples import Example, WordSpan
from asrcoref.resolvers.folder import GRAPHS, TOKENISER, read_model_record
from asrcoref.resolvers.int8 import ENCODE, NETWORK
from asrcoref.resolvers.light import LightNetwork
from asrcoref.resolvers.network import Network

_OPSET = 20
MIN_LIKENESS = 0.97
"""The mean cosine between the exported network's word vectors and torch's. XLM-R and RoBERTa have 0.99."""

_TRACED = Example(
    ["Ann", "saw", "her", "old", "cat", "."],
    [range(6)],
    [WordSpan(0, 0, 0, 0, 0), WordSpan(2, 4, 4, 1, 4), WordSpan(2, 2, 2, 0, 2)],
)
# Of another length, which shows a graph that has kept the one that it was traced with.
_CHECKED = Example(
    "A much longer sentence , which nobody has traced , must do as well .".split(), [range(14)], []
)


def export_graphs(folder: Path) -> None:
    """The graphs hold no weights: they name those of the model and of its encoder."""
    record = read_model_record(folder)
    if not record.is_finished:
        raise InputError(folder, "its training has not ended. Run the same `train` command again.")
    network = load_network(record, folder, is_fused=False)
    try:
        files = {f"{name}.onnx": _graph(network, *own) for name, own in _steps(network).items()}
    except (RuntimeError, ValueError) as error:
        raise ModelError(
            f"{folder} cannot be exported ({first_line(error)}). It predicts with torch."
        ) from None
    tokeniser = {field.name: getattr(network.tokeniser, field.name) for field in fields(network.tokeniser)}
    files[TOKENISER] = lzma.compress(
        json.dumps(tokeniser | {"backend": tokeniser["backend"].to_str()}).encode()
    )
    _check(network, LightNetwork(record, folder, files, threads=1), folder)
    with Drafts() as drafts:
        for name, content in files.items():
            drafts.path(folder / GRAPHS / name).write_bytes(content)


def _steps(network: Network) -> dict[str, tuple[Callable[..., Any], tuple[Tensor, ...]]]:
    """Each with arguments to trace it on, as one pass of training gives them."""
    steps = {}

    def recorded(name: str, step: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Tensor) -> Any:
            steps[name] = step, tuple(argument.clone() for argument in arguments)
            return step(*arguments)

        return call

    for name in network.blueprint.steps:
        setattr(network, name, recorded(name, getattr(network, name)))
    window = next(network.blueprint.text(_TRACED, network.tokeniser).windows(with_context=False))
    with torch.no_grad():
        network.loss([window], {})
    for name in network.blueprint.steps:
        delattr(network, name)

    def encode(ids: Tensor) -> Tensor:
        return network.encoder.model(input_ids=ids, attention_mask=torch.ones_like(ids)).last_hidden_state[0]

    return steps | {ENCODE: (encode, (torch.tensor([window.tokens()]),))}


class _Step(nn.Module):
    def __init__(self, network: Network, step: Callable[..., Any]) -> None:
        super().__init__()
        self.add_module(NETWORK, network)
        self.forward = step


def _graph(network: Network, step: Callable[..., Any], arguments: tuple[Tensor, ...]) -> bytes:
    axes = {
        f"input{n}": {axis: f"size{n}_{axis}" for axis in range(own.dim())} for n, own in enumerate(arguments)
    }
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _Step(network, step).eval(),
            arguments,
            file := io.BytesIO(),
            input_names=list(axes),
            dynamic_axes=axes,
            opset_version=_OPSET,
            export_params=False,
            keep_initializers_as_inputs=True,
            do_constant_folding=False,
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    used = {name for node in model.graph.node for name in node.input}
    inputs = [own for own in model.graph.input if own.name in used]
    del model.graph.input[:]
    model.graph.input.extend(inputs)
    for node in model.graph.node:
        # It holds the paths of this machine's source files.
        node.ClearField("doc_string")
    return bytes(model.SerializeToString())


def _check(network: Network, light: LightNetwork, folder: Path) -> None:
    window = next(network.blueprint.text(_CHECKED, network.tokeniser).windows(with_context=False))
    with torch.no_grad():
        (ours,), (theirs,) = (
            runner.run("word_vectors", next(runner.encode([window.tokens()])), window.bounds())
            for runner in (network, light)
        )
    cosines = (ours * theirs).sum(1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
    if not cosines.mean() >= MIN_LIKENESS:
        cause = f"in int8 its encoder gives other vectors (their likeness is {cosines.mean():.2f})"
        raise ModelError(f"{folder} cannot be exported, for {cause}. It predicts with torch.")
