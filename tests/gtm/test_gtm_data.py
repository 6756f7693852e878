"""Gold-two-mention examples: their files, their scores, and their extraction. No model runs here."""

import csv
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from notation import document

from asrcoref import (
    AsrcorefError,
    Choice,
    GtmExample,
    InputError,
    MismatchError,
    compare_gtm,
    extract_gtm,
    read_corefud,
    read_gtm,
    score_gtm,
    write_corefud,
    write_gtm,
)
from asrcoref.gtm.examples import nearest_candidate
from asrcoref.gtm.scores import gender, mean_of
from asrcoref.gtm.training import hold_out
from asrcoref.gtm.windows import window

HEADER = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL\n"
ROW = 'x-1\tZoé said "hi" to Ann, and Zoé knew she would.\tshe\t35\tAnn\t17\tTRUE\tZoé\t26\tFALSE\tpage\n'
DPR = "The fox chased the hen because it was hungry.\nit\nThe fox,the hen\nThe fox\n"
WINOGENDER = "sentid\tsentence\npilot.someone.1.female.txt\tSomeone asked the pilot to carry her bag.\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (path := tmp_path / "own.txt").write_bytes(content.encode())
        return read_gtm(path, **options)

    return read


def marked(example):
    """The text, with the three mentions in brackets."""
    text = example.text
    for (start, stop), label in sorted(zip(example.spans, "PAB", strict=True), reverse=True):
        text = f"{text[:start]}[{label} {text[start:stop]}]{text[stop:]}"
    return text


@pytest.mark.parametrize(
    ("name", "count", "neither"),
    [
        ("gap/gap-development.tsv", 2000, 201),
        ("gap/gap-validation.tsv", 454, 62),
        ("gap/gap-test.tsv", 2000, 227),
        ("dpr/train.c.txt", 1322, 0),
        ("dpr/test.c.txt", 564, 0),
        ("winogender/all_sentences.tsv", 720, 0),
    ],
)
def test_the_readers_find_every_example_as_it_is_distributed(data, tmp_path, name, count, neither):
    examples = read_gtm(data / name, need_answers=True)
    assert Counter(sum(example.answers) for example in examples) == Counter({1: count - neither, 0: neither})
    write_gtm(examples, tmp_path / "again.tsv")
    assert read_gtm(tmp_path / "again.tsv") == examples


def test_winogender_has_a_third_of_each_gender(data):
    examples = read_gtm(data / "winogender" / "all_sentences.tsv")
    assert Counter(gender(e.words[0]) for e in examples) == {
        "masculine": 240,
        "feminine": 240,
        "neutral": 240,
    }


def test_dpr_s_twins_are_held_out_together(data):
    examples = read_gtm(data / "dpr" / "train.c.txt")
    kept, held = hold_out(examples, 0.1)
    assert (len(kept), len(held)) == (1190, 132)
    assert [(a in held) for a in examples[::2]] == [(b in held) for b in examples[1::2]]


def test_something_is_held_out_and_something_kept_whatever_the_groups(read):
    (example,) = read(DPR)
    uneven = [replace(example, id=str(n), group=str(n < 2), text=f"{example.text} {n}") for n in range(50)]
    for share in (0.01, 0.99):
        assert sorted(map(len, hold_out(uneven, share))) == [2, 48]
    with pytest.raises(AsrcorefError, match="Give --dev"):
        hold_out([example, example], 0.5)


@pytest.mark.parametrize(
    ("content", "expected", "answers"),
    [
        (HEADER + ROW, 'Zoé said "hi" to [A Ann], and [B Zoé] knew [P she] would.', (True, False)),
        (
            HEADER + 'q\t"Go," Al told Bo, "he said\the\t19\tAl\t6\tTRUE\tBo\t14\tFALSE\t\n',
            '"Go," [A Al] told [B Bo], "[P he] said',
            (True, False),
        ),
        (DPR, "[A The fox] chased [B the hen] because [P it] was hungry.", (True, False)),
        (WINOGENDER, "[B Someone] asked [A the pilot] to carry [P her] bag.", (False, True)),
        (
            "Acme, Inc. sued Bo as it won.\nit\nAcme, Inc., Bo\nBo\n",
            "[A Acme, Inc.] sued [B Bo] as [P it] won.",
            (False, True),
        ),
    ],
)
def test_each_format_reads_the_same_however_it_was_saved(read, content, expected, answers):
    for saved in (content, "\ufeff" + content.replace("\n", "\r\n"), f"\n{content} \n\n", content.rstrip()):
        assert [(marked(example), example.answers) for example in read(saved)] == [(expected, answers)]


@given(st.lists(st.text(" \t\r\n\"'=-;,é\u00a0a"), min_size=7, max_size=7))
def test_any_example_survives_being_written(tmp_path_factory, pieces):
    mentions = [f"{edge}{word}{edge}" for edge, word in zip(pieces[4:], "ABP", strict=True)]
    text = "".join(piece + mention for piece, mention in zip(pieces, [*mentions, ""], strict=False))
    a, b, pronoun = ((text.index(own), text.index(own) + len(own)) for own in mentions)
    write_gtm([GtmExample("x", text, pronoun, a, b)], path := tmp_path_factory.getbasetemp() / "any.tsv")
    (found,) = read_gtm(path)
    expected = [text, mentions[2], *mentions[:2]]
    assert [own.split() for own in (found.text, *found.words)] == [own.split() for own in expected]


def test_gap_reads_as_a_spreadsheet_or_pandas_saves_it(read, tmp_path):
    rows = [
        line.split("\t") for line in (HEADER + ROW.replace("TRUE", "True").replace("35", "35.0")).splitlines()
    ]
    with (tmp_path / "saved.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows(row[::-1] for row in rows)
    assert read_gtm(tmp_path / "saved.csv") == read(HEADER + ROW)


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        (HEADER + ROW.replace("\tAnn\t", "\tBea\t"), 2, "A, 'Bea', is not in the text"),
        (HEADER + ROW.replace("26", "27"), 2, "not at offset 27, though it is at 26"),
        (HEADER + ROW.replace("é", "e\u0301"), 2, "accents are characters of their own"),
        (HEADER + ROW.replace("35", "-1"), 2, "Pronoun-offset is '-1'"),
        (HEADER + ROW.replace("TRUE", "maybe"), 2, "Give TRUE or FALSE"),
        (HEADER + ROW.replace("TRUE", "").replace("FALSE", ""), 2, "it has no answers"),
        (HEADER + ROW.replace("Zoé\t26", "Ann\t17"), 2, "the same words"),
        (HEADER + ROW + ROW, 3, "'x-1' is empty or taken"),
        (HEADER.replace("\tB-offset", "") + ROW, 1, "no header"),
        (HEADER, None, "no examples"),
        (ROW, 1, "GAP's format starts with the header"),
        (f"{DPR}\n{DPR.replace('the hen b', 'the hens b')}", 6, "'the hen' is not in the text"),
        (DPR.replace("hen\nThe fox", "hen\nThe cat"), 3, "must be one of two candidates"),
        (DPR + DPR, 1, "DPR's has four lines"),
        (WINOGENDER.replace("the pilot", "the cook"), 2, "'pilot' is not in the text"),
        (WINOGENDER.replace("her bag", "a bag"), 2, "has 0 pronouns"),
        (WINOGENDER.replace(".1.", ".2."), 2, "sentid must read like"),
        ("# sent_id = 1\n1\ta\n", None, "gtm extract"),
    ],
)
def test_a_bad_example_is_named_by_its_line(read, content, line, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content, need_answers=True)
    assert caught.value.line == line


@pytest.mark.parametrize(
    ("words", "expected", "repeated"),
    [
        (("he", "Al", "Bo"), "As he left, [A Al] told [B Bo] that [P he] knew he had won.", ("pronoun",)),
        (("he", "Al", "Bo"), "When [P he] left, [A Al] told [B Bo].", ()),
        (("it", "the cat", "the cat's toy"), "[B the cat's toy] hit [A the cat] with [P it]", ()),
        (("his", "Al", "his son"), "[A Al] met [B his son] in [P his] car", ()),
        (("he", "Al", "Bo"), "[A Al] saw [B Bo] and Al, then [P he] ran", ("candidate",)),
        (("elle", "Zoé", "Zoe"), "[A Zoe\u0301] voit [B Zoe] et [P elle] rit", ()),
        (("he", "Al Bo", "Cy"), "[A Al\u00a0Bo] saw Cyril and [B Cy], so [P he] ran", ()),
        (("他", "张三", "李四"), "[A 张三]告诉[B 李四][P 他]赢了", ()),
        (("IL", "l'ami", "luc"), "[A L’ami] de [B Luc] dit qu'[P il] vient", ()),
    ],
)
def test_words_are_placed_by_rule(words, expected, repeated):
    text = (
        expected.translate(str.maketrans("", "", "]"))
        .replace("[A ", "")
        .replace("[B ", "")
        .replace("[P ", "")
    )
    example = GtmExample.from_words(text, *words)
    assert (marked(example), example.repeated) == (expected, repeated)


@given(st.lists(st.integers(0, 199), min_size=6, max_size=6, unique=True).map(sorted), st.integers(14, 220))
def test_any_window_keeps_each_mention_and_its_own_subwords(edges, room):
    a, b, pronoun = zip(edges[::2], edges[1::2], strict=True)
    example = GtmExample("x", "w" * 200, pronoun, a, b)
    found = window(example, [(index, (index, index + 1)) for index in range(200)], room)
    assert (len(found.subwords), found.subwords) == (min(room, 200), sorted(found.subwords))
    for (start, stop), positions in zip(example.spans, found.mentions, strict=True):
        kept = [found.subwords[position] for position in positions]
        assert kept == list(range(start, start + max(1, len(kept))))
        assert len(kept) == stop - start or sum(last - first for first, last in example.spans) > room
    if pronoun[1] - a[0] <= room:
        assert found.subwords == list(range(found.subwords[0], found.subwords[-1] + 1))


def choices(*cases):
    return [
        Choice(
            replace(
                GtmExample.from_words(f"A B {pronoun}", pronoun, "A", "B"),
                id=str(n),
                group=str(n),
                answers=gold,
            ),
            said,
        )
        for n, (pronoun, gold, said) in enumerate(cases)
    ]


def test_the_measures_against_counts_made_by_hand():
    scores = score_gtm(
        choices(
            ("He", (True, False), (0.9, 0.1)),  # a hit and a rejection
            ("his", (False, True), (0.8, 0.9)),  # a false alarm and a hit; the better one is right
            ("her", (True, False), (0.2, 0.7)),  # a miss and a false alarm
            ("she", (True, False), (0.6, 0.4)),  # a hit and a rejection
            ("she", (False, False), (0.1, 0.1)),  # two rejections, and nothing to choose
            ("they", (False, True), (0.1, 0.4)),  # a rejection and a miss; the better one is right
        )
    )
    figures = scores.as_dict()
    assert (figures.pop("errors"), scores.main_measure) == (
        {"masculine": 1, "feminine": 2, "neutral": 1},
        "f1",
    )
    assert figures == pytest.approx(
        {
            "examples": 6,
            "accuracy": 100 * 8 / 12,
            "choice_accuracy": 80,
            "recall": 60,
            "precision": 60,
            "f1": 60,
            "masculine_f1": 80,
            "feminine_f1": 50,
            "bias": 62.5,
        }
    )


def test_a_gender_that_is_absent_has_no_figure_and_seeds_average():
    right, wrong = (score_gtm(choices(("-t-il", (True, False), said))) for said in ((1, 0), (0, 1)))
    assert (right["masculine_f1"], right["feminine_f1"], right["bias"]) == (100, None, None)
    assert (mean_of([right, wrong, right, right])["accuracy"], right.main_measure) == (75, "accuracy")


def test_twins_are_resampled_together():
    made = choices(*[("it", (True, False), (n % 2, 1 - n % 2)) for n in range(40)])
    twins = [replace(c, example=replace(c.example, group=str(n // 2))) for n, c in enumerate(made)]
    apart, together = (compare_gtm({"x": score_gtm(own)}).systems["x"] for own in (made, twins))
    assert (apart.low, apart.high, together.low, together.high) == (35, 65, 50, 50)


def test_a_paired_test_counts_the_ways_to_swap_groups():
    right, wrong = (score_gtm(choices(*[("it", (True, False), said)] * 5)) for said in ((1, 0), (0, 1)))
    (lead,) = compare_gtm({"right": right, "wrong": wrong}).differences
    assert (lead.estimate.value, lead.p) == (100, 2 / 32)
    with pytest.raises(MismatchError):
        compare_gtm({"right": right, "other": score_gtm(choices(("it", (True, False), (1, 0))))})


@pytest.mark.parametrize(
    ("text", "nearer"), [("A and B saw it", "B"), ("B and A saw it", "A"), ("A saw it , B", "B")]
)
def test_the_baseline_takes_the_nearer_candidate(text, nearer):
    assert nearest_candidate(GtmExample.from_words(text, "it", "A", "B")).antecedent == nearer


HUMAN = """
euh [e1 ma fille] parle de+ [e2 le quartier] [e2 qui] change et [e3 je] crois qu' [e1 elle] [e2 l'] aime
[e4 il] pleut sur [e5 les toits] voit [e1 -elle] [e5 les] laver
"""
ASR = """
[e7 Ma fille] parle de+ [e8 le quartier] [e8 qui] change et [e9 je] crois qu' [e7 elles] [e8 l'] aiment .
[e4 Il] pleut sur [e5 les toits] , voit [e7 -elle] laver .
"""


def test_a_word_with_no_annotation_is_neither_asked_about_nor_offered():
    def marked(form):
        first, *rest = (plain := document(HUMAN)).sentences
        words = (replace(w, misc=("Annotated=No",)) if w.form == form else w for w in first.words)
        return extract_gtm(replace(plain, sentences=(replace(first, words=tuple(words)), *rest)), pool=2)

    assert [example.words[0] for example in marked("elle").examples] == ["l'", "les"]
    assert marked("elle").left_out["on which the annotation is silent"] == 1
    assert ["du quartier" in example.words for example in marked("quartier").examples] == [False] * 2


def test_each_third_person_pronoun_gets_its_antecedent_and_a_wrong_candidate():
    found = extract_gtm(document(HUMAN), pool=2)
    assert [(e.id, e.words, e.answers) for e in found.examples] == [
        ("doc:1:14", ("elle", "ma fille", "du quartier"), (True, False)),
        ("doc:1:15", ("l'", "ma fille", "du quartier"), (False, True)),
        ("doc:2:8", ("les", "du quartier", "les toits"), (False, True)),
    ]
    assert found.left_out == {"that corefer with nothing": 1, "with no named antecedent in reach": 1}
    wider = extract_gtm(document(HUMAN), pool=3).examples[2]
    assert (wider.words[:2], wider.answers) == (("elle", "ma fille"), (True, False))
    assert [e.id for e in extract_gtm(document(HUMAN), reach=11).examples] == ["doc:1:14"]


def test_the_wrong_candidate_does_not_give_the_answer_away():
    """Were it always the nearest other mention, a gap between A and B would mean that A is right."""
    names = ["le lit", "la mer", "un arbre", "les murs"]
    gaps = Counter()
    for number in range(400):
        text = " et ".join(f"[e{n} {name}]" for n, name in enumerate(names)) + f" et [e{number % 4} il] dort"
        (example,) = extract_gtm(document(text, f"d{number}")).examples
        gaps[example.words[1:], example.answers[0]] += 1
    assert (len(gaps), min(gaps.values()) > 20) == (12, True)


def test_a_projection_gives_the_same_examples_on_its_own_text(cli):
    write_corefud([document(HUMAN), document(HUMAN, "lost"), document(HUMAN, "other")], "human.conllu")
    write_corefud([document(ASR), document("rien de tel", "other")], "asr.conllu")
    status, _, err = cli(
        "gtm",
        "extract",
        "human.conllu",
        "-o",
        "h.tsv",
        "--projection",
        "asr.conllu",
        "--projection-output",
        "a.tsv",
    )
    human, asr = read_gtm("h.tsv"), read_gtm("a.tsv")
    assert [(e.id, e.answers) for e in human] == [(e.id, e.answers) for e in asr]
    assert [e.words[:2] for e in asr] == [("elles", "Ma fille"), ("l'", "Ma fille"), ("elle", "Ma fille")]
    assert (human[0].text[:3], status, "1 whose pronoun the projection lacks" in err) == ("euh", 1, True)
    assert ("lost: asr.conllu has no document" in err, "other: its text" in err) == (True, True)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (("-o", "in.conllu"), "would be overwritten"),
        (("-o", "x.tsv", "--projection", "in.conllu"), "go together"),
        (("in.conllu", "-o", "x.tsv"), "a second document is named 'doc'"),
        (("-o", "x.tsv", "--reach", 1), "it gives no example"),
    ],
)
def test_an_extraction_that_cannot_be_made_writes_nothing(cli, more, message):
    write_corefud([document(HUMAN)], "in.conllu")
    status, _, err = cli("gtm", "extract", "in.conllu", *more)
    assert (status, message in err, Path("x.tsv").exists()) == (2, True, False)


def test_offsets_hold_for_a_plain_reader_whatever_the_text_starts_with(tmp_path):
    text = '- =1 " [e1 +le lit] et [e2 la " mer] dort [e1 -t-il]'
    write_gtm(extract_gtm(document(text)).examples, tmp_path / "x.tsv")
    with (tmp_path / "x.tsv").open(encoding="utf-8", newline="") as file:
        (row,) = csv.DictReader(file, delimiter="\t")
    assert (row["Text"][0], row["Pronoun"], row["A"]) == ("1", "il", "le lit")
    assert all(row["Text"].startswith(row[key], int(row[f"{key}-offset"])) for key in ("Pronoun", "A", "B"))


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("ancor-asr/fr_ancorasr-corefud-dev", "fr"),
        ("gum/GUM_podcast_wrestling", "en"),
        ("czech/pdtc-sample", "cs"),
    ],
)
def test_a_corpus_is_its_own_projection(data, tmp_path, name, language):
    documents = list(read_corefud(data / f"{name}.conllu"))
    alone = [e for own in documents for e in extract_gtm(own, language=language).examples]
    paired = [e for own in documents for e in extract_gtm(own, own, language=language).projected]
    write_gtm(alone, tmp_path / "x.tsv")
    assert alone == paired == read_gtm(tmp_path / "x.tsv")
    assert {sum(example.answers) for example in alone} == {1}
