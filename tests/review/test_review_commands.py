"""Deriving and applying corrections over files, signing off, and the queue."""

import json
import random
import shutil
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest
import review as benchmark
from notation import document, show
from places import STORED

from asrcoref import Fate, Transcript, move_heads, project, read_corefud, read_ledger, validate, write_corefud
from asrcoref.corpus.status import is_gold
from asrcoref.corpus.strict import map_mentions
from asrcoref.review.corrections.editor import placed_mentions
from asrcoref.review.corrections.file import write_corrections
from asrcoref.review.corrections.ledger import locate_rows
from asrcoref.review.gold.apply import correct
from asrcoref.review.queue.document import DocumentReview, queue

V1 = STORED / "corrections-v1"
SILVER = "[e1 le voisin] a vendu [e2 la maison] de+ le notaire\n[e3 il] habite [e4 ici]"
CORRECTED = "[a le voisin] a vendu [b la *maison de+ [c le notaire]] [a il] habite\nici"


@pytest.fixture
def derive(cli):
    write_corefud([document(SILVER)], "silver.conllu")

    def run(copy, *options):
        write_corefud([document(copy) if isinstance(copy, str) else copy], "copy.conllu")
        return cli("derive-corrections", "silver.conllu", "copy.conllu", "-o", "c", *options)

    return run


def actions():
    return [line.split("\t")[0] for line in Path("c/doc.corrections.tsv").read_text().splitlines()[1:]]


def test_derived_corrections_are_few_and_replay(cli, derive):
    assert derive(CORRECTED).status == 0
    assert actions() == ["join", "delete", "move", "link", "add", "split"]
    assert cli("apply-corrections", "silver.conllu", "c", "-o", "out.conllu").status == 0
    (result,) = read_corefud("out.conllu")
    assert show(map_mentions(result, lambda m: replace(m, entity=m.entity[:2]))) == (
        "[e1 le voisin] a vendu [e2 la maison de+ [n8 le notaire]] [e1 il] habite\nici"
    )
    assert (validate("out.conllu"), is_gold(result)) == ([], False)
    assert [file.name for file in Path("c").iterdir()] == ["doc.corrections.tsv"]


def test_deriving_again_never_replaces_corrections(derive):
    derive(SILVER.replace("[e4 ici]", "ici"))
    assert (derive(SILVER.replace("[e4 ici]", "ici")).status, actions()) == (0, ["delete"])
    other = SILVER.replace("e3", "e1").replace("[e4 ici]", "ici")
    assert ("--append" in derive(other).err, actions()) == (True, ["delete"])
    assert (derive(other, "--append", "--sign-off").status, actions()) == (0, ["delete", "link", "sign-off"])


def test_heads_are_derived_unless_they_are_not_wanted(derive):
    copy = SILVER.replace("le voisin", "*le voisin")
    assert "0 corrections derived" in derive(copy, "--no-heads").err
    assert (derive(copy).status, actions()) == (0, ["head"])


def parsed(text):
    """Each word hangs on the one before it, so a tree's head is a mention's first word."""

    def chained(sentence):
        words = (replace(word, head=str(at)) for at, word in enumerate(sentence.words))
        return replace(sentence, words=tuple(words)).with_comment("syntax", None)

    plain = document(text)
    return replace(plain, sentences=tuple(map(chained, plain.sentences)))


@pytest.mark.parametrize("silver", [document(SILVER), parsed(SILVER)], ids=["unparsed", "parsed"])
def test_heads_that_move_heads_gave_are_not_a_reviewer_s(derive, silver):
    write_corefud([silver], "silver.conllu")
    moved = move_heads(parsed(SILVER.replace("le notaire", "[e5 le notaire]")))
    assert (derive(moved).status, actions()) == (0, ["add"])


def test_a_head_that_a_person_set_in_a_parsed_copy_is_recorded(derive):
    write_corefud([parsed(SILVER.replace("le notaire", "[e5 le notaire]"))], "silver.conllu")
    mended = parsed(SILVER.replace("le notaire", "[e5 *le notaire]"))
    assert (derive(mended).status, actions()) == (0, ["head"])
    shutil.rmtree("c")
    write_corefud([move_heads(parsed(SILVER))], "silver.conllu")
    assert (derive(parsed(SILVER.replace("le voisin", "*le voisin"))).status, actions()) == (0, ["head"])


@pytest.mark.parametrize(
    ("copy", "message"),
    [
        (document("une tout autre histoire"), "it lacks most of the silver document's words"),
        (document(SILVER.split("\n")[0]), "it ends before the silver document does"),
        (document(SILVER.replace("[e4 ici]", "[e4 [e5 ici]]")), "same-span-entity-mentions"),
        (document(SILVER, "other"), "other: it is in copy.conllu but not in silver.conllu"),
    ],
)
def test_a_copy_that_corrections_cannot_reach_is_refused(derive, copy, message):
    run = derive(copy)
    assert (run.status, message in run.err, list(Path("c").iterdir())) == (1, True, [])


def test_a_change_that_no_correction_holds_fails_the_command_and_makes_no_gold(derive):
    typed = map_mentions(document(SILVER), lambda m: replace(m, fields={"other": "gender:fem"}))
    run = derive(typed, "--sign-off")
    assert (run.status, "differ in 4 of its mentions" in run.err, "(0 gold)" in run.err) == (1, True, True)


def test_corrections_of_the_first_format_still_make_gold(cli, official_errors):
    ledgers = "--silver-ledger", V1 / "silver-ledger.tsv", "--ledger", "ledger.tsv"
    run = cli("apply-corrections", V1 / "silver.conllu", V1, "-o", "out.conllu", *ledgers, "--json")
    summary = json.loads(run.out)
    assert (run.status, summary["corrections"], summary["gold"]) == (0, 9, ["interview-1"])
    first, second = read_corefud("out.conllu")
    assert "[e5 dit XIX ans]" in show(first)
    assert "\nmais [e11 nous] avons [e12 trois vendeuses] .\nEt [e12 le zèle]" in show(first)
    assert "[e24 20 % de+ [e24 les clients]]" in show(second)
    assert official_errors("out.conllu") == []
    restored = [row for row in read_ledger("ledger.tsv") if row.reason == "reviewer-restored"]
    assert [(r.source_text, r.target_text, r.entity, r.fate) for r in restored] == [
        ("elles", "le zèle", "e12", Fate.ADJUSTED)
    ]


def test_stale_and_orphaned_corrections_fail_the_command_and_are_kept(cli):
    shutil.copytree(V1, "c")
    shutil.copy("c/interview-2.corrections.tsv", "c/gone.corrections.tsv")
    Path("silver.conllu").write_text((V1 / "silver.conllu").read_text().replace("zèle", "sel"))
    run = cli("apply-corrections", "silver.conllu", "c", "-o", "out.conllu")
    assert run.status == 1
    assert "interview-1.corrections.tsv:2: add: “le zèle” is no longer in the transcript" in run.err
    assert "gone.corrections.tsv: its document is not in silver.conllu" in run.err
    assert [is_gold(d) for d in read_corefud("out.conllu")] == [False, False]
    signing = cli("sign-off", "silver.conllu", "interview-*", "--corrections", "c")
    assert (signing.status, "1 document signed off" in signing.err) == (1, True)
    assert (
        Path("c/interview-1.corrections.tsv").read_bytes()
        == (V1 / "interview-1.corrections.tsv").read_bytes()
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["apply-corrections", V1 / "silver.conllu", "nowhere", "-o", "x"], "no such folder"),
        (["apply-corrections", V1 / "silver.conllu", V1, "-o", "x", "--ledger", "y"], "--silver-ledger"),
        (["review", V1 / "silver.conllu"], "Give --corrections"),
        (["review", V1 / "silver.conllu", "--corrections", "c", "--document", "x"], "no document 'x'"),
        (["review", V1 / "silver.conllu", "--corrections", "c", "--audio", "x"], "no such file or folder"),
        (
            ["review", V1 / "human.conllu", "--corrections", "c", "--ledger", V1 / "silver-ledger.tsv"],
            "no such mention",
        ),
        (["export-sheet", V1 / "silver.conllu", "--corrections", "c", "-o", "s.xlsx"], "not a workbook"),
        (["report", V1 / "silver.conllu"], "Give --human and --ledger"),
        (
            [
                "report",
                V1 / "silver.conllu",
                "--human",
                V1 / "silver.conllu",
                "--ledger",
                V1 / "silver-ledger.tsv",
            ],
            "Check --human",
        ),
    ],
)
def test_wrong_input_gets_a_remedy(cli, arguments, message):
    run = cli(*arguments)
    assert (run.status, message in run.err, list(Path().iterdir())) == (2, True, [])


def test_a_recipe_stands_for_its_files_and_its_next_run_is_gold(cli):
    demo = Path(benchmark.__file__).parents[1] / "asrcoref" / "demo"
    for name in ("human.conllu", "interview.json"):
        shutil.copy(demo / name, name)
    Path("talk.toml").write_text(
        '[source]\nhuman = "human.conllu"\ntranscripts = "interview.json"\n[corrections]\nfolder = "c"\n'
    )
    assert "Run `asrcoref run talk.toml` first" in cli("review", "talk.toml").err
    assert cli("run", "talk.toml", "--jobs", "1").status == 0
    assert cli("export-sheet", "talk.toml", "-o", "s.tsv").status == 0
    assert "was dropped" in Path("s.tsv").read_text(encoding="utf-8")
    assert cli("sign-off", "talk.toml", "interview-2").status == 0
    assert cli("run", "talk.toml", "--jobs", "1").status == 0
    assert [is_gold(d) for d in read_corefud("work/talk/corpus.conllu")] == [False, True]
    assert cli("report", "talk.toml").status == 0
    assert Path("report.html").read_text(encoding="utf-8").count('class="badge gold"') == 1


def test_the_queue_puts_likely_errors_before_harmless_changes(tmp_path):
    human = document(
        """
        [e1 le boulanger] ouvre très tôt chaque matin
        [e2 les euh clients] arrivent vers midi seulement
        [e3 je] [e4 je] préfère venir plus tard
        alors vraiment très bon franchement
        [e5 le gros tracteur] passe dans [e6 la rue]
        """
    )
    heard = """Le boulanger ouvre très tôt chaque matin.
        Les clients arrivent vers midi seulement.
        Je préfère venir plus tard.
        Alors ça vraiment très bon franchement.
        Le gros passe dans la rue."""
    projection = project(human, Transcript.from_text(heard))
    review = DocumentReview(
        projection.document, tmp_path, "fr", human, locate_rows(projection.ledger, human, projection.document)
    )
    order = [
        (place.index, [(d.kind, review.patch.editor.text(d.words)) for d in place.doubts])
        for _, place in queue([review])
    ]
    assert sorted(order[:2]) == [(3, [("added", "ça")]), (4, [("dropped", "Le gros")])]
    assert [index for index, _ in order[2:]] == [2, 1, 0]


def test_damage_to_the_public_gold_is_undone_and_never_misplaced(data, ancor_asr, tmp_path):
    for seed, gold in enumerate(read_corefud(ancor_asr), 100):
        copy, corrections, (damaged, replayed) = benchmark.round_trip(data.parent, gold, tmp_path, seed)
        assert (replayed["mention_f1"], replayed["conll_f1"]) == (100, 100)
        assert max(damaged["mention_f1"], damaged["conll_f1"]) < 99
        outcomes = benchmark.landings(copy, corrections, 0.05, seed)
        assert (outcomes["wrong"], outcomes["right"] > 0.75 * len(corrections)) == (0, True)


def test_the_queue_beats_other_orders_on_the_public_benchmark(data, tmp_path):
    paths = (data / "parallel" / name for name in ("human.conllu", "excerpts", "gold.conllu"))
    ours, *others = (
        benchmark.reached(curve, 0.2) for curve in benchmark.curves(data.parent, tmp_path, *paths)[0].values()
    )
    assert ours > 2 * max(others)


def test_corrections_mend_a_new_projection_of_the_public_gold_and_spoil_nothing(data, ancor_asr, tmp_path):
    """The whole way: 5% of the words are misheard, the damaged copy is projected, and corrections replay."""

    def spans(doc):
        return {mention.words for mention in placed_mentions(doc.sentences)}

    chance = random.Random(0)
    for seed, gold in enumerate(islice(read_corefud(ancor_asr), 3)):
        copy, corrections, _ = benchmark.round_trip(data.parent, gold, tmp_path, seed)
        lines = [[form for form, _ in sentence.tokens()] for sentence in gold.sentences]
        words = [form for line in lines for form in line if form.isalpha()]
        heard = (
            " ".join(chance.choice(words) if chance.random() < 0.05 else w for w in line) for line in lines
        )
        transcript = Transcript.from_text("\n".join(heard))
        right, silver = (project(source, transcript).document for source in (gold, copy))
        write_corrections(corrections, tmp_path / "c.tsv")
        result = correct(silver, tmp_path / "c.tsv", "fr")
        assert result.applied + len(result.stale) == len(corrections) > result.applied
        before, after = (spans(doc) ^ spans(right) for doc in (silver, result.document))
        assert (after - before, len(after) < len(before) / 2) == (set(), True)
