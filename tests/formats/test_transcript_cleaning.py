"""Files as recognisers really write them: only what was said is kept, and all of it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrcoref import Segment, TimedWord, Transcript, read_transcript
from asrcoref.formats.transcripts.cleaning import cleaned
from asrcoref.languages import get_language
from asrcoref.languages.tokeniser import sentence_ranges, tokenise
from asrcoref.projection.plain import plain_document


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return read_transcript(tmp_path / name)

    return read


def srt(*cues):
    """A cue lasts a second."""
    return "".join(f"{n}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{cue}\n\n" for n, cue in enumerate(cues))


def turns(transcript):
    return [(segment.speaker, segment.text) for segment in transcript.segments]


def sentences(transcript, language="fr"):
    text = tokenise(transcript, get_language(language))
    return [" ".join(text.tokens[i].form for i in span) for span in sentence_ranges(text.opens_sentence)]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("[BLANK_AUDIO]", ""),
        ("[Bruit de moteur]", ""),
        ("(upbeat music)", ""),
        ("*Musique*", ""),
        ("* tapote *", ""),
        ("♪ ♪", ""),
        ("[Musique]. Le chat dort.", "Le chat dort."),
        ("Le (rires) chat [toux] dort <unk> %HESITATION bien.", "Le chat dort bien."),
        ("Le chat, (il rit), dort [Applaudissements].", "Le chat, dort."),
        ("♪ Le chat dort ♪", "Le chat dort"),
        ("!" * 200, ""),
        ("! " * 50, ""),
        ("Le chat dort" + "!" * 50, "Le chat dort!"),
        ("." * 30 + " Le chat", "Le chat"),
        ("\u200eSon beau\u2010frère a la \ufb01che d´Anne.\u202c", "Son beau-frère a la fiche d'Anne."),
    ],
)
def test_what_was_not_said_goes(read, written, said):
    assert read("a.srt", srt(written)).text == read("a.json", {"segments": [{"text": written}]}).text == said


@pytest.mark.parametrize(
    "said",
    [
        "e(lle) dort, i[l] rêve, (il) y a un chat",
        "Son frère (le plus jeune) aime ça (la musique).",
        "(je crois que c'est du bruit)",
        "(le fromage)",
        "**Le chat dort.**",
        "[Il pleut sur Paris]",
        "Demain [Jean Roux] viendra.",
        "C'est *vraiment* bien, 2 * 3 * 4 < 30 > 5 !!!",
        "Il dit [oui je viens] et part...",
        "Il dit << viens >> et part.",
        "Attention : le chat dort.",
        "Il reste 1000000 de 50 % du lot.",
    ],
)
def test_speech_stays(read, said):
    assert turns(read("a.txt", said)) == [(None, said)]


def test_a_tag_s_words_lend_no_times(read):
    words = [
        {"word": w, "start": n, "end": n + 1} for n, w in enumerate(["[Bruit", "sourd]", "Bruno", "dort"])
    ]
    (segment,) = read("a.json", {"segments": [{"text": "[Bruit sourd] Bruno dort", "words": words}]}).segments
    assert segment.words == (TimedWord("Bruno", 2, 3), TimedWord("dort", 3, 4))


@pytest.mark.parametrize(
    ("label", "names"),
    [
        ("[{}]: ", ("SPEAKER_00", "SPEAKER_01")),
        ("[{}] ", ("SPEAKER_00", "SPEAKER_01")),
        ("[{}] : ", ("Mme Roux", "témoin")),
        ("[{}] ", ("Anne", "Luc")),
        ("{}: ", ("Speaker 1", "Speaker 2")),
        ("{} : ", ("Anne de Brie", "Luc")),
        (">> {}: ", ("ANNE", "LUC")),
        ("(speaker {}) ", ("0", "1")),
    ],
)
def test_labels_become_speakers(read, label, names):
    expected = list(zip(names, ("Le chat dort.", "Il dit : non."), strict=True))
    written = [label.format(name) + text for name, text in expected]
    assert turns(read("a.txt", "\n".join(written))) == turns(read("a.srt", srt(*written))) == expected


def test_a_name_holds_for_its_whole_turn(read):
    assert turns(read("a.txt", "Speaker 1:\nLe chat\ndort.\n\nSpeaker 2:\nOui.")) == [
        ("Speaker 1", "Le chat"),
        ("Speaker 1", "dort."),
        ("Speaker 2", "Oui."),
    ]


@pytest.mark.parametrize(
    "cue",
    [
        ">> Il dort. >> et toi >> moi aussi.",
        "Il dort. [SPEAKER_TURN] et toi [SPEAKER_TURN] moi aussi.",
        "- Il dort.\n- et toi\n- moi aussi.",
    ],
)
def test_a_mark_of_a_new_speaker_ends_a_sentence(read, cue):
    assert sentences(read("a.srt", srt(cue))) == ["Il dort .", "et toi", "moi aussi ."]


def test_highlighted_lines_are_said_once_unless_the_highlight_starts_again(read):
    line = ["<u>Il</u> dort.", "Il dort.", "Il <u>dort.</u>"]
    transcript = read("a.srt", srt(*line, *line))
    assert [(s.text, s.start, s.end) for s in transcript.segments] == [("Il dort.", 0, 3), ("Il dort.", 3, 6)]
    assert transcript.segments[1].words == (TimedWord("Il", 3, 4), TimedWord("dort.", 5, 6))


@pytest.mark.parametrize("has_word_times", [True, False])
def test_rolling_captions_give_each_line_once_and_keep_a_true_repeat(read, has_word_times):
    said, content, before = ["le chat", "dort bien", "dort bien", "il rêve"], "WEBVTT\nLanguage: fr\n\n", " "
    for n, line in enumerate(said):
        shown = line.replace(" ", f"<00:00:0{n}.500><c> ") + "</c>" if has_word_times else line
        content += f"00:0{n}.000 --> 00:0{n}.990 align:start\n{before}\n{shown}\n\n"
        content += f"00:0{n}.990 --> 00:0{n + 1}.000\n{(before := line)}\n \n\n"
    transcript = read("a.vtt", content)
    assert [(s.text, s.start) for s in transcript.segments] == list(zip(said, range(4), strict=True))
    assert [w.start for w in transcript.segments[1].words] == ([1, 1.5] if has_word_times else [])
    assert transcript.language == "fr"


def test_captions_that_roll_three_lines_or_grow_by_words(read):
    rolled = srt("un", "un\ndeux", "un\ndeux\ntrois", "deux\ntrois\ntrois", "trois\ntrois\nquatre")
    assert read("a.srt", rolled).text == "un deux trois trois quatre"
    grown = srt("le", "le chat", "le chat dort", "il", "il rêve", "il rêve bien")
    assert read("a.srt", grown).text == "le chat dort il rêve bien"


def test_a_person_may_repeat_a_line(read):
    cues = ["Il dort.", "Il dort.", "<b>Non</b>", "<b>Non</b>", "Il dort.\nOui.", "Oui.\nIl rêve."]
    assert read("a.srt", srt(*cues)).text == "Il dort. Il dort. Non Non Il dort. Oui. Oui. Il rêve."


PIECES = [
    " Le",
    " ch",
    "at",
    " d",
    "'",
    "I",
    "rène",
    " dort",
    ".",
    " [",
    "BL",
    "ANK",
    "_",
    "AUDIO",
    "]",
    " Il",
    " rê",
    "ve",
    " bien",
    ".",
]


def test_words_that_whisper_cpp_cut_in_pieces_are_whole(read):
    parts = [{"offsets": {"from": n * 1000, "to": n * 1000 + 1000}, "text": p} for n, p in enumerate(PIECES)]
    console = "".join(f"[00:00:{n:02}.000 --> 00:00:{n + 1:02}.000]  {p}\n" for n, p in enumerate(PIECES))
    for name, content in (("a.json", {"transcription": parts}), ("a.srt", srt(*PIECES)), ("a.txt", console)):
        transcript = read(name, content)
        assert sentences(transcript) == ["Le chat d' Irène dort .", "Il rêve bien ."]
        assert transcript.segments[0].words[1] == TimedWord("chat", 1, 3)


def test_a_word_cut_between_two_longer_segments_is_whole(read):
    transcript = read(
        "a.srt", srt(" Le chat mange son from", "age et dort.", " Il rêve de l", "'eau.", " Oui.")
    )
    assert [s.text for s in transcript.segments] == [
        "Le chat mange son fromage",
        "et dort.",
        "Il rêve de l'eau.",
        "Oui.",
    ]


def test_in_whisper_cpp_s_json_one_missing_space_is_enough(read):
    parts = [{"text": text} for text in (" son from", "", "age")]
    assert read("a.json", {"transcription": parts}).text == "son fromage"


def test_segments_with_no_spaces_before_them_are_not_joined(read):
    assert read("a.srt", srt("le chat", "dort")).text == "le chat dort"
    assert read("a.txt", " le chat\ndort").text == "le chat dort"
    assert read("a.srt", srt(" Le chat dort.", "il rêve")).text == "Le chat dort. il rêve"


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("fr", "L 'ami d ’Anne n ' est là qu 'aujourd 'hui", "L' ami d' Anne n' est là qu' aujourd'hui"),
        ("fr", "peut -être à Saint -Malo vient -il", "peut-être à Saint-Malo vient -il"),
        ("fr", "il a dit 'oui' - non", "il a dit ' oui ' - non"),
        ("en", "I don 't say it 's 'so'", "I don't say it's ' so '"),
    ],
)
def test_words_that_a_recogniser_set_apart_are_joined(language, text, tokens):
    assert sentences(Transcript.from_text(text), language) == [tokens]


@pytest.mark.parametrize(
    "line",
    [
        "[01:01.000 --> 01:02.500]  {}",
        "[00:01:01.000 --> 00:01:02.500]   \x1b[38;5;71m{}\x1b[0m",
        "[61.00s -> 62.50s] {}",
        "Transcript: [61.0 --> 62.5]  {}",
        "61.0s - 62.5s : {}",
    ],
)
def test_a_saved_console_gives_times_and_no_chatter(read, line):
    chatter = "whisper_model_load: loading model\nDetecting language using up to the first 30 seconds.\n"
    transcript = read("a.txt", f"{chatter}Detected language: French\n{line.format('Le chat dort.')}\n")
    assert (transcript.segments, transcript.language) == ((Segment("Le chat dort.", 61, 62.5),), "French")


def test_times_that_run_backwards_are_left_out(read):
    times = {"Le": (9, 1), "chat": (1, 2), "aujourd": (4, 5), "'hui.": (2, 3)}
    words = [{"word": word, "start": start, "end": end} for word, (start, end) in times.items()]
    segments = [{"text": "Le chat aujourd'hui.", "words": words}, {"text": "Oui.", "start": 12, "end": 8}]
    first, second = plain_document(read("a.json", {"segments": segments}), "fr").sentences
    assert [word.misc for word in first.words[:3]] == [
        (),
        ("AlignBegin=1000", "AlignEnd=2000"),
        ("SpaceAfter=No",),
    ]
    assert (first.get("turn_time"), second.get("turn_time")) == ("1.000 2.000", None)


@given(st.lists(st.text("ab Z'-.!:[]()<>*♪\n", max_size=12), max_size=8))
def test_any_text_is_cleaned_without_making_up_a_letter(texts):
    segments = (Segment(text, n, n + 1, tuple(map(TimedWord, text.split()))) for n, text in enumerate(texts))
    result, written = cleaned(Transcript(tuple(segments))), iter("".join(texts))
    assert all(letter in written for letter in result.text if letter.isalpha())
    assert all(segment.text and segment.text == segment.text.strip() for segment in result.segments)
