"""Every command that writes: a run that is refused, or in which no document succeeds, changes no file."""

import inspect
import re
import shlex
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from notation import document
from places import STORED
from training import flags

from asrcoref import project_annotations, read_corefud, read_gtm, write_corefud, write_gtm
from asrcoref.cli import COMMANDS
from asrcoref.pipeline.demo import SAMPLE
from corpora import contents, save_clip

# An input that may be spoilt is in angle brackets. Without the first, no document can succeed.
LIGHT = [
    "align <human.conllu> <interview.json> -o out",
    "apply-corrections <silver.conllu> fixes -o out --silver-ledger <ledger.tsv> --ledger out2",
    "convert <human.conllu> -o out --to jsonlines",
    "derive-corrections <silver.conllu> <edited.conllu> -o fixes --append",
    "errors <silver.conllu> <edited.conllu> --html out",
    "export-sheet <silver.conllu> --corrections fixes -o out --all --force --ledger <ledger.tsv>",
    "filter <silver.conllu> -o out --ledger <ledger.tsv>",
    "gtm extract <people.conllu> -o out",
    "import-sheet <silver.conllu> <sheet.csv> --corrections fixes",
    "init texts <human.conllu> -o new",
    "move-heads <human.conllu> -o out",
    "project-annotations <human.conllu> <interview.json> -o out --ledger out2 --manifest <manifest.csv>",
    "release <silver.conllu> --name A --version 1 --licence CC0 --ledger <ledger.tsv> --human <human.conllu>",
    "report <silver.conllu> --human <human.conllu> --ledger <ledger.tsv> -o out",
    "run recipe.toml # <texts/interview.json> <human.conllu> <recipe.toml>",
    "sign-off <silver.conllu> interview-1 --corrections fixes",
    "split <silver.conllu> -o parts --manifest <manifest.csv>",
]
WITH_EXTRAS = [
    "compare-asr <human.conllu> <interview.json> --plot out.svg",
    "experiment experiment.toml --threads 1 # <human.conllu> <experiment.toml>",
    "gtm predict model <examples.tsv> -o out --threads 1",
    "gtm train <examples.tsv> --dev other.tsv -o linker --force {training}",
    "predict corpipe <heard.txt> -o out --threads 1",
    "reparse <silver.conllu> -o out --model small --threads 1",
    "train <human.conllu> --dev <people.conllu> -o trained --architecture corpipe --force {training}",
    "transcribe <a.wav> -o heard --model openai/whisper-tiny --backend faster-whisper --force --threads 1",
]
# These read no document of the user's, or only serve a page. Each has a test of its refusal below.
REFUSED = {
    "demo": "demo -o .",
    "download": "download human.conllu",
    "prune": "prune human.conllu",
    "review": "review sheet.csv --corrections fixes",
}
ONLY_READ = {"doctor", "agreement"}
_OUTPUT_OPTIONS = {"output", "corrections", "work", "html", "plot"}

FATAL = {
    "missing": None,
    "empty": lambda content, at: b"",
    "blank": lambda content, at: b"\n\n",
    "binary": lambda content, at: bytes(range(256)) * (1 + at % 3),
}
PARTIAL = {
    "cut": lambda content, at: content[:at],
    "a byte of Latin-1": lambda content, at: content[:at] + b"\xe9" + content[at:],
    "a lost bracket": lambda content, at: content[:at] + re.sub(rb"[)\]}]", b"", content[at:], count=1),
    "a lost tab": lambda content, at: content[:at] + content[at:].replace(b"\t", b" ", 1),
}


@pytest.fixture
def inputs(cli, tmp_path, monkeypatch):
    (folder := tmp_path / "here" / "texts").mkdir(parents=True)
    monkeypatch.chdir(folder.parent)
    for name in ("human.conllu", "interview.json", "manifest.csv"):
        shutil.copy(SAMPLE / name, ".")
    shutil.copy("interview.json", "texts")
    project_annotations("human.conllu", "interview.json", "silver.conllu", ledger="ledger.tsv")
    edited = (
        replace(own, sentences=(replace(own.sentences[0], mentions=()), *own.sentences[1:]))
        for own in read_corefud("silver.conllu")
    )
    write_corefud(edited, "edited.conllu")
    people = "[e1 Marie] a vu [e2 Jeanne] hier\n[e1 elle] est partie\n[e2 elle] est restée"
    write_corefud(document(people), "people.conllu")
    assert cli("derive-corrections", "silver.conllu", "edited.conllu", "-o", "fixes").status == 0
    assert cli("export-sheet", "silver.conllu", "--corrections", "fixes", "-o", "sheet.csv").status == 0
    Path("recipe.toml").write_text(
        '[source]\nhuman = "human.conllu"\ntranscripts = "texts"\n'
        '[release]\nname = "A"\nversion = "1"\nlicence = "CC0"\n'
    )


def add_models(cli, encoder):
    for name in ("models-v1.zip", "gtm-model-v1.zip"):
        with zipfile.ZipFile(STORED / name) as archive:
            archive.extractall()
    cli("gtm", "extract", "people.conllu", "-o", "examples.tsv")
    write_gtm([replace(e, text=f"{e.text} depuis") for e in read_gtm("examples.tsv")], "other.tsv")
    Path("heard.txt").write_text("Ma voisine dort.")
    save_clip(Path("a.wav"), 0, 0.05)
    write_corefud(document("[e1 Paul] dort\n[e1 il] rêve", "dev"), "dev.conllu")
    Path("experiment.toml").write_text(
        'architectures = ["corpipe"]\ndev = "dev.conllu"\n[train.A]\ndata = "human.conllu"\n'
        f'[test]\nA = "people.conllu"\n[settings]\nencoder = "{encoder.as_posix()}"\n'
        "epochs = 1\nhidden = 16\n"
    )


def users_files():
    """A work folder's store, logs and list of problems are there to record failures too."""
    return {n: own for n, own in contents(".").items() if not re.search("/(store|logs)/|problems.tsv", n)}


def check(cli, template, examples):
    names, arguments = re.findall("<(.*?)>", template), shlex.split(re.sub("[<>]", "", template), True)
    first = cli(*arguments)
    assert first.status == 0, first.err
    good = contents(".")

    @settings(max_examples=examples)
    @given(st.sampled_from(names), st.sampled_from([*PARTIAL, *FATAL]), st.floats(0, 1))
    @example(names[0], "missing", 0)
    @example(names[0], "empty", 0)
    @example(names[0], "binary", 0)
    def spoil(name, damage, where):
        for file, content in good.items():
            if not Path(file).exists() or Path(file).read_bytes() != content:
                Path(file).write_bytes(content)
        if change := (FATAL | PARTIAL)[damage]:
            Path(name).write_bytes(change(good[name], round(where * len(good[name]))))
        else:
            Path(name).unlink()
        before, run = users_files(), cli(*arguments)
        is_fatal = damage in FATAL and name == names[0]
        if is_fatal or run.status == 2:
            after = users_files()
            assert [file for file in before if after.get(file) != before[file]] == [], run.err
            assert run.status, run.err

    spoil()


def name_of(template):
    return re.match(r"(gtm )?\S+", template)[0]


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize("template", LIGHT, ids=name_of)
def test_any_refused_run_leaves_every_file_as_it_was(cli, template):
    check(cli, template, settings().max_examples // 10)


@pytest.mark.models
@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize("template", WITH_EXTRAS, ids=name_of)
def test_any_refused_run_of_a_model_leaves_every_file_as_it_was(cli, encoder, template):
    add_models(cli, encoder)
    training = shlex.join(flags(encoder, epochs=1))
    check(cli, template.format(training=training), settings().max_examples // 50)


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize("command", REFUSED.values(), ids=REFUSED)
def test_the_other_commands_change_nothing_when_refused(cli, command):
    before = contents(".")
    assert (cli(*command.split()).status, contents(".")) == (2, before)


def test_no_command_that_writes_is_left_out():
    commands = COMMANDS.commands
    commands |= {f"gtm {name}": own for name, own in commands.pop("gtm").commands.items()}
    writers = {
        name for name, own in commands.items() if _OUTPUT_OPTIONS & {*inspect.signature(own).parameters}
    }
    assert writers - ONLY_READ == {*map(name_of, (*LIGHT, *WITH_EXTRAS)), *REFUSED}
