"""An exported model predicts as its network does, in int8 and with no torch."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from training import ARCHITECTURES, DEV, HUMAN, QUICK

from asrcoref import Resolver, export, read_corefud, score, train

pytestmark = pytest.mark.models

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
# As if only the `predict` extra were installed.
WITHOUT_TORCH = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "peft", "whisperx"]))
from asrcoref.cli import main
main()
"""


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASRCOREF_CACHE", str(folder := tmp_path_factory.mktemp("cache")))
        yield folder


@pytest.fixture(scope="module", params=ARCHITECTURES)
def models(request, encoder, tmp_path_factory):
    """Before and after export. One holds its encoder, and the other has adapters on the hub's."""
    folder = tmp_path_factory.mktemp("export")
    own = {"encoder": encoder, "epochs": 30}
    if request.param == "wl-coref":
        own = {"encoder": MINILM, "adapters": 4, "layers": 2, "epochs": 10, "adapter_learning_rate": 3e-3}
    train(HUMAN, DEV, folder / "plain", architecture=request.param, bfloat16=False, threads=1, **QUICK | own)
    export(shutil.copytree(folder / "plain", folder / "light"))
    return folder / "plain", folder / "light"


def without_torch(*arguments):
    command = [sys.executable, "-c", WITHOUT_TORCH, "predict", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_it_predicts_with_no_torch_what_the_network_does(models, tmp_path, cache):
    plain, light = models
    shutil.rmtree(cache / "resolvers")
    run = without_torch(light, HUMAN, "-o", tmp_path / "out.conllu")
    assert (run.returncode, "Building" in run.stderr) == (0, True), run.stderr
    wanted = list(map(Resolver(plain, device="cpu").resolve, read_corefud(HUMAN)))
    assert score(wanted, tmp_path / "out.conllu", match="exact", keep_singletons=True).conll > 90
    assert score(HUMAN, wanted, match="exact").conll > 30


def test_threads_change_nothing(models, monkeypatch):
    monkeypatch.setattr("asrcoref.resolvers.resolver.choose_threads", lambda threads: threads)
    one, three = (
        Resolver(models[1], device="cpu", threads=n).predict(next(read_corefud(HUMAN))) for n in (1, 3)
    )
    assert one == three


def test_the_graphs_hold_no_weights_and_no_path_and_go_when_the_model_is_trained_anew(
    models, encoder, tmp_path
):
    graphs = b"".join(path.read_bytes() for path in (models[1] / "graphs").glob("*.onnx"))
    assert (len(graphs) < 400_000, sys.prefix.encode() in graphs) == (True, False)
    train(
        HUMAN, DEV, again := shutil.copytree(models[1], tmp_path / "m"), encoder=encoder, epochs=1, force=True
    )
    assert not (again / "graphs").exists()


def test_a_model_that_was_not_exported_asks_for_torch(first_models, tmp_path):
    run = without_torch(first_models / "corpipe", HUMAN, "-o", tmp_path / "out.conllu")
    assert (run.returncode, "not exported, needs the 'train' extra" in run.stderr) == (2, True)


@pytest.mark.parametrize("name", ["link.onnx", "tokeniser.json.xz"])
def test_a_damaged_or_missing_graph_is_named_as_the_cause(models, cli, name):
    shutil.copytree(models[1], "model")
    for damage in (lambda path: path.write_text("cut"), Path.unlink):
        damage(Path("model/graphs", name))
        status, _, err = cli("predict", "model", HUMAN, "-o", "out.conllu", "--device", "cpu")
        assert (status, "Copy the whole folder again" in err) == (2, True), err
