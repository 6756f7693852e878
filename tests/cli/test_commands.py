"""The commands that need no model."""

import csv
import json
import subprocess
import sys
import unicodedata
from dataclasses import replace
from pathlib import Path

import pytest
from notation import document, show

import asrcoref
from asrcoref import Word, read_corefud, read_ledger, write_corefud

CAT, DOG = "est -ce que [e1 le chat] de l' été dort bien", "voyez [e1 -vous] [e2 ce grand chien] dehors"
CAT_TEXT, DOG_TEXT = "Est-ce que le chat de l'été dort bien ?", "Voyez-vous ce grand chien dehors ?"
PROJECT = ("project-annotations", "human.conllu", "asr", "-o", "out.conllu", "--ledger", "ledger.tsv")


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())


def ids(path):
    return [doc.id for doc in read_corefud(path)]


@pytest.fixture
def corpus(cli):
    write_corefud([document(CAT, "rec1-a"), document(DOG, "rec10_b")], "human.conllu")
    write("asr/rec1.txt", CAT_TEXT)
    write("asr/rec10.txt", DOG_TEXT)


def test_documents_take_the_file_that_begins_their_id_and_ids_become_unique(cli, corpus):
    write("asr/rec.txt", "Rien à voir.")
    write("asr/rec1-.txt", "Rien à voir.")
    status, out, err = cli(*PROJECT)
    assert (status, out) == (0, "")
    assert "3 source mentions: 3 exact, 0 adjusted, 0 merged, 0 dropped" in err
    assert [show(doc) for doc in read_corefud("out.conllu")] == [
        "Est -ce que [e1 le chat] de l' été dort bien ?",
        "Voyez [d2.e1 -vous] [d2.e2 ce grand chien] dehors ?",
    ]
    assert cli("validate", "out.conllu").status == 0


def test_the_ledger_is_safe_in_a_spreadsheet_and_reads_back(cli, corpus):
    cli(*PROJECT)
    rows = list(csv.DictReader(Path("ledger.tsv").read_text(encoding="utf-8").splitlines(), delimiter="\t"))
    assert rows[0] == {
        "document": "rec1-a",
        "mention": "rec1-a-1:4-5",
        "entity": "e1",
        "source_sentence": "rec1-a-1",
        "source_span": "4-5",
        "source_text": "le chat",
        "target_sentence": "rec1-a-s1",
        "target_span": "4-5",
        "target_text": "le chat",
        "fate": "exact",
        "reason": "same-words",
        "confidence": "1.00",
        "format_version": "1",
    }
    assert (rows[1]["source_text"], list(read_ledger("ledger.tsv"))[1].source_text) == ("'-vous", "-vous")


@pytest.mark.parametrize(
    ("name", "content", "reason", "message"),
    [
        ("rec10.txt", "Le train de Paris part à midi.", "document-not-found", "match rate 0%"),
        ("rec10.txt", "", "document-not-found", "match rate 0%"),
        ("other.txt", DOG_TEXT, "no-transcript", "no file's name"),
        ("rec10.json", "{", "unreadable-transcript", "rec10.json:1: not JSON"),
    ],
)
def test_a_document_that_fails_is_named_and_the_others_are_written(
    cli, corpus, name, content, reason, message
):
    Path("asr/rec10.txt").unlink()
    write(f"asr/{name}", content)
    status, _, err = cli(*PROJECT)
    assert status == 1
    assert "error: rec10_b: " in err
    assert message in err
    assert ids("out.conllu") == ["rec1-a"]
    assert [row.reason for row in read_ledger("ledger.tsv")] == ["same-words", reason, reason]


def test_a_manifest_names_recordings_and_times(cli, corpus):
    cues = [(0, CAT_TEXT.replace("chat", "chas")), (10, DOG_TEXT), (50, CAT_TEXT)]
    write(
        "asr/2024/été.srt",
        "".join(f"00:00:{at:02},000 --> 00:00:{at + 5:02},000\n{text}\n\n" for at, text in cues),
    )
    write("m.csv", "document;recording;start;end\r\nrec1-a;été.wav;0;7,5\r\nrec10_b;audio/été.wav;;\r\n")
    assert cli(*PROJECT, "--manifest", "m.csv").status == 0
    assert [row.target_text for row in read_ledger("ledger.tsv")] == ["le chas", "-vous", "ce grand chien"]


@pytest.mark.parametrize(
    "resave",
    [
        lambda t: "\ufeff" + t,
        lambda t: t.replace("\n", "\r\n"),
        lambda t: unicodedata.normalize("NFD", t),
        lambda t: t.replace("'", "’"),
        str.rstrip,
    ],
    ids=["bom", "crlf", "nfd", "curly", "no-final-line"],
)
def test_files_as_people_save_them_give_the_clean_result(cli, corpus, resave):
    cli(*PROJECT)
    clean = Path("out.conllu").read_bytes()
    for name in ("human.conllu", "asr/rec1.txt"):
        write(name, resave(Path(name).read_text(encoding="utf-8")))
        assert cli(*PROJECT).status == 0
        assert Path("out.conllu").read_bytes() == clean


def test_a_decomposed_source_gives_a_composed_ledger(cli, corpus):
    write_corefud(
        [document(unicodedata.normalize("NFD", "le chat de [e1 l' été] dort"), "rec1")], "human.conllu"
    )
    cli(*PROJECT)
    assert [(row.source_text, row.fate) for row in read_ledger("ledger.tsv")] == [("l' été", "exact")]


def test_a_conllu_transcript_keeps_its_tokens_and_loses_its_coreference(cli, corpus):
    write_corefud([document("Est-ce que le [e9 chat de] l'été dort bien")], "asr/rec1-a.conllu")
    cli(*PROJECT)
    assert show(next(read_corefud("out.conllu"))) == "Est-ce que [e1 le chat] de l'été dort bien"


def test_one_empty_node_fills_deps_in_the_whole_file(cli, corpus, official_errors):
    first, second = read_corefud("human.conllu")
    sentence = replace(
        second.sentences[0],
        words=(*second.sentences[0].words, Word("6.1", "on", upos="PRON", deps="1:nsubj")),
    )
    write_corefud([first, replace(second, sentences=(sentence,))], "human.conllu")
    cli(*PROJECT)
    assert "\ton\t" in Path("out.conllu").read_text(encoding="utf-8")
    assert official_errors("out.conllu") == []


def test_unmatched_sentences_are_listed(cli, corpus):
    write_corefud([document(f"{CAT}\n{DOG}", "rec1")], "human.conllu")
    write("asr/rec1.txt", f"{CAT_TEXT}\nMerci d'avoir regardé !\n{DOG_TEXT}")
    cli(*PROJECT, "--unmatched", "u.tsv", "--drop-unmatched")
    assert Path("u.tsv").read_text(encoding="utf-8").splitlines()[1:] == [
        "rec1\trec1-s2\tcredits\tMerci d'avoir regardé !"
    ]
    assert "Merci" not in Path("out.conllu").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("absent.conllu", "asr", "-o", "out.conllu"), "absent.conllu: cannot be read"),
        (("human.conllu", "absent", "-o", "out.conllu"), "absent: no such file"),
        (("asr/rec1.txt", "asr", "-o", "out.conllu"), "rec1.txt: it holds no annotation"),
        (("human.conllu", "asr", "-o", "human.conllu"), "would be overwritten"),
        (("human.conllu", "asr", "-o", "asr/rec1.txt"), "would be overwritten"),
        (("human.conllu", "asr", "-o", "asr"), "is a folder"),
        (("human.conllu", "asr", "-o", "human.conllu/out"), "cannot be written"),
    ],
)
def test_unusable_arguments_exit_with_2_and_change_nothing(cli, corpus, arguments, message):
    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before = files()
    status, _, err = cli("project-annotations", *arguments)
    assert (status, files()) == (2, before)
    assert message in err


def test_align_prints_error_rates_and_writes_pairs(cli, corpus):
    write("asr/rec10.txt", "Voyez-vous ce chien dehors ?")
    status, out, _ = cli("align", "human.conllu", "asr", "-o", "pairs.tsv", "--json")
    assert (status, [(row["document"], row["wer"]) for row in json.loads(out)]) == (
        0,
        [("rec1-a", 0), ("rec10_b", 16.67)],
    )
    rows = [line.split("\t") for line in Path("pairs.tsv").read_text(encoding="utf-8").splitlines()]
    assert [(row[3], row[5]) for row in rows[-4:]] == [
        ("grand", ""),
        ("chien", "chien"),
        ("dehors", "dehors"),
        ("", "?"),
    ]


@pytest.fixture
def ten(cli):
    docs = [document(f"[e{n} oui]", f"d{n}") for n in range(10)]
    write_corefud(docs, "all.conllu")
    return docs


@pytest.mark.parametrize("ratio", [("80", "10", "10"), ("0.8,0.1,0.1",), ("train=8", "dev=1", "test=1")])
def test_split_by_ratio_is_seeded_and_each_file_is_valid(cli, ten, ratio):
    def splits(folder):
        return [sorted(ids(f"{folder}/{name}.conllu")) for name in ("train", "dev", "test")]

    write_corefud(reversed(ten), "reversed.conllu")
    cli("split", "all.conllu", "-o", "a", "--ratio", *ratio)
    cli("split", "reversed.conllu", "-o", "b", "--ratio", *ratio)
    cli("split", "all.conllu", "-o", "c", "--ratio", *ratio, "--seed", "1")
    assert list(map(len, splits("a"))) == [8, 1, 1]
    assert splits("a") == splits("b") != splits("c")
    assert cli("validate", "a").status == 0


def test_split_like_another_corpus_loses_no_document(cli, ten):
    write_corefud(ten[:7], "fr_x-corefud-train.conllu")
    write_corefud(ten[7:9], "fr_x-corefud-dev.conllu")
    status, _, err = cli(
        "split", "all.conllu", "-o", "a", "--like", "fr_x-corefud-train.conllu", "fr_x-corefud-dev.conllu"
    )
    assert (status, "d9 is in no split" in err) == (1, True)
    assert [len(ids(f"a/{name}.conllu")) for name in ("train", "dev", "unassigned")] == [7, 2, 1]


def test_split_by_manifest(cli, ten):
    write("m.csv", "document,split\n" + "".join(f"d{n},{'dev' if n == 3 else 'train'}\n" for n in range(10)))
    assert cli("split", "all.conllu", "-o", "a", "--manifest", "m.csv").status == 0
    assert ids("a/dev.conllu") == ["d3"]
    write("m.csv", "document,split\nd0,../up\n")
    assert (
        "m.csv:2: '../up' cannot name a file"
        in cli("split", "all.conllu", "-o", "a", "--manifest", "m.csv").err
    )


@pytest.mark.parametrize(
    "options",
    [(), ("--ratio", "half"), ("--ratio", "nan", "1"), ("--ratio", "1", "1", "--like", "all.conllu")],
)
def test_split_refuses_unclear_options(cli, ten, options):
    assert cli("split", "all.conllu", "-o", "a", *options).status == 2


def test_stats_in_each_format(cli):
    write_corefud([document("[e1 Anne] sort de+ [e2 le bois]\n[e1 elle] rit")], "a.conllu")
    assert cli("stats", "a.conllu", "--format", "csv").out.splitlines()[1] == "a.conllu,1,2,7,2,3,50.0,0.0"
    assert "| #words | 7 |" in cli("stats", "a.conllu", "--format", "markdown").out
    assert cli("stats", "a.conllu").out.splitlines()[6].split() == ["%singletons", "50.0%"]


def test_stats_gives_the_last_column_of_table_1(cli, ancor_asr):
    (row,) = json.loads(cli("stats", ancor_asr, "--json").out)
    assert [row[key] for key in ("documents", "sentences", "words", "entities", "mentions")] == [
        9,
        2628,
        31480,
        4212,
        6751,
    ]
    assert (round(row["singleton_percent"], 1), round(row["discontinuous_percent"], 1)) == (79.1, 0.3)


def modules_after(*commands):
    script = f"""
import contextlib, sys
from asrcoref.cli import main
for command in {commands!r}:
    try:
        main(list(command))
    except SystemExit as stop:
        assert not stop.code, command
print("\\n", *sys.modules)"""
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1].split())


def test_help_loads_no_stage_and_the_core_loads_no_torch(corpus):
    assert not modules_after(("--help",)) & {"numpy", "udapi", "pydantic", "asrcoref.core.document"}
    loaded = modules_after(
        PROJECT,
        ("align", "human.conllu", "asr"),
        ("validate", "out.conllu"),
        ("filter", "out.conllu", "-o", "kept.conllu"),
        ("split", "out.conllu", "-o", "splits", "--ratio", "1", "1", "--allow-shared-recordings"),
        ("stats", "out.conllu"),
        ("move-heads", str(Path(asrcoref.__file__).parent / "demo" / "human.conllu"), "-o", "heads.conllu"),
    )
    assert "udtools" in loaded
    assert not loaded & {"torch", "stanza", "transformers", "whisperx"}


def test_every_public_name_resolves():
    assert [getattr(asrcoref, name).__name__ for name in asrcoref.__all__] == asrcoref.__all__
