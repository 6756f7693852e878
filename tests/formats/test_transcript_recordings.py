"""Files that hold several recordings, speakers from an RTTM, and the language that a transcript states."""

import json
from pathlib import Path

import pytest
from notation import document

import asrcoref
from asrcoref import InputError, read_corefud, read_transcript, run_recipe, write_corefud
from asrcoref.corpus.recordings import Catalogue, recording_suffixes

SAID = {"tape1": "le chat dort il rêve", "tape10": "la pluie tombe elle cesse"}
RECIPE = '[source]\nhuman = "human.conllu"\ntranscripts = "{}"\n'


def ctm(*names):
    return "".join(
        f"{name} 1 {n}.0 0.9 {word}\n" for name in names for n, word in enumerate(SAID[name].split())
    )


def rttm(name, *turns):
    return "".join(
        f"SPEAKER {name} 1 {start} {length} <NA> <NA> {who} <NA> <NA>\n" for start, length, who in turns
    )


def heard(path):
    return {
        own.get("recording"): [(s.get("speaker"), s.text) for s in own.sentences]
        for own in read_corefud(path)
    }


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = document("[e1 le chat] dort [e1 il] rêve", "tape1-a")
    write_corefud([first, document("[e2 la pluie] tombe [e2 elle] cesse", "tape10-a")], "human.conllu")
    Path("asr").mkdir()
    Path("asr/all.ctm").write_text(ctm(*SAID), encoding="utf-8")
    Path("all.rttm").write_text(rttm("tape1", (0, 3, "A"), (3.2, 2, "B")) + rttm("tape10", (0, 5, "C")))


PLAIN = {name: [(None, text)] for name, text in SAID.items()}
DIARISED = {"tape1": [("A", "le chat dort"), ("B", "il rêve")], "tape10": [("C", SAID["tape10"])]}


@pytest.mark.parametrize("transcripts", ["asr", "asr/all.ctm", "nemo.json"])
def test_each_document_takes_its_own_recording(cli, transcripts):
    manifest = ({"audio_filepath": f"/audio/{name}.wav", "pred_text": text} for name, text in SAID.items())
    Path("nemo.json").write_text("\n".join(map(json.dumps, manifest)))
    assert cli("project-annotations", "human.conllu", transcripts, "-o", "out.conllu").status == 0
    Path("recipe.toml").write_text(RECIPE.format(transcripts))
    summary = run_recipe("recipe.toml", work="work")
    assert (summary.failures, heard("out.conllu"), heard("work/corpus.conllu")) == ({}, PLAIN, PLAIN)


def test_a_manifest_names_a_recording_inside_a_file_and_init_writes_one(cli):
    Path("m.csv").write_text("document,recording\ntape1-a,tape10.wav\ntape10-a,tape10\n")
    run = cli("align", "human.conllu", "asr", "--manifest", "m.csv", "--min-match", "0.9")
    assert (run.status, "tape1-a" in run.err, "'tape10'" in run.err) == (1, True, True)
    assert cli("init", "asr", "human.conllu").status == 0
    assert "tape1-a,tape1," in Path("manifest.csv").read_text()


def test_a_document_whose_recording_is_not_in_the_file_is_reported(cli):
    Path("asr/all.ctm").write_text(ctm(*SAID).replace("tape10", "other"), encoding="utf-8")
    run = cli("project-annotations", "human.conllu", "asr/all.ctm", "-o", "out.conllu")
    assert (run.status, list(heard("out.conllu"))) == (1, ["tape1"])
    assert "none of its recordings (tape1, other)" in " ".join(run.err.split())


def test_the_functions_take_a_recording_and_an_rttm():
    assert read_transcript("asr/all.ctm", recording="tape10").text == SAID["tape10"]
    with pytest.raises(InputError, match="no recording 'x', only tape1, tape10"):
        read_transcript("asr/all.ctm", recording="x")
    _, second = read_corefud("human.conllu")
    assert asrcoref.align(second, "asr/all.ctm", rttm="all.rttm").wer == 0
    assert (
        asrcoref.project(second, "asr/all.ctm", rttm="all.rttm").document.sentences[0].get("speaker") == "C"
    )


def nemo(*names):
    lines = zip(names, SAID.values(), strict=True)
    return "\n".join(
        json.dumps({"audio_filepath": f"{n}.wav", "duration": 2, "pred_text": t}) for n, t in lines
    )


def test_clips_that_are_named_after_their_file_are_joined_without_their_times():
    Path("talk.json").write_text(nemo("talk_001", "talk_002"))
    assert [(s.text, s.start) for s in read_transcript("talk.json").segments] == [
        (t, None) for t in SAID.values()
    ]


def test_lines_of_unrelated_audio_are_not_joined(cli):
    Path("talk.json").write_text(nemo("monday", "friday"))
    with pytest.raises(InputError, match="holds both monday and friday"):
        read_transcript("talk.json")
    run = cli("align", "human.conllu", "talk.json")
    assert (run.status > 0, "none of its recordings" in " ".join(run.err.split())) == (True, True)


def test_a_folder_s_manifests_and_ledgers_are_not_transcripts():
    Path("asr/manifest.csv").write_text("document,recording,start,end\n")
    Path("asr/notes.xml").write_text("<?xml version='1.0'?><notes/>")
    Path("asr/talk.tsv").write_text("start\tend\ttext\n0\t900\toui\n")
    assert [file.name for file in Catalogue("asr", recording_suffixes(False)).files()] == [
        "all.ctm",
        "talk.tsv",
    ]


@pytest.mark.parametrize("file", ["speakers.rttm", "tape1.rttm"])
def test_an_rttm_of_another_recording_is_refused(file):
    Path("tape1.ctm").write_text(ctm("tape1"), encoding="utf-8")
    Path(file).write_text(rttm("tape2", (0, 5, "A")))
    with pytest.raises(InputError, match="no speakers for 'tape1', only for tape2"):
        asrcoref.align(next(read_corefud("human.conllu")), "tape1.ctm", rttm=file)


@pytest.mark.parametrize("given", ["all.rttm", "turns"])
def test_an_rttm_gives_the_speakers(cli, given):
    Path("turns").mkdir()
    Path("turns/tape1.rttm").write_text(rttm("waveform", (0, 3, "A"), (3.2, 2, "B")))
    Path("turns/tape10.rttm").write_text(rttm("waveform", (0, 5, "C")))
    assert cli("project-annotations", "human.conllu", "asr", "-o", "out.conllu", "--rttm", given).status == 0
    assert heard("out.conllu") == DIARISED


def test_a_recipe_projects_again_only_the_recording_whose_turns_changed():
    Path("recipe.toml").write_text(RECIPE.format("asr") + 'rttm = "all.rttm"\n')
    assert run_recipe("recipe.toml", work="work", jobs=2).failures == {}
    assert heard("work/corpus.conllu") == DIARISED
    Path("all.rttm").write_text(Path("all.rttm").read_text().replace(" C ", " D "))
    steps = run_recipe("recipe.toml", work="work").steps
    assert [step.subject for step in steps if step.stage == "project"] == ["tape10-a"]
    assert heard("work/corpus.conllu")["tape10"][0][0] == "D"


def test_in_an_overlap_the_speaker_keeps_the_floor(cli):
    Path("all.rttm").write_text(rttm("tape1", (0, 5, "Z"), (0.9, 1.2, "A")) + rttm("tape10", (0, 5, "C")))
    cli("project-annotations", "human.conllu", "asr", "-o", "out.conllu", "--rttm", "all.rttm")
    assert heard("out.conllu")["tape1"] == [("Z", SAID["tape1"])]


@pytest.mark.parametrize(
    ("content", "transcripts", "status", "message"),
    [
        (rttm("tape1", (0, 5, "A")), "asr", 1, "no speakers for 'tape10', only for tape1"),
        (rttm("one", (900, 5, "A")), "one.ctm", 2, "none of its turns"),
        (rttm("one", (0, 5, "A")), "one.txt", 2, "one has no times"),
        (rttm("x", (0, 5, "A"), ("soon", 1, "B")), "asr", 2, "all.rttm:2: an RTTM line"),
        ("", "asr", 2, "no SPEAKER line"),
    ],
    ids=range(5),
)
def test_an_rttm_that_does_not_fit_is_reported(cli, content, transcripts, status, message):
    for name, text in {"all.rttm": content, "one.ctm": ctm("tape1"), "one.txt": SAID["tape1"]}.items():
        Path(name).write_text(text, encoding="utf-8")
    run = cli("align", "human.conllu", transcripts, "--rttm", "all.rttm")
    assert (run.status, message in " ".join(run.err.split())) == (status, True)


def test_an_rttm_is_not_overwritten(cli):
    before = Path("all.rttm").read_text()
    assert cli("align", "human.conllu", "asr", "--rttm", "all.rttm", "-o", "all.rttm").status == 2
    assert Path("all.rttm").read_text() == before


def test_a_real_call_gets_its_speakers(data):
    call = data / "formats" / "earnings21" / "4387332"
    words = read_transcript(f"{call}.ctm").text.split()
    projected = asrcoref.project(
        document(" ".join(words), "call"), f"{call}.ctm", language="en", rttm=f"{call}.rttm"
    )
    listed = {line.split()[7] for line in Path(f"{call}.rttm").read_text().splitlines()}
    assert {sentence.get("speaker") for sentence in projected.document.sentences} == listed
