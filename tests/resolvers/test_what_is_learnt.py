"""Types, far links and words with no annotation, on an encoder of two small layers."""

import random
from collections import Counter
from dataclasses import replace

import pytest
from notation import document
from training import ARCHITECTURES, QUICK

from asrcoref import AsrcorefError, Resolver, train
from asrcoref.languages import get_language
from asrcoref.resolvers.blueprint import Blueprint
from asrcoref.resolvers.examples import to_example
from asrcoref.resolvers.settings import TrainingSettings

pytestmark = pytest.mark.models

TYPES = {
    "quartier": "place",
    "ville": "place",
    "fils": "person",
    "fille": "person",
    "pain": "",
    "musique": "",
}


def talk(name, gap, nouns=None):
    """Each noun comes again after `gap` sentences of no interest."""
    rng = random.Random(name)
    nouns = nouns or rng.choices(list(TYPES), k=5)
    lines = [f"alors [{noun} {noun}] oui" for noun in nouns]
    lines[3:3] = [" ".join(rng.choices("ah ben euh puis déjà bien pas".split(), k=10)) for _ in range(gap)]
    plain = document("\n".join(lines), name)
    typed = (
        replace(s, mentions=tuple(replace(m, fields={"etype": TYPES[m.entity]}) for m in s.mentions))
        for s in plain.sentences
    )
    return replace(plain, sentences=tuple(typed))


@pytest.fixture(scope="module", params=ARCHITECTURES)
def resolver(request, encoder, tmp_path_factory):
    settings = QUICK | {
        "window": 64,
        "horizon": 0,
        "hidden": 128,
        "antecedents": 8,
        "epochs": 3,
        "encoder_learning_rate": 5e-4,
        "threads": 1,
    }
    data, dev = [talk(f"t{n}", 6) for n in range(64)], [talk(f"d{n}", 6) for n in range(4)]
    folder = tmp_path_factory.mktemp("far")
    train(data, dev, folder, architecture=request.param, encoder=encoder, **settings)
    return Resolver(folder, threads=1)


def test_an_entity_is_found_again_far_beyond_the_horizon_and_has_its_type(resolver):
    found = resolver.resolve(talk("new", 8, ["ville", "fils", "pain", "fils", "ville"]))
    chains = [[(s.text_of(m), m.fields.get("etype")) for s, m in own] for own in found.entities().values()]
    assert chains == [[("ville", "place")] * 2, [("fils", "person")] * 2, [("pain", None)]]


def test_each_mention_has_its_antecedent_and_a_second_choice_of_another_entity(resolver):
    found = resolver.predict(talk("new", 0, ["ville", "fils", "ville"]))
    assert [own.mention for own in found.antecedents] == [None, None, 0]
    assert (found.alternatives[0], found.alternatives[1].mention) == (None, 0)
    first, second = found.antecedents[2], found.alternatives[2]
    assert second.mention in (None, 1)
    assert 0 < second.probability < first.probability <= 1.001 - second.probability


def marked(text, words=(), comment=None):
    (sentence,) = document(text).sentences
    own = (replace(w, misc=("Annotated=No",)) if w.form in words else w for w in sentence.words)
    return replace(sentence, words=tuple(own)).with_comment("unmatched", comment)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize(
    ("middle", "is_learnt"),
    [
        (marked("la fille"), True),
        (marked("la fille", ["la", "fille"]), False),
        (marked("la fille", comment="inserted"), False),
        (marked("[e2 la fille]", ["la", "fille"]), True),
    ],
)
def test_a_word_with_no_annotation_has_no_loss_and_is_no_wrong_antecedent(
    encoder, architecture, middle, is_learnt
):
    import torch

    from asrcoref.resolvers.architectures import NETWORKS
    from asrcoref.resolvers.encoder import Encoder

    first, last = document("[e1 mon fils] veut\n[e1 il] travaille").sentences
    example = to_example(
        replace(document("a"), sentences=(first, middle, last)), get_language("fr"), Counter()
    )
    blueprint = Blueprint(
        architecture, 3, TrainingSettings(hidden=8), (), ["", "PUSH", "POP:1", "PUSH POP:1"], 2
    )
    network = NETWORKS[architecture](Encoder.pretrained(str(encoder)), blueprint).eval()
    text = blueprint.text(example, network.tokeniser)
    view = blueprint.memory(text, network.width).view(next(text.windows(with_context=False)))
    network.view_loss(view, vectors := torch.randn(7, network.width, requires_grad=True)).backward()
    assert vectors.grad.any(1).tolist() == [True] * 3 + [is_learnt] * 2 + [True] * 2


def test_a_favoured_genre_is_read_twice_and_must_be_in_the_data(encoder, tmp_path):
    def steps(genres):
        shares = []
        settings = QUICK | {"epochs": 1, "hidden": 8, "favoured_genres": genres, "on_progress": shares.append}
        train(data, talk("d", 0, ["fils", "fils"]), tmp_path, encoder=encoder, force=True, **settings)
        return len(shares)

    first, *rest = (vlog := talk("vlog", 0, ["ville"] * 2)).sentences
    data = [replace(vlog, sentences=(first.with_comment("meta::genre", "vlog"), *rest)), talk("news", 0)]
    assert (steps(""), steps("vlog")) == (2, 3)
    with pytest.raises(AsrcorefError, match="meta::genre = vlgo"):
        steps("vlgo")
