"""What training saves, and how it resumes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from notation import document
from training import ARCHITECTURES, DEV, HUMAN, QUICK, kill_at, options

from asrcoref import (
    Resolver,
    read_corefud,
    read_transcript,
    score,
    train,
    write_corefud,
)
from asrcoref.pipeline.demo import SAMPLE
from asrcoref.resolvers.folder import read_model_record
from corpora import contents

pytestmark = pytest.mark.models


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_killed_run_resumes_and_ends_with_the_same_weights(cli, encoder, architecture):
    command = [
        "train",
        str(HUMAN),
        "--dev",
        str(DEV),
        "--restyle",
        *options(encoder, architecture=architecture, epochs=12, frozen_layers=1, checkpoint_minutes=0),
    ]
    kill_at("Epoch 2/12", *command, "-o", "killed")
    assert "Resuming after" in cli(*command, "-o", "killed").err
    assert "Epoch 1/12" in cli(*command, "-o", "whole").err
    for name in ("model.safetensors", "model.json"):
        assert Path("killed", name).read_bytes() == Path("whole", name).read_bytes()

    assert "trained already" in cli(*command, "-o", "whole").err
    status, _, err = cli(*command, "-o", "whole", "--seed", 1)
    assert (status, "differs in seed" in err) == (2, True)
    assert cli(*command, "-o", "whole", "--seed", 1, "--force").status == 0
    assert Path("killed/model.safetensors").read_bytes() != Path("whole/model.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (("--encoder", "."), "did not load"),
        (("--window", "3"), "Invalid value for '--window'"),
        (("--frozen-layers", "9"), "has 2 layers"),
        (("--dev", HUMAN), "interview-1 is in train and dev"),
        (("--dev", "renamed.conllu"), "have much the same text"),
        (("--dev", "plain.conllu"), "it has no mentions"),
        (("--adapters", "2", "--train-embeddings"), "Drop one"),
        (("--revision", "main"), "has no revisions"),
        (("-o", "."), "is not a model"),
    ],
)
def test_bad_training_options_exit_with_2(cli, encoder, more, message):
    write_corefud([document("a b")], "plain.conllu")
    write_corefud([replace(next(read_corefud(HUMAN)), id="other")], "renamed.conllu")
    status, _, err = cli("train", HUMAN, "--dev", DEV, "-o", "model", *options(encoder), *more)
    assert (status, message in err, Path("model").exists()) == (2, True, False)


@pytest.mark.parametrize(
    "name", ["distilbert/distilgpt2", "google-t5/t5-small", "sentence-transformers/all-MiniLM-L6-v2"]
)
def test_each_kind_of_tokeniser_gives_each_word_its_own_subwords(name):
    from transformers import AutoTokenizer

    from asrcoref.resolvers.encoder import Encoder

    encoder, forms = (
        Encoder.pretrained(name, layers=1),
        ["l'", "eau", "-ce", "10 000", "anticonstitutionnel", "?"],
    )
    subwords = [
        own for words in (forms, ["\u200b"]) for own in encoder.tokeniser.subwords(words, as_written=True)
    ]
    decoded = [AutoTokenizer.from_pretrained(name).decode(own).replace(" ", "") for own in subwords[:-1]]
    assert (decoded, len(subwords[-1]) > 0) == ([form.replace(" ", "") for form in forms], True)
    short, long = encoder.eval()([subwords[4] * 5, subwords[4] * 6])
    assert (len(long), long.shape[1]) == (6 * len(subwords[4]), encoder.width)
    assert short.allclose(encoder([subwords[4] * 5])[0], atol=1e-3)


def test_the_language_is_the_data_s(cli, encoder):
    command = "train", HUMAN, "--dev", DEV, "-o", "model", *options(encoder, epochs=1)
    assert cli(*command).status == 0
    assert "trained already" in cli(*command, "--language", "fra").err
    status, _, err = cli(*command, "--language", "en")
    assert (status, "is in the language 'fr'" in err) == (2, True)
    resolver, heard = Resolver("model", threads=1), SAMPLE / "interview.json"
    assert resolver.resolve(heard) == resolver.resolve(read_transcript(heard))


@pytest.mark.gpu
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_it_learns_in_mixed_precision_on_a_gpu(encoder, tmp_path, architecture):
    scores = train(
        HUMAN, DEV, tmp_path, architecture=architecture, encoder=encoder, epochs=60, device="cuda", **QUICK
    )
    on_cpu = Resolver(tmp_path, device="cpu")
    assert min(max(scores), score(HUMAN, map(on_cpu.resolve, read_corefud(HUMAN)), match="exact").conll) > 90


def trained_on_the_demo(folder, encoder, **settings):
    settings = {"architecture": "wl-coref", "epochs": 2, "threads": 1, "device": "cpu", **QUICK, **settings}
    return train(HUMAN, DEV, folder, encoder=encoder, **settings)


def weights_in(file):
    from safetensors.numpy import load_file

    return load_file(file)


def test_a_run_that_stops_inside_an_epoch_loses_no_step_and_saves_only_what_learns(encoder, tmp_path, caplog):
    def stop(share):
        if share > 0.7:
            raise KeyboardInterrupt

    settings = {"adapters": 2, "epochs": 3, "average": 2}
    with pytest.raises(KeyboardInterrupt):
        trained_on_the_demo(tmp_path / "stopped", encoder, **settings, checkpoint_minutes=0, on_progress=stop)
    saved = [name for name in weights_in(tmp_path / "stopped/training.safetensors") if "/encoder." in name]
    assert {"lora_" in name for name in saved} == {True}
    with caplog.at_level("INFO", "asrcoref"):
        trained_on_the_demo(tmp_path / "stopped", encoder, **settings)
    assert "Resuming after step 1 of epoch 3" in caplog.text
    trained_on_the_demo(tmp_path / "whole", encoder, **settings)
    assert contents(tmp_path / "stopped") == contents(tmp_path / "whole")


def test_checkpoints_go_by_the_clock_and_the_embeddings_are_written_once(encoder, tmp_path):
    seen = set()

    def look(share):
        seen.update((file.name, file.stat().st_mtime_ns) for file in tmp_path.rglob("[!.]*.safetensors"))

    trained_on_the_demo(tmp_path, encoder, epochs=4, on_progress=look)
    assert sorted(name for name, _ in seen) == [f"{n}.safetensors" for n in ("frozen", "model", "training")]
    table = "encoder.model.embeddings.word_embeddings.weight"
    assert list(weights_in(tmp_path / "encoder/frozen.safetensors")) == [table]
    assert table not in weights_in(tmp_path / "model.safetensors")
    assert len({file.stat().st_mode for file in tmp_path.rglob("[!.]*.*")}) == 1


def test_the_embeddings_learn_when_asked_to(encoder, tmp_path):
    trained_on_the_demo(tmp_path, encoder, epochs=1, train_embeddings=True)
    table = "embeddings.word_embeddings.weight"
    before = weights_in(encoder / "model.safetensors")[table]
    assert not np.allclose(weights_in(tmp_path / "model.safetensors")[f"encoder.model.{table}"], before)


def test_the_average_is_the_mean_of_the_last_epochs_and_is_kept_only_if_it_scores_as_well(tmp_path):
    import torch

    from asrcoref.resolvers.folder import ModelRecord
    from asrcoref.resolvers.loop import fit
    from asrcoref.resolvers.settings import Schedule

    class Climb:
        """One weight that rises at every step, and a score that is best near `goal`."""

        def __init__(self, goal):
            self.network, self.goal, self.seen = torch.nn.ParameterDict({"x": torch.zeros(())}), goal, []

        def batches(self, earlier, rng):
            return [None] * 5

        def loss(self, batch):
            return -self.network["x"]

        def details(self):
            return {}

        def dev_score(self):
            self.seen.append(self.network["x"].item())
            return -100 * abs(self.seen[-1] - self.goal)

    def kept(goal):
        record = ModelRecord(architecture="climb", language="fr", settings={})
        fit(
            climb := Climb(goal),
            Schedule(3, 0, 0.1, 0.1, average=2),
            record,
            tmp_path,
            "cpu",
            lambda _: None,
            5,
        )
        return weights_in(tmp_path / "model.safetensors")["x"].item(), record.average.is_kept, climb.seen

    weight, is_kept, (first, second, third, mean) = kept(0)
    assert (weight, is_kept, mean) == (first, False, pytest.approx((second + third) / 2))
    assert kept(mean)[:2] == (mean, True)


def test_adapters_over_the_hub_s_encoder_are_saved_alone_and_predict_as_in_training(tmp_path):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    scores = trained_on_the_demo(tmp_path, name, adapters=4, layers=2, epochs=10, bfloat16=False)
    record = read_model_record(tmp_path)
    assert sorted(file.name for file in tmp_path.glob("[!.]*")) == ["model.json", "model.safetensors"]
    assert (len(record.encoder_revision), (tmp_path / "model.safetensors").stat().st_size < 4e6) == (40, True)
    found = map(Resolver(tmp_path, threads=1).resolve, read_corefud(DEV))
    assert round(score(DEV, found, match="exact").conll, 2) == max(scores) > 20


def test_wl_coref_learns_from_speakers_what_the_words_do_not_say_and_copes_without_them(encoder, tmp_path):
    def talk(seed):
        rng = np.random.default_rng(seed)
        turns = zip(
            rng.choice(["A", "B"], 24), rng.choice(["travaille", "veut", "a", "est", "suis"], 24), strict=True
        )
        return document("\n".join(f"{who}: [e{who} je] {verb}" for who, verb in turns), f"talk{seed}")

    settings = {"architecture": "wl-coref", "encoder": encoder, "threads": 1, "epochs": 6, **QUICK}
    data, dev = [talk(seed) for seed in range(16)], [talk(98), talk(99)]
    told = train(data, dev, tmp_path / "told", **settings)
    assert max(train(data, dev, tmp_path / "not", same_speaker=False, **settings)) < 80 < 95 < max(told)
    nameless = Resolver(tmp_path / "told", threads=1).resolve(document("je travaille\n" * 4))
    assert len(list(nameless.mentions())) == 4
