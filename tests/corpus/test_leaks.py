"""The leak check finds a text under any id, and lets interviews share their questions."""

import random

import pytest

from asrcoref import read_corefud, read_gtm
from asrcoref.corpus.leaks import LeakError, find_leaks, fingerprint_of_text, refuse_leaks


def speech(seed, words=300):
    chance = random.Random(seed)
    return " ".join(f"w{chance.randrange(2000)}" for _ in range(words))


def misheard(text, rate, seed=0):
    chance = random.Random(seed)
    return " ".join(f"x{seed}" if chance.random() < rate else word for word in text.split())


def interview(seed, answer):
    return " ".join(f"{speech(f'question {n}', 12)} {speech(f'{seed} {n}', answer)}" for n in range(20))


def kinds(train, test):
    sets = {
        name: [fingerprint_of_text(f"{name}{n}", text) for n, text in enumerate(texts)]
        for name, texts in (("train", train), ("test", test))
    }
    return [(leak.kind, leak.first.id, leak.second.id) for leak in find_leaks(sets)]


@pytest.mark.parametrize(
    "copy",
    [
        speech(1),
        speech(1).upper().replace(" ", ", "),
        misheard(speech(1), 0.25),
        " ".join(speech(1).split()[100:160]),
        f"{speech(7, 3000)} {speech(1)}",
    ],
    ids=["same", "restyled", "misheard", "excerpt", "whole"],
)
def test_much_the_same_text_is_found_under_another_id(copy):
    assert kinds([speech(0), speech(1), speech(2)], [speech(3), copy]) == [("text", "train1", "test1")]


def test_each_of_many_copies_is_found():
    copies = [misheard(speech(1), 0.05, seed) for seed in range(12)]
    assert {first for _, first, _ in kinds(copies, [speech(1)])} == {f"train{n}" for n in range(12)}


@pytest.mark.parametrize(("interviews", "answer"), [(2, 20), (4, 10), (40, 10)])
def test_a_questionnaire_is_no_leak(interviews, answer):
    first, *rest = (interview(seed, answer) for seed in range(interviews))
    assert kinds(rest, [first]) == []
    assert kinds([*rest, first], [first]) == [("text", f"train{len(rest)}", "test0")]


def test_a_greeting_is_no_leak_but_a_whole_sentence_is():
    assert kinds(["Bonjour madame, merci, au revoir.", ""], ["bonjour madame merci au revoir", ""]) == []
    assert kinds([speech(1, 12)], [speech(1, 12)]) == [("text", "train0", "test0")]


def test_an_id_is_the_same_in_any_unicode_form():
    sets = {"train": [fingerprint_of_text("\u00e9", "a")], "dev": [fingerprint_of_text("e\u0301", "b")]}
    with pytest.raises(LeakError, match="the document é is in train and dev"):
        refuse_leaks(sets)


def test_only_a_shared_recording_can_be_allowed():
    sets = {name: [fingerprint_of_text(name, speech(name), "tape")] for name in ("train", "dev")}
    with pytest.raises(LeakError, match=r"from one recording, tape.*--allow-shared-recordings"):
        refuse_leaks(sets)
    refuse_leaks(sets, allow_shared_recordings=True)
    sets["dev"].append(fingerprint_of_text("again", speech("train"), "tape"))
    with pytest.raises(LeakError, match="train in train and again in dev have much the same text"):
        refuse_leaks(sets, allow_shared_recordings=True)


def test_a_meeting_is_known_at_a_word_error_rate_of_a_half(data):
    human = list(read_corefud(data / "ami/human.conllu"))
    heard = [file.read_text(encoding="utf-8") for file in sorted(data.glob("ami/plain/*.txt"))]
    texts = [own.text for own in sorted(human, key=lambda own: own.id)]
    assert kinds(texts, heard) == [("text", f"train{n}", f"test{n}") for n in range(3)]


def test_published_splits_have_no_leak(data):
    gap = ([own.text for own in read_gtm(data / f"gap/gap-{name}.tsv")] for name in ("development", "test"))
    assert kinds(*gap) == []
    ancor = [own.text for own in read_corefud(data / "ancor-human/train.conllu")]
    assert kinds(ancor[::2], ancor[1::2]) == []
