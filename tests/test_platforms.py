"""The README's command installs from the lock file, so that must have a wheel for each platform."""

import tomllib

import pytest
from packaging.markers import Marker
from packaging.tags import mac_platforms
from places import ROOT

PLATFORMS = {
    ("linux", "aarch64"): ["manylinux2014_aarch64", *(f"manylinux_2_{n}_aarch64" for n in range(17, 29))],
    ("darwin", "arm64"): list(mac_platforms((13, 0), "arm64")),
}


@pytest.mark.parametrize(("system", "machine"), PLATFORMS)
def test_linux_on_arm_and_macos_13_have_nothing_to_compile(system, machine):
    packages = tomllib.loads((ROOT / "uv.lock").read_text(encoding="utf-8"))["package"]
    environment = {"sys_platform": system, "platform_machine": machine, "python_full_version": "3.12.0"}
    (project,) = (own for own in packages if own["name"] == "asrcoref")
    waiting, needed = [*project["dependencies"], *project["optional-dependencies"]["all"]], {}
    while waiting:
        if "marker" in (edge := waiting.pop()) and not Marker(edge["marker"]).evaluate(environment):
            continue
        for own in packages:
            is_meant = own["name"] == edge["name"] and edge.get("version") in (None, own["version"])
            if is_meant and own["name"] not in needed:
                needed[own["name"]] = [wheel["url"] for wheel in own.get("wheels", ())]
                waiting += own.get("dependencies", ())
    tags = ["none-any", *PLATFORMS[system, machine]]
    # The few that have no wheel at all are pure Python.
    lacking = [name for name, urls in needed.items() if urls and not any(t in " ".join(urls) for t in tags)]
    assert (lacking, "torch" in needed) == ([], True)
