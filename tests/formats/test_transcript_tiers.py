"""ELAN and Praat: which tiers are speech."""

import pytest
from praatio import textgrid
from pympi import Eaf

from asrcoref import InputError, read_transcript

UTTERANCES = [(1, 2, "Le chat dort."), (3, 4, "Il rêve ?"), (5, 6, "Oui, souvent.")]
WORDS = [
    *[(1, 1.25, "le"), (1.25, 1.5, "chat"), (1.5, 2, "dort"), (3, 3.5, "il"), (3.5, 4, "rêve")],
    *[(5, 5.5, "oui"), (5.5, 6, "souvent")],
]
PHONES = [(start + n / 4, start + (n + 1) / 4, "SaRu"[n]) for start in (1, 3, 5) for n in range(4)]
ENGLISH = [(1, 2, "The cat sleeps."), (3, 4, "Is it dreaming?"), (5, 6, "Yes, often.")]
TEXT = "Le chat dort. Il rêve ? Oui, souvent."


def grid(tmp_path, tiers, form="long_textgrid"):
    made = textgrid.Textgrid()
    for name, entries in tiers.items():
        made.addTier(textgrid.IntervalTier(name, entries, 0, 10))
    made.addTier(textgrid.PointTier("peaks", [(1.5, "H*")], 0, 10))
    made.save(str(path := tmp_path / "a.TextGrid"), form, includeBlankSpaces=True)
    return path


def turns(path):
    return [(s.text, s.start, s.speaker) for s in read_transcript(path).segments]


@pytest.mark.parametrize(
    "tiers",
    [
        {"phones": PHONES, "words": WORDS, "ortho": UTTERANCES, "translation": ENGLISH},
        {"x": PHONES, "y": WORDS, "z": UTTERANCES, "other": ENGLISH},
        {"transcription": UTTERANCES, "copy": UTTERANCES, "TokensAlign": WORDS, "PhonAlign": PHONES},
        {"MAU": PHONES, "ORT-MAU": WORDS, "segments": PHONES, "TRN": UTTERANCES},
    ],
    ids=["named", "unnamed", "copied", "maus"],
)
def test_words_lend_their_times_to_utterances_and_other_tiers_are_left_out(tmp_path, tiers):
    transcript = read_transcript(grid(tmp_path, tiers))
    assert transcript.text == TEXT
    assert [(w.start, w.end, w.text) for s in transcript.segments for w in s.words] == WORDS


def test_words_that_no_utterance_covers_are_kept(tmp_path):
    assert read_transcript(grid(tmp_path, {"ortho": UTTERANCES[:2], "words": WORDS})).text == (
        "Le chat dort. Il rêve ? oui souvent"
    )


def test_each_speaker_has_a_tier_and_may_speak_over_another(tmp_path):
    tiers = {"Anne": UTTERANCES, "Luc": [(3, 4, "bon"), (5, 6, "oui"), (7, 8, "je vois")]}
    assert [(text, who) for text, _, who in turns(grid(tmp_path, tiers)) if who == "Luc"] == [
        ("bon", "Luc"),
        ("oui", "Luc"),
        ("je vois", "Luc"),
    ]


def test_an_aligner_s_tiers_of_words_name_their_speakers(tmp_path):
    tiers = {"Anne - words": [*WORDS[:3], (2, 2.5, "sp")], "Anne - phones": PHONES, "Luc - words": WORDS[3:5]}
    assert turns(grid(tmp_path, tiers)) == [("le chat dort", 1, "Anne"), ("il rêve", 3, "Luc")]


def test_a_tier_of_names_gives_the_speakers_unless_it_is_the_speech(tmp_path):
    named = grid(tmp_path, {"ortho": UTTERANCES, "speaker": [(0, 2.5, "L1"), (2.5, 6, "L2")]})
    assert [who for *_, who in turns(named)] == ["L1", "L2", "L2"]
    assert read_transcript(grid(tmp_path, {"speaker": UTTERANCES})).text == TEXT


def test_transcribers_marks_go_and_their_bracketed_speech_stays(tmp_path):
    said = "ipu_1 [le chat] + (rires) e(lle) {loin} dort [je suis, chuis] * là [=! rit] (je crois)"
    assert read_transcript(grid(tmp_path, {"ortho": [(0, 1, "#"), (1, 2, said)]})).text == (
        "le chat e(lle) dort je suis là (je crois)"
    )


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["b.TextGrid", "b.txt"])
def test_a_textgrid_in_any_form_that_praat_writes(tmp_path, form, encoding, name):
    text = grid(tmp_path, {"ortho": UTTERANCES}, form).read_text(encoding="utf-8")
    (tmp_path / name).write_bytes(text.rstrip().replace("\n", "\r\n").encode(encoding))
    assert read_transcript(tmp_path / name).text == TEXT


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_a_textgrid_that_was_cut_short_is_refused(tmp_path, form):
    text = (path := grid(tmp_path, {"ortho": UTTERANCES}, form)).read_text(encoding="utf-8")
    path.write_text(text[: text.index("rêve ?") + 8], encoding="utf-8")
    with pytest.raises(InputError, match="Praat"):
        read_transcript(path)


def test_intervals_may_overlap_by_a_rounding_error(tmp_path):
    text = (path := grid(tmp_path, {"ortho": UTTERANCES})).read_text(encoding="utf-8")
    path.write_text(
        text.replace("xmax = 2 ", "xmax = 3.0001 ").replace("xmin = 1 ", "xmin = 1e-05 "), "utf-8"
    )
    assert turns(path)[0] == ("Le chat dort.", 0.00001, None)


def test_a_tier_that_may_be_speech_is_not_left_out_in_silence(tmp_path, caplog):
    path = grid(tmp_path, {"ortho": UTTERANCES, "other": ENGLISH, "notes": [(8, 9, "he leaves")]})
    assert read_transcript(path).text == TEXT
    assert ("'other' is left out" in caplog.text, "'notes' is left out" in caplog.text) == (True, True)


@pytest.mark.parametrize("name", ["MB", "PS", "GE", "Jean Mas", "mb"])
def test_a_speaker_whose_name_looks_like_an_annotation_s_is_read(tmp_path, name):
    tiers = {"JD": [(0, 3.05, "le chat dort"), (6, 9, "il rêve")], name: [(3, 6, "tu en es sûr")]}
    assert [who for *_, who in turns(grid(tmp_path, tiers))] == ["JD", name, "JD"]


def test_abbreviations_that_annotate_the_speech_are_left_out_and_a_listener_is_not(tmp_path):
    tags = [(start, end, "NOUN") for start, end, _ in WORDS]
    tiers = {"JD": UTTERANCES, "POS": tags, "ft": ENGLISH, "MB": [(3.2, 3.4, "hm")]}
    assert [(text, who) for text, _, who in turns(grid(tmp_path, tiers)) if who != "JD"] == [("hm", "MB")]


def test_a_tier_with_the_intervals_of_another_is_a_speaker_or_is_refused(tmp_path):
    def beside(*texts):
        return [(start, end, text) for (start, end, _), text in zip(UTTERANCES, texts, strict=True)]

    both = grid(tmp_path, {"Anne": UTTERANCES, "Luc": beside("ah bon", "je ne sais pas", "et toi")})
    assert [who for *_, who in turns(both)] == ["Anne", "Luc"] * 3
    with pytest.raises(InputError, match="'Anne' and 'Luc' have the same intervals"):
        read_transcript(grid(tmp_path, {"Anne": UTTERANCES, "Luc": beside("l@Sa dOR", "ilREv", "wi suva~")}))


def test_a_textgrid_with_no_speech_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no tier is speech \(phones\)"):
        read_transcript(grid(tmp_path, {"phones": PHONES}))


def fill(eaf, tier, entries, **options):
    eaf.add_tier(tier, **options)
    for start, end, text in entries:
        eaf.add_annotation(tier, int(start * 1000), int(end * 1000), text)


@pytest.fixture
def eaf():
    made = Eaf()
    made.add_linguistic_type("inside", "Included_In")
    made.add_linguistic_type("beside", "Symbolic_Association", timealignable=False)
    return made


def test_elan_s_dependent_tiers_are_not_speech(tmp_path, eaf):
    fill(eaf, "A", UTTERANCES, part="Anne")
    fill(eaf, "A2", WORDS, ling="inside", parent="A")
    fill(eaf, "A3", [(1, 1.5, "e1: Le chat")], ling="inside", parent="A")
    fill(eaf, "B", [(5, 6, "Oui, souvent.")], part="Luc")
    fill(eaf, "gestures", [(7, 8, "nods")])
    eaf.add_tier("A4", "beside", "A")
    eaf.add_ref_annotation("A4", "A", 1500, "The cat sleeps.")
    eaf.to_file(path := tmp_path / "a.eaf")
    assert turns(path) == [
        *((text, start, "Anne") for start, _, text in UTTERANCES),
        ("Oui, souvent.", 5, "Luc"),
    ]
    assert [(w.start, w.end, w.text) for s in read_transcript(path).segments for w in s.words] == WORDS


def test_the_speech_may_hang_under_a_tier_of_references(tmp_path, eaf):
    fill(eaf, "ref@Anne", [(start, end, f"story.{start}") for start, end, _ in UTTERANCES])
    for tier, entries in (("ft@Anne", ENGLISH), ("tx@Anne", UTTERANCES)):
        eaf.add_tier(tier, "beside", "ref@Anne")
        for start, _, text in entries:
            eaf.add_ref_annotation(tier, "ref@Anne", start * 1000 + 500, text)
    eaf.to_file(path := tmp_path / "a.xml")
    assert turns(path) == [(text, start, "Anne") for start, _, text in UTTERANCES]


@pytest.mark.parametrize(("name", "root"), [("a.eaf", "ANNOTATION_DOCUMENT"), ("a.trs", "Trans")])
def test_entities_that_expand_are_refused(tmp_path, name, root):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    (tmp_path / name).write_text(f'<!DOCTYPE {root} [\n<!ENTITY e0 "ha">{entities}]><{root}>&e10;</{root}>')
    with pytest.raises(InputError, match=":2: it declares an XML entity"):
        read_transcript(tmp_path / name)


def test_a_real_eaf_with_repeated_ids_has_the_words_of_its_source(data):
    converted = read_transcript(data / "formats" / "tiers" / "ESLO1_ENT_012_C.eaf")
    source = read_transcript(data / "eslo" / "ESLO1_ENT_012_C.trs")
    assert sorted((s.start, s.text) for s in converted.segments) == sorted(
        (s.start, s.text) for s in source.segments
    )
    assert {segment.speaker for segment in converted.segments} == {"LD386", "PB"}


def test_real_textgrids(data):
    dialogue = read_transcript(data / "formats" / "tiers" / "FOR_DIA.TextGrid")
    assert (len(dialogue.text.split()), sum(len(s.words) for s in dialogue.segments)) == (73, 75)
    assert {segment.speaker for segment in dialogue.segments} == {"L1", "L2", "L3"}
    for name in ("F_F_B003-P8", "F_F_B003-P9"):
        clip = data / "speech-fr" / name
        assert read_transcript(f"{clip}.TextGrid").text == read_transcript(f"{clip}.txt").text
