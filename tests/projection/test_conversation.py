"""Projection where people talk at once, text has no punctuation, and words are written as signs."""

import random
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from notation import document, show
from test_alignment import words

from asrcoref import Segment, TimedWord, Transcript, project, read_ledger, write_corefud
from asrcoref.core.errors import ArgumentError
from asrcoref.projection.ledger import DOUBTFUL as DOUBTFUL_CONFIDENCE
from asrcoref.projection.plain import plain_document


def projected(human, asr, **options):
    return project(document(human), Transcript.from_text(asr) if isinstance(asr, str) else asr, **options)


def targets(projection):
    return [row.target_text for row in projection.ledger]


def timed(text, start=0.0, speakers=None, scores=None, pauses=None):
    found = []
    for word in text.split():
        start += (pauses or {}).get(word, 0)
        speaker, score = (speakers or {}).get(word, "S0"), (scores or {}).get(word, 0.9)
        found.append(TimedWord(word, start, start + 0.3, score, speaker if speakers else None))
        start += 0.3
    return Transcript((Segment(text, found[0].start, found[-1].end, tuple(found)),))


@pytest.mark.parametrize(
    ("language", "said", "written"),
    [
        ("fr", "un C D I", "un CDI"),
        ("fr", "une ZUP", "une Z.U.P."),
        ("fr", "la C.G.T.", "la CGT"),
        ("fr", "trois millions quatre cent mille", "3 400 000"),
        ("fr", "6 000 000", "6 000 000"),
        ("fr", "soixante mètres carrés", "60 m²"),
        ("fr", "le numéro douze", "le n°12"),
        ("fr", "huit cents francs", "800 F"),
        ("fr", "septante-deux", "72"),
        ("fr", "nonante-huit", "98"),
        ("fr", "huitante", "80"),
        ("en", "forty dollars", "$40"),
        ("en", "three million pounds", "£3 million"),
        ("en", "seven o'clock", "7:00"),
        ("en", "the L_C_D_", "the l. c. d."),
    ],
)
def test_a_mention_follows_its_written_form_whole(language, said, written):
    before, after = {
        "fr": ("hier Paul voulait", "sans attendre"),
        "en": ("last week Paul wanted", "right away"),
    }[language]
    result = projected(f"{before} [e1 {said}] {after}", f"{before} {written} {after}", language=language)
    assert targets(result)[0].replace(" ", "") == written.replace(" ", "")


@pytest.mark.parametrize(
    ("language", "text", "sentences"),
    [
        ("fr", "On lit P. G. Durand. Le Pr. Morel arrive.", ["On lit P. G. Durand.", "Le Pr. Morel arrive."]),
        ("en", "We took plan B. It failed.", ["We took plan B.", "It failed."]),
        ("hi", "वह घर गया। वह सो गया।", ["वह घर गया।", "वह सो गया।"]),
    ],
)
def test_what_ends_a_sentence(language, text, sentences):
    assert plain_document(Transcript.from_text(text), language).text.splitlines() == sentences


def test_thai_is_compared_without_its_spaces():
    result = projected("[e1 พ่อ] อ่าน [e2 หนังสือ] ที่ [e3 บ้าน]", "พ่ออ่านหนังสือที่บ้าน", language="th")
    assert [text.replace(" ", "") for text in targets(result)] == ["พ่อ", "หนังสือ", "บ้าน"]


def test_a_credit_with_an_apostrophe_is_known():
    result = projected(
        "le four chauffe bien\nla pâte repose là",
        "Le four chauffe bien.\nSous-titrage ST' 501\nLa pâte repose là.",
    )
    assert [sentence.get("unmatched") for sentence in result.unmatched] == ["credits"]


@pytest.mark.parametrize("heard", ["elle est la vingt ans", "elle est vingt ans"])
def test_a_pronoun_does_not_land_on_a_verb(heard):
    result = projected(
        "quant à ma nièce [e1 elle] [e1 elle] a vingt ans depuis mars",
        f"Quant à ma nièce {heard} depuis mars.",
    )
    assert targets(result) == ["elle", "elle"]


def test_a_pronoun_is_no_syllable_of_another_word():
    result = projected("moi je trouve [e1 elle] est bien cette rue", "Moi je trouverais bien cette rue.")
    assert targets(result) == [""]


@pytest.mark.parametrize(
    ("language", "human", "asr"),
    [
        ("en", "we often heard [e1 people] hate buttons", "we often heard that people hate buttons"),
        ("fr", "nous partons souvent à [e1 Biarritz] en été", "nous partons souvent au Biarritz en été"),
    ],
)
def test_a_doubtful_determiner_stays_out(language, human, asr):
    assert projected(human, asr, language=language).ledger[0].reason == "same-words"


def test_a_slip_of_the_diariser_cuts_no_mention():
    asr = timed("Mon oncle répare deux vélos devant le garage.", speakers={"vélos": "S1"})
    result = projected("mon oncle répare [e1 deux vélos] devant le garage", asr)
    assert (targets(result), result.document.sentences[0].get("speaker")) == (["deux vélos"], "S0")


def test_one_speaker_s_word_is_no_repetition_of_another_s():
    human = "A: mon oncle répare souvent des vélos\nB: et [e1 il] gagne quoi\nA: [e1 il] refuse tout argent"
    result = projected(human, "Mon oncle répare souvent des vélos.\nIl refuse tout argent.")
    assert [(row.fate, row.reason) for row in result.ledger] == [
        ("dropped", "not-heard"),
        ("exact", "same-words"),
    ]


def test_a_mention_takes_in_no_turn_of_another_speaker():
    human = "A: nous avons repeint [e1 la grande *salle paroissiale] hier\nB: vraiment tout seuls"
    result = projected(
        human, "Nous avons repeint la grande salle.\nVraiment tout seuls ?\nParoissiale, hier."
    )
    assert (targets(result), result.ledger[0].reason) == (["la grande salle"], "cut-at-sentence-break")


def test_an_unheard_mention_does_not_move_to_another_speaker_s_line():
    said = iter(dict.fromkeys(words(200, 1)))
    turns = [("AB"[n % 2], [next(said) for _ in range(8)]) for n in range(20)]
    human = [f"{who}: {' '.join(own)}" for who, own in turns]
    human[10] += " [e1 it]"
    turns[11][1].insert(3, "it")
    asr = Transcript(tuple(Segment(" ".join(own), speaker=f"voice {who}") for who, own in turns))
    assert targets(projected("\n".join(human), asr, language="en")) == [""]


def test_a_document_s_last_word_is_not_fetched_from_far_beyond_its_end():
    own, beyond = words(12, 1), words(30, 2)
    result = projected(f"A: {' '.join(own)}\nB: naturellement", " ".join([*own, *beyond, "naturellement"]))
    assert result.document.text.split() == own


@given(st.integers(0, 10_000), st.sampled_from(["right", "none", "one", "random"]))
def test_swapped_and_overlapping_turns_keep_every_mention_with_its_speaker(seed, labels):
    """Each turn says `on`, so only the turn can tell which one a mention belongs to."""
    chance, vocabulary = random.Random(seed), iter(dict.fromkeys(words(200, seed)))
    turns = [("ABC"[n % 3], [next(vocabulary) for _ in range(chance.randint(4, 9))]) for n in range(12)]
    human = "\n".join(
        f"{who}: {' '.join(said[:2])} [e{n} on] {' '.join(said[2:])}" for n, (who, said) in enumerate(turns)
    )
    lines = [[(who, [*said[:2], "on", *said[2:]])] for who, said in turns]
    for at in range(1, 10, 3):
        [(who, said)], inner, cut = lines[at], lines[at + 1], chance.choice([0, 4, 99])
        lines[at : at + 2] = [(who, said[:cut]), *inner, (who, said[cut:])], []
    label = {
        "right": str,
        "none": lambda _: None,
        "one": lambda _: "S",
        "random": lambda _: chance.choice("XY"),
    }
    segments = [
        Segment(" ".join(said), speaker=label[labels](who)) for line in lines for who, said in line if said
    ]
    result = projected(human, Transcript(tuple(segments)))
    before = {m.entity: s.words[m.words[0] - 1].form for s, m in result.document.mentions()}
    assert before == {f"e{n}": said[1] for n, (_, said) in enumerate(turns)}


def test_a_question_that_was_asked_before_does_not_pay_for_a_long_jump():
    question, answer = words(9, 1), words(60, 2)
    heard = [*question, *words(1500, 3), *question[:2], *question[5:7], *answer, *words(300, 4)]
    result = projected(" ".join([*question, *answer]), " ".join(heard))
    assert len(result.document.text.split()) <= len(question) + len(answer)


def test_text_on_one_line_is_broken_where_the_source_is_but_not_in_a_mention():
    human = "mon oncle répare [e1 des vélos]\n[e2 sa femme] vend [e3 son miel noir]\nils vivent bien"
    asr = "mon oncle répare des vélos sa femme vend son miel noir ils vivent bien"
    assert show(projected(human, timed(asr, pauses={"noir": 3})).document) == human


def test_without_a_source_it_is_broken_at_pauses_and_never_grows_long():
    paused = plain_document(timed("il pleut encore on rentre vite", pauses={"on": 1.5}), "fr")
    assert paused.text == "il pleut encore\non rentre vite"
    long = plain_document(Transcript.from_text(" ".join(said := words(1000, 1))), "fr")
    assert (long.text.split(), max(len(s.words) for s in long.sentences) <= 80) == (said, True)


def test_punctuated_text_keeps_its_own_sentences():
    assert (
        projected("il pleut encore\non rentre vite", "Il pleut encore, on rentre vite.").document.text.count(
            "\n"
        )
        == 0
    )


DOUBTFUL = "[e1 mon oncle] répare des vélos puis [e2 il] range tout avant de fermer son atelier"
MISHEARD = "Mon oncle répare des vélos, oui, elle mange beaucoup avant de fermer son atelier."


def test_confidence_falls_with_the_neighbours_and_with_the_recogniser_s_score():
    sure, doubtful = (row.confidence for row in projected(DOUBTFUL, MISHEARD).ledger)
    assert sure > DOUBTFUL_CONFIDENCE > doubtful > 0
    low, high = (
        projected(DOUBTFUL, timed(MISHEARD, scores={"elle": s})).ledger[1].confidence for s in (0.1, 1)
    )
    assert low < doubtful <= high


def test_a_mention_on_another_s_head_is_doubtful_if_a_parser_chose_the_heads():
    def doubtful(human, upos):
        doc = document(human)
        words = tuple(replace(word, upos=upos) for word in doc.sentences[0].words)
        doc = replace(doc, sentences=(replace(doc.sentences[0], words=words),))
        ledger = project(doc, Transcript.from_text(doc.text)).ledger
        return [row.target_text for row in ledger if row.confidence < DOUBTFUL_CONFIDENCE]

    assert doubtful("on aime [e1 les [e2 *jardins]] ici", "NOUN") == ["jardins"]
    assert doubtful("on aime [e1 les [e2 *jardins]] ici", "X") == []


def test_min_confidence_drops_into_the_ledger(cli):
    write_corefud([document(DOUBTFUL)], "human.conllu")
    Path("doc.txt").write_text(MISHEARD, encoding="utf-8")
    arguments = "human.conllu", "doc.txt", "-o", "out.conllu", "--ledger", "l.tsv", "--min-confidence"
    assert cli("project-annotations", *arguments, 0.97).status == 0
    assert [(row.fate, row.reason) for row in read_ledger("l.tsv")][1] == ("dropped", "low-confidence")
    assert Path("out.conllu").read_text(encoding="utf-8").count("Entity=(") == 1
    assert cli("project-annotations", *arguments, 90).status == 2
    with pytest.raises(ArgumentError):
        projected(DOUBTFUL, MISHEARD, min_confidence=90)
