"""Two reviewers and a third who settles: gold has what was chosen and what both did, or there is no gold."""

import os
import random
import shutil
from collections import Counter
from contextlib import suppress
from itertools import combinations
from pathlib import Path

import pytest
from notation import document, show
from places import ROOT

import asrcoref
from asrcoref import read_corefud, write_corefud
from asrcoref.corpus.status import is_gold
from asrcoref.languages import get_language
from asrcoref.review.corrections.anchors import EditError
from asrcoref.review.corrections.editor import Editor
from asrcoref.review.corrections.file import Action
from asrcoref.review.gold.journal import Journal
from asrcoref.review.gold.signing import sign_off
from asrcoref.review.page.documents import OpenDocuments
from asrcoref.review.page.server import create_app
from asrcoref.review.queue.files import RunFiles, open_reviews

# Each word is said once, so it names its own place. Those in `h` are hesitations, at no mention's edge.
SILVER = """
A: [e1 le voisin] ha vend [e2 la maison verte] he demain
B: [e1 il] vit hi avec [e3 sa soeur] ho maintenant
A: [e3 elle] trouve [e4 ce quartier] hu trop calme
B: [e5 un notaire] dit que [e5 lui] connaît [e1 celle] [e4 du coin]
"""
DATA = ROOT / "tests" / "data"
TEAM = ("anne", "bruno")


@pytest.fixture(autouse=True)
def _team(cli):
    write_corefud(document(SILVER), "s.conllu")
    for who in TEAM:
        Path(who).mkdir()


def work(who, text, **options):
    found = asrcoref.derive_corrections("s.conllu", document(text), who, heads=False, append=True, **options)
    assert found.problems == []


class Settler:
    """The third person's server, spoken to as the page does."""

    def __init__(self, settle=TEAM):
        files = RunFiles(
            Path("s.conllu"), corrections=Path("c"), reviewer="Chloé", settle=[*map(Path, settle)]
        )
        self.documents, self.steps = OpenDocuments(files), iter(range(10_000))
        self.client = create_app(self.documents, "t").test_client()

    def look(self):
        return self.client.get("/documents/0?token=t").json

    def open(self):
        seen = self.look()
        pairs = zip(seen["texts"]["doubts"], seen["state"]["settled"], strict=False)
        return [doubt for doubt, choice in pairs if choice is None]

    def send(self, action, **order):
        order |= {"action": action, "revision": self.look()["state"]["revision"]}
        answer = self.client.post(
            "/documents/0?token=t", json=order | {"step": f"t{id(self)}-k{next(self.steps)}"}
        )
        assert answer.status_code in (200, 409), answer.text
        return answer.json.get("error")

    def choose(self, who, words=""):
        doubt = next(own for own in self.open() if words in dict(own["readings"])[who or "anne"])
        assert not self.send(
            "settle", difference=doubt["difference"], reading=TEAM.index(who) if who else None
        )


def result():
    asrcoref.apply_corrections("s.conllu", "c", "out.conllu")
    return next(read_corefud("out.conllu"))


def test_one_reviewer_s_link_and_the_other_s_span_both_hold():
    work("anne", SILVER.replace("[e1 celle]", "[e2 celle]"))
    work("bruno", SILVER.replace("maison verte]", "maison] verte"))
    for order in ((0, 1), (1, 0)):
        shutil.rmtree("c", ignore_errors=True)
        settler = Settler()
        assert dict(settler.open()[1]["readings"])["anne"] == "“celle”, with “la maison verte” (e2)"
        for step in order:
            settler.choose(*[("anne", "“celle”, with “la maison"), ("bruno", "“la maison”")][step])
        assert not settler.send("sign-off")
        chains = [[own.text_of(m) for own, m in chain] for chain in result().entities().values()]
        assert (["la maison", "celle"] in chains, is_gold(result())) == (True, True)


def test_a_choice_that_a_later_edit_breaks_is_open_again():
    work("anne", SILVER.replace("[e5 lui]", "[e1 lui]"))
    work("bruno", SILVER.replace("[e5 lui]", "[e3 lui]"))
    (settler := Settler()).choose("bruno")
    settler.send("unlink", words=settler.look()["texts"]["doubts"][0]["words"])
    assert (len(settler.open()), "not settled" in settler.send("sign-off")) == (1, True)
    settler.choose("")
    assert (settler.send("sign-off"), is_gold(result())) == (None, True)


def test_work_that_begins_or_is_undone_while_the_server_runs_is_followed():
    (settler := Settler()).look()
    both = SILVER.replace("[e5 lui]", "lui").replace("calme", "cher")
    work("anne", both)
    work("bruno", both.replace("[e3 elle]", "[e2 elle]"))
    settler.choose("bruno")
    assert not settler.send("sign-off")
    assert show(result()) == show(document(both.replace("[e3 elle]", "[e2 elle]")))
    work("bruno", both)
    assert (is_gold(result()), show(result())) == (False, show(document(both)))
    assert (settler.open(), settler.send("sign-off"), is_gold(result())) == ([], None, True)


def test_to_overrule_what_both_did_must_be_confirmed():
    for who in TEAM:
        work(who, SILVER.replace("demain", "[e9 demain]"))
    (settler := Settler()).send("delete", words=[8])
    assert ["agree" in own["message"] for own in settler.open()] == [True]
    assert settler.send("sign-off")
    settler.choose("")
    assert (settler.send("sign-off"), is_gold(result())) == (None, True)


def test_no_way_of_signing_off_passes_over_an_open_difference(cli):
    work("anne", SILVER.replace("[e5 lui]", "lui"), sign_off=True)
    Settler()
    assert is_gold(result())
    work("bruno", SILVER.replace("[e3 elle]", "elle"))
    assert not is_gold(result())
    assert cli("sign-off", "s.conllu", "doc", "--corrections", "c").status == 1
    assert "not settled" in Settler(settle=()).send("sign-off")
    assert asrcoref.derive_corrections("s.conllu", result(), "c", sign_off=True).problems
    shutil.copy("anne/doc.corrections.tsv", "c")
    assert not is_gold(result())
    shutil.rmtree("bruno")
    assert "no folder" in cli("apply-corrections", "s.conllu", "c", "-o", "out.conllu").err


def test_a_settlement_and_a_sheet_of_the_second_format_still_apply(cli):
    shutil.copy(DATA / "corrections-v1/silver.conllu", "s.conllu")
    shutil.copytree(DATA / "corrections-v2", ".", dirs_exist_ok=True)
    shutil.move("settled", "c")
    assert is_gold(before := result())
    settler = Settler()
    assert (result(), settler.look()["state"]["overview"]["isGold"]) == (before, True)
    # The second document was left with one difference settled, and one open.
    assert settler.client.get("/documents/1?token=t").json["state"]["settled"] == ["bruno", None]
    assert cli("sign-off", "s.conllu", "interview-2", "--corrections", "c").status == 1
    shutil.copy("anne/interview-1.corrections.tsv", "c")
    assert not is_gold(result())
    run = cli("import-sheet", "s.conllu", "sheet.csv", "--corrections", "new")
    assert (run.status, "1 correction made, 2 sentences accepted" in run.err) == (0, True)


def stem(word):
    return word.form.rstrip("XY")


def facts(doc):
    """What a document says, under names that hold whatever words were corrected."""
    said, entities = {}, {}
    for sentence in doc.sentences:
        spoken = [stem(word) for word in sentence.words if word.form[0] != "h"]
        said |= {("word", stem(word)): word.form for word in sentence.words}
        said |= {("opens", word): word == spoken[0] for word in spoken}
        said |= {("speaker", spoken[0]): sentence.get("speaker")}
        for mention in sentence.mentions:
            name = tuple(own for at in mention.words if (own := stem(sentence.words[at])) in spoken)
            said |= {("mention", name): True, ("type", name): mention.fields.get("etype")}
            entities[name] = mention.entity
    return said | {
        ("link", *pair): entities[pair[0]] == entities[pair[1]] for pair in combinations(sorted(entities), 2)
    }


def edit_at_random(seed, editor):
    """The same seed gives the same edit to anyone who has the same words and mentions."""
    chance, places = random.Random(seed), {stem(word): at for at, word in enumerate(editor.words)}
    words = [word.form for sentence in document(SILVER).sentences for word in sentence.words]
    spoken = [word for word in words if word[0] != "h"]
    first, word, hesitation = chance.randrange(len(spoken) - 1), chance.choice(spoken), chance.choice("aeiou")
    span = tuple(range(places[spoken[first]], places[spoken[first + chance.randrange(2)]] + 1))
    mentions = [mention.words for mention in editor.mentions()] or [span]
    near = [places[word] for word in chance.sample(spoken, 2)]
    own, other = (min((abs(words[0] - at), words) for words in mentions)[1] for at in near)
    shorter = tuple(
        at for at in own[1:] if at >= min((p for p in own[1:] if editor.words[p].form[0] != "h"), default=0)
    )
    pause, opening = (places.get(f"h{hesitation}", places[word]),), (places[word],)
    is_after_pause = editor.words[places[word] - 1].form[0] == "h"
    return chance.choice(
        [
            ("add", span, None, ""),
            ("delete", own, None, ""),
            ("move", own, shorter or span, ""),
            *[("link", own, other, "")] * 3,
            ("merge", own, other, ""),
            ("unlink", own, None, ""),
            ("head", own, own[:1], ""),
            ("type", own, None, chance.choice(["person", "place"])),
            ("speaker", opening, None, chance.choice("CD")),
            ("join" if is_after_pause else chance.choice(["split", "join"]), opening, None, ""),
            ("replace", opening, None, word + chance.choice("XY")),
            ("replace", pause, None, "" if f"h{hesitation}" in places else word),
            ("replace", opening, None, f"{editor.words[opening[0]].form} hm{word}"),
        ]
    )


def check_gold(gold, settler, seen):
    silver = facts(document(SILVER))
    anne, bruno = (facts(Journal(document(SILVER), Path(who), "fr").patch.editor.result()[0]) for who in TEAM)
    has = facts(gold)
    for key in {*silver, *anne}:
        was, made = silver.get(key) or None, anne.get(key) or None
        # A mention's link or type is nothing that anyone has said where they lack the mention.
        is_said = key[0] in ("word", "mention") or all(key in own for own in (anne, bruno, has))
        is_new_speaker = key[0] != "speaker" or made in ("C", "D")
        if is_said and is_new_speaker and was != made == (bruno.get(key) or None):
            assert (has.get(key) or None) == made, key
            seen["both"] += 1
    editor = Editor(gold, get_language("fr"))
    with settler.documents.review(0) as review:
        questions = review.questions
    assert all(question.choice is not None for question in questions)
    for question in (question for question in questions if question.choice):
        place, reading = question.difference, question.difference.readings[TEAM.index(question.choice)]
        seen[place.kind] += 1
        if place.kind in ("mention", "entity"):
            assert [span for span in place.spans if editor.find(span)] == [
                own.words for own in reading.mentions
            ]
            for held in reading.mentions:
                entity = editor.mention(held.words).entity
                if held.partners and editor.find(held.partners[0]):
                    assert editor.mention(held.partners[0]).entity == entity
                elif not held.partners:
                    company = {m.words for m in editor.mentions() if m.entity == entity} - set(place.spans)
                    assert company.isdisjoint(reading.elsewhere.keys() - reading.disputed)
        elif place.kind == "words":
            assert editor.text(reading.words[1].old) == reading.value
        elif place.kind == "head":
            assert editor.mention(place.spans[0]).head == reading.mentions[0].head
        elif place.kind == "type":
            assert editor.mention(place.spans[0]).fields.get("etype", "") == reading.value
        elif place.kind == "break":
            assert (place.position in editor.starts) == reading.starts_sentence
        else:
            assert editor.sentence_at(place.position)[2].get("speaker") == reading.value


def play(seed, seen):
    chance, settler = random.Random(seed), Settler()

    def choose():
        if doubts := settler.open():
            doubt = chance.choice(doubts)
            may_stand = "differ on an entity" in doubt["message"]
            settler.send(
                "settle", difference=doubt["difference"], reading=chance.choice([0, 1, *[None] * may_stand])
            )

    for step in range(chance.randrange(5, 25)):
        event, own = (
            chance.choice(["edit"] * 6 + ["choose"] * 3 + ["undo", "own", "back", "restart", "sign"]),
            chance.random(),
        )
        if event in ("edit", "undo"):
            for who in chance.choice([TEAM, TEAM[:1], TEAM[1:]]):
                journal = Journal(document(SILVER), Path(who), "fr", who)
                with suppress(EditError):
                    if event == "undo":
                        journal.undo(journal.revision, f"t-u{step}", lambda line: None)
                        continue
                    with journal.editing(step=f"t-k{step}") as patch:
                        action, *arguments = edit_at_random(own, patch.editor)
                        patch.edit(Action(action), *arguments)
        elif event == "own":
            with settler.documents.review(0) as review:
                action, words, target, text = edit_at_random(own, review.patch.editor)
            settler.send(action, words=words, target=target, text=text)
        elif event == "restart":
            settler = Settler(chance.choice([TEAM, ()]))
        elif event == "sign":
            sign_off(open_reviews(RunFiles(Path("s.conllu"), corrections=Path("c"))))
        else:
            choose() if event == "choose" else settler.send("undo")
        if event not in ("restart", "choose") and is_gold(gold := result()):
            check_gold(gold, settler, seen)
    for _ in range(15):
        choose()
    is_refused = bool(settler.send("sign-off")) and not settler.look()["state"]["overview"]["isGold"]
    gold = result()
    assert is_gold(gold) != is_refused
    seen["refused" if is_refused else "gold"] += 1
    if not is_refused:
        check_gold(gold, settler, seen)


def test_any_order_of_work_gives_gold_with_every_choice_and_every_shared_edit_or_none():
    seen = Counter()
    for seed in range(200 if os.environ.get("HYPOTHESIS_PROFILE") == "deep" else 30):
        for folder in ("c", *TEAM):
            shutil.rmtree(folder, ignore_errors=True)
            Path(folder).mkdir()
        try:
            play(seed, seen)
        except AssertionError as error:
            raise AssertionError(f"seed {seed}") from error
    assert seen["gold"] > 2 * seen["refused"]
    assert set(seen) >= {"both", "mention", "entity", "head", "type", "break", "speaker", "words"}
