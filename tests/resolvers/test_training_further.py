"""`train --from`."""

from dataclasses import replace
from pathlib import Path

import pytest
from notation import document, show
from training import ARCHITECTURES, DEV, HUMAN, QUICK

from asrcoref import Resolver, read_corefud, score, train, write_corefud
from asrcoref.resolvers.folder import read_model_record

pytestmark = pytest.mark.models

NEW = "ah [e1 [e2 [e3 mon] *fils] oui *maison] ben [e1 elle] marche"


@pytest.fixture(scope="module", params=ARCHITECTURES)
def parent(request, encoder, tmp_path_factory):
    folder, (_, second) = tmp_path_factory.mktemp("from") / "first", read_corefud(HUMAN)
    settings = QUICK | {"epochs": 30, "licence": "CC-BY-NC-SA-4.0", "threads": 1}
    train(second, DEV, folder, architecture=request.param, encoder=encoder, **settings)
    return folder


def test_it_learns_the_new_data_keeps_the_old_and_names_its_parent(parent, cli):
    (first, second), (sentence,) = read_corefud(HUMAN), document(NEW).sentences
    typed = replace(
        sentence, mentions=tuple(replace(m, fields={"etype": "place"}) for m in sentence.mentions)
    )
    write_corefud([first, replace(document(NEW), sentences=(typed,))], "new.conllu")
    write_corefud([replace(first, id="dev", sentences=first.sentences[4:7])], "dev.conllu")
    command = "train", "new.conllu", "--dev", "dev.conllu", "--from", parent, "-o", "next", "--epochs", 12
    assert cli(*command, "--threads", 1).status == 0
    before, after = (
        [
            score(text, Resolver(model, threads=1).resolve(text), match="exact").conll
            for text in (first, second)
        ]
        for model in (parent, "next")
    )
    assert (after[0] > before[0] + 10, after[1] > 0.7 * before[1] > 25) == (True, True), (before, after)
    old, new = read_model_record(parent), read_model_record(Path("next"))
    assert (new.architecture, new.settings["window"], new.vocabulary["types"][-1]) == (
        old.architecture,
        96,
        "place",
    )
    assert (new.parent.name, new.parent.licence) == ("first", "CC-BY-NC-SA-4.0")
    assert all(fact in Path("next/LICENCE.txt").read_text() for fact in ("from first", "CC-BY-NC-SA-4.0"))
    assert "trained already" in cli(*command).err


def test_training_that_only_does_harm_leaves_the_parent_s_weights(parent, tmp_path):
    wrong = document("[e1 et] vos enfants ils [e1 veulent] reprendre\nma fille [e2 oui] elle [e2 a]")
    scores = train(wrong, DEV, tmp_path, start=parent, epochs=2, learning_rate=0.3, encoder_learning_rate=0.3)
    assert max(scores) < read_model_record(tmp_path).dev == read_model_record(parent).dev
    assert show(Resolver(tmp_path).resolve(DEV)) == show(Resolver(parent).resolve(DEV))


def test_what_cannot_be_trained_further_is_refused(parent, first_models, cli):
    for more, message in (
        (("--from", parent, "-o", "next", "--encoder", "another/encoder"), "--from takes --encoder"),
        (("--from", parent, "-o", parent, "--force"), "the model that training starts from"),
        (("--from", first_models / "corpipe", "-o", "next"), "only predicts"),
        (("--from", "nowhere", "-o", "next"), "not a model"),
    ):
        status, _, err = cli("train", HUMAN, "--dev", DEV, *more)
        assert (status, message in err, Path("next").exists()) == (2, True, False)
