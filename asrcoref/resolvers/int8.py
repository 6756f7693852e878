"""Give exported graphs their weights: the model's own, and its encoder's in int8. It needs no torch."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from asrcoref.resolvers.folder import PROBE
from asrcoref.resolvers.memory import Array
from asrcoref.resolvers.settings import ADAPTER_SCALE

ENCODE, NETWORK = "encode", "network"
"""The encoder's step, and what the names of a graph's weights start with."""
DATA = "weights.bin"
_ENCODER = "encoder.model."
# ONNX Runtime maps a weight into memory, and reads only what it uses, if that starts on a page.
_PAGE = 1 << 16
_ROWS = 8192


class Weights:
    """By their names in the network. Of files that hold the same weight, the first wins."""

    def __init__(self, own: Sequence[Path], hub: Sequence[Path]) -> None:
        self._places: dict[str, tuple[Path, str]] = {}
        for path in (*own, *hub):
            with safe_open(path, "np") as file:
                for key in file.keys():  # noqa: SIM118
                    for name in _names_of(key) if path in hub else [key]:
                        self._places.setdefault(name, (path, key))

    def rows(self, name: str) -> Iterator[Array]:
        """A table in pieces, for one of subwords is most of a gigabyte."""
        path, key = self._places.get(name) or self._places[name.replace(".base_layer", "")]
        with safe_open(path, "np") as file:
            count = file.get_slice(key).get_shape()[0]
        for start in range(0, count, _ROWS):
            with safe_open(path, "np") as file:
                yield file.get_slice(key)[start : min(start + _ROWS, count)].astype(np.float32)

    def __getitem__(self, name: str) -> Array:
        """With its adapter added."""
        weight: Array = np.concatenate(list(self.rows(name)))
        if (layer := name.removesuffix(".base_layer.weight")) != name:
            down, up = (self[f"{layer}.lora_{part}.default.weight"] for part in "AB")
            weight += ADAPTER_SCALE * up @ down
        return weight


def _names_of(key: str) -> list[str]:
    """The hub's files may put the model's kind first. The oldest name a norm's weights otherwise."""
    key = key.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
    return [_ENCODER + key, _ENCODER + key.partition(".")[2]]


def build(graphs: dict[str, bytes], weights: Weights, folder: Path) -> None:
    """Write each graph into the folder, under its name, and all their weights into one file there."""
    with (folder / DATA).open("wb") as data:
        for name, content in graphs.items():
            model = onnx.load_from_string(content)
            filler = _Filler(model.graph, weights, data)
            if name == f"{ENCODE}.onnx":
                model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
                filler.quantise()
            filler.fill()
            (folder / name).write_bytes(model.SerializeToString())
    (folder / PROBE).write_bytes(_probe())


def _probe() -> bytes:
    """A graph whose result is 1, unless sums of the largest products overflow."""
    size = 64
    weights = {
        "vector": np.full((size, size), 1, np.float32),
        "matrix": np.full((size, size), 127, np.int8),
        "scale": np.array(1 / (127 * size), np.float32),
    }
    node = helper.make_node("DynamicQuantizeMatMul", list(weights), ["product"], domain="com.microsoft")
    result = helper.make_tensor_value_info("product", TensorProto.FLOAT, (size, size))
    stored = [numpy_helper.from_array(own, name) for name, own in weights.items()]
    versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    graph = helper.make_graph([node], "probe", [], [result], stored)
    return bytes(helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString())


class _Filler:
    def __init__(self, graph: Any, weights: Weights, data: BinaryIO) -> None:
        self._graph, self._weights, self._data = graph, weights, data
        self._named = {
            own.name: own.name.removeprefix(f"{NETWORK}.")
            for own in graph.input
            if own.name.startswith(f"{NETWORK}.")
        }

    def fill(self) -> None:
        used = {name for node in self._graph.node for name in node.input}
        for name in sorted(used.intersection(self._named)):
            self._store(name, self._weights[self._named[name]])
        _replace(self._graph.input, [own for own in self._graph.input if own.name not in self._named])

    def quantise(self) -> None:
        turned = {
            node.output[0]: node.input[0]
            for node in self._graph.node
            if node.op_type == "Transpose" and node.input[0] in self._named
        }
        nodes = []
        for node in self._graph.node:
            if node.op_type == "MatMul" and node.input[1] in turned:
                nodes += self._product(node.input[0], turned[node.input[1]], node.output[0])
            elif node.op_type == "Gather" and node.input[0] in self._named:
                nodes += self._look_up(node.input[0], node.input[1], node.output[0])
            else:
                nodes.append(node)
        used = {name for node in nodes for name in node.input}
        _replace(self._graph.node, [n for n in nodes if n.output[0] in used or n.output[0] not in turned])

    def _product(self, vectors: str, matrix: str, result: str) -> list[Any]:
        """Each vector is scaled on its own. With one scale for a whole window, CoNLL fell by 8 points."""
        numbers, scales = _in_int8(self._weights[self._named[matrix]])
        names = "int8 scales axis least sizes largest size scaled product".split()
        int8, scale, axis, least, sizes, largest, size, scaled, product = (
            f"{result}/{name}" for name in names
        )
        self._store(int8, numbers.T)
        self._store(scale, scales[:, 0])
        self._graph.initializer.append(numpy_helper.from_array(np.array([-1]), axis))
        self._graph.initializer.append(numpy_helper.from_array(np.array(1e-12, np.float32), least))
        return [
            helper.make_node("Abs", [vectors], [sizes]),
            helper.make_node("ReduceMax", [sizes, axis], [largest]),
            helper.make_node("Add", [largest, least], [size]),
            helper.make_node("Div", [vectors, size], [scaled]),
            helper.make_node(
                "DynamicQuantizeMatMul", [scaled, int8, scale], [product], domain="com.microsoft"
            ),
            helper.make_node("Mul", [product, size], [result]),
        ]

    def _look_up(self, table: str, ids: str, result: str) -> list[Any]:
        pieces = [_in_int8(rows) for rows in self._weights.rows(self._named[table])]
        int8, scales, rows, floats, scale = (
            f"{result}/{name}" for name in "int8 scales rows floats scale".split()
        )
        self._store(int8, *(numbers for numbers, _ in pieces))
        self._store(scales, *(own for _, own in pieces))
        return [
            helper.make_node("Gather", [int8, ids], [rows]),
            helper.make_node("Cast", [rows], [floats], to=TensorProto.FLOAT),
            helper.make_node("Gather", [scales, ids], [scale]),
            helper.make_node("Mul", [floats, scale], [result]),
        ]

    def _store(self, name: str, *pieces: Array) -> None:
        """One weight, from its rows in order."""
        start = self._data.seek(-self._data.tell() % _PAGE, 1)
        length = sum(self._data.write(piece.tobytes()) for piece in pieces)
        tensor = self._graph.initializer.add(
            name=name,
            dims=[sum(map(len, pieces)), *pieces[0].shape[1:]],
            data_type=helper.np_dtype_to_tensor_dtype(pieces[0].dtype),
            data_location=TensorProto.EXTERNAL,
        )
        for key, value in (("location", DATA), ("offset", start), ("length", length)):
            tensor.external_data.add(key=key, value=str(value))


def _in_int8(matrix: Array) -> tuple[Array, Array]:
    """With a scale for each row."""
    scales = np.abs(matrix).max(1, keepdims=True).clip(min=1e-12) / np.float32(127)
    return np.rint(matrix / scales).astype(np.int8), scales


def _replace(field: Any, items: list[Any]) -> None:
    del field[:]
    field.extend(items)
