"""Agreement between reviewers: its measures against their oracles, its differences, and its data card."""

import json
import random
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from nltk.metrics import masi_distance
from nltk.metrics.agreement import AnnotationTask
from notation import document

import asrcoref
from asrcoref import write_corefud
from asrcoref.languages import get_language
from asrcoref.review.agreement.differences import disagreements
from asrcoref.review.agreement.readings import holds, settle
from asrcoref.review.corrections.anchors import EditError
from asrcoref.review.corrections.derive import Annotation
from asrcoref.review.corrections.file import Action, write_corrections
from asrcoref.review.corrections.folder import corrections_file
from asrcoref.review.corrections.patch import Patch

FRENCH = get_language("fr")
SILVER = """
[e1 le voisin] a vendu [e2 la maison] verte hier
[e1 il] habite avec [e3 sa soeur] maintenant
[e3 elle] trouve [e4 ce quartier] trop calme
[e5 le notaire] dit que [e5 lui] connaît [e2 cette maison]
[e4 le quartier] plaît à [e1 lui] quand même
"""
# Anne grows a mention and deletes one. Bruno deletes the same one, and gives "elle" to another entity.
ANNE = SILVER.replace("maison] verte", "maison verte]").replace("[e5 lui]", "lui")
BRUNO = SILVER.replace("[e3 elle]", "[e2 elle]").replace("[e5 lui]", "lui")


def correct(folder, **texts):
    copies = [document(text, name) for name, text in texts.items()]
    summary = asrcoref.derive_corrections("silver.conllu", copies, folder, heads=False, sign_off=True)
    assert summary.problems == []


@pytest.fixture
def team(cli):
    asrcoref.write_corefud(document(SILVER, "a"), "silver.conllu")
    correct("anne", a=ANNE)
    correct("bruno", a=BRUNO)
    return lambda *arguments: cli("agreement", "silver.conllu", *arguments)


def nltk_alpha(documents):
    """Each document is a list of annotations."""
    data = []
    for number, annotations in enumerate(documents):
        for coder, own in enumerate(annotations):
            chains = {s: frozenset((number, m) for m in c) for c in own.members.values() for s in c}
            for span in {span for other in annotations for span in other.mentions}:
                data.append((coder, str((number, span)), chains.get(span, frozenset(["no mention"]))))
    return AnnotationTask(data, masi_distance).alpha()


def annotation(text):
    return Annotation.of(Patch(document(text), FRENCH).editor)


def test_planted_differences_give_the_right_values(team):
    run = team("anne", "bruno", "--json")
    result = json.loads(run.out)
    assert (run.status, result["documents"], result["mentions"]) == (0, ["a"], 11)
    # Each has ten mentions, and nine are the same.
    assert result["mention_f1"] == 90
    official = asrcoref.score(document(ANNE), document(BRUNO), match="exact").conll
    assert result["conll"] == pytest.approx(official, abs=1e-4) != 100
    assert result["alpha"] == pytest.approx(nltk_alpha([[annotation(ANNE), annotation(BRUNO)]]), abs=1e-4)
    # The first, third and fourth sentences were changed. Each has six mentions there, and five are the same.
    assert (result["changed"]["mentions"], result["changed"]["mention_f1"]) == (7, 83.3333)
    assert [(d["sentence"], d["kind"], [r["has"] for r in d["readings"]]) for d in result["differences"]] == [
        (
            "a-1",
            "mention",
            ["“la maison verte”, with “cette maison” (e2)", "“la maison”, with “cette maison” (e2)"],
        ),
        ("a-3", "entity", ["“elle”, with “sa soeur” (e3)", "“elle”, with “cette maison” (e2)"]),
    ]
    assert json.loads(team("bruno", "anne", "--json").out)["changed"] == result["changed"]


def test_a_link_that_leaves_the_changed_sentences_counts_there(team):
    correct("carla", a=SILVER.replace("[e3 elle]", "[e1 elle]"))
    correct("denis", a=SILVER.replace("[e3 elle]", "[e2 elle]"))
    changed = asrcoref.agreement("silver.conllu", ["carla", "denis"]).changed
    kept = "[e1 voisin] [e2 maison] [{} elle] [e4 quartier] [e4 quartier]"
    official = asrcoref.score(document(kept.format("e1")), document(kept.format("e2")), match="exact").conll
    assert (changed.mentions, changed.mention_f1, changed.conll) == (
        2,
        100,
        pytest.approx(official, abs=1e-4),
    )


@pytest.mark.parametrize("text", [ANNE, SILVER, SILVER.replace("[e", "[x").replace("[x", "[y", 1)])
def test_reviewers_who_did_the_same_agree(team, text):
    correct("own", a=text)
    correct("other", a=text)
    result = json.loads(team("own", "other", "--json").out)
    for scores in (result, result["changed"]):
        assert (scores["mention_f1"], scores["conll"], scores["alpha"]) == (100, 100, 1)
    assert (result["differences"], len(set(result["reviewers"]))) == ([], 2)


def test_reviewers_who_have_only_singletons_agree(cli):
    asrcoref.write_corefud(document("[e1 il] voit [e2 Paul]", "a"), "silver.conllu")
    correct("own", a="[e1 il] voit Paul")
    correct("other", a="[e1 il] voit Paul")
    assert asrcoref.agreement("silver.conllu", ["own", "other"]).conll == 100


def test_a_document_that_only_one_reviewer_worked_on_is_left_out(team):
    both = json.loads((run := team("anne", "bruno", "--json")).out)
    assert run.err == ""
    asrcoref.write_corefud([document(SILVER, name) for name in "abc"], "silver.conllu")
    correct("anne", b=ANNE)
    correct("bruno", b=SILVER)
    file = Path("bruno/b.corrections.tsv")
    file.write_text(file.read_text().replace("sign-off", "undone sign-off"))
    for option in ([], ["--shared"]):
        run = team("anne", "bruno", "--json", *option)
        assert (json.loads(run.out), "Left out" in run.err) == (both | {"unshared": ["b", "c"]}, True)


def test_a_recipe_cannot_name_one_reviewer_twice(team, cli):
    Path("link").symlink_to("anne")
    Path("a.txt").write_text("Le voisin.")
    source = '[source]\nhuman = "silver.conllu"\ntranscripts = "a.txt"\n'
    Path("r.toml").write_text(f'{source}[corrections]\nfolder = "c"\nreviewers = ["anne", "link"]\n')
    run = cli("run", "r.toml")
    assert (run.status, "named twice" in run.err) == (2, True)


def test_the_differences_are_listed_with_who_has_what(team):
    printed = " ".join(team("anne", "bruno").out.split())
    assert "All mentions 11 90.00" in printed
    assert "a-3" in printed
    assert "anne: “elle”, with “sa soeur” (e3) bruno: “elle”, with “cette maison” (e2)" in printed


def test_a_correction_that_no_longer_fits_fails_the_command(team):
    asrcoref.write_corefud(document(SILVER.replace("elle", "Anne"), "a"), "silver.conllu")
    run = team("anne", "bruno")
    assert (run.status, "a.corrections.tsv:" in run.err) == (1, True)


@pytest.mark.parametrize(
    ("folders", "message"),
    [
        (["anne"], "two folders"),
        (["anne", "nobody"], "nobody: no such folder"),
        (["anne", "bruno", "bruno/../anne"], "named twice"),
        (["anne", "."], "none of its documents"),
    ],
)
def test_folders_that_cannot_be_compared_are_refused(team, folders, message):
    run = team(*folders)
    assert (run.status, message in run.err) == (2, True)


def at_random(chance, name="a"):
    patch = Patch(document(SILVER, name), FRENCH)
    for _ in range(chance.randrange(12)):
        spans = [mention.words for mention in patch.editor.mentions()]
        start = chance.randrange(len(patch.editor.words) - 2)
        words = tuple(range(start, start + chance.randint(1, 3)))
        own, other = chance.choice(spans), chance.choice(spans)
        edits = [
            (Action.ADD, words, chance.choice([other, None])),
            (Action.DELETE, own),
            (Action.MOVE, own, own[1:] or words),
            (Action.HEAD, own, own[:1]),
            (Action.LINK, own, other),
            (Action.MERGE, own, other),
            (Action.UNLINK, own),
            (chance.choice([Action.SPLIT, Action.JOIN]), words[:1]),
        ]
        with suppress(EditError):
            patch.edit(*chance.choice(edits))
    return patch


@pytest.mark.parametrize("seed", range(12))
def test_alpha_is_nltk_s_for_any_reviewers_and_documents(tmp_path, seed):
    chance, folders = random.Random(seed), [tmp_path / name for name in "xyz"[: 2 + seed % 2]]
    annotations = {"a": [], "b": []}
    for folder in folders:
        for name, own in annotations.items():
            patch = at_random(chance, name)
            patch.edit(Action.ACCEPT, (0,))
            write_corrections(patch.corrections, corrections_file(folder, name))
            own.append(Annotation.of(patch.editor))
    silver = [document(SILVER, name) for name in annotations]
    asrcoref.write_corefud(silver, tmp_path / "silver.conllu")
    alpha = asrcoref.agreement(tmp_path / "silver.conllu", folders).alpha
    assert alpha == pytest.approx(nltk_alpha(annotations.values()), abs=1e-4)


def test_settling_every_difference_for_one_reviewer_gives_that_reviewer_s_annotation():
    kinds = set()
    for seed in range(150):
        chance = random.Random(seed)
        patches = [at_random(chance) for _ in range(2 + seed % 2)]
        annotations = [Annotation.of(patch.editor) for patch in patches]
        found = disagreements(annotations)
        kinds |= {each.kind for each in found}
        for index, own in enumerate(annotations):
            assert all(holds(own, each, each.readings[index]) for each in found), seed
        # One difference may stand in the way of another, as a sentence break does of a mention.
        for each in found * 2:
            with suppress(EditError):
                settle(patches[0], each, each.readings[1])
        result = Annotation.of(patches[0].editor)
        assert sorted(result.members.values()) == sorted(annotations[1].members.values()), seed
        assert result.starts == annotations[1].starts, seed
        assert all(holds(result, each, each.readings[1]) for each in found), seed
    assert kinds == {"mention", "entity", "head", "break"}


def test_two_chains_that_one_reviewer_merged_are_one_difference():
    (found,) = disagreements([annotation(SILVER), annotation(SILVER.replace("[e5", "[e1"))])
    assert (found.kind, len(found.spans)) == ("entity", 2)
    assert [bool(reading.mentions[0].partners) for reading in found.readings] == [False, True]


def test_the_data_card_states_the_agreement(cli):
    story = "[e1 le voisin] a vendu [e2 la maison]\n[e1 il] part et [e3 elle] reste"
    write_corefud([document(story, "a")], "h.conllu")
    Path("a.txt").write_text("Le voisin a vendu la maison. Il part et elle reste.", encoding="utf-8")
    recipe = 'work = "w"\n[source]\nhuman = "h.conllu"\ntranscripts = "a.txt"\n[corrections]\nfolder = "c"\n'
    Path("r.toml").write_text(recipe)
    cli("run", "r.toml")
    silver = Path("w/silver.conllu").read_text(encoding="utf-8")
    for who, entity in (("anne", "(e1-"), ("bruno", "(e2-")):
        Path("own.conllu").write_text(silver.replace("(e3-", entity), encoding="utf-8")
        cli("derive-corrections", "w/silver.conllu", "own.conllu", "-o", who)
    Path("r.toml").write_text(
        f'{recipe}reviewers = ["anne", "bruno"]\n[release]\nname = "A"\nversion = "1.9"\nlicence = "CC0"\n'
    )
    assert cli("run", "r.toml").status == 0
    (card,) = Path("releases").glob("*/*/README.md")
    found = json.loads(cli("agreement", "r.toml", "anne", "bruno", "--json").out)
    assert found["conll"] < 100
    assert re.search(
        rf"All mentions *\| *4 *\| *100.00 *\| *{found['conll']:.2f} ", card.read_text(encoding="utf-8")
    )
    shutil.copytree("anne", "c")
    assert 'set release.version, or --version, to "1.10"' in cli("run", "r.toml").err
