"""Each recogniser's format, written from its documentation around one made-up exchange."""

import json
import logging
import re
from collections import Counter

import pytest

from asrcoref import InputError, Segment, read_transcript

SAID = [
    ("Le", 1.0, 1.25, "A"),
    ("chat", 1.25, 1.5, "A"),
    ("dort.", 1.5, 2.0, "A"),
    ("Il", 4.0, 4.25, "B"),
    ("rêve.", 4.25, 5.0, "B"),
]
TURNS = [("Le chat dort.", 1.0, 2.0, "A", SAID[:3]), ("Il rêve.", 4.0, 5.0, "B", SAID[3:])]
TEXT = "Le chat dort. Il rêve."
WORDS = [{"word": word.rstrip("."), "start": start, "end": end} for word, start, end, _ in SAID]


def read(tmp_path, content, name="a.json", **options):
    content = content if isinstance(content, str | bytes) else json.dumps(content)
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_transcript(tmp_path / name, **options)


def lines(values, **options):
    return "".join(json.dumps(value, **options) + "\n" for value in values)


def with_stops(word, stop):
    """For the formats in which a full stop is an item of its own."""
    for text, start, end, who in SAID:
        yield word(text.rstrip("."), start, end, who)
        if text.endswith("."):
            yield stop(end, who)


def amazon_items(labelled):
    return list(
        with_stops(
            lambda text, start, end, who: {
                "start_time": str(start),
                "end_time": str(end),
                "alternatives": [{"confidence": "0.5", "content": text}],
                **({"speaker_label": who} if labelled else {}),
            },
            lambda *_: {"type": "punctuation", "alternatives": [{"confidence": None, "content": "."}]},
        )
    )


def google_result(said, text, tagged=False, key="Time"):
    words = [
        {"word": word, f"start{key}": f"{start}s", f"end{key}": f"{end}s", "confidence": 0.5}
        | ({"speakerLabel": who} if tagged else {})
        for word, start, end, who in said
    ]
    return {"alternatives": [{"transcript": text, "words": words}, {"transcript": "autre chose"}]}


def speechmatics_item(text, start, end, who):
    best = {"content": text, "confidence": 0.5, "speaker": who}
    return {"start_time": start, "end_time": end, "alternatives": [best]}


def vosk_result(text, said):
    return {"result": [{"conf": 0.5, "start": a, "end": b, "word": w} for w, a, b, _ in said], "text": text}


def said_as(key="word", unit=1, **more):
    return [
        {key: w, "start": a * unit, "end": b * unit, "confidence": 0.5, "speaker": who, **more}
        for w, a, b, who in SAID
    ]


def azure(said, name, unit):
    return [
        {"word": w.rstrip("."), f"offset{name}": a * unit, f"duration{name}": (b - a) * unit}
        for w, a, b, _ in said
    ]


VOSK = [vosk_result(text, said) for text, *_, said in TURNS]
GOOGLE = [google_result(said, text) for text, *_, said in TURNS]
GOOGLE_V2 = {"results": [google_result(said, text, True, "Offset") for text, *_, said in TURNS]}
SPEECHMATICS = list(with_stops(speechmatics_item, lambda end, who: speechmatics_item(".", end, end, who)))
NEMO = {"word": WORDS, "segment": [{"segment": text, "start": a, "end": b} for text, a, b, *_ in TURNS]}
AMAZON_TURNS = [{"start_time": str(a), "end_time": str(b), "speaker_label": who} for _, a, b, who, _ in TURNS]

# Each with what it has besides the times of its words.
FILES = {
    "openai": ({"text": TEXT, "words": WORDS, "segments": None}, ""),
    "openai-segments": (
        {
            "words": WORDS,
            "segments": [{"text": f" {text}", "start": a, "end": b} for text, a, b, *_ in TURNS],
        },
        "",
    ),
    "transformers": (
        {"text": TEXT, "chunks": [{"text": f" {w}", "timestamp": [a, b]} for w, a, b, _ in SAID]},
        "",
    ),
    "nemo-manifest": ({"audio_filepath": "/x/a.wav", "text": "la référence", "pred_text": TEXT, **NEMO}, ""),
    "nemo-hypothesis": ({"text": TEXT, "timestamp": NEMO}, ""),
    "bare-words": ([{"word": w, "start": a, "end": b, "conf": 0.5} for w, a, b, _ in SAID], "score"),
    "vosk-list": (VOSK, "score"),
    "vosk-strings": (list(map(json.dumps, VOSK)), "score"),
    "vosk-lines": (lines([{"partial": "Le"}, VOSK[0], {"text": ""}, {"partial": "Il"}, VOSK[1]]), "score"),
    "vosk-printed": (lines(VOSK, indent=2), "score"),
    "vosk-alternatives": ([{"alternatives": [best, {"text": "non"}]} for best in VOSK], "score"),
    "amazon": ({"results": {"transcripts": [], "items": amazon_items(True)}}, "score speaker"),
    "amazon-turns": (
        {"results": {"items": amazon_items(False), "speaker_labels": {"segments": AMAZON_TURNS}}},
        "score speaker",
    ),
    "google": ({"name": "1", "done": True, "response": {"results": GOOGLE}}, "score"),
    "google-diarised": ({"results": [*GOOGLE, google_result(SAID, "", True)]}, "score speaker"),
    "google-cumulative": (
        {"results": [google_result(SAID[:3], "Le chat dort.", True), google_result(SAID, " Il rêve.", True)]},
        "score speaker",
    ),
    "google-v2": (GOOGLE_V2, "score speaker"),
    "google-batch": (
        {"results": {"gs://b/a.wav": {"inlineResult": {"transcript": GOOGLE_V2}}}},
        "score speaker",
    ),
    "speechmatics": ({"format": "2.9", "results": SPEECHMATICS}, "score speaker"),
    "speechmatics-live": (
        lines(
            {"message": kind, "results": results}
            for kind, results in [
                ("AddPartialTranscript", SPEECHMATICS[:2]),
                ("AddTranscript", SPEECHMATICS[:4]),
                ("AddTranscript", SPEECHMATICS[4:]),
            ]
        ),
        "score speaker",
    ),
    "speechmatics-first": (
        {
            "job": {"lang": "fr"},
            "speakers": [{"name": who, "time": str(a), "duration": str(b - a)} for _, a, b, who, _ in TURNS],
            "words": list(
                with_stops(
                    lambda w, a, b, _: {
                        "name": w,
                        "time": str(a),
                        "duration": str(b - a),
                        "confidence": "0.5",
                    },
                    lambda end, _: {"name": ".", "time": str(end), "duration": "0.03", "confidence": None},
                )
            ),
        },
        "score speaker",
    ),
    "rev": (
        {
            "monologues": [
                {
                    "speaker": who,
                    "elements": [
                        element
                        for w, a, b, _ in said
                        for element in (
                            {"type": "text", "value": w.rstrip("."), "ts": a, "end_ts": b, "confidence": 0.5},
                            {"type": "punct", "value": "." if w.endswith(".") else " "},
                        )
                    ]
                    + [{"type": "unknown", "value": "<inaudible>"}],
                }
                for *_, who, said in TURNS
            ]
        },
        "score speaker",
    ),
    "vosk-decimal-commas": (re.sub(r"(\d)\.(\d)", r"\1,\2", lines(VOSK, indent=2)), "score"),
    "assemblyai": (
        {"audio_url": "a.wav", "status": "completed", "text": TEXT, "words": said_as("text", 1000)},
        "score speaker",
    ),
    "deepgram": (
        {"results": {"channels": [{"alternatives": [{"words": said_as("punctuated_word", word="x")}]}]}},
        "score speaker",
    ),
    "deepgram-live": (
        lines(
            {"channel_index": [0, 1], "is_final": is_final, "channel": {"alternatives": [{"words": words}]}}
            for is_final, words in [(False, said_as()[:1]), (True, said_as()[:3]), (True, said_as()[3:])]
        )
        + lines([{"type": "Metadata"}]),
        "score speaker",
    ),
    "azure": (
        {
            "recognizedPhrases": [
                {
                    "channel": 0,
                    "speaker": who,
                    "nBest": [{"display": text, "words": azure(said, "InTicks", 1e7)}],
                }
                for text, *_, who, said in TURNS
            ]
        },
        "speaker",
    ),
    "azure-fast": (
        {
            "combinedPhrases": [{"text": TEXT}],
            "phrases": [
                {"speaker": who, "text": text, "words": azure(said, "Milliseconds", 1000)}
                for text, *_, who, said in TURNS
            ],
        },
        "speaker",
    ),
    "elevenlabs": (
        {
            "language_code": "fra",
            "text": f"(un merle) {TEXT}",
            "words": [{"text": "(un merle)", "type": "audio_event", "start": 0, "end": 1}]
            + [
                {"text": text, "type": kind, "start": a, "end": b, "speaker_id": who}
                for w, a, b, who in SAID
                for text, kind in ((w, "word"), (" ", "spacing"))
            ],
        },
        "speaker",
    ),
    "youtube": (
        {
            "wireMagic": "pb3",
            "events": [{"tStartMs": 0, "id": 1}]
            + [
                event
                for _, a, b, _, said in TURNS
                for event in (
                    {
                        "tStartMs": 1000 * a,
                        "dDurationMs": 1000 * (b - a),
                        "segs": [{"utf8": f" {w}", "tOffsetMs": 1000 * (at - a)} for w, at, *_ in said],
                    },
                    {"tStartMs": 1000 * b, "aAppend": 1, "segs": [{"utf8": "\n"}]},
                )
            ],
        },
        "",
    ),
    "nemo-diarised": (
        {
            "session_id": "a",
            "transcription": TEXT,
            "words": [{"word": w, "start_time": a, "end_time": b, "speaker": who} for w, a, b, who in SAID],
        },
        "speaker",
    ),
    "words-in-milliseconds": ({"words": said_as("text", 1000)}, "score speaker"),
    "ctm": ("".join(f"a {who} {a} {b - a} {w} 0.5\n" for w, a, b, who in SAID), "score speaker"),
    "ctm-speakers": (
        "".join(f"a 1 {a} {b - a} {w} 0.5 lex {who}\n" for w, a, b, who in SAID),
        "score speaker",
    ),
}


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt", "a.out"])
@pytest.mark.parametrize("kind", FILES)
def test_each_format_gives_its_words_once_whatever_the_suffix(tmp_path, kind, name):
    content, extras = FILES[kind]
    transcript = read(tmp_path, content, name)
    assert [(s.text, s.start, s.end, s.speaker) for s in transcript.segments] == [
        (text, start, end, who if "speaker" in extras else None) for text, start, end, who, _ in TURNS
    ]
    assert [(w.text.rstrip("."), w.start, w.end, w.score) for s in transcript.segments for w in s.words] == [
        (word.rstrip("."), start, end, 0.5 if "score" in extras else None) for word, start, end, _ in SAID
    ]


@pytest.mark.parametrize(
    "content",
    [
        {
            "text": TEXT,
            "segments": [
                {"type": "x", "text": t, "start": a, "end": b, "speaker": who} for t, a, b, who, _ in TURNS
            ],
        },
        lines({"text": t, "start": a, "end": b, "speaker": who} for t, a, b, who, _ in TURNS),
        {
            "chunks": [{"text": t, "timestamp": [a, b]} for t, a, b, *_ in TURNS],
            "speakers": [{"text": t, "timestamp": [a, b], "speaker": who} for t, a, b, who, _ in TURNS],
        },
        lines(
            {"audio_filepath": "a.wav", "offset": a, "duration": b - a, "pred_text": t, "speaker": who}
            for t, a, b, who, _ in reversed(TURNS)
        ),
        "".join(f"1\n00:00:0{a:.3f} --> 00:00:0{b:.3f}\n[{who}]: {t}\n\n" for t, a, b, who, _ in TURNS),
    ],
    ids=["diarized_json", "bare-segments", "chunks", "nemo-offsets", "srt"],
)
@pytest.mark.parametrize("name", ["a.json", "a.txt"])
def test_formats_with_only_segments(tmp_path, content, name):
    assert read(tmp_path, content, name).segments == tuple(
        Segment(text, start, end, speaker=who) for text, start, end, who, _ in TURNS
    )


def test_a_chunk_with_no_end_lasts_until_the_next(tmp_path):
    chunks = [{"text": " Le chat", "timestamp": [1, None]}, {"text": " dort bien", "timestamp": [3, None]}]
    assert read(tmp_path, {"chunks": chunks}).segments == (Segment("Le chat", 1, 3), Segment("dort bien", 3))


def test_chunks_whose_clock_starts_again_lose_the_later_times(tmp_path, caplog):
    chunks = [{"text": " Le chat", "timestamp": [25, 29]}, {"text": " dort bien", "timestamp": [0, 4]}]
    with caplog.at_level(logging.WARNING):
        assert read(tmp_path, {"chunks": chunks}).segments == (
            Segment("Le chat", 25, 29),
            Segment("dort bien"),
        )
    assert "its times start again" in caplog.text


def test_nemo_s_word_times_count_from_the_offset_and_its_frames_are_not_seconds(tmp_path):
    line = {"pred_text": "oui", "offset": 60, "duration": 2}
    timed = read(tmp_path, line | {"word": [{"word": "oui", "start": 0.5, "end": 1}]})
    framed = read(
        tmp_path, line | {"timestamps_word": [{"word": "oui", "start_offset": 6, "end_offset": 12}]}
    )
    assert [(t.segments[0].start, t.segments[0].end) for t in (timed, framed)] == [(60.5, 61), (60, 62)]


def test_google_s_channels_are_speakers_and_a_missing_start_is_zero(tmp_path):
    first = {"channelTag": 1, "alternatives": [{"words": [{"word": "oui", "endTime": {"nanos": 5e8}}]}]}
    results = [GOOGLE[1] | {"channelTag": 2}, first]
    assert [(s.text, s.start, s.speaker) for s in read(tmp_path, {"results": results}).segments] == [
        ("oui", 0, "1"),
        ("Il rêve.", 4, "2"),
    ]


def test_google_s_last_result_is_not_doubled_where_the_others_have_no_words(tmp_path):
    results = [
        *({"alternatives": [{"transcript": text}]} for text, *_ in TURNS),
        google_result(SAID, "", True),
    ]
    assert read(tmp_path, {"results": results}).text == TEXT


def test_amazon_s_channels_are_not_doubled_by_its_merged_list(tmp_path):
    items = amazon_items(False)
    channels = [{"channel_label": "ch_1", "items": items[4:]}, {"channel_label": "ch_0", "items": items[:4]}]
    transcript = read(tmp_path, {"results": {"items": items, "channel_labels": {"channels": channels}}})
    assert [(s.text, s.speaker) for s in transcript.segments] == [
        ("Le chat dort.", "ch_0"),
        ("Il rêve.", "ch_1"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        {"utterances": [{"said": "oui"}]},
        {"text": "oui", "tokens": [{"text": "oui", "at": 1000}], "id": "x"},
        [{"text": "oui", "when": 1000}],
        {"results": {"channels": []}},
        {"audio_filepath": "a.wav", "text": "the human reference"},
        {"doc_key": "a", "sentences": [["oui"]], "clusters": []},
        [1, 2],
        [],
        {},
        "null",
    ],
    ids=range(10),
)
def test_json_of_an_unknown_shape_is_refused_with_the_known_ones(tmp_path, content):
    with pytest.raises(InputError, match=r"unknown shape.*Vosk.*Whisper.*Amazon.*Rev"):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.jsonl",
            lines([VOSK[0], {"result": [{"word": "a", "start": "soon"}]}]),
            r":2: not as Vosk writes",
        ),
        ("a.jsonl", lines([VOSK[0], {"other": 1}]), r":2: JSON of an unknown shape"),
        ("a.jsonl", lines(VOSK)[:-9], r":2: not JSON"),
        ("a.jsonl", lines([{"segments": []}] * 2), r":2: it holds 2 results"),
        ("a.json", "", "not JSON"),
        ("a.txt", "{'text': 'oui'}", "not JSON"),
        ("a.txt", '<?xml version="1.0"?><tt>oui</tt>', "XML of an unknown kind"),
        ("a.txt", "SPEAKER a 1 0.0 1.0 <NA> <NA> A <NA> <NA>", "--rttm"),
        ("a.json", {"results": {"gs://b/a.wav": {"uri": "gs://b/out.json"}}}, "no text for gs://b/a.wav"),
    ],
    ids=range(9),
)
def test_faulty_files_get_a_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, name)


@pytest.mark.parametrize(
    "text", ["il a 2 3 chats", "{sic} le chat", "1\n2\n3", "la flèche --> ici", "<3 le chat"]
)
def test_plain_text_is_not_taken_for_another_format(tmp_path, text):
    assert read(tmp_path, text, "a.txt").text.endswith(text.split()[-1])


def test_speechmatics_marks_join_the_words_that_they_attach_to(tmp_path):
    sides = {"-": "both", "«": "next", "»": "previous"}
    results = [
        speechmatics_item(text, n / 2, (n + 1) / 2, "S1") | {"attaches_to": sides.get(text)}
        for n, text in enumerate("un « arc - en - ciel » pâle".split())
    ]
    (segment,) = read(tmp_path, {"results": results}).segments
    assert (segment.text, segment.words[1].end) == ("un «arc-en-ciel» pâle", 3.5)


def test_channels_keep_their_speakers_apart_and_a_copied_one_is_read_once(tmp_path):
    def channel(text, at):
        words = [
            {"word": w, "start": at + n / 4, "end": at + n / 4, "speaker": 0}
            for n, w in enumerate(text.split())
        ]
        return {"alternatives": [{"words": words}]}

    long = "le petit chat de la voisine dort sur le radiateur du salon"
    for second, expected in (("tant mieux", [("0-0", long), ("1-0", "tant mieux")]), (long, [("0", long)])):
        content = {"results": {"channels": [channel(long, 0), channel(second, 1)]}}
        assert [(s.speaker, s.text) for s in read(tmp_path, content).segments] == expected


def test_marks_in_a_ctm_are_not_words(tmp_path):
    words = "THE(2) %HESITATION (UH) [noise](2) <ALT_BEGIN> CAT <ALT> HAT <ALT_END> e(lle) %um 5% ++BREATH++"
    words += " 3(2) 'EM(2) (noise) SIL"
    content = "".join(f"r 1 {n / 10} 0.1 {word}\n" for n, word in enumerate(words.split()))
    assert read(tmp_path, content, "a.ctm").text == "THE UH CAT e(lle) um 5% 3 'EM"


@pytest.mark.parametrize(
    ("file", "speakers", "language"),
    [
        ("amazonTranscribe", set(), None),
        ("gcpSttSpeakerDiarization", {"1", "2"}, "en-us"),
        ("speechmaticsTedTalkTranscript", {"F2", "F3", "F4"}, "en"),
    ],
)
def test_real_cloud_files(data, file, speakers, language):
    path = data / "formats" / "cloud" / f"{file}.sample.json"
    content, transcript = json.loads(path.read_bytes()), read_transcript(path)
    if "words" in content:
        expected = " ".join(word["name"] for word in content["words"])
    elif isinstance(content["results"], dict):
        expected = content["results"]["transcripts"][0]["transcript"]
    else:
        expected = " ".join(word["word"] for word in content["results"][-1]["alternatives"][0]["words"])
    words = [word for segment in transcript.segments for word in segment.words]
    assert re.findall(r"\w+", transcript.text) == re.findall(r"\w+", expected)
    assert re.findall(r"\w+", " ".join(word.text for word in words)) == re.findall(r"\w+", expected)
    assert all(word.start <= word.end and word.score is not None for word in words)
    assert (set(Counter(word.speaker for word in words)) - {None}, transcript.language) == (
        speakers,
        language,
    )


@pytest.mark.parametrize(
    ("file", "unit"), [("assemblyai", 1000), ("deepgram-speakers", 1), ("deepgram-utterances", 1)]
)
def test_real_files_of_deepgram_and_assemblyai(data, file, unit):
    path = data / "formats" / "cloud" / f"{file}.json"
    content, transcript = json.loads(path.read_bytes()), read_transcript(path)
    listed = (content["results"]["channels"][0]["alternatives"][0] if "results" in content else content)[
        "words"
    ]
    assert transcript.text.split() == [word.get("text") or word["punctuated_word"] for word in listed]
    assert [(w.start, w.end, w.speaker) for s in transcript.segments for w in s.words] == [
        (w["start"] / unit, w["end"] / unit, str(w["speaker"]) if "speaker" in w else None) for w in listed
    ]


def test_a_whole_text_that_was_cut_short_does_not_replace_the_words(tmp_path):
    words = [{"word": "jardinier", "start": n, "end": n + 0.5, "speaker": n // 10} for n in range(20)]
    heard = {"results": {"channels": [{"alternatives": [{"transcript": "jardinier…", "words": words}]}]}}
    (file := tmp_path / "a.json").write_text(json.dumps(heard))
    assert [len(own.text.split()) for own in read_transcript(file).segments] == [10, 10]
