import json
from pathlib import Path

import pytest
from notation import document

from asrcoref import write_corefud

TALK = "hier [e1 Marie ] regarde [e2 le *chien ] dans la cour ce matin\n[e2 il ] dort encore au soleil"
HEARD = {
    "good": "Hier Marie regarde le chien dans la cour ce matin. Il dort encore au soleil.",
    "poor": "Hier Marie regarde le chien dans la cour ce matin. Dort encore au soleil.",
}


@pytest.fixture
def compare(cli):
    write_corefud([document(TALK, f"rec{n}") for n in range(12)], "human.conllu")
    for name, text in HEARD.items():
        Path(name).mkdir()
        for n in range(12):
            Path(name, f"rec{n}.txt").write_text(text)
    return lambda *more: cli("compare-asr", "human.conllu", "poor", "good", *more)


def test_a_recogniser_that_loses_a_pronoun_ranks_below_one_that_does_not(compare):
    status, out, _ = compare("--json")
    poor, good = json.loads(out)
    assert (status, good["rank"], good["wer"], good["best_conll"], good["chains_whole"]) == (
        0,
        1,
        0,
        100,
        100,
    )
    assert (poor["rank"], poor["wer"], poor["mentions_kept"]) == (2, 6.67, 66.67)
    assert (poor["pronouns_kept"], poor["names_kept"], poor["other_kept"]) == (0, 100, 100)
    assert poor["best_conll"] < 100
    difference = next(own for own in poor["differences"] if own["measure"] == "wer")
    assert (difference["minus"], difference["value"], difference["is_significant"]) == ("good", 6.67, True)


def test_a_missing_transcript_is_reported_and_all_are_measured_on_the_same_documents(compare):
    Path("poor/rec3.txt").unlink()
    status, out, err = compare("--json")
    assert (status, [own["documents"] for own in json.loads(out)]) == (1, [11, 11])
    assert "rec3" in err


def test_the_table_and_the_plot_name_each_set(compare):
    pytest.importorskip("matplotlib")
    status, out, err = compare("--plot", "plot.svg")
    assert (status, out.splitlines()[0].split()[-2:]) == (0, ["good", "poor"])
    assert "The best is good" in err
    assert all(name in Path("plot.svg").read_text() for name in HEARD)


LOOP = " Sous-titres réalisés par la communauté." * 5
OTHER = " Ensuite nous avons parlé du prix des légumes pendant une heure."


@pytest.mark.parametrize(
    ("endings", "invented"),
    [((LOOP,), [30]), (("", OTHER), [0, 11]), ((OTHER,), [0]), ((OTHER, OTHER + LOOP), [0, 0])],
)
def test_words_after_a_document_are_errors_where_its_recording_ends_with_it(cli, endings, invented):
    write_corefud([document(TALK, "rec")], "human.conllu")
    files = [Path(f"{number}.txt") for number in range(len(endings))]
    for file, ending in zip(files, endings, strict=True):
        file.write_text(HEARD["good"] + ending, encoding="utf-8")
    records = json.loads(cli("compare-asr", "human.conllu", *files, "--json").out)
    assert [own["wer"] for own in records] == [round(100 * words / 15, 2) for words in invented]
