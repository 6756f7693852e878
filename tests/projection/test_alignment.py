import random
from dataclasses import replace

import pytest
from notation import document

from asrcoref import Segment, Transcript, align
from asrcoref.projection.alignment.aligner import error_rates_of

OPENING, CLOSING = "nous avons quitté notre village", "pendant toute cette longue semaine"


def pairs(human, asr, **options):
    found = align(document(human), Transcript.from_text(asr), **options)
    return [(found.source[link.source].form, found.target[link.target]) for link in found.links]


def pairs_in_context(human, asr):
    return pairs(f"{OPENING} {human} {CLOSING}", f"{OPENING} {asr} {CLOSING}")[5:-5]


@pytest.mark.parametrize(
    ("human", "asr", "expected"),
    [
        ("euh", "Elle", []),
        ("euh", "eux", []),
        ("il veut pas", "il ne veut pas", [("il", "il"), ("veut", "veut"), ("pas", "pas")]),
        ("dix-neuf", "19", [("dix-neuf", "19")]),
        ("pour cent", "%", [("pour", "%"), ("cent", "%")]),
        ("neuf heures", "9h", [("neuf", "9h"), ("heures", "9h")]),
        ("que il", "qu'il", [("que", "qu'"), ("il", "il")]),
        ("vert", "verre", [("vert", "verre")]),
        ("peut être", "peut-être", [("peut", "peut-être"), ("être", "peut-être")]),
        ("davantage", "d'avant tage", [("davantage", "d'"), ("davantage", "avant"), ("davantage", "tage")]),
        ("de+ le pain", "de pain", [("de", "de"), ("pain", "pain")]),
        ("vous imaginiez", "imaginez", [("imaginiez", "imaginez")]),
        ("boulanger", "tracteur", []),
    ],
)
def test_speech_is_paired_with_its_written_form(human, asr, expected):
    assert pairs_in_context(human, asr) == expected


def test_overlapping_turns_are_found_in_either_order():
    found = pairs_in_context(
        "chez votre cousine mais regardez donc cette façade",
        "mais regardez donc cette façade chez votre cousine",
    )
    assert found == [(word, word) for word in "chez votre cousine mais regardez donc cette façade".split()]


def test_an_unrelated_stretch_stays_unlinked():
    human = "mon oncle réparait souvent chaque vieux moteur fatigué de tracteur "
    human += "rouillé derrière son garage humide sans outil"
    asr = "trois enfants chantaient gaiement plusieurs jolies mélodies bretonnes de printemps "
    asr += "quand minuit sonna brusquement hier"
    assert pairs_in_context(human, asr) == []


def test_confidence_is_lower_for_a_misheard_word():
    found = align(
        document(f"{OPENING} hydroglisseur {CLOSING}"),
        Transcript.from_text(f"{OPENING} hydroglycère {CLOSING}"),
    )
    confidences = [link.confidence for link in found.links]
    assert confidences[:5] == [1.0] * 5
    assert 0 < confidences[5] < 1


def words(count, seed):
    chance = random.Random(seed)
    return [
        "".join(chance.choices("bcdfglmnprstv", k=3)) + chance.choice(["ar", "ol", "ique"])
        for _ in range(count)
    ]


def test_a_document_is_found_in_a_long_recording_and_keeps_only_its_stretch():
    own = words(60, 1)
    found = align(
        document(" ".join(own)), Transcript.from_text(" ".join([*words(3000, 2), *own, *words(3000, 3)]))
    )
    assert list(found.target) == own


def test_long_passages_on_one_side_only_are_stepped_over():
    a, b, c = words(80, 1), words(80, 2), words(80, 3)
    found = pairs(" ".join([*a, *words(500, 4), *b, *c]), " ".join([*a, *b, *words(900, 5), *c]))
    assert found == [(word, word) for word in (*a, *b, *c)]


# Among many short copies, hopping to the next one is nearly as good an alignment, and may lose a copy.
@pytest.mark.parametrize(("length", "copies", "share"), [(100, 30, 0.95), (600, 10, 0.99)])
def test_text_that_repeats_itself_is_still_aligned_throughout(length, copies, share):
    passage, chance = words(length, 1) * copies, random.Random(0)
    # The first word is lost, and so are a few long stretches, after which another copy would fit too.
    heard = [word for at, word in enumerate(passage) if at % 1000 >= 12 and chance.random() > 0.1]
    assert len(pairs(" ".join(passage), " ".join(heard))) >= share * len(heard)


TWICE = Transcript((Segment(OPENING, 0, 5), Segment(CLOSING, 50, 55), Segment(OPENING, 100, 105)))


@pytest.mark.parametrize("start", [0, 100])
def test_times_choose_between_two_places(start):
    doc = document(OPENING)
    timed = replace(doc, sentences=(doc.sentences[0].with_comment("turn_time", f"{start} {start + 5}"),))
    assert align(doc, TWICE, start=start, end=start + 5).text.times[0][0] == start
    assert align(timed, TWICE).text.times[0][0] == start


def test_the_source_s_times_give_way_where_the_text_disagrees():
    doc = document(CLOSING)
    timed = replace(doc, sentences=(doc.sentences[0].with_comment("turn_time", "100 105"),))
    assert align(timed, TWICE).match_rate == 1


def test_error_rates_raw_and_normalised():
    doc = document("il a euh dix-neuf ans de+ le moins je crois")
    alignment = align(doc, Transcript.from_text("Il a 19 ans, du moins, tu crois."))
    raw, normalised = error_rates_of(alignment)
    assert (raw.errors, raw.words) == (4, 10)
    assert (normalised.errors, normalised.words) == (1, 9)
