"""The review page's server, without a browser."""

import threading
from pathlib import Path

import pytest

from asrcoref.review.corrections.file import Action, read_corrections
from asrcoref.review.page.server import create_app
from asrcoref.review.queue.files import RunFiles, open_reviews

V1 = Path(__file__).parent / "data" / "corrections-v1"
DEMO = Path(__file__).parents[1] / "asrcoref" / "demo"
VOUS = [9]


@pytest.fixture
def files(tmp_path):
    return RunFiles(
        V1 / "silver.conllu", [V1 / "human.conllu"], V1 / "silver-ledger.tsv", tmp_path / "c", DEMO
    )


@pytest.fixture
def client(files):
    return create_app(open_reviews(files)).test_client()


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
    for path in ("/", "/documents", "/documents/0", "/documents/0/audio"):
        assert client.get(path, headers=headers).status_code == status
    assert (post(client, headers, action="delete", words=VOUS).status_code, saved(files)) == (status, [])
    own = {"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}
    assert (post(client, own, action="delete", words=VOUS).status_code, saved(files)) == (200, ["delete"])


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
        create_app([review]).test_client(),
        [d.row.mention for d in review.doubts if d.kind == "dropped"],
    )
    post(client, action="delete", words=list(next(e.target for e in review.entries if e.row.entity == "e12")))
    for position, name in zip((0, 1), lost[-2:], strict=True):
        post(client, action="restore", words=[position], lost=name)
    assert review.patch.editor.mention((0,)).entity == review.patch.editor.mention((1,)).entity


def test_audio_is_found_by_its_recording_and_served_in_ranges(client):
    with client.get("/documents/1/audio", headers={"Range": "bytes=0-3"}) as answer:
        assert (answer.status_code, answer.data) == (206, b"OggS")
    assert client.get("/documents/2/audio").status_code == 404
