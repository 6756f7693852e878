"""Coref-MTL, for real, on an encoder of two small layers."""

import json
import shutil
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pytest
from places import ROOT, STORED
from training import flags, kill_at

from asrcoref import GtmExample, GtmResolver, read_gtm, score_gtm, train_gtm, write_gtm
from asrcoref.files.settings import read_settings
from asrcoref.gtm.balancing import task_weights
from asrcoref.gtm.settings import GtmSettings
from asrcoref.pipeline.demo import SAMPLE
from asrcoref.pipeline.experiment.gtm import GtmExperiment
from asrcoref.resolvers.settings import Schedule

QUICK = {"learning_rate": 3e-3, "encoder_learning_rate": 3e-3, "batch_size": 8, "dropout": 0.0}


def examples(first="mon fils", *others):
    """Twins, in which the last word alone tells the answer; with a third, neither candidate is right."""
    names = [first, *(others or ("le quartier", "la boulangerie"))]
    endings = {"ici": (True, False), "bien": (False, True), "toujours": (False, False)}
    return [
        replace(
            GtmExample.from_words(f"{a} et {b} alors il travaille {word}", "il", a, b),
            id=f"{a} {b} {word}",
            answers=answers,
            group=f"{a} {b}",
        )
        for a, b in permutations(names, 2)
        for word, answers in endings.items()
    ]


def lengthened():
    """Other texts, with the same answers."""
    return [replace(example, text=f"{example.text} alors") for example in examples()]


def options(encoder, **more):
    return flags(encoder, **QUICK | more)


def network_on(encoder, **settings):
    import torch

    from asrcoref.gtm.network import CorefMtl
    from asrcoref.resolvers.encoder import Encoder

    torch.manual_seed(0)
    network = CorefMtl(Encoder.pretrained(str(encoder), layers=2), GtmSettings(**settings)).eval()
    # A new tower is the identity, which would hide what goes on in it.
    for parameter in network.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    return network


@pytest.mark.parametrize(
    ("losses", "weights"),
    [
        ([], (0.5, 0.5)),
        ([(0.2, 0.8)], (0.5, 0.5)),
        # The squares are 0.01 and 0.5625, and 1 / (1 + e^0.5525) is 0.365285.
        ([(0.2, 0.8), (9.0, 9.0), (0.02, 0.6)], (0.365285, 0.634715)),
        # A loss that has doubled: 4 and 0.25, and 1 / (1 + e^-3.75) is 0.977023.
        ([(0.1, 1.0), (0.2, 0.5)], (0.977023, 0.022977)),
        ([(1e-9, 1.0), (1.0, 1.0)], (1.0, 0.0)),
        ([(0.0, 1.0), (0.0, 1.0)], (0.5, 0.5)),
    ],
)
def test_weights_against_values_worked_out_by_hand(losses, weights):
    found = task_weights("xy", [dict(zip("xy", epoch, strict=True)) for epoch in losses])
    assert (found["x"], found["y"]) == pytest.approx(weights, abs=1e-6)


def test_the_defaults_are_the_paper_s_and_a_short_run_gets_higher_rates():
    settings = GtmSettings()
    assert settings.schedule == Schedule(300, 0, 2e-6, 2e-6, 60)
    assert (settings.identification_layers, settings.linking_layers, settings.fusion) == (2, 4, "product")
    assert (settings.batch_size, settings.dropout) == (32, 0.2)
    assert GtmSettings(epochs=30).schedule[2:4] == pytest.approx((2e-5, 2e-5))
    assert GtmSettings(epochs=1, encoder_learning_rate=0.0).schedule[2:4] == (0.0, 1e-4)


@pytest.mark.parametrize(
    ("scores", "is_over"),
    [([], False), ([5, 4], False), ([5, 4, 5], True), ([5, 4, 6], False), ([1, 2, 3, 4], True)],
)
def test_patience_counts_from_the_last_gain(scores, is_over):
    assert Schedule(4, 0, 1, 1, patience=2).is_over(scores) == is_over


@pytest.mark.models
def test_the_mention_tower_never_sees_the_gold_spans(encoder):
    network, seen = network_on(encoder), []
    network.identification.register_forward_hook(lambda _, inputs, output: seen.append((*inputs, output)))
    text = "mon fils et le quartier alors il travaille à la boulangerie"
    # The second's spans even cut words in two.
    asked = (
        GtmExample.from_words(text, "il", "mon fils", "le quartier"),
        GtmExample("", text, (34, 37), (13, 19), (48, 52)),
    )
    first, second = (network.losses(network.windows([example]), [(True, False)]) for example in asked)
    assert [ours.equal(theirs) for ours, theirs in zip(*seen, strict=True)] == [True] * 3
    assert (first["identification"] != second["identification"], first["linking"] != second["linking"]) == (
        True,
        True,
    )


@pytest.mark.models
def test_the_second_task_reaches_the_encoder_and_not_the_linking_tower(encoder):
    network = network_on(encoder)
    network.losses(network.windows(examples()[:1]), [(True, False)])["identification"].backward()
    reached = {name.partition(".")[0] for name, p in network.named_parameters() if p.grad is not None}
    assert reached == {"encoder", "identification", "identify"}
    assert (len(network.identification.layers), len(network.linking.layers)) == (2, 4)


@pytest.mark.models
@pytest.mark.parametrize("fusion", ["product", "concatenation", "sum", "difference"])
def test_a_score_is_the_fusion_of_two_means_whatever_shares_its_batch(encoder, fusion):
    import torch

    network = network_on(encoder, fusion=fusion)
    short, long = network.windows(
        [examples()[0], examples("mon fils et le quartier de la boulangerie", "ici")[0]]
    )
    with torch.no_grad():
        vectors = network.linking(network.encoder([short.subwords])[0][None], None)[0]
        # mon fils | et | le quartier | alors | il
        a, pronoun = (vectors[0] + vectors[1]) / 2, vectors[6]
        fused = {
            "product": a * pronoun,
            "concatenation": torch.cat([a, pronoun]),
            "sum": a + pronoun,
            "difference": (a - pronoun).square(),
        }[fusion]
        expected = network.link(fused).softmax(0)[1].item()
        assert network.probabilities([long, short])[1][0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.models
@pytest.mark.parametrize(
    "name", ["distilbert/distilgpt2", "google-t5/t5-small", "sentence-transformers/all-MiniLM-L6-v2"]
)
def test_offsets_map_onto_the_subwords_of_each_kind_of_tokeniser(name):
    from transformers import AutoTokenizer

    from asrcoref.gtm.network import CorefMtl
    from asrcoref.resolvers.encoder import Encoder

    network = CorefMtl(Encoder.pretrained(name, layers=1), GtmSettings(window=32, linking_layers=0))
    tokeniser = AutoTokenizer.from_pretrained(name)
    text = f"🙂 {'blah ' * 900} é  (anticonstitutional smith) {'blah ' * 900} met jones's son [SEP] he left"
    (found,) = network.windows([GtmExample.from_words(text, "he", "anticonstitutional smith", "jones")])
    decoded = [tokeniser.decode([found.subwords[at] for at in own]).strip() for own in found.mentions]
    assert (decoded, len(found.subwords)) == (
        ["he", "anticonstitutional smith", "jones"],
        network.encoder.tokeniser.room(32),
    )
    assert tokeniser.sep_token_id not in found.subwords


@pytest.fixture(scope="module")
def trained(encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gtm")
    scores = train_gtm(
        examples(), folder, dev=lengthened(), encoder=encoder, epochs=60, threads=1, device="cpu", **QUICK
    )
    return folder, scores


@pytest.mark.models
def test_it_learns_a_small_set_by_heart_and_is_the_same_once_loaded(trained, tmp_path):
    folder, scores = trained
    resolver = GtmResolver(shutil.copytree(folder, tmp_path / "moved"), threads=1)
    assert (scores[0] < 60, max(scores), score_gtm(resolver.predict(examples()))["f1"]) == (True, 100, 100)
    text = "mon fils et le quartier alors il travaille"
    found = [
        resolver.resolve(f"{text} {word}", "il", "mon fils", (12, 23)) for word in ("ici", "bien", "toujours")
    ]
    assert [choice.antecedent for choice in found[:2]] == ["mon fils", "le quartier"]
    assert found[2].decisions == (False, False)


@pytest.mark.models
def test_each_epoch_is_weighted_by_the_losses_before_it(trained):
    epochs = json.loads((trained[0] / "model.json").read_bytes())["epochs"]
    losses = [{task: own["loss"] for task, own in epoch["tasks"].items()} for epoch in epochs]
    for number, epoch in enumerate(epochs):
        weights = {task: own["weight"] for task, own in epoch["tasks"].items()}
        assert weights == task_weights(["identification", "linking"], losses[:number])
        assert epoch["loss"] == pytest.approx(sum(weights[t] * losses[number][t] for t in weights), abs=1e-4)
    assert max(epoch["tasks"]["linking"]["weight"] for epoch in epochs) > 0.55
    assert "Mention identification" in (trained[0] / "curves.svg").read_text()


@pytest.mark.models
@pytest.mark.parametrize(
    ("switch", "weights"),
    [("--no-balancing", {"identification": 0.5, "linking": 0.5}), ("--no-multi-task", {"linking": 1.0})],
)
def test_the_ablations(cli, encoder, switch, weights):
    write_gtm(examples(), "train.tsv")
    status, _, err = cli("gtm", "train", "train.tsv", "-o", "model", switch, *options(encoder, epochs=4))
    record = json.loads(Path("model/model.json").read_bytes())
    assert (status, record["data"]["examples"], record["data"]["dev_examples"]) == (0, 15, 3), err
    assert [{task: own["weight"] for task, own in epoch["tasks"].items()} for epoch in record["epochs"]] == [
        weights
    ] * 4
    assert cli("gtm", "evaluate", "model", "train.tsv").status == 0


@pytest.mark.models
def test_training_stops_when_its_patience_ends(encoder, tmp_path):
    still = {"encoder_learning_rate": 0.0, "learning_rate": 1e-12}
    assert len(train_gtm(examples(), tmp_path, encoder=encoder, patience=2, threads=1, **still)) == 3


@pytest.mark.models
def test_a_killed_run_resumes_and_ends_with_the_same_weights(cli, encoder):
    write_gtm(examples(), "train.tsv")
    command = ["gtm", "train", "train.tsv", *options(encoder, epochs=20, dropout=0.2, tower_width=32)]
    kill_at("Epoch 3/20", *command, "-o", "killed")
    assert "Resuming after epoch" in cli(*command, "-o", "killed").err
    assert "Epoch 1/20" in cli(*command, "-o", "whole").err
    for name in ("model.safetensors", "model.json", "curves.svg"):
        assert Path("killed", name).read_bytes() == Path("whole", name).read_bytes()
    assert "trained already" in cli(*command, "-o", "whole").err
    assert "differs in fusion" in cli(*command, "-o", "whole", "--fusion", "sum").err


@pytest.mark.models
def test_the_commands_score_predict_and_resolve(cli, trained):
    model, given = trained[0], examples()
    write_gtm(given, "test.tsv")
    # On the other text, the last word is always heard as `ici`.
    write_gtm([replace(e, text=e.text.rpartition(" ")[0] + " ici") for e in given[::-1]], "other.tsv")
    found = json.loads(cli("gtm", "evaluate", model, "test.tsv", "--against", "other.tsv", "--json").out)
    assert (found["accuracy"], found["f1"], found["masculine_f1"], found["bias"]) == (100, 100, 100, None)
    assert (found["baseline"]["f1"], found["against"]["f1"], found["against"]["lead_of_first"]["value"]) == (
        40,
        40,
        60,
    )
    assert "Nearest candidate     50.00   50.00   40.00" in cli("gtm", "evaluate", model, "test.tsv").out

    write_gtm(given[:6], "few.tsv")
    assert "with 2 groups, no lead can be significant" in cli("gtm", "evaluate", model, "few.tsv").err

    write_gtm([replace(example, answers=None) for example in given[:3]], "asked.tsv")
    assert [cli("gtm", "predict", model, "asked.tsv", "-o", name).status for name in ("o.tsv", "o.json")] == [
        0,
        0,
    ]
    assert Path("o.tsv").read_text() == (
        "mon fils le quartier ici\tTRUE\tFALSE\nmon fils le quartier bien\tFALSE\tTRUE\n"
        "mon fils le quartier toujours\tFALSE\tFALSE\n"
    )
    written = json.loads(Path("o.json").read_bytes())["examples"][1]
    assert (written["antecedent"], written["b"]["offset"], written["b"]["coref"]) == ("le quartier", 12, True)
    assert cli("gtm", "resolve", model, given[1].text, *given[1].words).out == "le quartier\n"
    assert "neither candidate" in cli("gtm", "resolve", model, given[2].text, *given[2].words).err


@pytest.mark.models
def test_wrong_use_of_a_model_exits_with_2(cli, trained):
    model = trained[0]
    shutil.unpack_archive(STORED / "models-v1.zip")
    write_gtm(examples(), "test.tsv")
    write_gtm(examples()[1:], "fewer.tsv")
    for command, message in (
        (("gtm", "evaluate", "corpipe", "test.tsv"), "it is a corpipe model"),
        (("predict", model, SAMPLE / "human.conllu", "-o", "out.conllu"), "Use it with `asrcoref gtm`"),
        (("gtm", "evaluate", model, "test.tsv", "--against", "fewer.tsv"), "only one of the two files"),
        (("gtm", "predict", model, "test.tsv", "-o", "test.tsv"), "would be overwritten"),
        (("gtm", "resolve", model, "a b il", "il", "a", "c"), "'c' is not in the text"),
        (("gtm", "resolve", model, "a \u200b il", "il", "a", "\u200b"), "the encoder cannot read"),
        (("gtm", "resolve", model, "a b il \udce9", "il", "a", "b"), "not UTF-8"),
        (("gtm", "train", "test.tsv", "--dev", "test.tsv", "-o", "new"), "is in train and dev"),
        (("gtm", "train", "test.tsv", "-o", "new", "--tower-width", 20), "multiple of 16"),
    ):
        status, _, err = cli(*command)
        assert (status, message in err) == (2, True), err


@pytest.mark.models
def test_an_experiment_writes_the_paper_s_tables_and_resumes(cli, encoder):
    write_gtm(examples(), "train.tsv")
    write_gtm(examples("la ville", "le travail", "ma femme"), "test.tsv")
    recipe = f"""
        task = "gtm"
        device = "cpu"
        [settings]
        encoder = {json.dumps(str(encoder))}
        epochs = 2
        [variants]
        Whole = {{}}
        "-MTL" = {{ multi_task = false }}
        [train.Own]
        data = "train.tsv"
        seeds = [0, 1]
        settings.learning_rate = 1e-3
        test = {{ New = "test.tsv" }}
        """
    for wrong, right, message in (
        ('New = "train.tsv"', 'New = "test.tsv"', "the first of 18 leaks"),
        ('variants = ["Hole"]', "seeds = [0, 1]", "names 'Hole'"),
        ("MTL = {}", "Whole = {}", "'MTL' and '-MTL' would name the same files"),
        ('task = "gmt"', 'task = "gtm"', "x.toml:2: task"),
    ):
        Path("x.toml").write_text(recipe.replace(right, wrong))
        status, _, err = cli("experiment", "x.toml")
        assert (status, message in err) == (2, True), err
    Path("x.toml").write_text(recipe)
    assert cli("experiment", "x.toml", "--dry-run").out.count("gtm_trial") == 4
    status, out, err = cli("experiment", "x.toml", "--threads", 1)
    assert (status, out.count("-MTL"), out.count("Nearest candidate")) == (0, 3, 3), err

    whole, single, _ = json.loads(Path("work/x/results.json").read_bytes())["results"]
    assert whole["accuracy"] == pytest.approx(sum(run["accuracy"] for run in whole["runs"]) / 2)
    assert single["lead_of_first"]["value"] == pytest.approx(whole["f1"] - single["f1"])
    assert (
        cli("gtm", "predict", Path("work/x", single["runs"][1]["model"]), "test.tsv", "-o", "o.tsv").status
        == 0
    )
    assert Path("o.tsv").read_text() == Path("work/x/predictions/new/own-mtl-seed-1.tsv").read_text()
    assert "identification" not in Path("work/x/curves/own-mtl-seed-0.svg").read_text()
    assert "Nothing to do" in cli("experiment", "x.toml").err


@pytest.mark.parametrize("name", ["gtm.toml", "gtm-small.toml"])
def test_the_shipped_recipes_cover_the_ablation(data, name):
    experiment = read_settings(ROOT / "pipelines" / name, GtmExperiment)
    switches = experiment.settings_of(experiment.train["DPR"]).values()
    assert [(own.multi_task, own.balancing) for own in switches] == [
        (True, True),
        (True, False),
        (False, True),
    ]
    tests = {file for own in experiment.train.values() for file in own.test.values()}
    assert {len(read_gtm(file)) for file in tests} == {2000, 564, 720}


@pytest.mark.gpu
def test_it_learns_in_mixed_precision_on_a_gpu(encoder, tmp_path):
    scores = train_gtm(
        examples(), tmp_path, dev=lengthened(), encoder=encoder, epochs=60, device="cuda", **QUICK
    )
    assert min(max(scores), score_gtm(GtmResolver(tmp_path, device="cpu").predict(examples()))["f1"]) > 90


@pytest.mark.models
def test_a_model_of_the_first_format_still_predicts_what_it_did(tmp_path):
    shutil.unpack_archive(STORED / "gtm-model-v1.zip", tmp_path)
    choices = GtmResolver(tmp_path / "model", device="cpu", threads=1).predict(examples())
    expected = json.loads((tmp_path / "probabilities.json").read_bytes())
    assert [p for choice in choices for p in choice.probabilities] == pytest.approx(expected, abs=1e-4)
