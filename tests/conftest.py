import logging
import os
import shutil
import signal
import zipfile
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from places import SHARED, STORED
from udtools.validator import Validator

import asrcoref
from asrcoref import read_corefud
from asrcoref.cli import main
from asrcoref.core.errors import has_extra
from asrcoref.pipeline.demo import SAMPLE

# The test workers share the cores, and a thread that spins while it waits takes one from the others.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# A shell starts a background job with Ctrl+C ignored, and the servers that tests stop so would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# HYPOTHESIS_PROFILE=deep searches for longer.
for name, examples in (("quick", 150), ("deep", 5000)):
    settings.register_profile(
        name,
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("models") and not (has_extra("asr") and has_extra("syntax")):
        pytest.skip("needs the extras: uv sync --all-extras")
    if item.get_closest_marker("gpu") and not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("needs a CUDA device")


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        # CI has the folder, so a skip there would hide every test on real data.
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the public corpora in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def data(shared):
    return shared / "data"


@pytest.fixture(scope="session")
def ancor_asr(data):
    return data / "ancor-asr" / "fr_ancorasr-corefud-dev.conllu"


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder. An exception that would be a traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return Run(stop.value.code, *capsys.readouterr())

    yield run
    # A command takes the package's logger over, and later tests must find it as a library's caller does.
    log = logging.getLogger("asrcoref")
    log.handlers, log.propagate = [], True
    log.setLevel(logging.NOTSET)


@pytest.fixture(scope="session")
def official_errors():
    """The codes of the errors that udtools finds in a file, as `udvalidate --level 2 --coref` does."""
    validator = Validator(lang="fr", level=2, check_coref=True, output=None)
    return lambda path: [
        i.testid for i in validator.validate_files([str(path)]).error_tracker if i.is_error()
    ]


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """Two small layers, untrained, that know the demo's words."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizerFast

    folder = tmp_path_factory.mktemp("encoder")
    words = sorted(
        {
            w.form.lower()
            for doc in read_corefud(SAMPLE / "human.conllu")
            for s in doc.sentences
            for w in s.words
        }
    )
    letters = sorted(set("".join(words)))
    pieces = dict.fromkeys(
        ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *letters, *(f"##{c}" for c in letters)]
    )
    (folder / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    BertTokenizerFast(str(folder / "vocab.txt"), strip_accents=False).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(len(pieces), 64, 2, 2, 128, hidden_dropout_prob=0.0)
    BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def small_resolver(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("resolver") / "model"
    train, dev = asrcoref.read_corefud(SAMPLE / "human.conllu")
    settings = {"epochs": 20, "batch_tokens": 1, "window": 64, "learning_rate": 3e-3, "hidden": 16}
    asrcoref.train(
        train, dev, folder, architecture="wl-coref", encoder=str(encoder), licence="MIT", **settings
    )
    return folder


@pytest.fixture(scope="session")
def first_models(tmp_path_factory):
    """A folder with a small model of each architecture, in the first format, and what each predicted."""
    shutil.unpack_archive(STORED / "models-v1.zip", folder := tmp_path_factory.mktemp("v1"))
    return folder


@pytest.fixture
def first_release(cli):
    """Its work folders, less the logs. `shipped` has a recipe for each policy; `heard` ran the models."""
    with zipfile.ZipFile(STORED / "work-folders-v1.zip") as archive:
        archive.extractall()
    shutil.copy(SAMPLE / "interview.ogg", "heard")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=20_000)
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []
