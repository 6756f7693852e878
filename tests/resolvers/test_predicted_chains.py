"""Chains from a resolver: in Python, in spaCy, from `predict`, and from an archive's recipe."""

import csv
import hashlib
import json
import shutil
import unicodedata
from pathlib import Path

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from pympi import Eaf

from asrcoref import (
    AsrcorefError,
    Chains,
    Resolver,
    Transcript,
    read_corefud,
    read_transcript,
    score,
    validate,
)
from asrcoref.formats.chains.placing import placed
from asrcoref.formats.characters import plain_characters
from asrcoref.pipeline.demo import SAMPLE
from asrcoref.projection.plain import plain_document

AUDIO_DIGEST = hashlib.sha256((SAMPLE / "interview.ogg").read_bytes()).hexdigest()


def read_chains(path):
    (only,) = json.loads(Path(path).read_bytes())["documents"]
    return only, [mention for entity in only["entities"] for mention in entity["mentions"]]


def read_table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def heard(cli):
    Path("my audio #1").mkdir()
    for name in ("interview.json", "interview.ogg"):
        shutil.copy(SAMPLE / name, "my audio #1")
    return Path("my audio #1/interview.json")


@pytest.mark.models
def test_the_json_and_the_table_say_where_each_mention_is_and_what_made_it(cli, first_models, heard):
    for output, *more in (["all.json"], ["all.csv"], ["linked.json", "--no-singletons"]):
        assert cli("predict", first_models / "wl-coref", heard, "-o", output, *more).status == 0
    chains, mentions = read_chains("all.json")
    assert chains["audio"] == {"path": "my audio #1/interview.ogg", "sha256": AUDIO_DIGEST}
    assert (chains["model"]["name"], chains["settings"]["transcribe"]["model"]) == (
        "wl-coref",
        "openai/whisper-base",
    )
    assert all(chains["text"][own["char_start"] : own["char_end"]] == own["text"] for own in mentions)
    assert all(0 <= own["confidence"] <= 1 for own in mentions)
    assert len({own["confidence"] for own in mentions}) > 5
    assert all(own["start"] == own["mentions"][0]["start"] for own in chains["entities"])
    assert [(row["text"], float(row["start"])) for row in read_table("all.csv")] == [
        (own["text"], own["start"]) for own in mentions
    ]
    linked = [entity["mentions"] for entity in chains["entities"] if entity["mentions"][1:] or entity["name"]]
    assert [entity["mentions"] for entity in read_chains("linked.json")[0]["entities"]] == linked
    assert 0 < len(linked) < len(chains["entities"])


@pytest.mark.models
def test_init_writes_an_archive_s_recipe_that_runs_as_it_is(cli, first_models):
    Path("texts").mkdir()
    shutil.copy(SAMPLE / "interview.json", "texts")
    shutil.copytree(first_models / "wl-coref", "model")
    assert cli("init", "--predict", "texts", "--model", "model", "-o", "job/archive.toml").status == 0
    recipe = Path("job/archive.toml")
    assert cli("run", recipe).status == 0
    folder = Path("job/work/archive/chains")
    assert sorted(file.name for file in folder.iterdir()) == [
        f"interview.{end}" for end in ("csv", "html", "json")
    ]
    every = len(read_table(folder / "interview.csv"))
    assert every == len(read_chains(folder / "interview.json")[1])

    recipe.write_text(recipe.read_text().replace("# singletons", "singletons"))
    assert "Ran: write 3." in cli("run", recipe).err
    assert 0 < len(read_table(folder / "interview.csv")) < every


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["."], "give either"),
        ([".", SAMPLE / "human.conllu", "--predict"], "give either"),
        ([".", "--predict", "--model", "fr-written"], "no such folder or installed model"),
        ([".", "--predict"], "no file here has a name that ends in .json"),
    ],
)
def test_init_says_what_an_archive_lacks(cli, arguments, message):
    status, _, err = cli("init", *arguments)
    assert (status, message in err, Path("recipe.toml").exists()) == (2, True, False), err


@pytest.fixture(scope="module")
def resolver(small_resolver):
    return Resolver(small_resolver)


PIECES = [
    *"il|elle|Mon mari|le quartier|du quartier|au marché|l'école|l’école|aujourd’hui|XIX|19,5".split("|"),
    *"e\u0301cole|Ame\u0301lie|😀|👩‍👩‍👧|«|»|“|\"|'|<i>|</i>|[rires]|(rires)|&amp;|…|...|.|?|,|-|–|Anne:|字".split(
        "|"
    ),
    *(
        "est-ce",
        "ﬁls",
        "\u00ad",
        "\u200b",
        "\u200e",
        "\ufeff",
        "\x1b[1m",
        "\x92",
        "\u0301",
        "SPEAKER_01:",
        "[SPEAKER_00]:",
    ),
]
SPACES = ["", " ", " ", " ", "  ", "\t", "\n", "\r\n", "\u00a0", "\u202f", "\u2028", "\n\n"]
TEXTS = st.lists(
    st.tuples(st.sampled_from(PIECES) | st.text(max_size=3), st.sampled_from(SPACES)).map("".join),
    max_size=25,
).map("".join)


@pytest.mark.models
@given(TEXTS)
def test_in_any_text_a_mention_is_what_its_offsets_hold(resolver, text):
    chains = resolver.chains(text)
    assert chains.text == text
    for mention in (own for entity in chains.entities for own in entity.mentions):
        assert text[mention.char_start : mention.char_end] == mention.text
    rest = iter(chains.resolved)
    assert all(character in rest for character in text)


@given(TEXTS)
def test_in_any_text_each_token_is_found_on_its_own_letters(text):
    def letters(written):
        return regex.sub(r"[^\p{Latin}\d]", "", unicodedata.normalize("NFKD", written))

    document = plain_document(Transcript.from_text(text), "fr")
    done = 0
    for sentence, offsets in zip(document.sentences, placed(document, text).words, strict=True):
        for form, positions in sentence.tokens():
            start, end = offsets[positions[0]][0], offsets[positions[-1]][1]
            assert letters(form) == letters(plain_characters(text[start:end]))
            assert done <= start
            done = start


@pytest.mark.models
def test_a_plain_file_keeps_its_own_characters_in_python_in_predict_and_in_a_recipe(
    cli, small_resolver, resolver
):
    text = "Anne:  Mon mari  habite ce quartier.\r\n\r\nLuc: Et  il travaille a\u0300 l’école ?\r\n"
    for year in ("1968", "1969"):
        Path("texts", year).mkdir(parents=True)
        Path("texts", year, "itw.txt").write_bytes(text.encode("utf-8-sig"))
    Path("a.toml").write_text(
        f'[source]\ntranscripts = "texts"\n[predict]\nmodel = "{small_resolver.as_posix()}"'
    )
    assert [cli("predict", small_resolver, "texts", "-o", "c.json").status, cli("run", "a.toml").status] == [
        0,
        0,
    ]
    streamed = [own.to_dict() for own in resolver.stream(Path("texts"))]
    predicted = json.loads(Path("c.json").read_bytes())["documents"]
    built = [read_chains(file)[0] for file in sorted(Path("work/a/chains").rglob("*.json"))]
    for documents in (streamed, predicted, built):
        assert [(own["id"], own["text"]) for own in documents] == [
            ("1968/itw.txt", text),
            ("1969/itw.txt", text),
        ]
        assert [own["mentions"] for own in documents[0]["entities"]] == [
            own["mentions"] for own in streamed[0]["entities"]
        ]
    assert streamed[0]["entities"]


@pytest.mark.models
def test_a_source_is_a_text_a_transcript_a_document_or_a_file(resolver):
    heard = read_transcript(SAMPLE / "interview.json")
    of_file = resolver.chains(SAMPLE / "interview.json")
    assert (
        of_file.entities
        == resolver.chains(heard).entities
        == resolver.chains(resolver.resolve(heard)).entities
    )
    assert of_file.audio.sha256 == AUDIO_DIGEST
    assert Chains.from_dict(json.loads(json.dumps(of_file.to_dict()))) == of_file
    assert len(of_file.to_frame()) == sum(len(own.mentions) for own in of_file.entities)
    assert [own.text for own in resolver.stream(["", "Il dort."])] == ["", "Il dort."]
    for wrong, message in (
        (3, "expected a text"),
        (SAMPLE / "human.conllu", "stream"),
        (Path("x"), "no such"),
    ):
        with pytest.raises(AsrcorefError, match=message):
            resolver.chains(wrong)
    with pytest.raises(AsrcorefError, match="call `chains`"):
        resolver.resolve("Marie dort. Elle rêve.")


@pytest.mark.models
def test_corefud_gets_the_speakers_only_when_asked(cli, small_resolver):
    Path("t.txt").write_text(
        "Anne: Vous habitez ce quartier ?\nLuc: Oui, j'y vis.\nAnne: Bien.\nLuc: Je reste."
    )
    assert cli("predict", small_resolver, "t.txt", "-o", "linked.conllu", "--link-speakers").status == 0
    assert cli("predict", small_resolver, "t.txt", "-o", "plain.conllu").status == 0
    linked, plain = (
        [{s.text_of(m) for s, m in own.mentions() if m.entity == entity} for entity in own.entities()]
        for name in ("linked", "plain")
        for own in read_corefud(f"{name}.conllu")
    )
    assert [any(own >= {"Vous", "j'", "Je"} for own in chains) for chains in (linked, plain)] == [True, False]
    assert [own for own in validate("linked.conllu") if own.severity == "error"] == []


@pytest.mark.models
def test_a_filter_that_cannot_work_is_refused(cli, first_models, heard):
    model = first_models / "wl-coref"
    assert "gives no types" in cli("predict", model, heard, "-o", "c.json", "--types", "person").err
    assert "this is a corpus" in cli("predict", model, heard, "-o", "c.conllu", "--min-confidence", 0.5).err
    assert cli("predict", model, heard, "-o", "c.json", "--min-confidence", 0.5).status == 0
    assert min(own["confidence"] for own in read_chains("c.json")[1]) >= 0.5


@pytest.mark.models
def test_audio_is_found_beside_any_transcript_and_eaf_names_it(cli, small_resolver):
    Path("talk.srt").write_text("1\n00:00:01,000 --> 00:00:03,000\nMon mari habite ce quartier.\n")
    shutil.copy(SAMPLE / "interview.ogg", "talk.OGG")
    for output in ("c.json", "out/talk.eaf", "talk.conllu"):
        assert cli("predict", small_resolver, "talk.srt", "-o", output).status == 0
    assert cli("convert", "talk.conllu", "-o", "other/talk.eaf").status == 0
    assert read_chains("c.json")[0]["audio"] == {"path": "talk.OGG", "sha256": AUDIO_DIGEST}
    for folder in ("out", "other"):
        (media,) = Eaf(f"{folder}/talk.eaf").media_descriptors
        assert (media["MEDIA_URL"], media["RELATIVE_MEDIA_URL"]) == (
            Path("talk.OGG").absolute().as_uri(),
            "./../talk.OGG",
        )


@pytest.mark.models
def test_a_rerun_does_not_read_the_weights(cli, small_resolver, heard, monkeypatch):
    monkeypatch.setattr("asrcoref.pipeline.engine.store._SETTLED_NANOSECONDS", 0)
    Path("a.toml").write_text(
        f'[source]\ntranscripts = "{heard}"\n[predict]\nmodel = "{small_resolver.as_posix()}"'
    )
    hashed, digest = [], hashlib.file_digest
    monkeypatch.setattr(
        hashlib, "file_digest", lambda file, kind: hashed.append(Path(file.name).suffix) or digest(file, kind)
    )
    assert (cli("run", "a.toml").status, ".safetensors" in hashed) == (0, True)
    hashed.clear()
    assert (cli("run", "a.toml").status, ".safetensors" in hashed) == (0, False)


@pytest.mark.models
def test_the_spacy_component_fills_spans_on_spacy_s_tokens():
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("asrcoref", config={"model": "en-spoken"})
    doc = nlp("Mary’s asleep.  She dreams of her dog,\nand it doesn't bark.")
    assert {key: [span.text for span in group] for key, group in doc.spans.items()} == {
        "coref_clusters_1": ["Mary", "She", "her"],
        "coref_clusters_2": ["her dog", "it"],
    }
    assert "She [Mary] dreams" in doc._.resolved
    assert not nlp("").spans


@pytest.mark.models
def test_fr_spoken_is_found_by_its_name_and_resolves_text_that_it_has_never_seen():
    resolver, key = Resolver("fr-spoken"), list(read_corefud(SAMPLE / "human.conllu"))
    found = list(map(resolver.resolve, key))
    assert score(key, found, match="exact").conll > 50
    texts = {sentence.text_of(mention) for own in found for sentence, mention in own.mentions()}
    assert ("le quartier" in texts, "de le quartier" in texts) == (True, False)
    chains = resolver.chains("Hélène est ma voisine. Elle vit à Blois.")
    assert "Elle [Hélène] vit" in chains.resolved
    assert [own.label for own in chains.only("place").entities] == ["Blois"]
