"""Where an encoder comes from, and how it is set up."""

import shutil

import pytest
from training import DEV, HUMAN

from asrcoref import Resolver, train
from asrcoref.resolvers.folder import read_model_record
from asrcoref.runtime.downloads import HubModel

pytestmark = pytest.mark.models

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SMALL = {"architecture": "wl-coref", "adapters": 2, "layers": 1, "epochs": 1, "hidden": 8, "threads": 1}


def test_adapters_on_a_folder_of_the_hub_s_cache_make_a_model_that_holds_its_encoder(tmp_path):
    train(HUMAN, DEV, tmp_path, encoder=HubModel(MINILM).fetch(), **SMALL)
    assert read_model_record(tmp_path).holds_encoder
    assert Resolver(tmp_path).resolve(DEV).id == "short"


def test_an_encoder_that_is_in_the_cache_needs_no_network(tmp_path, monkeypatch):
    revision = HubModel(MINILM).fetch().name
    monkeypatch.setattr("requests.Session.send", lambda *_, **__: pytest.fail("The hub was asked."))
    train(HUMAN, DEV, tmp_path, encoder=MINILM, **SMALL)
    assert read_model_record(tmp_path).encoder_revision == revision


def test_modernbert_takes_sdpa_and_is_never_compiled(encoder, tmp_path):
    from transformers import ModernBertConfig, ModernBertModel

    from asrcoref.resolvers.encoder import Encoder

    folder = shutil.copytree(encoder, tmp_path / "modern")
    ModernBertModel(ModernBertConfig(500, 16, 16, 1, 2, pad_token_id=0)).save_pretrained(folder)
    for loaded in (Encoder.pretrained(str(folder)), Encoder.untrained(folder)):
        assert (loaded.model.config._attn_implementation, loaded.model.config.reference_compile) == (
            "sdpa",
            False,
        )


def test_words_are_spaced_as_they_are_written():
    from tokenizers import Tokenizer

    from asrcoref.resolvers.subwords import Tokeniser

    backend = Tokenizer.from_pretrained("distilbert/distilgpt2")
    words = Tokeniser(backend, [], [], 0, 512).subwords(
        "I ca n't , l' eau est -ce ?".split(), as_written=True
    )
    assert [backend.decode(own) for own in words] == [
        " I",
        " can",
        "'t",
        ",",
        " l'",
        "eau",
        " est",
        "-ce",
        " ?",
    ]
