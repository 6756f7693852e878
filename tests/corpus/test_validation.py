import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from notation import document, show
from strategies import documents

from asrcoref import filter_corpus, read_corefud, read_ledger, validate, write_corefud
from asrcoref.corpus.validation.general import check_part, join_parts

VALID = """\
# newdoc id = one
# global.Entity = eid-etype-head-other
# sent_id = s1
# text = Anne et Luc
1	Anne	_	X	_	_	0	root	_	Entity=(e1-person-1)
2	et	_	X	_	_	1	dep	_	_
3	Luc	_	X	_	_	1	dep	_	Entity=(e2-person-1)

# sent_id = s2
# text = les deux partent
1	les	_	X	_	_	3	dep	_	Entity=(e3--2|SplitAnte=e1<e3,e2<e3
2	deux	_	X	_	_	3	dep	_	Entity=e3)
3	partent	_	X	_	_	0	root	_	_

# sent_id = s3
# text = ils rient
1	ils	_	X	_	_	2	dep	_	Entity=(e3--1)
2	rient	_	X	_	_	0	root	_	_

# newdoc id = two
# sent_id = s4
# text = oui
1	oui	_	X	_	_	0	root	_	Entity=(e4--1)

"""


def planted(tmp_path, *edits):
    text = VALID
    for old, new in edits:
        assert text.count(old) == 1
        text = text.replace(old, new)
    (tmp_path / "in.conllu").write_text(text, encoding="utf-8")
    return tmp_path / "in.conllu"


def found(path):
    return [(problem.line, problem.code) for problem in validate(path)]


def test_a_valid_file_has_no_problem(tmp_path):
    assert found(planted(tmp_path)) == []


@pytest.mark.parametrize(
    ("old", "new", "line", "code"),
    [
        ("Entity=e3)", "_", 11, "unclosed-mention"),
        ("(e3--1)", "e3)", 17, "unopened-mention"),
        ("(e3--1)", "(e3--2)", 17, "mention-head-out-of-range"),
        ("(e3--1)", "(e3--x)", 17, "spurious-mention-head"),
        ("(e3--1)", "(e3--1-a-b)", 17, "too-many-entity-attributes"),
        ("(e3--1)", "e3", 17, "spurious-entity-statement"),
        ("(e3--1)", "(e3--1)(e7--1)", 17, "same-span-entity-mentions"),
        ("(e3--1)", "(e3[1/2]--1)", 17, "missing-mention-part"),
        ("(e3--1)", "(e3[2/2]--1)", 17, "misplaced-mention-part"),
        ("(e3--1)", "(e3-place-1)", 17, "entity-type-mismatch"),
        ("(e4--1)", "(e4-thing-1)", 23, "spurious-entity-type"),
        ("(e4--1)", "(e3--1)", 23, "entity-across-newdoc"),
        ("(e3--1)", "(e3--1)|Bridge=e3<e3", 17, "spurious-bridge-relation"),
        ("(e3--1)", "(e3--1)|Bridge=e9<e3", 17, "unknown-bridge-antecedent"),
        ("(e3--1)", "(e3--1)|Bridge=e1<e2", 17, "misplaced-bridge-statement"),
        (",e2<e3", "", 11, "only-one-split-antecedent"),
        (",e2<e3", ",e9<e3", 11, "unknown-splitante-antecedent"),
        ("id = two", "id = one", 20, "duplicate-document"),
        ("sent_id = s3", "sent_id = s2", 17, "non-unique-sent-id"),
        ("rient\t_\tX", "rient\t_\tVERBE", 18, "unknown-upos"),
        ("rient\t_\tX", "rient\tX", 18, "number-of-columns"),
        ("eid-etype-head-other", "eid-etype-head-head", 2, "spurious-global-entity"),
        ("# newdoc id = one", "\ufeff# newdoc id = one", 1, "byte-order-mark"),
    ],
)
def test_each_fault_is_named_alone_with_its_line(tmp_path, old, new, line, code):
    assert found(planted(tmp_path, (old, new))) == [(line, code)]


@pytest.mark.parametrize(("tree", "code"), [("_\t_", "invalid-head"), ("0\troot", "multiple-roots")])
def test_a_broken_tree_hides_no_other_fault(tmp_path, tree, code):
    path = planted(
        tmp_path,
        ("2\tdep\t_\tEntity=(e3--1)", f"{tree}\t_\tEntity=(e3--1"),
        ("rient\t_\tX", "rient\t_\tVERBE"),
    )
    assert {code, "unclosed-mention", "unknown-upos"} <= {code for _, code in found(path)}


def test_the_same_split_antecedents_twice_are_no_error(tmp_path, official_errors):
    path = planted(tmp_path, ("(e3--1)", "(e3--1)|SplitAnte=e1<e3,e2<e3"))
    assert official_errors(path) == ["split-antecedent-mismatch"]
    assert found(path) == []


def test_a_file_in_another_encoding_is_a_problem_among_others(tmp_path):
    (tmp_path / "a.conllu").write_bytes(VALID.replace("Luc", "Léa").encode("latin-1"))
    (tmp_path / "b.conllu").touch()
    assert found(tmp_path) == [(4, "unreadable-file"), (1, "empty-file")]


def test_the_command_prints_text_json_and_github_annotations(cli, tmp_path):
    planted(tmp_path, ("Entity=e3)", "_"))
    assert cli("validate", "in.conllu")[:2] == (
        1,
        "in.conllu:11: unclosed-mention: a mention of e3 opens here and is not closed in its sentence\n",
    )
    (problem,) = json.loads(cli("validate", "in.conllu", "--json").out)
    assert (problem["file"], problem["line"], problem["code"], problem["severity"]) == (
        "in.conllu",
        11,
        "unclosed-mention",
        "error",
    )
    assert cli("validate", ".", "--format", "github").out.startswith(
        "::error file=in.conllu,line=11,title=unclosed-mention::a mention"
    )
    assert cli("validate", "absent.conllu").status == 2


def test_a_document_in_two_files(cli):
    write_corefud([document("oui", "a"), document("non", "b")], "train.conllu")
    write_corefud([document("non", "b")], "dev.conllu")
    assert cli("validate", "train.conllu", "train.conllu").status == 0
    assert cli("validate", "train.conllu", "dev.conllu")[:2] == (
        1,
        "dev.conllu:1: duplicate-document: the document b is also at train.conllu:7\n",
    )


def test_crossing_entities_are_a_warning_unless_strict(cli, tmp_path):
    planted(
        tmp_path,
        ("Entity=e3)", "Entity=e3)(e5--1"),
        ("partent\t_\tX\t_\t_\t0\troot\t_\t_", "partent\t_\tX\t_\t_\t0\troot\t_\tEntity=e5)"),
    )
    status, out, _ = cli("validate", "in.conllu")
    assert (status, "crossing-mentions: warning" in out) == (0, True)
    assert cli("validate", "in.conllu", "--strict").status == 1


def test_the_gold_passes_and_faults_planted_in_it_are_found_in_one_pass(tmp_path, ancor_asr):
    assert found(ancor_asr) == []
    lines = ancor_asr.read_text(encoding="utf-8").split("\n")
    places = [n for n, line in enumerate(lines) if line.endswith("--1)") and line.count("(") == 1][50::700]
    faults = [
        ("--1)", "--1"),
        ("--1)", "--9)"),
        ("\tEntity=(", "\tEntity=e0)|Note=("),
        ("--1)", "--1)|Bridge=e0<e0"),
    ]
    for place, fault in zip(places, faults, strict=False):
        lines[place] = lines[place].replace(*fault)
    (tmp_path / "planted.conllu").write_text("\n".join(lines), encoding="utf-8")
    assert len(places) >= len(faults)
    assert {line for line, _ in found(tmp_path / "planted.conllu")} >= {
        place + 1 for place in places[: len(faults)]
    }


def test_filter_drops_and_lists_the_sentence_and_keeps_the_file_valid(cli, tmp_path, official_errors):
    planted(tmp_path, ("(e2-person-1)", "(e2-person-1"))
    status, out, err = cli("filter", "in.conllu", "-o", "out.conllu")
    assert status == 0
    assert out.startswith("in.conllu:7: unclosed-mention: ")
    assert out.endswith("(sentence s1)\n")
    assert "SplitAnte=e1<e3 is removed" in err
    assert [(d.id, show(d)) for d in read_corefud("out.conllu")] == [
        ("one", "[e3 les deux] partent\n[e3 ils] rient"),
        ("two", "[e4 oui]"),
    ]
    assert official_errors("out.conllu") == []


def test_filter_leaves_a_valid_file_as_it_is(tmp_path):
    filter_corpus(planted(tmp_path), tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text() == VALID


def test_filter_renames_an_id_that_two_documents_use(tmp_path):
    summary = filter_corpus(planted(tmp_path, ("(e4--1)", "(e3--1)")), tmp_path / "out.conllu")
    assert (summary.dropped, summary.renamed_documents, found(tmp_path / "out.conllu")) == ([], ["two"], [])


def test_filter_brings_the_ledger_up_to_date(cli, tmp_path):
    write_corefud([document("[e1 Anne] dort bien\n[e2 Luc] chante fort")], "human.conllu")
    (tmp_path / "doc.txt").write_text("Anne dort bien. Luc chante fort.")
    cli("project-annotations", "human.conllu", "doc.txt", "-o", "in.conllu", "--ledger", "l.tsv")
    (tmp_path / "in.conllu").write_text((tmp_path / "in.conllu").read_text().replace("(e2--1)", "(e2--1"))
    cli("filter", "in.conllu", "-o", "out.conllu", "--ledger", "l.tsv")
    assert [(row.fate, row.reason) for row in read_ledger("l.tsv")] == [
        ("exact", "same-words"),
        ("dropped", "filtered"),
    ]


@given(st.data(), documents())
def test_damage_that_the_official_validator_finds_we_find_and_filter_removes(
    tmp_path, official_errors, data, doc
):
    write_corefud([doc], path := tmp_path / "in.conllu")
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").split("\n")]
    pieces = st.sampled_from(
        ["(", ")", "e1", "e2)", "(e2--1", "(e3--1)", "[1/2]", "[2/2]", "-", "9", "|Bridge=e1<e2", ""]
    )
    if not (annotated := [row for row in rows if len(row) == 10 and "Entity=" in row[9]]):
        return
    for row in data.draw(st.lists(st.sampled_from(annotated), min_size=1, max_size=3)):
        at = data.draw(st.integers(row[9].index("Entity=") + 7, len(row[9])))
        row[9] = row[9][:at] + data.draw(pieces) + row[9][at + data.draw(st.integers(0, 2)) :]
    path.write_text("\n".join(map("\t".join, rows)), encoding="utf-8")

    assert any(problem.severity == "error" for problem in validate(path)) or not official_errors(path)
    if filter_corpus(path, out := tmp_path / "out.conllu").sentences:
        assert [problem for problem in validate(out) if problem.severity == "error"] == []
        assert official_errors(out) == []


def official_findings(path):
    """From udtools in a process that asrcoref has not touched."""
    code = (
        "import sys, json; from udtools.validator import Validator; "
        "state = Validator(lang='fr', level=2, output=None).validate_files(sys.argv[1:]); "
        "print(json.dumps([[i.lineno, i.testid] for i in state.error_tracker]))"
    )
    found = subprocess.run([sys.executable, "-c", code, path], capture_output=True, check=True).stdout
    return set(map(tuple, json.loads(found)))


def many_sentences(path, rows, comments=lambda number: f"# sent_id = s{number}\n"):
    blocks = (f"{comments(n)}# text = oui\n1\toui\t{row}\n\n" for n, row in enumerate(rows))
    path.write_text("".join(blocks), encoding="utf-8")
    return path


FINE = "_\tX\t_\t_\t0\troot\t_\t_"
FAULTY = [
    "_\tX\t_\tB=1|A=1\t0\troot\t_\t_",
    "_\tX\t_\ta=b\t0\troot\t_\t_",
    "_\tX\t_\t_\t0\troot\t_\tLang=a|Lang=b",
    "_\tX\t_\t_\t0\troot\t_\tgloss =a",
    "a  b\tX\t\t_\t0\troot\t_\t_",
    "a\u00a0\tX\t_\t_\t0\troot\t_\t_",
    "\ufffd\tx\t_\t_\t0\tRoot\t_\t_",
    "_\tX\t_\t_\t0\troot\t1:dep\t_",
]


def test_a_check_that_is_remembered_still_finds_each_repeat_of_a_fault(tmp_path):
    path = many_sentences(tmp_path / "in.conllu", [FINE, *FAULTY] * 3)
    assert set(found(path)) == official_findings(path)
    assert len(found(path)) > 3 * len(FAULTY)


@pytest.mark.parametrize(
    ("rows", "comments", "code"),
    [
        ([FINE, *FAULTY[:-1]] * 2, "# sent_id = s{}\n", "repeated-misc"),
        ([FINE] * 2, "# sent_id = same\n", "non-unique-sent-id"),
        ([FINE] * 2, "# sent_id = s{}\n# parallel_id = a/b\n", "non-unique-parallel-id"),
        ([FINE[:-1] + "SpaceAfter=No", FINE], "# newpar\n# sent_id = s{}\n", "spaceafter-newdocpar"),
        ([FINE.replace("root\t_", "root\t0:root"), FINE], "# sent_id = s{}\n", "edeps-only-sometimes"),
    ],
)
def test_parts_that_are_checked_apart_give_what_one_pass_gives(tmp_path, rows, comments, code):
    path = many_sentences(tmp_path / "in.conllu", rows, comments.format)
    whole = check_part(path, "fr").problems
    assert code in {problem.code for problem in whole}
    for count in (2, 3, 7):
        parts = [check_part(path, "fr", number, count) for number in range(count)]
        assert sorted(join_parts(parts, path, "fr")) == sorted(whole)


def test_two_jobs_find_what_one_finds(cli, monkeypatch):
    monkeypatch.setattr("asrcoref.corpus.validation.validator._PART_BYTES", 100)
    many_sentences(Path("a.conllu"), [FINE, *FAULTY[:-1]] * 5)
    Path("b.conllu").write_bytes(
        b"\xef\xbb\xbf" + VALID.replace("Entity=e3)", "_").replace("\n", "\r\n").encode()
    )
    Path("c.conllu").write_bytes(VALID.encode() + b"\xe9")
    alone = cli("validate", ".")
    assert (cli("validate", ".", "--jobs", 2), alone.status) == (alone, 1)
    for code in (
        "repeated-misc",
        "byte-order-mark",
        "non-unix-newline",
        "unclosed-mention",
        "unreadable-file",
    ):
        assert code in alone.out
