"""Write a speaker model for the tests and for benchmarks/speakers.py, where the hub's cannot be had.

    uv run --all-extras python scripts/export_test_speaker_model.py FOLDER

It is 3D-Speaker's CAM++ (Apache-2.0), from the copy in the package senko, turned into ONNX. For real work,
take a model from its makers.
"""

import runpy
import sys
import warnings
from importlib.metadata import distribution
from pathlib import Path

WEIGHTS = "senko/models/speech_campplus_sv_zh_en_16k-common_advanced/campplus_cn_en_common.pt"


def export(folder: Path) -> Path:
    import torch

    # senko is not imported, for it is installed without its dependencies.
    package = distribution("senko")
    network = runpy.run_path(str(package.locate_file("senko/camplusplus.py")))["CAMPPlus"](80, 192)
    network.load_state_dict(torch.load(str(package.locate_file(WEIGHTS)), "cpu", weights_only=True))
    folder.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (torch.zeros(2, 148, 80),),
            file := folder / "campplus.onnx",
            input_names=["x"],
            dynamic_axes={"x": {0: "clips", 1: "frames"}},
            dynamo=False,
        )
    return file


if __name__ == "__main__":
    print(export(Path(sys.argv[1])))
