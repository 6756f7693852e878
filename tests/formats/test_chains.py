"""Chains for an index: the JSON, the table and the page, from `predict` and from an archive's recipe."""

import csv
import hashlib
import json
import shutil
from pathlib import Path

import pytest
from notation import document

from asrcoref import Resolver, read_corefud
from asrcoref.formats.chains.record import chains_of
from asrcoref.formats.chains.writers import write_records
from asrcoref.pipeline.demo import SAMPLE

AUDIO_DIGEST = hashlib.sha256((SAMPLE / "interview.ogg").read_bytes()).hexdigest()


def read_chains(path):
    (only,) = json.loads(Path(path).read_bytes())["documents"]
    return only, [mention for entity in only["entities"] for mention in entity["mentions"]]


def read_table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_label_is_a_name_or_else_a_short_noun_phrase_and_never_a_pronoun_if_there_is_better():
    chains = chains_of(
        document(
            """
            A: [e1 elle] connaît [e2 le *monsieur qui tient la boutique de la gare]
            B: oui [e1 ma soeur] voit [e2 le voisin] et [e2 il] parle de [e3 ça]
            A: et [e1 Léa] dit que [e2 le voisin] aime [e2 ce type]
            """
        )
    )
    assert [(entity["label"], entity["speakers"]) for entity in chains["entities"]] == [
        ("Léa", ["A", "B"]),
        ("le voisin", ["A", "B"]),
        ("ça", ["B"]),
    ]


def test_offsets_count_the_characters_of_the_text_as_it_is_written():
    chains = chains_of(document("😀 voilà\nil parle de+ [e1 le marché] à [e2 Zoé]"))
    mentions = [mention for entity in chains["entities"] for mention in entity["mentions"]]
    assert [chains["text"][own["char_start"] : own["char_end"]] for own in mentions] == ["du marché", "Zoé"]


def test_a_label_keeps_the_contractions_that_are_wholly_inside_it():
    chains = chains_of(document("il parle de+ [e1 le *marché de+ [e2 le quartier]]"))
    assert [entity["label"] for entity in chains["entities"]] == ["le marché du quartier", "le quartier"]


def test_users_text_stays_text_in_the_table_and_the_page(tmp_path):
    chains = chains_of(document("[e1 =1+1] [e2 <script>x</script>]", "<b>"))
    for kind in ("csv", "html"):
        write_records([chains], tmp_path / kind, kind)
    assert not read_table(tmp_path / "csv")[0]["label"].startswith("=")
    page = (tmp_path / "html").read_text(encoding="utf-8")
    assert ("<script>x" in page, "&lt;script&gt;x" in page, "<h2>&lt;b&gt;" in page) == (False, True, True)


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
    assert all(
        chains["text"][own["char_start"] : own["char_end"]].endswith(own["head"])
        for own in mentions
        if " " not in own["text"]
    )
    assert all(0 <= own["confidence"] <= 1 for own in mentions)
    assert len({own["confidence"] for own in mentions}) > 5
    assert all(own["start"] == own["mentions"][0]["start"] for own in chains["entities"])
    assert [(row["text"], float(row["start"])) for row in read_table("all.csv")] == [
        (own["text"], own["start"]) for own in mentions
    ]
    linked = [entity["mentions"] for entity in chains["entities"] if len(entity["mentions"]) > 1]
    assert [entity["mentions"] for entity in read_chains("linked.json")[0]["entities"]] == linked
    assert 0 < len(linked) < len(chains["entities"])


@pytest.mark.models
@pytest.mark.browser
def test_the_page_plays_a_mention_and_stops(cli, first_models, heard, page):
    from playwright.sync_api import expect

    assert cli("predict", first_models / "wl-coref", heard, "-o", "pages/chains.html").status == 0
    page.goto(Path("pages/chains.html").resolve().as_uri())
    entity = page.locator(".entity").first
    entity.locator("summary").click()
    (button := entity.locator("button").last).click()
    start, end = (float(button.get_attribute(f"data-{edge}")) for edge in ("start", "end"))
    page.wait_for_function("(audio = document.querySelector('audio')).paused && audio.played.length")
    first, last = page.evaluate("[audio.played.start(0), audio.played.end(0)]")
    assert start - 1 < first < start < end < last < end + 3
    expect(page.get_by_text("Choose its file")).to_be_hidden()
    page.get_by_label("Find an entity").fill("nothing has this name")
    expect(page.locator(".entity:visible")).to_have_count(0)

    heard.with_suffix(".ogg").rename("moved.ogg")
    page.reload()
    expect(page.get_by_text("Choose its file")).to_be_visible()
    page.locator("[type=file]").set_input_files("moved.ogg")
    page.wait_for_function("document.querySelector('audio').duration > 30")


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


@pytest.mark.models
def test_fr_spoken_is_found_by_its_name_and_resolves_text_that_it_has_never_seen():
    from asrcoref import score

    key = list(read_corefud(SAMPLE / "human.conllu"))
    found = list(map(Resolver("fr-spoken").resolve, key))
    assert score(key, found, match="exact").conll > 50
    texts = {sentence.text_of(mention) for own in found for sentence, mention in own.mentions()}
    assert ("le quartier" in texts, "de le quartier" in texts) == (True, False)
