"""Floors under the figures of docs/benchmarks.md, by the same code and grader."""

import confidence
import pytest
from accuracy import grade, grade_meetings, own_text_cases, pairings, there_and_back

from asrcoref import project_annotations
from asrcoref.projection.confidence import WEIGHTS


@pytest.fixture
def graded(data, tmp_path, official_errors):
    def run(source, transcripts, gold, **options):
        summary = project_annotations(source, transcripts, out := tmp_path / "out.conllu", **options)
        assert (summary.failures, official_errors(out)) == ({}, [])
        return grade(data.parent, gold, out)

    return run


@pytest.fixture
def parallel(data, graded):
    folder = data / "parallel"
    return lambda name, **options: graded(
        folder / "human.conllu", folder / name, folder / "gold.conllu", **options
    )


def test_whole_documents(data, graded):
    folder = data / "ancor-paired"
    assert graded(folder / "human.conllu", folder / "whisper", folder / "gold.conllu")["mention_f1"] >= 96.5


def test_the_least_confident_tenth_holds_most_of_the_wrong_mentions(data, monkeypatch):
    monkeypatch.syspath_prepend(data.parent / "tools")
    signs, right, _ = confidence.sample(data / "ancor-paired", "whisper", "fr")
    assert confidence.caught(confidence.expit(signs @ WEIGHTS).round(2), right) >= 55


def test_an_excerpt_is_found_in_its_own_recording_and_in_no_other(data):
    assert pairings(data / "parallel") == {
        "own text": (48, 48),
        "own text, with inventions": (48, 48),
        "own recording": (48, 48),
        "wrong recording": (0, 144),
    }


def test_excerpts_and_whole_recordings(parallel):
    excerpts, recordings = parallel("excerpts"), parallel("recordings")
    assert excerpts["mention_f1"] >= 92.2
    assert recordings["mention_f1"] >= excerpts["mention_f1"] - 1
    assert recordings["text_ratio"] < 1.2


@pytest.mark.parametrize(
    ("kind", "found", "astray"), [("speakers", 98, 0.6), ("timed", 96.5, 1.2), ("plain", 96.5, 1.2)]
)
def test_meetings(data, tmp_path, official_errors, kind, found, astray):
    figures = grade_meetings(data.parent, data / "ami" / kind, tmp_path)
    assert (figures["found"] >= found, figures["astray"] <= astray) == (True, True), figures
    assert (figures["kept"] >= 70, figures["caught"] >= 50) == (True, True), figures
    assert official_errors(tmp_path / "out.conllu") == []


def test_the_published_policy_is_the_published_recipe(parallel):
    assert parallel("excerpts", policy="published")["mention_f1"] == pytest.approx(84.7, abs=1)


def test_corpora_survive_projection_onto_their_own_text(data, graded, tmp_path):
    for name, source, transcripts, gold, language in own_text_cases(data, tmp_path):
        figures = graded(source, transcripts, gold, language=language)
        assert min(figures["mention_f1"], figures["conll_f1"]) >= 99.5, name


def test_onto_whole_interviews_and_back(data, graded, tmp_path):
    _, source, transcripts, gold, _ = there_and_back(data, tmp_path / "work", "repair")
    assert graded(source, transcripts, gold)["mention_f1"] >= 94


@pytest.mark.models
def test_the_whole_way_gives_a_file_that_the_official_validator_passes(cli, data, official_errors):
    folder = data / "parallel"
    assert (
        cli("project-annotations", folder / "human.conllu", folder / "excerpts", "-o", "1.conllu").status == 0
    )
    assert cli("reparse", "1.conllu", "-o", "2.conllu", "--model", "small", "--threads", 1).status == 0
    assert cli("move-heads", "2.conllu", "-o", "3.conllu").status == 0
    assert official_errors("3.conllu") == []
    assert grade(data.parent, folder / "gold.conllu", "3.conllu")["mention_f1"] >= 92
