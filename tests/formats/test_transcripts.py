import json
import unicodedata

import pytest

from asrcoref import InputError, Segment, TimedWord, Transcript, read_transcript, write_transcript
from asrcoref.formats.manifest import read_manifest


def read(tmp_path, name, content):
    content = content if isinstance(content, str | bytes) else json.dumps(content)
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_transcript(tmp_path / name)


def one_segment(**keys):
    return {"segments": [{"start": 1, "end": 2.5, "text": " Le chat", **keys}]}


TIMED = (TimedWord("Le", 1, 1.5, 0.5),)
SRT = "1\n00:00:01,000 --> 00:00:02,500\n<i>Le</i>\nchat\n\n2\n00:01:00,000 --> 00:01:01,000\n19\n"


@pytest.mark.parametrize(
    "content",
    [
        one_segment(words=[{"word": "Le", "start": 1, "end": 1.5, "score": 0.5}]),
        one_segment(tokens=[50364, 12], words=[{"word": " Le", "start": 1, "end": 1.5, "probability": 0.5}]),
        one_segment(words=[{"text": "Le", "start": 1, "end": 1.5, "confidence": 0.5}]),
        {
            "transcription": [
                {
                    "offsets": {"from": 1000, "to": 2500},
                    "text": " Le chat",
                    "tokens": [
                        {"text": "[_BEG_]"},
                        {"text": " Le", "offsets": {"from": 1000, "to": 1500}, "p": 0.5},
                    ],
                }
            ]
        },
    ],
    ids=["whisperx", "openai-whisper", "whisper-timestamped", "whisper.cpp"],
)
def test_each_kind_of_whisper_json_reads_the_same(tmp_path, content):
    assert read(tmp_path, "a.json", content).segments == (Segment("Le chat", 1, 2.5, TIMED),)


def test_words_may_lack_times_and_segments_words(tmp_path):
    content = {
        "segments": [
            {"text": "en 1969", "start": float("nan"), "words": [{"word": "1969"}]},
            {"text": "oui", "words": []},
        ]
    }
    assert read(tmp_path, "a.json", content).segments == (
        Segment("en 1969", words=(TimedWord("1969"),)),
        Segment("oui"),
    )


def test_our_json_reads_back_with_its_provenance(tmp_path):
    transcript = Transcript((Segment("Le chat", 1, 2.5, TIMED, "A"),), "a", "fr", {"model": "large-v3"})
    write_transcript(transcript, tmp_path / "a.json")
    assert read_transcript(tmp_path / "a.json") == transcript
    assert json.loads((tmp_path / "a.json").read_bytes())["asrcoref"]["format_version"] == 1


@pytest.mark.parametrize(
    "content", [SRT, "\ufeff" + SRT.replace("\n", "\r\n"), SRT.replace("\n\n", "\n").rstrip()]
)
def test_srt(tmp_path, content):
    assert read(tmp_path, "a.srt", content).segments == (Segment("Le chat", 1, 2.5), Segment("19", 60, 61))


def test_vtt_with_voices_notes_and_entities(tmp_path):
    content = "WEBVTT\nKind: captions\n\nNOTE not\nspeech\n\n"
    content += "intro\n00:01.000 --> 00:02.500 align:start\n<v Anne>Toi &amp; moi ?</v>\n<v Luc>Oui, 2 < 3.\n"
    assert read(tmp_path, "a.vtt", content).segments == (
        Segment("Toi & moi ?", 1, 2.5, speaker="Anne"),
        Segment("Oui, 2 < 3.", 1, 2.5, speaker="Luc"),
    )


def test_ctm_is_cut_at_pauses_and_channels_are_speakers(tmp_path):
    content = ";; comment\nr A 0.0 0.5 le 0.9\nr A 0.5 0.5 chat\n"
    content += "r A 1.0 0.1 <unk>\nr A 3.0 0.5 dort\nr B 1.5 0.5 oui\n"
    segments = read(tmp_path, "a.ctm", content).segments
    assert [(s.text, s.start, s.end, s.speaker) for s in segments] == [
        ("le chat", 0, 1, "A"),
        ("oui", 1.5, 2, "B"),
        ("dort", 3, 3.5, "A"),
    ]


TRS = """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE Trans SYSTEM "trans-14.dtd">
<Trans><Episode><Section><Turn speaker="spk1 spk2" startTime="1" endTime="4">
<Sync time="1"/><Who nb="1"/>l' été <Event desc="rire"/> dernier<Who nb="2"/>oui
<Sync time="3"/><Who nb="2"/>voilà</Turn></Section></Episode></Trans>"""


def test_transcriber_xml_with_overlaps_and_events(tmp_path):
    assert read(tmp_path, "a.trs", TRS.encode("latin-1")).segments == (
        Segment("l' été dernier", 1, 3, speaker="spk1"),
        Segment("oui", 1, 3, speaker="spk2"),
        Segment("voilà", 3, 4, speaker="spk2"),
    )


def test_real_files(data):
    assert read_transcript(data / "whisper-files" / "empty.mp3.words.json").text == "..."
    assert (
        read_transcript(data / "whisper-files" / "bonjour_vous_allez_bien.mp3.words.json")
        .segments[0]
        .words[0]
        .start
        == 0.42
    )
    segments = read_transcript(data / "eslo" / "ESLO1_ENT_012_C.trs").segments
    assert (segments[0].start, segments[0].speaker) == (1.86, "spk1")
    assert segments[-1].end > 4716


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '{"segments": [\n{"text": }', r"a\.json:2: not JSON"),
        ("a.json", {"segments": [{"start": 1}]}, "segments.0.text"),
        ("a.json", "[" * 100_000, "nested too deep"),
        ("a.json", {"segments": [], "asrcoref": {"format_version": 2}}, "Upgrade asrcoref"),
        ("a.srt", "1\n00:00:01,000 --> soon\nLe chat", r"a\.srt:2: not a cue's times"),
        ("a.srt", "Le chat dort.", "name it .txt"),
        ("a.ctm", "r 1 0 1 le\nother 1 1 1 chat", r"a\.ctm:2: it holds both"),
        ("a.ctm", "r 1 le", r"a\.ctm:1: a CTM line"),
        ("a.trs", "<Trans>\n<Turn></Trans>", r"a\.trs:2: unreadable XML"),
        ("a.trs", TRS, "declares Latin-1"),
        ("a.txt", "oui\nété".encode("cp1252"), r"a\.txt:2: this is not UTF-8"),
        ("a.txt", "oui".encode("utf-16-le"), "not UTF-8"),
        ("a.conllu", "1 le chat", r"a\.conllu:1: 10 tab-separated"),
        ("a.conllu", "1" + "\t" * 9 + "_", "no FORM"),
        ("a.docx", "", "must end in"),
    ],
    ids=range(15),
)
def test_bad_transcripts_get_a_cause_and_a_line(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)


def test_an_outsize_transcript_is_refused_unread(tmp_path):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(InputError, match="over 200 MB"):
        read_transcript(tmp_path / "a.txt")


@pytest.mark.parametrize(
    "content",
    [
        "document,recording,start,end\nété,r,1.5,3382.25\n",
        "\ufeffDocument;Recording;Start;End;\r\nété;r;1,5;3\u202f382,25;\r\n;;;;\r\n",
        'sep=;\nMes entretiens\n\n"document";"recording";"start";"end"\n"été" ; r ;0:01,5;00:56:22.250',
        unicodedata.normalize("NFD", "end\tstart\tdocument\trecording\n3382.25\t1.5\tété\tr\n"),
    ],
    ids=["clean", "french-spreadsheet", "title-and-clock-times", "tabs-and-nfd"],
)
def test_manifests_as_spreadsheets_save_them(tmp_path, content):
    (tmp_path / "m.csv").write_bytes(content.encode())
    assert [
        (name, row.recording, row.start, row.end) for name, row in read_manifest(tmp_path / "m.csv").items()
    ] == [("été", "r", 1.5, 3382.25)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,r,,\na,s,,", ":3: a is already on line 2"),
        ("a,r,soon,", ":2: the start 'soon' is not a time"),
        ("a,r,5,4", ":2: the end"),
        ("a,r,1,5,4", ":2: more cells"),
        ('a,r,"1,234",', ":2: the comma in the start '1,234' is ambiguous"),
    ],
)
def test_bad_manifests(tmp_path, rows, message):
    (tmp_path / "m.csv").write_text(f"document,recording,start,end\n{rows}")
    with pytest.raises(InputError, match=message):
        read_manifest(tmp_path / "m.csv")
