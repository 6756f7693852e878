import csv
import io
import json
import unicodedata
from dataclasses import replace

import pytest
from notation import document

from asrcoref import (
    AsrcorefError,
    Document,
    Mention,
    MismatchError,
    Word,
    analyse_errors,
    read_corefud,
    write_corefud,
)
from asrcoref.evaluation.scorer import score
from asrcoref.evaluation.scores import METRICS, Scores
from asrcoref.evaluation.tables import score_table

# The worked example of Pradhan et al. (2014).
KEY = "[e1 a] [e1 b] [e1 c] [e2 d] [e2 e] [e2 f] [e2 g] h i"
RESPONSE = "[e1 a] [e1 b] [e2 c] [e2 d] e [e3 f] [e3 g] [e3 h] [e3 i]"


@pytest.fixture
def files(cli):
    write_corefud([document(KEY, "one"), document("[e8 x] [e8 y]", "two")], "key.conllu")
    write_corefud([document(RESPONSE, "one"), document("[e8 x] [e8 y]", "two")], "system.conllu")
    return "key.conllu", "system.conllu"


def test_every_result_of_the_official_scorer(data):
    folder = data / "scorer-cases"
    rows = [json.loads(line) for line in (folder / "expected.jsonl").read_text().splitlines()]
    read = {row[side]: None for row in rows for side in ("key", "response")}
    read = {name: list(read_corefud(folder / name)) for name in read}
    for row in rows:
        options = {name: row[name] for name in ("match", "keep_singletons", "zero_match")}
        found = score(read[row["key"]], read[row["response"]], **options).as_dict()
        for metric, expected in row["scores"].items():
            assert found[metric] == pytest.approx(expected, abs=0.001), (row["response"], options, metric)
    assert len(rows) == 684


def test_the_worked_example():
    scores = score(document(KEY), document(RESPONSE))
    expected = {
        "muc": (2 / 5, 2 / 5),
        "bcub": (35 / 84, 1 / 2),
        "ceafe": (1.3 / 2, 1.3 / 3),
        "ceafm": (4 / 7, 4 / 8),
        "blanc": ((2 / 9 + 8 / 12) / 2, (2 / 8 + 8 / 20) / 2),
        "lea": (5 / 21, 1 / 3),
        "mor": (6 / 7, 6 / 8),
    }
    for metric, shares in expected.items():
        assert scores[metric][:2] == pytest.approx([100 * share for share in shares]), metric
    assert scores.conll == pytest.approx((40 + 500 / 11 + 52) / 3)


@pytest.mark.parametrize(
    ("response", "matches"),
    [
        ("x [e1 le *chat noir] [e1 il]", {"exact", "partial", "head"}),
        ("x [e1 le chat *noir] [e1 il]", {"exact", "partial"}),
        ("x le [e1 *chat noir] [e1 il]", {"partial", "head"}),
        ("x le [e1 chat *noir] [e1 il]", {"partial"}),
        ("[e1 x le *chat noir] [e1 il]", {"head"}),
        ("x le chat [e1 noir] [e1 il]", set()),
    ],
)
def test_kinds_of_matching(response, matches):
    key = document("x [e1 le *chat noir] [e1 il]")
    found = {m for m in ("exact", "partial", "head") if score(key, document(response), match=m).conll == 100}
    assert found == matches


def with_words(doc, *spans):
    """The first mention's words are replaced: the notation has no gaps."""
    (sentence,) = doc.sentences
    mentions = (*(Mention("e1", words, words[0]) for words in spans), *sentence.mentions)
    return replace(doc, sentences=(replace(sentence, mentions=mentions),))


@pytest.mark.parametrize(("words", "recall"), [((0, 3), 100), ((0, 1), 100), ((0, 1, 2), 0), ((1, 3), 0)])
def test_a_partial_match_stays_out_of_the_gap_of_a_discontinuous_mention(words, recall):
    text = document("a b c d [e1 e]")
    assert (
        score(with_words(text, (0, 1, 3)), with_words(text, words), match="partial")["muc"].recall == recall
    )


def with_zero(place, deps):
    (sentence,) = document("Jan spí a sní").sentences
    words = list(sentence.words)
    words.insert(place, Word(f"{place}.1", "on", deps=deps))
    mentions = Mention("e1", (0,), 0), Mention("e1", (place,), place)
    return Document("doc", (replace(sentence, words=tuple(words), mentions=mentions),))


@pytest.mark.parametrize(
    ("place", "deps", "dependent", "linear"),
    [
        (4, "4:nsubj", 100, 0),
        (4, "4:obj", 100, 0),
        (4, "2:nsubj", 0, 0),
        (3, "2:obj", 100, 100),
        (3, "_", 100, 100),
    ],
)
def test_zeros_match_by_parent_or_by_place(place, deps, dependent, linear):
    key, response = with_zero(3, "4:nsubj"), with_zero(place, deps)
    assert score(key, response)["zero"].f1 == dependent
    assert score(key, response, zero_match="linear")["zero"].f1 == linear


def test_singletons_leave_before_matching():
    key, response = document("[e1 a] [e1 b] [e2 c]"), document("[e1 a] [e1 b] c")
    assert score(key, response).conll == 100
    assert score(key, response, keep_singletons=True)["ceafe"].recall == 50


def test_documents_without_mentions_score_zero_and_change_no_total():
    bare = document("a b", "bare")
    assert set(score(bare, bare)["blanc"]) == {0} == {score(bare, bare).conll} == {Scores().conll}
    both = score([bare, document(KEY)], [bare, document(RESPONSE)])
    assert both.as_dict() == score(document(KEY), document(RESPONSE)).as_dict()


def test_scores_add_by_their_counts(files):
    whole = score(*files)
    first, second = whole.by_document()
    assert sum([first, second], Scores()) == whole
    assert (whole.documents, second.conll, whole["muc"].recall) == (("one", "two"), 100, 50)


def test_annotation_that_sways_the_score_is_pointed_out_once(caplog):
    twice = document("[e1 [e1 a]] [e1 b]\n[e1 [e1 c]]")
    assert score(document("[e1 a] [e1 b]\n[e1 c]"), twice).conll == 100
    assert [message.split(". ")[0] for message in caplog.messages] == [
        "the response: several mentions share one span"
    ]


@pytest.mark.parametrize("command", [["score"], ["score", "--align"], ["compare"]])
def test_a_mention_without_a_head_is_refused_unless_the_match_is_named(cli, command):
    write_corefud([key := document("[e1 le *chat] [e1 il]")], "key.conllu")
    write_corefud([replace(key, entity_fields=("eid",))], "bare.conllu")
    for files in (("key.conllu", "bare.conllu"), ("bare.conllu", "key.conllu")):
        status, _, err = cli(*command, *files)
        assert (status, "bare.conllu:1: a mention has no head" in err) == (2, True)
    assert cli(*command, "key.conllu", "bare.conllu", "--match", "head").status == 0


def test_a_perfect_response_without_heads_has_no_error(tmp_path):
    key = document("[e1 le *chat] [e1 il]")
    write_corefud([replace(key, entity_fields=("eid",))], bare := tmp_path / "bare.conllu")
    assert (score(key, bare, match="exact").conll, analyse_errors(key, bare).cases) == (100, ())
    # As in the official scorer, such a mention takes its first word.
    assert score(document("[e1 *le chat] [e1 il]"), bare, match="head").conll == 100


def test_a_stale_link_does_not_stop_the_scoring(files, tmp_path):
    text = (tmp_path / "key.conllu").read_text().replace("Entity=(e2--1)", "Bridge=e1<e9|Entity=(e2--1)", 1)
    (tmp_path / "stale.conllu").write_text(text)
    assert "Bridge" in text
    assert score("key.conllu", "stale.conllu").conll == 100


def test_unicode_forms_of_one_word_are_one_text():
    text = "[e1 été] [e1 là]"
    assert score(document(text), document(unicodedata.normalize("NFD", text))).conll == 100


ONE, TWO = document("a b\nc d", "one"), document("e", "two")


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ([ONE], "key.conllu:14 goes on with 'two', and other.conllu has no document 2"),
        ([ONE, TWO, document("f", "three")], "goes on with 'three', and key.conllu has no document 3"),
        ([TWO, ONE], "document 1 is 'one' in key.conllu:1, and 'two' in other.conllu:1"),
        ([document("a b", "one"), TWO], "one, sentence 2: the text is 'c d' in key.conllu:8, and missing in"),
        ([document("a b\nc", "one"), TWO], "sentence 2: word 2 is 'd' in key.conllu:8, and missing in"),
        ([document("a b\nc D", "one"), TWO], "word 2 is 'd' in key.conllu:8, and 'D' in other.conllu:8"),
        (
            [replace(document("a b\nc d", "x"), id="one"), TWO],
            "sent_id is 'one-1' in key.conllu:1, and 'x-1'",
        ),
        ([], "other.conllu holds no sentence"),
    ],
)
@pytest.mark.parametrize("command", ["score", "errors", "compare"])
def test_files_that_differ_get_the_first_difference_and_no_result(cli, command, response, message):
    write_corefud([ONE, TWO], "key.conllu")
    write_corefud(response, "other.conllu")
    run = cli(command, "key.conllu", "other.conllu")
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_bad_arguments_of_the_api():
    with pytest.raises(MismatchError, match="'b' in the key, and 'c' in the response"):
        score(document("a b"), document("a c"))
    with pytest.raises(AsrcorefError, match="exact, partial, head"):
        score(ONE, ONE, match="fuzzy")
    with pytest.raises(AsrcorefError, match="'f1' is not a metric"):
        score(ONE, ONE)["f1"]


def test_json_and_the_table(cli, files):
    assert list(json.loads(cli("score", *files, "--json").out)) == list(METRICS)
    lines = [line.split() for line in cli("score", *files).out.splitlines()]
    assert lines[:2] == [["Metric", "Recall", "Precision", "F1"], ["MUC", "50.00", "50.00", "50.00"]]
    assert lines[-1] == ["CoNLL", f"{score(*files).conll:.2f}"]


@pytest.mark.parametrize(
    ("before", "after", "keys"),
    [
        ("-m muc bcub ceafe", "", ["muc", "bcub", "ceafe", "conll"]),
        ("", "-m lea muc", ["muc", "lea"]),
        ("-m zero,conll -m mor", "", ["mor", "zero", "conll"]),
        ("--metrics all", "", list(METRICS)),
    ],
)
def test_metrics_are_chosen_as_for_the_official_scorer(cli, files, before, after, keys):
    assert list(json.loads(cli("score", *before.split(), *files, *after.split(), "--json").out)) == keys


def test_the_short_flags(cli):
    def conll(*flags):
        return json.loads(cli("score", "key.conllu", "system.conllu", "--json", *flags).out)["conll"]

    write_corefud([document("[e1 le *chat noir] [e1 il] [e2 y]")], "key.conllu")
    write_corefud([document("le [e1 *chat noir] [e1 il] y")], "system.conllu")
    assert conll() == conll("-a", "partial") == 100 > conll("-s") > conll("-x") == conll("-a", "exact")
    write_corefud([with_zero(3, "4:nsubj")], "key.conllu")
    write_corefud([with_zero(4, "4:nsubj")], "system.conllu")
    assert conll("-z", "dependent") == 100 > conll("-z", "linear") == conll("--zero-match-method", "linear")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("-m nope", "'nope' is not a metric"), ("third.conllu", "asrcoref compare"), ("-m muc nope", "nope")],
)
def test_wrong_usage(cli, files, arguments, message):
    run = cli("score", *files, *arguments.split())
    assert (run.status, run.out, message in run.err) == (2, "", True)


def test_each_document_in_json_and_csv(cli, files):
    record = json.loads(cli("score", *files, "--per-document", "--json").out)
    assert [(row["document"], row["muc"]["f1"]) for row in record["documents"]] == [("one", 40), ("two", 100)]
    rows = csv.DictReader(io.StringIO(cli("score", *files, "--per-document", "--format", "csv").out))
    assert [(row["name"], row["muc_f1"]) for row in rows] == [
        ("one", "40.0"),
        ("two", "100.0"),
        ("All documents", "50.0"),
    ]


@pytest.mark.parametrize(
    ("style", "written"),
    [
        ("text", r"=[a|b]_50%&\x1b<i>"),
        ("csv", r"'=[a|b]_50%&\x1b<i>"),
        ("markdown", r"=\[a\|b]\_50%\&\\x1b\<i>"),
        ("latex", r"={[}a\textbar{}b]\_50\%\&\textbackslash{}x1b\textless{}i\textgreater{}"),
    ],
)
def test_a_name_stays_text(cli, style, written):
    write_corefud([document(KEY, "=[a|b]_50%&\x1b<i>")], "key.conllu")
    assert written in cli("score", "key.conllu", "key.conllu", "--per-document", "--format", style).out


def test_table_2_marks_the_best_of_each_model_and_of_each_section():
    def scored(response):
        return score(document("[e1 a] [e1 b] [e1 c] [e1 d] [e1 e]"), document(response))

    low, middle = scored("[e1 a] [e1 b] c d e"), scored("[e1 a] [e1 b] [e1 c] d e")
    high = scored("[e1 a] [e1 b] [e1 c] [e1 d] e")
    rows = {
        ("Human", "WL", "Hum."): middle,
        ("Human", "WL", "ASR"): low,
        ("Human", "CorPipe", "Hum."): low,
        ("Human", "CorPipe", "ASR"): high,
        ("Whisper", "WL", "Hum."): low,
    }
    lines = score_table(rows, "latex", columns=["Model", "Train"], metrics=["muc"]).splitlines()
    full = r"\underline{\textbf{100}}"
    assert [line for line in lines if line.endswith(r"\\")] == [
        r"Model & Train & MUC \\",
        r"\multicolumn{3}{c}{Human} \\",
        rf"WL & Hum. & \textbf{{50}}/{full}/\textbf{{67}} \\",
        rf"WL & ASR & 25/{full}/40 \\",
        rf"CorPipe & Hum. & 25/{full}/40 \\",
        rf"CorPipe & ASR & \underline{{\textbf{{75}}}}/{full}/\underline{{\textbf{{86}}}} \\",
        r"\multicolumn{3}{c}{Whisper} \\",
        r"WL & Hum. & 25/100/40 \\",
    ]
    assert score_table({"a": low, "b": high}, "markdown", metrics=["conll"]).splitlines()[2:] == [
        f"| a | {low.conll:.2f} |",
        f"| b | **{high.conll:.2f}** |",
    ]
    with pytest.raises(AsrcorefError, match="one name for each"):
        score_table(rows)
