"""Speakers' names as Zoom, Teams and Otter write them."""

import pytest

from asrcoref import read_transcript

SAID = ["Le chat dort.", "Il dit : non.", "Paris", "Il rêve."]


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.txt"):
        (tmp_path / name).write_text(content, "utf-8")
        return read_transcript(tmp_path / name).segments

    return read


def laid_out(layout, names):
    return "".join(
        layout.format(name=names[n % 2], text=text, s=n + 1, e=n + 2) for n, text in enumerate(SAID)
    )


@pytest.mark.parametrize(
    ("written", "speaker"),
    [("Luc Roy (he/him)", "Luc Roy")]
    + [
        (name, name)
        for name in ("Luc (Radio)", "luc.roy", "luc@labo.fr", "iPhone de Luc", "Roy, Luc", "Ben Roy")
    ],
)
@pytest.mark.parametrize(
    "layout",
    [
        "{s}\n00:00:0{s}.000 --> 00:00:0{e}.000\n{name}: {text}\n\n",
        "0:0:{s}.0 --> 0:0:{e}.0\n{name}\n{text}\n",
        "{name}  0:0{s}\n{text}\n\n",
        "{name} (00:0{s}):\n{text}\n\n",
    ],
    ids=["zoom", "teams", "otter", "rev"],
)
def test_a_display_name_is_the_speaker_and_is_not_speech(read, layout, written, speaker):
    found = read(laid_out(layout, ("Anne Brun", written)))
    assert [(s.speaker, s.start, s.text) for s in found] == list(
        zip(["Anne Brun", speaker] * 2, (1, 2, 3, 4), SAID, strict=True)
    )


@pytest.mark.parametrize(
    ("layout", "start"),
    [
        ("{name}\n{text}\n\n", None),
        ("{name}:\n{text}\n\n", None),
        ("[{name}] 14:02:0{s}\n{text}\n\n", None),
        ("{name} 0:0{s}\n{text}\n", 2),
        ("00:00:0{s} {name}\n{text}\n", 2),
        ("{name}\n0:0{s}\n{text}\n", 2),
        ("0:0{s}\n{name}\n{text}\n", 2),
        ("{name} (00:0{s}): {text}\n", 2),
    ],
)
def test_other_headings(read, layout, start):
    found = read(laid_out(layout, names := ("Anne Brun", "Luc")))
    assert ([(s.speaker, s.text) for s in found], found[1].start) == (
        list(zip(names * 2, SAID, strict=True)),
        start,
    )


def test_a_meeting_s_title_and_notices_are_not_speech(read):
    text = "Réunion du lundi\n3 mars 2025\nAnne started transcription\nAnne   0:03\nOui.\nBien.\n"
    text += "Transcribed by https://otter.ai"
    assert [(s.speaker, s.text) for s in read(text)] == [("Anne", "Oui."), ("Anne", "Bien.")]


def test_full_names_hold_for_long_turns_and_times_alone_are_not_words(read):
    found = read("Anne Brun: un\ndeux\ntrois\nluc.roy: quatre\ncinq\nsix")
    assert [s.speaker for s in found] == ["Anne Brun"] * 3 + ["luc.roy"] * 3
    assert [(s.start, s.text) for s in read("0:02\nle chat\n0:05\ndort")] == [(2, "le chat"), (5, "dort")]


def test_the_last_turn_keeps_its_start_though_it_has_no_end(read):
    for text in ("Anne  0:02\nOui.\nLuc  0:06\nNon.", "Anne (0:02): Oui.\nLuc (0:06): Non."):
        assert [(s.start, s.end) for s in read(text)] == [(2, 6), (6, 6)]


def test_teams_counts_milliseconds_without_padding(read):
    assert read("0:0:5.90 --> 0:0:7.250\nOui.\n")[0].start == 5.09


@pytest.mark.parametrize(
    "text",
    [
        "Bonjour\nje cherche la gare\nMerci\nde rien\nBonjour\nmoi aussi\nMerci\nau revoir",
        "Départ 10:30\nvous êtes sûr\non part de Lyon",
        "la question est simple : où aller\nil répond : nulle part\net elle : ici",
        "le chat dort  0:03\nla pluie tombe  0:06",
        "Marie\nPaul\nJean\nMarie\nPaul",
    ],
    ids=range(5),
)
def test_speech_that_looks_like_a_heading_stays(read, text):
    assert [(s.speaker, s.text) for s in read(text)] == [(None, line) for line in text.split("\n")]


def test_a_no_break_space_makes_no_second_speaker(tmp_path):
    lines = ["Claire Morel: Bonjour.", "Paul Vidal: Oui.", "Claire\u00a0Morel: Merci.", "Paul Vidal: Bien."]
    (file := tmp_path / "a.txt").write_text("\n".join(lines), encoding="utf-8")
    assert {own.speaker for own in read_transcript(file).segments} == {"Claire Morel", "Paul Vidal"}
