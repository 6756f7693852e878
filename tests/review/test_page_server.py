"""The review page's server, without a browser."""

import random
import subprocess
import sys
import threading
from itertools import product

import pytest
from flask.testing import FlaskClient
from notation import document
from places import ROOT, STORED

from asrcoref import write_corefud
from asrcoref.review.corrections.file import Action, read_corrections
from asrcoref.review.page.browser import open_privately
from asrcoref.review.page.documents import OpenDocuments
from asrcoref.review.page.server import create_app
from asrcoref.review.queue.files import RunFiles, open_reviews

V1 = STORED / "corrections-v1"
DEMO = ROOT / "asrcoref" / "demo"
VOUS = [9]


@pytest.fixture
def files(tmp_path):
    return RunFiles(
        V1 / "silver.conllu", [V1 / "human.conllu"], V1 / "silver-ledger.tsv", tmp_path / "c", DEMO
    )


class Client(FlaskClient):
    def open(self, path, **options):
        return super().open(f"{path}{'&' if '?' in path else '?'}token=secret", **options)


def client_of(files):
    return Client(create_app(OpenDocuments(files), "secret"))


@pytest.fixture
def client(files):
    return client_of(files)


def post(client, headers=None, **order):
    revision = client.get("/documents/0").json["state"]["revision"]
    return client.post("/documents/0", json={"revision": revision, **order}, headers=headers)


def saved(files):
    return [c.action for c in read_corrections(files.corrections / "interview-1.corrections.tsv")]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Host": "site.invalid", "Origin": "http://site.invalid"}, 400),
    ],
)
def test_another_origin_can_neither_read_nor_edit(client, files, headers, status):
    for path in ("/documents", "/documents/0", "/documents/0/audio"):
        assert client.get(path, headers=headers).status_code == status
    assert (post(client, headers, action="delete", words=VOUS).status_code, saved(files)) == (status, [])
    own = {"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}
    assert (post(client, own, action="delete", words=VOUS).status_code, saved(files)) == (200, ["delete"])


@pytest.mark.parametrize("query", ["", "?token=", "?token=secre", "?token=sécret"])
def test_without_the_token_nothing_is_read_or_edited(client, files, query):
    stranger = client.application.test_client()
    for path in ("/", "/documents", "/documents/0", "/documents/0/audio"):
        answer = stranger.get(path + query)
        assert (answer.status_code, "whole address" in answer.text) == (403, True)
    order = {
        "action": "delete",
        "words": VOUS,
        "revision": client.get("/documents/0").json["state"]["revision"],
    }
    assert (stranger.post(f"/documents/0{query}", json=order).status_code, saved(files)) == (403, [])


def test_the_browser_gets_the_token_from_a_private_file_and_not_from_its_arguments(tmp_path, monkeypatch):
    for name, value in {"HOME": tmp_path, "DISPLAY": ":none"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr("webbrowser.open", (arguments := []).append)
    open_privately("http://127.0.0.1:1/?token=secret")
    (file,) = tmp_path.iterdir()
    assert (arguments, file.stat().st_mode & 0o077) == ([file.as_uri()], 0)
    assert "url=http://127.0.0.1:1/?token=secret" in file.read_text()


@pytest.mark.parametrize(
    "order",
    [
        {"action": "burn", "words": VOUS},
        {"action": ["add"], "words": VOUS},
        *({"action": "add", "words": words} for words in ([], [2, 1], [-1], [9999], ["1"], [True], 1, None)),
        {"action": "move", "words": VOUS},
    ],
)
def test_a_malformed_edit_is_refused(client, files, order):
    assert (post(client, **order).status_code, saved(files)) == (400, [])


def test_an_edit_that_cannot_be_written_is_neither_confirmed_nor_kept(client, files):
    files.corrections.write_text("a file where the folder should be")
    assert post(client, action="delete", words=VOUS).status_code == 500
    files.corrections.unlink()
    assert post(client, action="delete", words=VOUS).json["done"] == "Saved: delete “vous”"


def test_a_page_that_has_missed_a_change_must_look_again(client, files):
    revision = client.get("/documents/0").json["state"]["revision"]
    with open_reviews(files)[0].editing() as patch:
        patch.edit(Action.DELETE, tuple(VOUS))
    answer = client.post("/documents/0", json={"action": "sign-off", "revision": revision})
    assert (answer.status_code, saved(files)) == (409, ["delete"])
    assert [mention[1] for mention in answer.json["state"]["sentences"]["0"]["mentions"]] == ["e2"]


def test_two_writers_lose_no_edit(files):
    def add(review, positions):
        for position in positions:
            with review.editing() as patch:
                patch.edit(Action.ADD, (position,))

    writers = [threading.Thread(target=add, args=(open_reviews(files)[0], range(n, 9, 2))) for n in (0, 1)]
    for action in (threading.Thread.start, threading.Thread.join):
        for writer in writers:
            action(writer)
    assert saved(files) == ["add"] * 9


def test_two_mentions_of_a_lost_entity_are_restored_into_one(files):
    review = open_reviews(files)[0]
    client, lost = (
        client_of(files),
        [d.row.mention for d in review.doubts if d.kind == "dropped"],
    )
    post(client, action="delete", words=list(next(e.target for e in review.entries if e.row.entity == "e12")))
    for position, name in zip((0, 1), lost[-2:], strict=True):
        post(client, action="restore", words=[position], lost=name)
    assert review.patch.editor.mention((0,)).entity == review.patch.editor.mention((1,)).entity


def test_one_audio_file_plays_only_for_the_documents_of_its_recording(files, tmp_path):
    text = (V1 / "silver.conllu").read_text(encoding="utf-8")
    (silver := tmp_path / "s.conllu").write_text(
        text.replace("recording = interview", "recording = other", 1), encoding="utf-8"
    )
    client = client_of(RunFiles(silver, corrections=files.corrections, audio=DEMO / "interview.ogg"))
    answers = [client.get(f"/documents/{number}").json for number in (0, 1)]
    assert [answer["texts"]["hasAudio"] for answer in answers] == [False, True]
    basis = answers[1]["state"]["revision"].partition("-")[0]
    assert client.get(f"/documents/1/audio?word=0&basis={basis}").data[:4] == b"RIFF"
    assert client.get("/documents/1/audio?word=0&basis=other").status_code == 409


def test_a_dead_writer_s_lock_and_draft_are_cleared_and_none_is_left(files):
    files.corrections.mkdir()
    program = "import os, sys, pathlib; from asrcoref.review.corrections.locks import locked\n"
    program += "from asrcoref.files.plain import write_whole\n"
    program += "with locked(pathlib.Path(sys.argv[1])), write_whole(sys.argv[1]): os._exit(0)"
    subprocess.run(
        [sys.executable, "-c", program, files.corrections / "interview-1.corrections.tsv"], check=True
    )
    assert {file.suffix for file in files.corrections.iterdir()} == {".lock", ".part"}
    assert post(client_of(files), action="delete", words=VOUS).status_code == 200
    assert [file.suffix for file in files.corrections.iterdir()] == [".tsv"]


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_from_two_clients_are_never_lost_and_never_land_elsewhere(tmp_path, seed):
    """Every word is unique, so an edit's words can be told in any transcript."""
    draw, silver = random.Random(seed), tmp_path / "silver.conllu"
    names = ["".join(letters) for letters in product("bdfgklmpr", "aiou", "bdlr", "aio")]
    texts = {name: [names[n : n + 10] for n in range(at, at + 60, 10)] for name, at in (("a", 0), ("b", 60))}
    spare, wanted, views = iter(names[120:]), {"a": set(), "b": set()}, {}

    def build():
        order = draw.sample(sorted(texts), 2)
        write_corefud([document("\n".join(map(" ".join, texts[name])), name) for name in order], silver)

    def start(who):
        return client_of(RunFiles(silver, corrections=tmp_path / "c", reviewer=who))

    build()
    servers, steps, refused = {who: start(who) for who in ("x", "y")}, {"x": [], "y": []}, 0
    for step in range(120):
        who, luck = draw.choice("xy"), draw.random()
        if luck < 0.06:
            draw.choice(draw.choice([*texts.values()])).insert(0, next(spare))
            build()
        elif luck < 0.12:
            servers[who] = start(who)
        if who not in views or draw.random() < 0.4:
            answer = servers[who].get(f"/documents/{(number := draw.randrange(2))}").json
            views[who] = number, answer["texts"]["asr"]["words"], answer["state"]
        number, words, state = views[who]
        name, at = state["overview"]["name"], draw.randrange(len(words))
        action = "undo" if luck > 0.85 else "delete" if words[at] in wanted[name] else "add"
        order = {"action": action, "words": [at], "revision": state["revision"], "step": f"{who}-{step}"}
        answer = servers[who].post(f"/documents/{number}", json=order)
        assert answer.status_code in (200, 409), answer.json
        if answer.status_code == 409:
            refused += 1
            continue
        views[who] = number, words, answer.json["state"]
        if action == "undo":
            steps[who].remove(last := next(own for own in reversed(steps[who]) if own[0] == name))
        else:
            steps[who].append(last := (name, words[at], step))
        wanted[name] ^= {last[1]}
    reviews = open_reviews(RunFiles(silver, corrections=tmp_path / "c"))
    found = {r.name: {r.patch.editor.text(m.words) for m in r.patch.editor.mentions()} for r in reviews}
    # A correction whose neighbours have changed is listed, and neither lost nor guessed at.
    listed = {review.patch.corrections[at].words.text for review in reviews for at in review.patch.stale}
    assert (found["a"] ^ wanted["a"] | found["b"] ^ wanted["b"] <= listed, len(listed) < 5) == (True, True)
    assert (refused > 5, sum(map(len, wanted.values())) > 15) == (True, True)
