"""Times under other keys, in other units, and out of order."""

import json

import pytest

from asrcoref import InputError, read_transcript

SAID = [("Le petit chat dort.", 1, 2.5, "A"), ("Il rêve de souris.", 4, 5.25, "B")]


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.json"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return [(s.text, s.start, s.end, s.speaker) for s in read_transcript(tmp_path / name).segments]

    return read


def segments(*rows):
    return {"segments": [dict(zip(("text", "start", "end", "speaker"), row, strict=False)) for row in rows]}


@pytest.mark.parametrize(
    "keys",
    [
        lambda a, b, who: {"start_time": a, "end_time": b, "speaker_id": who},
        lambda a, b, who: {"startMs": a * 1000, "endMs": b * 1000, "speakerLabel": who},
        lambda a, b, who: {"begin": f"00:00:0{a:.3f}", "end": f"00:00:0{b:.3f}", "spk": who},
        lambda a, b, who: {"offset": a, "duration": b - a, "speaker": {"id": 7, "name": who}},
        lambda a, b, who: {"timestamp": [a, b], "speaker_name": who},
        *(
            lambda a, b, who, u=u: {"start": a * u, "end": b * u, "speaker": who}
            for u in (1e3, 1e6, 1e7, 1e9)
        ),
    ],
)
def test_segments_keep_their_times_and_speakers_under_any_key_and_in_any_unit(read, keys):
    assert read({"segments": [{"text": text, **keys(*rest)} for text, *rest in SAID]}) == SAID


def test_speakers_may_be_listed_apart_and_times_may_be_iso_durations(read):
    turns = [{"speaker": who, "start": a, "end": b} for _, a, b, who in SAID]
    assert read(segments(*(row[:3] for row in SAID)) | {"diarization": turns, "speakers": 2}) == SAID
    phrases = [
        {"speaker": who, "offset": f"PT{a}S", "duration": f"PT0M{b - a}S", "nBest": [{"display": text}]}
        for text, a, b, who in SAID
    ]
    assert read({"recognizedPhrases": phrases}) == SAID


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"segments": [{"text": "oui", "media_time_code": 3}]}, "segments.0.media_time_code"),
        ({"segments": [{"text": "oui", "main_speaker": "A"}]}, "segments.0.main_speaker"),
        (segments(*((text, a * 100, b * 100) for text, a, b, _ in SAID)), "unit is in doubt"),
        (segments(*((text, a * 16000, b * 16000) for text, a, b, _ in SAID)), "unit is in doubt"),
        (segments(("oui", 1.7e9, 1.7e9 + 1)), "no recording lasts"),
        (segments(*(("oui merci", a, a + 1) for a in (500, 510, 520, 100, 110))), "back from 520 s to 100 s"),
    ],
    ids=range(6),
)
def test_what_cannot_be_told_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_speaker_s_number_has_no_decimal_point(read):
    assert read(segments(("Oui.", 0, 1, 1.0)))[0][3] == "1"


def test_whisper_may_give_a_whole_window_to_one_word(read):
    assert read(segments(("Merci.", 0, 30), ("Merci.", 30, 60)))[1][1:3] == (30, 60)


@pytest.mark.parametrize(
    ("times", "starts"),
    [
        ([(0, 9), (9, 28), (0, 10), (10, 15)], [0, 9, None, None]),
        ([(0, 3), (3, 7), (0, 4), (4, 6)], [0, 3, None, None]),
        ([(100, 102), (103, 105), (0, 2), (108, 110)], [100, 103, None, 108]),
        ([(100, 102), (3703, 3705), (106, 107), (108, 110)], [100, None, 106, 108]),
        ([(100, 104), (105, 108), (103, 106), (108, 110)], [100, 105, 103, 108]),
    ],
    ids=["window", "short-window", "one-behind", "one-ahead", "overlap"],
)
def test_times_that_run_backwards_are_left_out(read, times, starts):
    chunks = [{"text": " Le chat dort.", "timestamp": pair} for pair in times]
    for content in ({"chunks": chunks}, {"segments": chunks}):
        assert [start for _, start, *_ in read(content)] == starts


def test_turns_that_are_listed_by_speaker_are_put_in_order(read):
    rows = [("un mot", 0, 2, "A"), ("trois mots", 40, 42, "A"), ("deux mots", 5, 7, "B")]
    assert [text for text, *_ in read(segments(*rows))] == ["un mot", "deux mots", "trois mots"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", 'start\tend\ttext\n1000\t2500\t"Oui", dit-il.\n4000\t5250\tIl rêve.\n'),
        ("a.csv", 'start,end,text\n1000,2500," ""Oui"", dit-il."\n4000,5250," Il rêve."\n'),
        ("a.txt", 'Start;End;Text\n1;2,5;"""Oui"", dit-il."\n4;5,25;Il rêve.\n'),
    ],
    ids=["whisper", "whisper.cpp", "spreadsheet"],
)
def test_tables_of_segments(read, name, content):
    assert read(content, name) == [('"Oui", dit-il.', 1, 2.5, None), ("Il rêve.", 4, 5.25, None)]


def test_whisper_cpp_s_words_are_joined_across_a_gap(read):
    pieces = [(" Il va à la biblio", 0, 2000), ("thèque demain.", 2200, 3000), (" Oui.", 4000, 4500)]
    as_json = {"transcription": [{"text": text, "offsets": {"from": a, "to": b}} for text, a, b in pieces]}
    as_csv = "start,end,text\n" + "".join(f'{a},{b},"{text}"\n' for text, a, b in pieces)
    for found in (read(as_json), read(as_csv, "a.csv")):
        assert [text for text, *_ in found] == ["Il va à la bibliothèque", "demain.", "Oui."]


def test_windows_1252_that_was_taken_for_latin_1_is_mended_and_utf_8_is_refused(read):
    assert read("l’œuf".encode("cp1252").decode("latin-1"), "a.txt")[0][0] == "l’œuf"
    with pytest.raises(InputError, match="converted as if it were Latin-1"):
        read("l’œuf".encode().decode("latin-1"), "a.txt")
