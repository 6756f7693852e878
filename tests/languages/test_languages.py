import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrcoref import Segment, TimedWord, Transcript
from asrcoref.languages import get_language
from asrcoref.languages.tokeniser import sentence_ranges, tokenise


def cut(text, language="fr"):
    found = tokenise(Transcript.from_text(text), get_language(language))
    words = ["+".join(token.words) or token.form for token in found.tokens]
    return " / ".join(" ".join(words[r.start : r.stop]) for r in sentence_ranges(found.opens_sentence))


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("fr", "Est-ce qu'il y a l'eau ?", "Est -ce qu' il y a l' eau ?"),
        (
            "fr",
            "Va-t-il là-bas cette fois-ci, aujourd'hui ?",
            "Va -t-il là-bas cette fois-ci , aujourd'hui ?",
        ),
        ("fr", "Du pain aux amis des voisins", "De+le pain à+les amis des voisins"),
        (
            "fr",
            "c'est-à-dire qu'un rendez-vous, donnez-le-moi",
            "c'est-à-dire qu' un rendez-vous , donnez -le -moi",
        ),
        ("fr", "l' eau est -ce chau- chaude", "l' eau est -ce chau- chaude"),
        ("fr", "3,5% à 9h30, M. Roy, etc. Voilà", "3,5 % à 9h30 , M. Roy , etc. Voilà"),
        ("fr", "Il dit « non. » Puis... rien. Ah ? Oui", "Il dit « non . » / Puis ... rien . / Ah ? / Oui"),
        ("fr", "Le chat de la\nvoisine dort.\nBon", "Le chat de la voisine dort . / Bon"),
        ("fr", "le chat dort\nil rêve", "le chat dort / il rêve"),
        ("fr", unicodedata.normalize("NFD", "l’été\u00a0!"), "l' été !"),
        (
            "en",
            "I don't think Ann's gonna re-read a well-known book.",
            "I do+n't think Ann+'s gon+na re-read a well - known book .",
        ),
        ("de", "Gibt's das? Ja.", "Gibt's das ? / Ja ."),
        ("zh", "你好。再见", "你 好 。 / 再 见"),
    ],
)
def test_tokens_and_sentences(language, text, tokens):
    assert cut(text, language) == tokens


@pytest.mark.parametrize(
    ("language", "written", "said"),
    [
        ("fr", "19", "dix-neuf"),
        ("fr", "20 %", "vingt pour cent"),
        ("fr", "9h30", "neuf heures trente"),
        ("fr", "1er", "premier"),
        ("fr", "XIXe", "dix-neuvième"),
        ("fr", "3,5", "trois virgule cinq"),
        ("fr", "10 000 €", "dix mille euros"),
        ("fr", "qu' elle", "que e(lle)"),
        ("en", "1969", "nineteen sixty-nine"),
        ("en", "25th", "twenty-fifth"),
        ("en", "we're", "we 're"),
        ("de", "19", "neunzehn"),
    ],
)
def test_what_is_said_alike_has_the_same_keys(language, written, said):
    keys = get_language(language).keys
    assert [k for word in written.split() for k in keys(word)] == [
        k for word in said.split() for k in keys(word)
    ]


@pytest.mark.parametrize(
    "words", ["vert verre", "ces ses", "pain pin", "chanter chantez chanté", "sang cent", "eau haut"]
)
def test_french_homophones_sound_alike(words):
    assert len(set(get_language("fr").sounds_of(words.split()))) == 1


@pytest.mark.parametrize("pieces", [("d", "'avoir"), ("d'", "avoir")])
def test_word_times_hold_however_the_recogniser_cut_an_elision(pieces):
    words = (TimedWord(pieces[0], 1, 2), TimedWord(pieces[1], 2, 3), TimedWord("19."))
    text = tokenise(Transcript((Segment("d'avoir 19.", 0, 30, words),)), get_language("fr"))
    assert [(t.form, t.start, t.end) for t in text.tokens] == [
        ("d'", 1, 2),
        ("avoir", 2, 3),
        ("19", None, None),
        (".", None, None),
    ]
    assert text.times[-1] == (3, 3)


@given(
    st.text(
        st.sampled_from("aLdu'-.,?9 \n_é«") | st.characters(categories=["L", "N", "P", "S"]), max_size=40
    ),
    st.sampled_from(["fr", "en", "xx"]),
)
def test_no_character_is_lost(text, language):
    tokens = tokenise(Transcript.from_text(text), get_language(language)).tokens
    plain = str.maketrans("’ʼ", "''")
    assert "".join(t.form for t in tokens).translate(plain) == "".join(
        unicodedata.normalize("NFC", text).split()
    ).translate(plain)
    assert all(isinstance(get_language(language).keys(t.form), tuple) for t in tokens)
