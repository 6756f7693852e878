import csv
import io
import json
import random
from itertools import product

import numpy as np
import pytest
from notation import document
from scipy import stats

from asrcoref import AsrcorefError, MismatchError, write_corefud
from asrcoref.evaluation.scorer import score
from asrcoref.evaluation.scores import Scores
from asrcoref.evaluation.significance import compare, compare_runs


def corpus(size, error_rate=0.0, seed=0):
    chance = random.Random(seed)

    def text():
        entities = (chance.randrange(5) if chance.random() < error_rate else n % 4 for n in range(16))
        return " ".join(f"[e{entity} mot]" for entity in entities)

    return [document(text(), f"d{number}") for number in range(size)]


def system(size, error_rate, seed):
    return score(corpus(size), corpus(size, error_rate, seed))


def test_a_better_system_is_told_from_a_worse_one():
    result = compare({"good": system(30, 0.1, 1), "bad": system(30, 0.5, 2)}, samples=999)
    (difference,) = result.differences
    assert (difference.first, difference.p, difference.is_significant) == ("good", 0.001, True)
    assert 0 < difference.estimate.low < difference.estimate.value < difference.estimate.high


def test_a_system_does_not_differ_from_itself():
    own = system(12, 0.3, 1)
    (difference,) = compare({"a": own, "b": own}).differences
    assert (difference.p, difference.estimate.low, difference.estimate.high) == (1, 0, 0)


def test_equally_good_systems_are_seldom_told_apart():
    systems = [system(9, 0.3, seed) for seed in range(200)]
    pairs = zip(systems[::2], systems[1::2], strict=True)
    ps = [compare({"a": a, "b": b}, samples=512).differences[0].p for a, b in pairs]
    assert stats.kstest(ps, "uniform").pvalue > 0.01


@pytest.mark.parametrize("metric", ["conll", "blanc", "lea"])
def test_few_documents_are_swapped_in_every_way(metric):
    a, b = system(6, 0.2, 1), system(6, 0.35, 2)
    pairs = list(zip(a.by_document(), b.by_document(), strict=True))

    def gap(swaps):
        sides = (
            sum((pair[s ^ side] for pair, s in zip(pairs, swaps, strict=True)), Scores()) for side in (0, 1)
        )
        first, second = (scores[metric].f1 for scores in sides)
        return round(abs(first - second), 6)

    gaps = list(map(gap, product((0, 1), repeat=6)))
    assert compare({"a": a, "b": b}, metric=metric).differences[0].p == sum(g >= gaps[0] for g in gaps) / 64


def test_the_interval_is_scipy_s_percentile_bootstrap():
    own = system(12, 0.3, 1)
    parts = own.by_document()
    expected = stats.bootstrap(
        [np.arange(12)],
        lambda drawn: sum((parts[index] for index in drawn), Scores()).conll,
        vectorized=False,
        method="percentile",
        confidence_level=0.8,
        n_resamples=2000,
        random_state=0,
    ).confidence_interval
    found = compare({"a": own}, confidence=0.8).systems["a"]
    assert (found.low, found.high) == pytest.approx(expected, abs=0.4)


def test_the_seed_settles_the_result_whatever_else_is_compared():
    systems = {name: system(20, 0.3, seed) for seed, name in enumerate("abc")}
    three, two = compare(systems, samples=500), compare({"a": systems["a"], "b": systems["b"]}, samples=500)
    assert three == compare(systems, samples=500)
    assert three.systems["a"] == two.systems["a"] != compare(systems, samples=500, seed=1).systems["a"]
    assert three.differences[0].p == two.differences[0].p


def test_one_document_gives_no_test(cli):
    write_corefud(corpus(1), "key.conllu")
    write_corefud(corpus(1, 0.5), "poor.conllu")
    files = "key.conllu", "key.conllu", "poor.conllu"
    (difference,) = json.loads(cli("compare", *files, "--json").out)["differences"]
    assert (difference["p"], difference["p_holm"], difference["is_significant"]) == (None, None, False)
    assert "1.0000" not in cli("compare", *files).out


def test_a_lead_that_one_lucky_seed_gives_is_not_significant():
    usual = [system(60, 0.3, seed) for seed in range(3)]
    lucky, steady = [*usual[:2], system(60, 0.0, 0)], [system(60, 0.2, seed) for seed in range(3, 6)]
    by_luck, by_merit = (compare_runs({"a": own, "b": usual}).differences[0] for own in (lucky, steady))
    assert by_luck.estimate.value > by_merit.estimate.value
    assert (by_luck.is_significant, by_merit.is_significant) == (False, True)
    assert by_luck.estimate.low < 0 < by_merit.estimate.low


def test_holm_s_correction():
    systems = {"a": system(9, 0.1, 1), "b": system(9, 0.25, 2), "c": system(9, 0.8, 3)}
    low, middle, high = sorted(compare(systems).differences, key=lambda difference: difference.p)
    assert (low.p_holm, middle.p_holm) == (3 * low.p, max(3 * low.p, 2 * middle.p))
    assert high.p_holm == max(middle.p_holm, high.p)
    assert [(d.first, d.second) for d in compare(systems, against_first=True).differences] == [
        ("a", "b"),
        ("a", "c"),
    ]


def test_what_cannot_be_compared():
    with pytest.raises(MismatchError, match="same documents"):
        compare({"a": system(3, 0.1, 1), "b": system(4, 0.1, 1)})
    with pytest.raises(AsrcorefError, match="confidence"):
        compare({"a": system(3, 0.1, 1)}, confidence=1)


def write(size):
    for name, rate in (("key", 0), ("good", 0.1), ("bad", 0.7)):
        write_corefud(corpus(size, rate), f"{name}.conllu")
    return "compare", "key.conllu", "good.conllu", "bad.conllu"


def test_the_command(cli):
    command = write(9)
    run = cli(*command)
    last = run.out.splitlines()[-1].split()
    assert (run.status, last[:2], last[-3:]) == (0, ["good", "bad"], ["0.0039", "0.0039", "yes"])
    assert (run, "warning" in run.err) == (cli(*command), False)
    record = json.loads(cli(*command, "--json", "--name", "A", "--name", "B", "-m", "muc").out)
    assert record["systems"]["B"]["value"] == pytest.approx(record["scores"]["B"]["muc"]["f1"], abs=1e-4)
    rows = list(csv.DictReader(io.StringIO(cli(*command, "--format", "csv").out)))
    assert (len(rows), rows[2]["minus"], float(rows[2]["p"])) == (3, "bad", 2 / 512)
    assert cli(*command, "--name", "A").status == 2


def test_too_few_samples_are_pointed_out(cli):
    assert "no difference can be significant" in cli(*write(9), "--samples", "10").err


def test_one_file_twice_is_two_systems(cli):
    record = json.loads(cli(*write(2), "bad.conllu", "--json").out)
    assert list(record["systems"]) == ["good", "bad.conllu", "bad.conllu (2)"]


@pytest.mark.parametrize(("size", "warning"), [(1, "no interval"), (5, "no difference can be significant")])
def test_too_few_documents_are_pointed_out(cli, size, warning):
    run = cli(*write(size))
    assert (run.status, warning in run.err, run.out.split()[-1]) == (0, True, "no")
