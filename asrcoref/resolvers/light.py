"""An exported network, run by ONNX Runtime with its encoder in int8. It needs no torch."""

import hashlib
import json
import logging
import lzma
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from asrcoref.core.errors import InputError, first_line
from asrcoref.files.plain import file_digest
from asrcoref.resolvers.blueprint import Blueprint
from asrcoref.resolvers.folder import GRAPHS, PROBE, TOKENISER, ModelRecord, encoder_download, weight_files
from asrcoref.resolvers.memory import Array
from asrcoref.resolvers.subwords import Tokeniser
from asrcoref.runtime.devices import disable_telemetry
from asrcoref.runtime.downloads import Download, cache_folder

log = logging.getLogger(__name__)

_BUILD = "2"
"""Raise it when `int8.build` writes something else, so that caches are built anew."""
_AHEAD = 4
"""How many windows a thread may encode before they are needed."""


def exported_files(folder: Path) -> dict[str, bytes]:
    """By their names."""
    return {path.name: path.read_bytes() for path in sorted((folder / GRAPHS).glob("[!.]*"))}


def int8_download(record: ModelRecord, folder: Path, files: Mapping[str, bytes]) -> Download:
    """Its `fetch` gives the folder of the graphs with their weights, which it builds once."""
    graphs = {name: content for name, content in files.items() if name.endswith(".onnx")}
    digests = [_BUILD, str(record.encoder_revision), *map(file_digest, weight_files(folder))]
    key = hashlib.sha256(b"".join([*map(str.encode, digests), *graphs.values()])).hexdigest()
    built = cache_folder() / "resolvers" / key[:24]

    def fetch() -> Path:
        if built.is_dir():
            return built
        from google.protobuf.message import DecodeError
        from safetensors import SafetensorError

        from asrcoref.resolvers.int8 import Weights, build

        hub = (
            []
            if record.holds_encoder
            else sorted(encoder_download(record).fetch().glob("model*.safetensors"))
        )
        built.parent.mkdir(parents=True, exist_ok=True)
        # Several workers may start at once, and one that is stopped must leave no half.
        with FileLock(built.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=built.parent) as scratch:
            if not built.is_dir():
                log.info("Building the model's encoder in int8, once, in %s.", built)
                (draft := Path(scratch, "draft")).mkdir()
                try:
                    build(graphs, Weights(weight_files(folder), hub), draft)
                except (DecodeError, SafetensorError, KeyError, ValueError) as error:
                    raise _damaged(folder, error) from None
                draft.rename(built)
        return built

    return Download("encoder", f"{record.settings['encoder']} in int8", built.is_dir, fetch)


class LightNetwork:
    """Each window is encoded by one thread, so the result is the same whatever their number."""

    def __init__(self, record: ModelRecord, folder: Path, files: Mapping[str, bytes], threads: int) -> None:
        disable_telemetry()
        self.blueprint, self._threads = Blueprint.of(record), threads
        if lacking := [
            name
            for name in (*(f"{step}.onnx" for step in ("encode", *self.blueprint.steps)), TOKENISER)
            if name not in files
        ]:
            raise _damaged(folder, FileNotFoundError(f"{GRAPHS}/{lacking[0]} is missing"))
        built = int8_download(record, folder, files).fetch()
        overflows = not np.allclose(_session(built / PROBE).run(None, {}), 1, atol=0.01)
        with ThreadPoolExecutor(threads) as pool:
            sessions = {path.stem: pool.submit(_session, path, overflows) for path in built.glob("*.onnx")}
            tokeniser = pool.submit(_tokeniser, files, folder)
        self._sessions = {name: session.result() for name, session in sessions.items()}
        self.tokeniser = tokeniser.result()
        self.width = int(self._encode([self.tokeniser.unknown]).shape[1])

    def run(self, step: str, *arrays: Array) -> Sequence[Array]:
        session = self._sessions[step]
        inputs = {own.name: arrays[int(own.name.removeprefix("input"))] for own in session.get_inputs()}
        return list(session.run(None, inputs))

    def encode(self, sequences: Iterable[Sequence[int]]) -> Iterator[Array]:
        if self._threads == 1:
            yield from map(self._encode, sequences)
            return
        waiting: deque[Future[Array]] = deque()
        with ThreadPoolExecutor(self._threads) as pool:
            for sequence in sequences:
                waiting.append(pool.submit(self._encode, sequence))
                if len(waiting) > _AHEAD * self._threads:
                    yield waiting.popleft().result()
            yield from (future.result() for future in waiting)

    def _encode(self, sequence: Sequence[int]) -> Array:
        opening, closing = self.tokeniser.opening, self.tokeniser.closing
        (vectors,) = self.run("encode", np.array([[*opening, *sequence, *closing]]))
        return vectors[len(opening) :][: len(sequence)]


def _session(path: Path, overflows: bool = False) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    # On an x86 CPU without VNNI, sums of products of int8 overflow. The remedy halves any other's speed.
    options.add_session_config_entry("session.x64quantprecision", str(int(overflows)))
    try:
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception as error:  # Its errors have no common class.
        cause = f"it did not load ({first_line(error)})"
        raise InputError(path, f"{cause}. Delete its folder, which is then built again.") from None


def _tokeniser(files: Mapping[str, bytes], folder: Path) -> Tokeniser:
    from tokenizers import Tokenizer

    try:
        fields = json.loads(lzma.decompress(files[TOKENISER]))
    except lzma.LZMAError as error:
        raise _damaged(folder, error) from None
    return Tokeniser(**fields | {"backend": Tokenizer.from_str(fields["backend"])})


def _damaged(folder: Path, error: Exception) -> InputError:
    return InputError(folder, f"it is damaged ({first_line(error)}). Copy the whole folder again.")
